#!/bin/bash
# Installs fixwatch outside the checkout, with the Node.js on the PATH, and uses it there as a command and a library.
# Usage: scripts/check-install.sh [TARBALL | GIT-URL]   (default: the result of `npm pack`)
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
package=${1:-$folder/$(cd "$root" && npm pack --silent --pack-destination "$folder")}
[ ! -f "$package" ] || package=$(realpath "$package")

# Usage: expect STATUS PATTERN COMMAND...
expect() {
  local wanted=$1 pattern=$2 status=0
  shift 2
  "$@" >output 2>&1 || status=$?
  if [ "$status" != "$wanted" ] || ! grep -Eq "$pattern" output; then
    cat output
    echo "Failed: $* ended with status $status; expected $wanted, and output with /$pattern/" >&2
    exit 1
  fi
  echo "ok  $*"
}

cd "$folder"
export PATH=$folder/node_modules/.bin:$PATH XDG_STATE_HOME=$folder/state
# As `npm init` writes it.
echo '{ "private": true, "type": "commonjs" }' >package.json
expect 0 'added [0-9]+ packages' npm install --engine-strict "$package"
megabytes=$(du -sm node_modules | cut -f1)
expect 0 '^[1-7]?[0-9] MB' echo "$megabytes MB, of under 80"

fixwatch simulate --receivers 1 --drones 0 --duration 0 >clean.jsonl
fixwatch inject --attack position-step --start 90 clean.jsonl >spoofed.jsonl
expect 0 'no alarm' fixwatch scan --fixed clean.jsonl
expect 1 CRITICAL fixwatch scan --fixed --report report.html spoofed.jsonl
expect 1 CRITICAL fixwatch watch --fixed --port 0 --state state/one spoofed.jsonl
alert=$(fixwatch evidence list --json --state state/one | sed -nE '1s/^\{"id":"([0-9a-f]+)".*/\1/p')
expect 0 'in every field' fixwatch evidence export "$alert" --state state/one --out bundle
expect 0 '^OK' fixwatch evidence verify bundle
expect 0 'Console: http' fixwatch demo --receivers 4 --drones 1 --duration 1
expect 0 '"InputRecord"|\.InputRecord"' fixwatch topics --schema observables
seq 400 | awk 'BEGIN { print "power,noise,attack" } { print 40 + 5 * ($1 % 2) + rand() "," rand() "," $1 % 2 }' >table.csv
expect 2 'npm install @tensorflow' fixwatch train cnn-lstm table.csv --label attack --out cnn-lstm
read -ra advice < <(grep -o 'npm install .*' output)
expect 0 'added [0-9]+ packages' "${advice[@]}"
for method in c-svm cnn-lstm; do
  expect 0 "$method" fixwatch train "$method" table.csv --label attack --split rows --folds 2 --out "$method"
done

# The declarations must need no other package's than Node's.
cat >consumer.mts <<'END'
import { type Alert, createWatcher, isAlarm, readRecording } from 'fixwatch';

const watcher = await createWatcher({ topology: 'default', fixed: true });
const alarms: Alert[] = [];
for await (const records of readRecording('spoofed.jsonl')) alarms.push(...watcher.push(records).alerts.filter(isAlarm));
// @ts-expect-error The types are not `any`.
alarms[0].severity = 'dire';
END
expect 0 'consumer.mts' "$root/node_modules/.bin/tsc" --strict --noEmit --listFiles --module nodenext --target es2023 \
  --typeRoots "$root/node_modules/@types" --types node consumer.mts
cp node_modules/fixwatch/examples/altitude-ceiling.js .
sed -E 's/"altitudeM":[-0-9.]+/"altitudeM":9000/g' clean.jsonl >high.jsonl
expect 0 '"detector":"ceiling"' node altitude-ceiling.js high.jsonl
cp node_modules/fixwatch/examples/geofence.mjs .
echo 'detectors: { geofence: { module: geofence.mjs } }' >own.yaml
expect 1 'm from the centre' fixwatch scan --topology own.yaml clean.jsonl
echo "The installed package works on Node.js $(node --version)."
