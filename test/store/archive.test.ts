import { readdirSync, statSync, truncateSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { newAlert, newInputRecord } from '../../src/domain/records.ts';
import { Archive } from '../../src/store/evidence/archive.ts';
import { keptAlarms, keptEvidence } from '../../src/store/evidence/kept.ts';
import { StretchEncoder } from '../../src/store/evidence/stretch.ts';
import { scratchFolder } from '../support/pipeline.ts';

const encoder = new StretchEncoder();
const settings = { versions: {}, topology: {}, paths: [] };
const bytesIn = (folder) => readdirSync(folder).reduce((sum, name) => sum + statSync(join(folder, name)).size, 0);
const startsOf = (folder, alarm) => [...keptEvidence(folder, alarm).stretches].map(({ startS }) => startS);

/** Each step is one stretch of 150 s and about 20 kB, in which the device's alarm may open or end. */
function keeper(folder, maxBytes) {
  let archive = new Archive(folder, maxBytes, () => {});
  const devices = new Map();
  return {
    restart() {
      archive = new Archive(folder, maxBytes, () => {});
      for (const { open } of devices.values()) if (open) archive.resume(open);
    },
    step(device, turns = false) {
      const { startS, open } = devices.get(device) ?? { startS: 0, open: null };
      archive.begin(device, startS, (previous) => encoder.header({ startS, settings, snapshot: null }, previous));
      archive.append(device, encoder.block([encoder.record(newInputRecord({ device, session: 'x'.repeat(16_000) }))]));
      const id = open ?? `${device} ${startS}`;
      const line = { id, devices: [device], severity: 'critical', cause: 'spoofing', affects: [], evidence: [] };
      const change = open ? { revision: 1, state: 'resolved' } : { revision: 0, state: 'firing' };
      if (turns) archive.note(newAlert({ ...line, ...change, timeS: startS, onsetS: 0, summary: '' }));
      devices.set(device, { startS: startS + 150, open: turns === !open ? id : null });
    },
  };
}

it('keeps only the last minutes of a quiet device, and all of an alarm, through restarts', () => {
  const folder = scratchFolder();
  const { step, restart } = keeper(folder, 2 ** 30);
  for (let count = 0; count < 20; count++) {
    step('roof', count === 8 || count === 12);
    if (count % 5 === 0) restart();
  }
  const [alarm] = keptAlarms(folder);
  expect(startsOf(folder, alarm)).toEqual([900, 1050, 1200, 1350, 1500, 1650, 1800]);
  expect(readdirSync(folder)).toHaveLength(7 + 1 + 3);

  const torn = join(folder, alarm.stretches[0]);
  truncateSync(torn, statSync(torn).size - 1);
  const follows = [...keptEvidence(folder, alarm).stretches].map((stretch) => stretch.follows);
  expect(follows).toEqual([false, false, true, true, true, false, true]);
});

it('gives up the middle of a long alarm before its start, its end, or an older alarm', () => {
  const folder = scratchFolder();
  const { step } = keeper(folder, 400_000);
  for (let count = 0; count < 60; count++) step('roof', [3, 4, 10, 50].includes(count));
  const [older, long] = keptAlarms(folder).map((alarm) => startsOf(folder, alarm));
  expect(older).toEqual([150, 300, 450, 600]);
  expect([...long.slice(0, 3), long.at(-1)]).toEqual([1200, 1350, 1500, 7500]);
  expect(long.length).toBeLessThan(16);
});

it('stays within its bound, and every alarm that it lists has its files', () => {
  const steps = fc.array(fc.tuple(fc.nat(3), fc.nat(9)), { minLength: 30, maxLength: 60 });
  const property = fc.property(fc.integer({ min: 10_000, max: 600_000 }), steps, (maxBytes, drawn) => {
    const folder = scratchFolder();
    const { step, restart } = keeper(folder, maxBytes);
    for (const [device, lot] of drawn) {
      if (lot === 9) restart();
      step(`device ${device}`, lot < 3);
      expect(bytesIn(folder)).toBeLessThanOrEqual(maxBytes);
    }
    for (const alarm of keptAlarms(folder)) expect(startsOf(folder, alarm)).toHaveLength(alarm.stretches.length);
  });
  fc.assert(property, { seed: 1, numRuns: 25 });
});
