import { describe, expect, it } from 'vitest';
import { isAlarm } from '../../src/domain/alerts.ts';
import { bandOf } from '../../src/domain/signals.ts';
import { distortAll } from '../../src/simulation/attacks/distorter.ts';
import { simulateReceiver } from '../../src/simulation/receiver/receiver.ts';
import { alertsOf } from '../support/pipeline.ts';

const driving = (profile = 'ublox') => simulateReceiver({ profile, durationS: 420, speedMps: 14, ephemerides: false });
const checksOf = ({ evidence }) => evidence.map(({ check }) => check);
const lengthened = (lengthM) => ({ codeM: lengthM, carrierM: lengthM });

describe('on the move', () => {
  it('a smooth pull of L1 alone is spoofing, until the true signals are back', async () => {
    const pull = (timeS) =>
      timeS > 100 && timeS < 300
        ? { changeOf: (signal) => (bandOf(signal) === 'L1' ? lengthened(0.01 * (timeS - 100) ** 2) : null) }
        : null;
    const lines = await alertsOf(distortAll(driving(), pull));
    const first = lines.find(isAlarm);
    expect(first).toMatchObject({ cause: 'spoofing', timeS: expect.toSatisfy((timeS) => timeS < 180) });
    expect(lines.flatMap(checksOf)).toContain('bands');
    expect(lines.filter(({ state }) => state === 'resolved')).toMatchObject([
      { timeS: expect.toSatisfy((timeS) => timeS > 300) },
    ]);
  });

  it('L1 that comes back false from a long outage is spoofing', async () => {
    const forged = { changeOf: (signal) => (bandOf(signal) === 'L1' ? lengthened(90) : null) };
    const lines = await alertsOf(
      distortAll(driving(), (timeS) => (timeS < 100 ? null : timeS < 350 ? { lost: true } : forged)),
    );
    expect(lines.at(-1)).toMatchObject({ state: 'firing', cause: 'spoofing' });
    expect(checksOf(lines.at(-1))).toContain('bands');
  });

  it.each([
    ['L5', true],
    ['L1 L2 L5', false],
  ])('an uneven loss in %s is jamming: %s', async (bands, alarms) => {
    const lossDb = ({ satellite }) => 11 + 3 * (Number(satellite.slice(1)) % 4);
    const shaded = { changeOf: (signal) => (bands.includes(bandOf(signal)) ? { gainDb: -lossDb(signal) } : null) };
    const lines = await alertsOf(
      distortAll(driving('geodetic'), (timeS) => (timeS > 200 && timeS < 212 ? shaded : null)),
    );
    expect(lines.filter(isAlarm).map(({ cause }) => cause)).toEqual(alarms ? ['jamming'] : []);
  });
});
