#!/bin/sh
# Builds the last release in .cache/release, for the upgrade tests.
set -eu
cd "$(dirname "$0")/.."
commit=987a525020bc3e3ff03cc2b43e341a057e9451be

git cat-file -e "$commit" 2>/dev/null || git fetch -q --depth 1 origin "$commit"
rm -rf .cache/release
mkdir -p .cache/release
git archive "$commit" | tar -x -C .cache/release
cd .cache/release
npm ci --silent --ignore-scripts
npm run --silent build
