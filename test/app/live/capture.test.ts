import { readdirSync, readFileSync, renameSync, statSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { Capture } from '../../../src/app/live/capture.ts';
import { alertJson } from '../../../src/domain/alerts.ts';
import { recordOf } from '../../../src/domain/planned-work.ts';
import { newSite } from '../../../src/domain/records.ts';
import { injectAttack } from '../../../src/simulation/attacks/receiver-attacks.ts';
import { simulateReceiver } from '../../../src/simulation/receiver/receiver.ts';
import { readAll } from '../../../src/sources/recording.ts';
import { Stamper } from '../../../src/sources/stamper.ts';
import { compileTopology } from '../../../src/topology/pipeline.ts';
import { loadTopology } from '../../../src/topology/topology.ts';
import { fixwatch, jsonLines, scratchFolder } from '../../support/pipeline.ts';

const clean = simulateReceiver({ device: 'roof', profile: 'nmea', durationS: 300 });
const all = [...injectAttack(clean, { kind: 'position-step', startS: 240 })];

/** As one run of `watch` stamps them. */
function run(session, fromS, toS) {
  const stamper = new Stamper(session, () => newSite({ fixed: true }));
  return all
    .slice(fromS, toS)
    .map((record, atS) => stamper.stamp({ ...record, monotonicS: atS, receivedAtMs: record.gnssTimeMs + 0.12345 }));
}

function record(path, records, keepMb = undefined) {
  const capture = new Capture(path, keepMb);
  for (const each of records) capture.write([each]);
}

it.each(['a.jsonl', 'a.jsonl.gz'])('%s goes on after a restart, and replays to the very same lines', async (name) => {
  const path = join(scratchFolder(), name);
  const accept = recordOf({ device: 'roof', control: 'accept', note: { by: 'me', reason: null } }, 'receiver');
  const runs = [run('one', 0, 150), [...run('two', 200, 300).toSpliced(70, 0, accept)]];
  for (const records of runs) record(path, records);
  expect(await readAll(path)).toEqual(runs.flat());
  const { alerts } = (await compileTopology(loadTopology()))().process(runs.flat());
  expect(alerts.at(-1).accepted.by).toBe('me');
  expect(jsonLines(fixwatch(['scan', '--json', path]).stdout)).toEqual(alerts.map(alertJson));
});

it.each(['a.jsonl', 'a.jsonl.gz'])('%s is set aside when a crash has torn it', async (name) => {
  const folder = scratchFolder();
  const path = join(folder, name);
  record(path, run('one', 0, 10));
  truncateSync(path, statSync(path).size - 20);
  record(path, run('two', 10, 20));
  const pieces = await Promise.all(readdirSync(folder).map((piece) => readAll(join(folder, piece))));
  expect(pieces.map(({ length }) => length)).toEqual([9, 10]);
});

it('rotates within its bound, and each piece states its version and the site', async () => {
  const folder = scratchFolder();
  writeFileSync(join(folder, 'a.notes.jsonl'), 'mine');
  record(join(folder, 'a.jsonl'), run('one', 0, 300), 0.1);
  const pieces = readdirSync(folder)
    .filter((name) => name !== 'a.notes.jsonl')
    .map((name) => join(folder, name));
  expect(readFileSync(join(folder, 'a.notes.jsonl'), 'utf8')).toBe('mine');
  expect(pieces.length).toBeGreaterThan(4);
  expect(pieces.reduce((sum, piece) => sum + statSync(piece).size, 0)).toBeLessThan(0.1 * 2 ** 20);
  const lines = pieces.map((piece) => jsonLines(readFileSync(piece, 'utf8')));
  for (const [first] of lines) expect(first).toMatchObject({ captureVersion: 2, site: { fixed: true } });
  const numbers = lines.flat().map(({ sequence }) => sequence);
  expect(numbers).toEqual(numbers.map((_, index) => 300 - numbers.length + index));
});

it('starts anew when log rotation has moved it, and leaves alone a file that is no capture', async () => {
  const path = join(scratchFolder(), 'a.jsonl');
  const capture = new Capture(path);
  const records = run('one', 0, 4);
  capture.write(records.slice(0, 2));
  renameSync(path, `${path}.1`);
  capture.write(records.slice(2));
  expect(await readAll(path)).toMatchObject([{ sequence: 2, site: { fixed: true } }, { sequence: 3 }]);
  writeFileSync(path, 'notes\n');
  expect(() => new Capture(path)).toThrow('is no capture');
  writeFileSync(path, '{"captureVersion":3,"device":"roof"}\n');
  await expect(readAll(path)).rejects.toThrow('a newer fixwatch');
});
