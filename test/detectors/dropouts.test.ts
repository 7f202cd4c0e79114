import { expect, it } from 'vitest';
import { isAlarm } from '../../src/domain/alerts.ts';
import { Random } from '../../src/domain/random.ts';
import { distortAll } from '../../src/simulation/attacks/distorter.ts';
import { simulateReceiver } from '../../src/simulation/receiver/receiver.ts';
import { alertsOf } from '../support/pipeline.ts';

function linesOf(script, fixed = true) {
  const clean = simulateReceiver({ profile: 'nmea', durationS: 420, ephemerides: false });
  return alertsOf(distortAll(clean, script), { fixed });
}
const between = (fromS, toS, distortionAt) => (timeS) => (timeS > fromS && timeS < toS ? distortionAt(timeS) : null);

it.each([
  [1.85, 1],
  [2, 6],
  [7.5, 3.5],
])('losses of %d s with %d s between them are jamming, held until they end', async (onS, offS) => {
  const lines = await linesOf(between(100, 280, (timeS) => (timeS % (onS + offS) < onS ? { lost: true } : null)));
  expect(lines.find(isAlarm)).toMatchObject({ cause: 'jamming', summary: expect.stringContaining('rhythm') });
  expect(lines.filter(({ state }) => state === 'resolved')).toMatchObject([
    { timeS: expect.toSatisfy((timeS) => timeS > 280) },
  ]);
});

it.each([1, 2, 3, 4])('a loose connector is a loss of signal, and no attack (seed %d)', async (seed) => {
  const random = new Random(seed);
  const lines = await linesOf(between(100, 280, () => (random.chance(0.3) ? { lost: true } : null)));
  expect(lines[0]).toMatchObject({ severity: 'warning', cause: 'signal_loss' });
  expect(lines.filter(isAlarm)).toEqual([]);
  expect(lines.at(-1).state).toBe('resolved');
});

it('on the move, losses are jamming only in a rhythm', async () => {
  const random = new Random(1);
  const whileLost = (isLost) => between(100, 280, (timeS) => (isLost(timeS) ? { lost: true } : null));
  const alarmsOf = async (isLost) => (await linesOf(whileLost(isLost), false)).filter(isAlarm);
  expect((await alarmsOf((timeS) => timeS % 8 < 2))[0]).toMatchObject({ cause: 'jamming' });
  expect(await alarmsOf(() => random.chance(0.3))).toEqual([]);
});

it('a feed that has always come and gone raises nothing', async () => {
  expect(await linesOf((timeS) => (timeS % 5 < 1 ? { lost: true } : null))).toEqual([]);
});

it('a receiver that begins to sleep between fixes is not jammed', async () => {
  const asleep = (timeS) => (timeS % 12 < 7 ? { silent: true } : timeS % 12 < 9 ? { lost: true } : null);
  expect((await linesOf(between(100, 420, asleep))).filter(isAlarm)).toEqual([]);
});
