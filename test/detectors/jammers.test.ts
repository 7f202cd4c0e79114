import { expect, it } from 'vitest';
import { isAlarm } from '../../src/domain/alerts.ts';
import { drawnAttackScript } from '../../src/simulation/attacks/attack-generator.ts';
import { distortAll } from '../../src/simulation/attacks/distorter.ts';
import { simulateReceiver } from '../../src/simulation/receiver/receiver.ts';
import { alertsOf } from '../support/pipeline.ts';

const startS = 100.45;
const jammer = (fields) =>
  drawnAttackScript({ cause: 'jamming', startS, endS: 200.45, course: { shape: 'steady' }, ...fields });

async function alarmsOf(profile, script) {
  const clean = simulateReceiver({ profile, durationS: 340, ephemerides: false });
  return (await alertsOf(distortAll(clean, script), { fixed: true })).filter(
    (line) => isAlarm(line) || line.state === 'resolved',
  );
}

it('finds a jammer on L2 where only P(Y) is tracked, and resolves after it', async () => {
  const lines = await alarmsOf('geodetic', jammer({ band: 'L2', powerDb: 15 }));
  expect(lines[0]).toMatchObject({ cause: 'jamming', summary: expect.stringContaining('GPS L2') });
  expect(lines[0].timeS).toBeLessThan(startS + 10);
  expect(lines.filter(({ state }) => state === 'resolved')).toMatchObject([
    { timeS: expect.toSatisfy((s) => s > 200) },
  ]);
});

it('finds pulses that take all signals, each too short for a loss of the fix', async () => {
  const [first] = await alarmsOf(
    'phone',
    jammer({ band: 'L1', powerDb: 30, course: { shape: 'pulsed', onS: 2.2, offS: 2.6 } }),
  );
  expect(first).toMatchObject({ cause: 'jamming', timeS: expect.toSatisfy((timeS) => timeS < startS + 10) });
});
