import { expect, it } from 'vitest';
import { isAlarm } from '../../src/domain/alerts.ts';
import { frameRecord, startFraming } from '../../src/features/framing.ts';
import { simulateReceiver } from '../../src/simulation/receiver/receiver.ts';
import { edited, timingAlerts, withEpoch, withSignals } from '../detectors/timing/support.ts';
import { feedWriters, receiverRun } from '../support/feed-writers.ts';
import { alertsOf } from '../support/pipeline.ts';
import { readBytes } from '../support/readers.ts';
import { joined, noonMs } from '../support/receiver-messages.ts';

function restartsIn(records) {
  const framing = startFraming();
  const frames = records.flatMap((record) => frameRecord(framing, record) ?? []);
  return frames.filter(({ rebooted }) => rebooted).map(({ timeS }) => Math.round(timeS));
}

const steady = receiverRun(60).map((record) => withEpoch(record, { runTimeS: null }));
const restarted = [...receiverRun(30), ...receiverRun(60, 40, 1).slice(40)];

it.each([
  ['NMEA', 40],
  ['UBX', 40],
  ['RTCM', 42],
  ['SBF', 40],
  ['gpsd', 40],
  ['RINEX', 40],
])('a restart in %s marks the first frame after it, and no other', async (format, atS) => {
  const { head = '', messages } = feedWriters[format];
  expect(restartsIn((await readBytes(joined(head, restarted.map(messages)), { date: noonMs })).records)).toEqual([atS]);
});

it("u-blox's count of milliseconds may wrap", () => {
  const wrapping = (record, second) =>
    withEpoch(record, { runTimeS: (2 ** 32 / 1000 - 20 + second) % (2 ** 32 / 1000) });
  expect(restartsIn(steady.map(wrapping))).toEqual([]);
});

/** Nothing is tracked from 30 s to 40 s. */
function afterOutage({ movedMs = 0, relocked = true, fields = { fix: null }, silent = false }) {
  return edited(steady, (record, second) => {
    if (second < 30) return record;
    if (second < 40)
      return silent ? null : withEpoch(record, { fix: null, fixLost: true, signals: [], signalsLost: true });
    const locked = withSignals(record, () => (relocked ? { lockTimeS: second - 40 } : {}));
    return { ...withEpoch(locked, fields), gnssTimeMs: record.gnssTimeMs + movedMs };
  });
}

it.each([
  ['fresh locks at a new phase', { movedMs: 17 }, [40]],
  ['the same with a fix, after a silence', { movedMs: 17, fields: {}, silent: true }, [40]],
  ['fresh locks alone, as after jamming', {}, []],
  ['a new phase with the old locks', { movedMs: 17, relocked: false }, []],
  ['a phase that a fix has set', { movedMs: 17, fields: {} }, []],
  ['a phase that a clock reset has set', { movedMs: 3, fields: { fix: null, clockReset: true } }, []],
])('an outage that ends in %s', (_, outage, restarts) => {
  expect(restartsIn(afterOutage(outage))).toEqual(restarts);
});

const restartAt = (records, atS) =>
  edited(records, (record, second) => withEpoch(record, { restarted: second === atS }));

it.each([20, 35])('a time that is set back at 20 s stays in alarm through a restart at %i s', async (atS) => {
  const setBack = edited(steady, (record, second) => ({
    ...record,
    gnssTimeMs: record.gnssTimeMs - (second < 20 ? 0 : 7.2e6),
  }));
  expect((await timingAlerts(restartAt(setBack, atS))).at(-1)).toSatisfy(isAlarm);
});

it('a lost fix stays lost through a restart', async () => {
  const lost = edited(steady, (record, second) =>
    second < 10 ? record : withEpoch(record, { fix: null, fixLost: true, signals: [], signalsLost: true }),
  );
  expect((await alertsOf(restartAt(lost, 20))).at(-1).state).toBe('firing');
});

it('an antenna that is swapped is not told as a lost fix once the signals are back', async () => {
  const swapped = edited(simulateReceiver({ profile: 'nmea', durationS: 500 }), (record, second) => {
    if (second < 300) return record;
    if (second < 360) return withEpoch(record, { fix: null, fixLost: true, signals: [], signalsLost: true });
    return withSignals(record, ({ cn0DbHz }) => ({ cn0DbHz: cn0DbHz && cn0DbHz - 12 }));
  });
  const alerts = await alertsOf(swapped, { fixed: true });
  expect(alerts.findLast(({ timeS }) => timeS < 380).summary).not.toContain('there is no fix');
  expect(alerts.at(-1)).toMatchObject({ state: 'resolved', cause: 'signal_loss' });
});
