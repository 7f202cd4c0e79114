#!/bin/sh
# Adds tfjs-node to a checkout, built against conda-forge's libtensorflow, for machines where its own download fails.
# Training is then several times faster. Needs micromamba, a C++ compiler and `npm ci`.
# Usage: scripts/link-tensorflow.sh [FOLDER]   (where libtensorflow goes; default .cache/tensorflow)
set -eu
root=$(cd "$(dirname "$0")/.." && pwd)
folder=$(realpath -m "${1:-$root/.cache/tensorflow}")
binding=$root/node_modules/@tensorflow/tfjs-node

[ -d "$binding" ] || (cd "$root" && npm install --no-save --ignore-scripts @tensorflow/tfjs-node@4.22.0)
[ -e "$folder/lib/libtensorflow.so" ] ||
  micromamba create -y -q -p "$folder" -c conda-forge 'libtensorflow=2.15.0=cpu*'
cd "$binding"
rm -rf deps
ln -s "$folder" deps
npm exec --no -c 'node-gyp rebuild --loglevel=warn -- -Dmodule_name=tfjs_binding -Dmodule_path=lib/napi-v8 -Dnapi_build_version=8'
node -e 'require("./")'
echo "tfjs-node is linked to $folder"
