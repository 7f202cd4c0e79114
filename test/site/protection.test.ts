import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { isAlarm } from '../../src/domain/alerts.ts';
import { Random } from '../../src/domain/random.ts';
import { newClockOffset, newEpoch, newInputRecord } from '../../src/domain/records.ts';
import { injectAttack } from '../../src/simulation/attacks/receiver-attacks.ts';
import { simulateReceiver } from '../../src/simulation/receiver/receiver.ts';
import { Fleet } from '../../src/sinks/fleet.ts';
import { timingAlerts } from '../detectors/timing/support.ts';
import { fixwatch, scratchFolder } from '../support/pipeline.ts';

const stated = { fixed: true, timeToleranceStated: true };

async function run(records, site = stated) {
  const statuses = [];
  const lines = await timingAlerts(records, site, (outputs) => statuses.push(...outputs.statuses));
  const fleet = new Fleet(5);
  fleet.take(statuses.at(-2));
  return { lines, statuses, answer: fleet.answer(statuses[0].device, 'time') };
}

/** A receiver that is compared with each of `clocks` every second. Each gives the fields of a reading, or null. */
function compared(durationS, clocks) {
  const random = new Random(1);
  return Array.from({ length: durationS }).flatMap((_, timeS) => [
    ...Object.entries(clocks).flatMap(([reference, at]) => {
      const fields = at(timeS);
      if (fields === null) return [];
      const offsetS = fields.offsetS + random.normal(0, 2e-8);
      const clockOffset = newClockOffset({ reference, uncertaintyS: 1e-7, ...fields, offsetS });
      return newInputRecord({ device: 'roof', clockOffset });
    }),
    newInputRecord({ device: 'roof', gnssTimeMs: 1.8e12 + 1000 * timeS, epoch: newEpoch() }),
  ]);
}

const steady = (offsetS, fields) => () => ({ offsetS, ...fields });

it('does not vouch for a stated microsecond on NMEA', async () => {
  const nmea = [...simulateReceiver({ profile: 'nmea', durationS: 60 })];
  expect((await run(nmea)).answer).toMatchObject({ trusted: false, reason: expect.stringContaining('UBX-RXM-RAWX') });
  expect((await run(nmea, { fixed: true })).answer).toMatchObject({ trusted: true, errorS: null, protectionS: null });
  expect((await run(nmea, { ...stated, timeToleranceS: 1 })).answer.trusted).toBe(true);
});

it('trusts raw measurements without a break, and says that a slow pull is unbounded', async () => {
  const { answer, statuses } = await run(simulateReceiver({ durationS: 300 }));
  expect(answer).toMatchObject({ trusted: true, protectionS: null, bound: expect.stringContaining('unbounded') });
  expect(answer.hourlyPullS).toBeGreaterThan(1e-6);
  expect(statuses.slice(0, -1).filter(({ timeS, trust }) => timeS > 40 && trust.time !== 'trusted')).toEqual([]);
});

it('gives the error and the time left in holdover under attack', async () => {
  const records = injectAttack([...simulateReceiver({ durationS: 200 })], {
    kind: 'time-step',
    size: 2,
    startS: 100,
  });
  const { answer } = await run(records, { ...stated, holdoverS: 1000 });
  expect(answer.trusted).toBe(false);
  expect(answer.errorS).toBeCloseTo(2e-6, 6);
  expect(Math.abs(answer.holdoverLeftS - 905)).toBeLessThan(10);
});

it.each([1e-7, 0, -1e-7])('covers a pull of 0.1 ns/s and alarms before 1 us, with a clock %d s off', async (biasS) => {
  const errorAt = (timeS) => 1e-10 * Math.max(0, timeS - 300);
  const { lines, statuses } = await run(compared(10_400, { ptp: (timeS) => ({ offsetS: errorAt(timeS) + biasS }) }));
  expect(errorAt(lines.find(isAlarm).timeS)).toBeLessThan(1e-6);
  const learned = statuses.filter(({ timeS }) => timeS > 20);
  expect(learned.filter(({ timeS, time }) => time.protectionS < errorAt(timeS + 5))).toEqual([]);
  expect(learned.filter(({ timeS, time }) => timeS < 300 && time.protectionS > 5e-7)).toEqual([]);
});

it('raises the level with the very reading that shows a step, and drops it when readings stop', async () => {
  const { statuses } = await run(
    compared(200, { ptp: (timeS) => (timeS > 150 ? null : { offsetS: timeS < 102 ? 0 : 4.5e-7 }) }),
  );
  const levelAt = (atS) => statuses.findLast(({ timeS }) => timeS <= atS).time.protectionS;
  expect([levelAt(101) < 4.5e-7, levelAt(102) > 4.5e-7, levelAt(154)]).toEqual([true, true, null]);
});

it("takes a host's clock for a bound, and for proof of recovery, only on the user's word", async () => {
  const slewedBack = (declared) => ({
    'host (PPS)': (timeS) => ({ offsetS: timeS < 50 ? 0 : Math.max(0, 1e-5 - 1e-7 * timeS), declared }),
  });
  const [assumed, declared] = [await run(compared(200, slewedBack(false))), await run(compared(200, slewedBack(true)))];
  expect([assumed.lines.at(-1).state, assumed.answer.protectionS]).toEqual(['firing', null]);
  expect([declared.lines.at(-1).state, declared.answer.protectionS < 5e-7]).toEqual(['resolved', true]);
});

it('allows for a stated cable delay', async () => {
  const { lines, answer } = await run(compared(60, { counter: steady(-2e-6) }), { ...stated, cableDelayS: 2e-6 });
  expect([lines, answer.errorS < 1e-7]).toEqual([[], true]);
});

it('says which of three clocks is wrong', async () => {
  const oneOff = await run(compared(60, { ptp: steady(0), rubidium: steady(5e-6) }));
  expect(oneOff.lines).toMatchObject([
    { severity: 'info', summary: expect.stringContaining('"rubidium" is the wrong') },
  ]);
  expect(oneOff.answer.trusted).toBe(true);
  const bothOff = await run(compared(60, { ptp: steady(5e-6), rubidium: steady(5e-6) }));
  expect(bothOff.lines).toMatchObject([
    { severity: 'critical', summary: expect.stringContaining('receiver is the wrong') },
  ]);
  const besideHost = await run(compared(60, { 'host (PPS)': steady(0), rubidium: steady(5e-6) }));
  expect(besideHost.lines).toMatchObject([{ severity: 'critical' }]);
});

it('takes a log of offsets alone for a device', () => {
  const log = join(scratchFolder(), 'ptp4l.log');
  const line = (_, second) => `ptp4l[${900 + second}.000]: master offset ${second % 7} s0 freq +1 path delay 5\n`;
  writeFileSync(log, Array.from({ length: 60 }, line).join(''));
  expect(fixwatch(['scan', log])).toMatchObject({ status: 0, stdout: expect.stringContaining('60 epochs over 59 s') });
  expect(fixwatch(['doctor', `file:${log}?uncertainty=1e-7`]).stdout).toMatch(/protection level is 1\d\d ns, within/);
});
