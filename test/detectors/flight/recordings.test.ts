import { expect, it } from 'vitest';
import { isAlarm } from '../../../src/domain/alerts.ts';
import { isAttack } from '../../../src/domain/votes.ts';
import { readAll } from '../../../src/sources/recording.ts';
import { describeWith, recording, recordingIndex, recordings } from '../../support/needs.ts';
import { watch } from './support.ts';

const detectors = [
  'flight-motion',
  'barometer',
  'airspeed',
  'flight-reception',
  'signal-loss',
  'lr-trajectory',
  'link',
  'inertial',
  'cnn-lstm',
];
const alertsIn = async (file) => (await watch(detectors, await readAll(recording(file)))).alerts;
const flights = (kind) => recordingIndex().filter((entry) => entry.kind === kind && entry.file.startsWith('flights/'));

describeWith([recordings], 'the flight checks on real flights', () => {
  it('alarm within 5 s of the live spoofing of a hover, not before, and come to name it', async () => {
    const alerts = await alertsIn('attacks/px4-hover-spoofed.ulg.gz');
    expect(isAlarm(alerts[0])).toBe(true);
    expect(alerts[0].uptimeS).toBeGreaterThan(375.7);
    expect(alerts[0].uptimeS).toBeLessThan(380.7);
    expect(alerts.at(-1)).toMatchObject({ state: 'firing', cause: 'spoofing' });
  });

  it('alarm on that hover with the published methods alone', async () => {
    const records = await readAll(recording('attacks/px4-hover-spoofed.ulg.gz'));
    const alarm = (await watch(['cnn-lstm', 'lr-trajectory'], records)).alerts.find(isAlarm);
    expect(alarm).toMatchObject({ cause: 'spoofing', uptimeS: expect.toSatisfy((atS) => atS > 375.7 && atS < 385.7) });
  });

  it('alarm on the simulated ramp', async () => {
    expect((await alertsIn('attacks/px4-sitl-ramp.ulg.gz'))[0]).toMatchObject({
      severity: 'critical',
      uptimeS: expect.closeTo(237, 0),
    });
  });

  it('raise no alert on any clean flight', { timeout: 120_000 }, async () => {
    for (const { file } of flights('clean')) expect(await alertsIn(file), file).toEqual([]);
  });

  it('report glitches, and call neither them nor a crash an attack', { timeout: 120_000 }, async () => {
    const reported = [];
    for (const { file } of flights('natural-fault')) {
      const alerts = await alertsIn(file);
      expect(
        alerts.filter(({ cause }) => isAttack(cause)),
        file,
      ).toEqual([]);
      if (alerts.length > 0) reported.push(file);
    }
    for (const name of ['26-11-2014_181', 'f450-glitch', 'APM-Log-Toolkit', '8-10-2014_11', 'GPS_issues1'])
      expect(reported.join()).toContain(name);
  });
});
