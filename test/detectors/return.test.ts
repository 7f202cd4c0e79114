import { describe, expect, it } from 'vitest';
import { isAlarm } from '../../src/domain/alerts.ts';
import { drawnAttackScript } from '../../src/simulation/attacks/attack-generator.ts';
import { distortAll } from '../../src/simulation/attacks/distorter.ts';
import { simulateReceiver } from '../../src/simulation/receiver/receiver.ts';
import { alertsOf } from '../support/pipeline.ts';

const [startS, endS] = [150.45, 450.45];

/** When the first alarm opened, and each time that an alarm was resolved. */
async function spoofed(profile, { advantageDb = 0, fixed = true, pull, ...more }) {
  const forgery = {
    cause: 'spoofing',
    seed: 1,
    startS,
    endS,
    signals: { of: 'all' },
    power: { advantageDb, shape: 'shaped', mismatchDb: 0, fadeInS: 0 },
    jamFirst: null,
    capture: { by: 'nulling' },
    carrier: { follows: true, changesAfterS: null },
    pull: { timeNs: 600, positionM: 0, bearingDeg: 0, stairs: 6, waitS: 10, riseS: 40, holdS: 30, ...pull },
    recoveryS: 0,
    ...more,
  };
  const clean = simulateReceiver({ profile, durationS: 640, ephemerides: false });
  const alerts = await alertsOf(distortAll(clean, drawnAttackScript(forgery)), { fixed });
  const resolvedS = alerts.filter(({ state }) => state === 'resolved').map(({ timeS }) => timeS);
  return { alarmS: alerts.find(isAlarm)?.timeS, resolvedS };
}

const afterTheEnd = [expect.toSatisfy((timeS) => timeS > endS && timeS < endS + 120)];

describe.each(['ublox', 'geodetic', 'septentrio'])('on a %s feed, an alarm', (profile) => {
  it('outlasts an error that steps back while the spoofer keeps its power', async () => {
    const pull = { shape: 'step', ending: 'returns' };
    expect((await spoofed(profile, { advantageDb: 5, pull })).resolvedS).toEqual(afterTheEnd);
  });

  it('outlasts the short loss of a band that a long step causes', async () => {
    const pull = { shape: 'step', ending: 'holds', timeNs: -6700 };
    const signals = { of: 'band', band: 'L1' };
    expect((await spoofed(profile, { advantageDb: 4.5, pull, signals })).resolvedS).toEqual(afterTheEnd);
  });

  it('ends once stairs have led the time back, and nothing else shows', async () => {
    const pull = { shape: 'stairs', ending: 'returns', timeNs: 1500 };
    const { alarmS, resolvedS } = await spoofed(profile, { pull });
    expect(alarmS).toBeLessThan(startS + 30);
    expect(resolvedS).toEqual([expect.toSatisfy((timeS) => timeS > startS + 120)]);
  });

  it('ends with a spoofer whose power had passed for a better antenna', async () => {
    const attack = { advantageDb: 7, capture: { by: 'loss', lossS: 15 }, pull: { shape: 'step', ending: 'holds' } };
    expect((await spoofed(profile, attack)).resolvedS).toEqual(afterTheEnd);
  });
});

it('outlasts a carrier that stops following its code', async () => {
  const pull = { shape: 'growing', ending: 'holds', timeNs: 18_300, waitS: 3.8, riseS: 82 };
  const more = { signals: { of: 'band', band: 'L1' }, carrier: { follows: true, changesAfterS: 14.9 } };
  const { alarmS, resolvedS } = await spoofed('ublox', { advantageDb: 2, pull, ...more });
  expect(alarmS).toBeLessThan(startS + 20);
  expect(resolvedS.filter((timeS) => timeS < endS)).toEqual([]);
});

it('on the move, outlasts an error that steps back while the spoofer keeps its power', async () => {
  const pull = { shape: 'step', ending: 'returns', timeNs: 800, holdS: 150 };
  const { alarmS, resolvedS } = await spoofed('ublox', { advantageDb: 12, fixed: false, pull });
  expect(alarmS).toBeLessThan(startS + 20);
  expect(resolvedS.filter((timeS) => timeS < endS)).toEqual([]);
  expect(resolvedS).toHaveLength(1);
});

it('ends after a pull that is led back only where the oscillator was steady enough to show that', async () => {
  const pull = { shape: 'eased', ending: 'returns', timeNs: 1500 };
  expect((await spoofed('geodetic', { pull })).resolvedS).toEqual([expect.toSatisfy((timeS) => timeS > startS + 120)]);
  expect(await spoofed('ublox', { pull })).toEqual({ alarmS: expect.any(Number), resolvedS: [] });
});
