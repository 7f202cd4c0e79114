import { writeFileSync } from 'node:fs';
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
])('refuses %j', (args, message) => {
  const result = fixwatch(['inject', ...args, fileOf(simulateReceiver({ profile: 'nmea', durationS: 20 }))]);
  expect(result).toMatchObject({ status: 2, stderr: expect.stringContaining(message) });
});
