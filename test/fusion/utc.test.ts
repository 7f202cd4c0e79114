import { expect, it } from 'vitest';
import { alertJson, isAlarm } from '../../src/domain/alerts.ts';
import { distanceM } from '../../src/domain/geodesy.ts';
import { newInputRecord } from '../../src/domain/records.ts';
import { injectAttack } from '../../src/simulation/attacks/receiver-attacks.ts';
import { outage } from '../../src/simulation/flight/attacks.ts';
import { simulateFlight } from '../../src/simulation/flight/simulator.ts';
import { simulateReceiver } from '../../src/simulation/receiver/receiver.ts';
import { alertsOf } from '../support/pipeline.ts';

const startMs = Date.UTC(2026, 0, 15, 10);
const position = { latitudeDeg: 60, longitudeDeg: 25, altitudeM: 50 };
const receiver = (durationS) => simulateReceiver({ profile: 'nmea', startMs, position, durationS });
const arriving = (records, hostMs) =>
  [...records].map((record, timeS) => ({ ...record, monotonicS: timeS, receivedAtMs: hostMs(timeS, record) }));

it('a line has the true time, where the receiver and then its host are set back', async () => {
  const attacked = () => injectAttack(receiver(200), { kind: 'time-set-back', startS: 100, size: 3600 });
  const followed = arriving(attacked(), (timeS) => startMs + 1000 * timeS - (timeS > 120 ? 3_600_000 : 0));
  for (const records of [attacked(), followed]) {
    const statuses = [];
    const lines = await alertsOf(records, { fixed: true }, (outputs) => statuses.push(...outputs.statuses));
    const forged = [lines.findLast(isAlarm), statuses.at(-1)];
    expect(forged[1].gnssTimeMs).toBeLessThan(startMs);
    for (const { utcMs, timeS } of forged) expect(Math.abs(utcMs - startMs - 1000 * timeS)).toBeLessThan(1000);
  }
});

it('a line has the surveyed or the last trusted position, and never the forged one', async () => {
  const attacked = () => injectAttack(receiver(130), { kind: 'position-step', startS: 100, size: 2000 });
  const [own] = (await alertsOf(attacked(), { fixed: true })).filter(isAlarm).map(alertJson);
  expect(distanceM(own.position, position)).toBeLessThan(20);
  const [surveyed] = (await alertsOf(attacked(), { fixed: true, surveyed: position })).filter(isAlarm).map(alertJson);
  expect(surveyed.position).toEqual({ latitudeDeg: 60, longitudeDeg: 25 });
});

it('a flight without a fix has both, and so has silence', async () => {
  const attacks = [outage({ startS: 30, silent: true })];
  const flight = [...simulateFlight({ durationS: 45, startTimeMs: startMs, origin: position, attacks })];
  const lost = (await alertsOf(flight)).findLast(({ gnssTimeMs }) => gnssTimeMs === null);
  expect(Math.abs(lost.utcMs - startMs - 1000 * lost.uptimeS)).toBeLessThan(1000);
  expect(distanceM(lost.position, position)).toBeLessThan(500);

  const heard = arriving(receiver(20), (timeS) => startMs + 1000 * timeS);
  const timeOut = { device: heard[0].device, control: 'silence', monotonicS: 31, receivedAtMs: startMs + 31_000 };
  const [silent] = (await alertsOf([...heard, newInputRecord(timeOut)])).map(alertJson);
  expect(silent).toMatchObject({ cause: 'silent', utc: '2026-01-15T10:00:31.000Z' });
  expect(distanceM(silent.position, position)).toBeLessThan(20);
});

it('segments cover the time that was heard, once, and leave a gap where nothing was', async () => {
  const records = [...receiver(400)].filter((_, timeS) => timeS < 151 || timeS >= 250);
  const segments = [];
  await alertsOf(records, { fixed: true }, ({ statuses }) =>
    segments.push(...statuses.flatMap((status) => status.endedSegment ?? [])),
  );
  const gaps = segments
    .slice(1)
    .flatMap(({ fromMs }, index) => (fromMs === segments[index].toMs ? [] : [[segments[index].toMs, fromMs]]));
  expect(gaps).toHaveLength(1);
  expect(gaps[0].map((timeMs) => Math.round((timeMs - startMs) / 10_000))).toEqual([15, 25]);
  expect(segments.length).toBeLessThan(16);
  expect(segments.at(-1).ratios).toHaveProperty('site');
});
