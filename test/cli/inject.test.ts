import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { distanceM } from '../../src/domain/geodesy.ts';
import { recordToJson } from '../../src/formats/jsonl/write.ts';
import { simulateFlight } from '../../src/simulation/flight/simulator.ts';
import { simulateReceiver } from '../../src/simulation/receiver/receiver.ts';
import { fixwatch, jsonLines, scratchFolder } from '../support/pipeline.ts';

function fileOf(records) {
  const file = join(scratchFolder(), 'clean.jsonl');
  writeFileSync(file, [...records].map((record) => `${recordToJson(record, record.device)}\n`).join(''));
  return file;
}

it('writes an attack that scan then finds', () => {
  const injected = fixwatch([
    'inject',
    '--attack',
    'meaconing',
    '--size',
    '2',
    fileOf(simulateReceiver({ profile: 'geodetic', durationS: 90 })),
  ]);
  expect(injected).toMatchObject({ status: 0, stderr: '' });
  const scanned = fixwatch(['scan', '--json', '--fixed', '-'], { input: injected.stdout });
  expect(scanned.status).toBe(1);
  expect(jsonLines(scanned.stdout).at(-1)).toMatchObject({ cause: 'meaconing', severity: 'critical' });
});

it('moves the fix of a flight between start and end', () => {
  const flight = [...simulateFlight({ seed: 1, durationS: 12 })];
  const { stdout } = fixwatch(['inject', '--attack', 'position-step', '--start', '5', '--end', '10', fileOf(flight)]);
  const errors = jsonLines(stdout).flatMap(({ fix, uptimeS }, index) =>
    fix ? [[uptimeS, Math.round(distanceM(fix, flight[index].epoch.fix))]] : [],
  );
  expect(errors.map(([, errorM]) => errorM)).toEqual(
    errors.map(([uptimeS]) => (uptimeS >= flight[0].uptimeS + 5 && uptimeS < flight[0].uptimeS + 10 ? 30 : 0)),
  );
});

it.each([
  [['--attack', 'time-pull', '--start', '5'], 'no pseudorange or clock bias'],
  [['--attack', 'jamming'], 'starts at 60 s of its 19 s'],
  [['--attack', 'constructor'], 'choose from jamming'],
  [['--attack', 'jamming', '--start', '9', '--end', '3'], 'must be after'],
  [[], 'give --attack or --event'],
  [['--attack', 'lift-off'], 'starts at 60 s of its 19 s'],
  [['--attack', 'lift-off', '--size', '3'], '--size has no meaning'],
  [['--attack', 'jamming', '--seed', '3'], '--seed has no meaning'],
  [['--event', 'constructor'], 'choose from random, person'],
  [['--event', 'bird', '--labels', 'run.jsonl'], 'ends in .json'],
])('refuses %j', (args, message) => {
  const result = fixwatch(['inject', ...args, fileOf(simulateReceiver({ profile: 'nmea', durationS: 20 }))]);
  expect(result).toMatchObject({ status: 2, stderr: expect.stringContaining(message) });
});

const receiverFile = () => fileOf(simulateReceiver({ profile: 'geodetic', durationS: 130 }));

it('draws the same attack from the same seed, and says what it drew', () => {
  const file = receiverFile();
  const [first, again, other] = ['7', '7', '8'].map((seed) =>
    fixwatch(['inject', '--attack', 'random', '--seed', seed, file]),
  );
  expect(first).toMatchObject({ status: 0, stderr: expect.stringMatching(/injected [a-z-]+ from 60 s: /) });
  expect(again.stdout === first.stdout).toBe(true);
  expect(other.stdout === first.stdout).toBe(false);
});

it.each([
  [['--attack', 'meaconing', '--size', '20', '--end', '100'], { attacks: 1, detected: 1 }],
  [['--attack', 'takeover', '--seed', '3'], { attacks: 1 }],
  [['--event', 'bird'], { attacks: 0, falseAlarms: 0 }],
])('writes labels for %j that evaluate reads', (args, expected) => {
  const folder = scratchFolder();
  const labels = join(folder, 'run.json');
  writeFileSync(
    join(folder, 'run.jsonl'),
    fixwatch(['inject', ...args, '--fixed', '--labels', labels, receiverFile()]).stdout,
  );
  const scored = fixwatch(['evaluate', '--json', labels]);
  expect(scored.status).toBe(0);
  expect(JSON.parse(scored.stdout)).toMatchObject(expected);
});

it('replaces its own labels, and never a list that someone else wrote', () => {
  const labels = join(scratchFolder(), 'index.json');
  const run = () => fixwatch(['inject', '--attack', 'jamming', '--labels', labels, receiverFile()]);
  expect([run().status, run().status]).toEqual([0, 0]);
  writeFileSync(labels, '[{"file": "mine.ubx"}]');
  expect(run()).toMatchObject({ status: 2, stdout: '', stderr: expect.stringContaining('inject did not write it') });
  expect(readFileSync(labels, 'utf8')).toBe('[{"file": "mine.ubx"}]');
});
