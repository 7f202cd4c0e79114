import { copyFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { packageFile } from '../../src/domain/package-files.ts';
import { replay } from '../../src/evaluation/replay.ts';
import { recordToJson } from '../../src/formats/jsonl/write.ts';
import { simulateReceiver } from '../../src/simulation/receiver/receiver.ts';
import { compileTopology } from '../../src/topology/pipeline.ts';
import { loadTopology } from '../../src/topology/topology.ts';
import { fixwatch, jsonLines, scratchFolder } from '../support/pipeline.ts';

const position = { latitudeDeg: 48, longitudeDeg: 11, altitudeM: 520 };
const records = [...simulateReceiver({ profile: 'nmea', position, durationS: 5 })];

function topologyWith(source, entry = 'own: { module: own.mjs }') {
  const folder = scratchFolder();
  if (source === null) copyFileSync(packageFile('examples/geofence.mjs'), join(folder, 'own.mjs'));
  else writeFileSync(join(folder, 'own.mjs'), source);
  writeFileSync(join(folder, 'topology.yaml'), `detectors:\n  ${entry}\n`);
  return join(folder, 'topology.yaml');
}

const moduleWith = (start, judge) =>
  `export default { name: 'own', kinds: ['receiver'], stateVersion: 1, parameters: {},
    create: () => ({ start: () => (${start}), judge: ${judge} }) };`;

it.each(['scan', 'watch'])('%s runs the module that a topology names, with its settings', (command) => {
  const recording = join(scratchFolder(), 'roof.jsonl');
  writeFileSync(recording, records.map((record) => `${recordToJson(record)}\n`).join(''));
  const topology = topologyWith(null, 'too-far: { module: own.mjs, radiusM: 400 }');
  const { status, stdout } = fixwatch([command, '--json', '--topology', topology, recording]);
  expect(status).toBe(1);
  expect(jsonLines(stdout)[0].evidence).toMatchObject([{ detector: 'too-far', threshold: 400 }]);
});

it.each([
  [null, 'own: { module: gone.js }', 'gone.js: no such file'],
  [null, 'own: { module: own.mjs, radiusM: -1 }', 'detectors.own.radiusM'],
  [null, 'clock: { module: own.mjs }', 'that name is taken'],
  ['export const other = 1;', undefined, 'default.name'],
  ['export default {', undefined, 'own.mjs: Unexpected end of input'],
  ['await 0; export default {};', undefined, 'top-level `await`'],
  [moduleWith('{ act() {} }', '() => []'), undefined, 'it does not start'],
])('names the cause where a module cannot run: %#', async (source, entry, message) => {
  await expect(async () => compileTopology(loadTopology(topologyWith(source, entry)))).rejects.toThrow(message);
});

it.each([
  ['async () => []', 'cannot be async'],
  ['() => [{ statistic: 2, threshold: 1 }]', 'defineCheck'],
  ["() => [{ abstains: null, aspect: 'time', weight: 'decisive', cause: 'aliens' }]", "a vote's cause"],
])('fails that detector alone for a bad vote: %s', async (judge, message) => {
  const pipeline = (await compileTopology(loadTopology(topologyWith(moduleWith('{}', judge)))))();
  const failures = new Set();
  const lines = replay(pipeline, records, {}, ({ judged }) => {
    for (const { failure } of judged.flatMap(({ ballots }) => ballots)) if (failure) failures.add(failure);
  });
  expect([lines, [...failures]]).toEqual([[], [expect.stringContaining(message)]]);
});
