#!/bin/sh
# Builds the last release in .cache/release, for the upgrade tests. It borrows this checkout's packages.
set -eu
cd "$(dirname "$0")/.."
commit=987a525020bc3e3ff03cc2b43e341a057e9451be

git cat-file -e "$commit" 2>/dev/null || git fetch -q --depth 1 origin "$commit"
rm -rf .cache/release
mkdir -p .cache/release
git archive "$commit" | tar -x -C .cache/release
ln -s ../../node_modules .cache/release/node_modules
# The one package that only the release needs, where Node.js looks next.
npm install --silent --prefix .cache --no-save --ignore-scripts proper-lockfile@4.1.2
cd .cache/release
npm run --silent build
