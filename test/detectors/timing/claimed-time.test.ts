import { describe, expect, it } from 'vitest';
import { isAlarm } from '../../../src/domain/alerts.ts';
import { secondsPerWeek } from '../../../src/domain/time.ts';
import { alarmSpans, scoreAttack } from '../../../src/evaluation/scoring.ts';
import { injectAttack } from '../../../src/simulation/attacks/receiver-attacks.ts';
import { simulateReceiver } from '../../../src/simulation/receiver/receiver.ts';
import { injectEvent } from '../../support/innocent-events.ts';
import { causesOf, edited, lastVote, timingAlerts, withEpoch } from './support.ts';

const receiver = (options = {}) => [
  ...simulateReceiver({ profile: 'nmea', durationS: 200, ephemerides: false, ...options }),
];
const startMs = receiver({ durationS: 1 })[0].gnssTimeMs;

/** As a live feed: each record arrives up to 0.3 s late. */
const live = (records, rate = 1) =>
  edited(records, (record, index) => {
    const monotonicS = index * rate + 0.3 * Math.sin(index) ** 2;
    return { ...record, monotonicS, receivedAtMs: startMs + 1000 * monotonicS };
  });

const aboard = (records, rate = 1) =>
  edited(records, (record, index) => ({
    ...record,
    kind: 'vehicle',
    uptimeS: 40 + index * rate + 0.2 * Math.sin(index),
  }));

const undated = (records) =>
  edited(records, (record) => ({
    ...withEpoch(record, { timeOfDayS: (record.gnssTimeMs / 1000) % 86_400 }),
    gnssTimeMs: null,
  }));

const shifted = (records, shiftS, startS, endS) =>
  injectAttack(records, { kind: 'time-set-back', size: -shiftS, startS, endS });

describe('time that is set back by hours', () => {
  it.each([
    ['in a file', (records) => records, 0],
    ['in a file, and returns after a loss', (records) => records, 10],
    ['on a live feed', live, 0],
    ['on a vehicle', aboard, 0],
    ['on a feed without a date', undated, 0],
  ])('is critical while it lasts, %s', async (_, feed, recoveryS) => {
    const attack = { kind: 'time-set-back', startS: 59.5, endS: 140, recoveryS };
    const score = scoreAttack(await timingAlerts(injectAttack(feed(receiver()), attack)), { fromS: 59.5, toS: 140 });
    expect(score.delayS).toBeLessThanOrEqual(3);
    expect(score).toMatchObject({ held: true, first: { severity: 'critical', cause: 'spoofing', affects: ['time'] } });
    expect(score.first.summary).toContain('set back by 3 h');
    expect(score.recoveryS).toBeGreaterThan(10);
    expect(score.recoveryS).toBeLessThan(30);
  });

  it('stays open through a gap in the file', async () => {
    const records = edited(shifted(receiver(), -7200, 60), (record, index) =>
      index > 100 && index < 130 ? null : record,
    );
    expect(alarmSpans(await timingAlerts(records))).toMatchObject([{ toS: Number.POSITIVE_INFINITY }]);
  });
});

describe('time that jumps forward', () => {
  it.each([
    ['arrival times', () => live(receiver())],
    ['pseudoranges', () => receiver({ profile: 'geodetic' })],
  ])('is caught by %s', async (_, feed) => {
    const score = scoreAttack(await timingAlerts(shifted(feed(), 600, 60, 140)), { fromS: 60, toS: 140 });
    expect(score).toMatchObject({ delayS: expect.closeTo(1, 0), held: true, recoveryS: expect.any(Number) });
  });

  it('is a gap in a file that cannot tell, and a past fault once it comes back', async () => {
    const alerts = await timingAlerts(shifted(receiver(), 600, 60, 140));
    expect(alerts.map(({ state, severity, cause }) => [state, severity, cause])).toEqual([
      ['firing', 'warning', 'time_fault'],
      ['resolved', 'warning', 'time_fault'],
    ]);
  });
});

describe('a feed that is merely untidy', () => {
  const swap = (records, at) => records.with(at, records[at + 1]).with(at + 1, records[at]);

  it.each([
    ['repeats an epoch', (records) => records.toSpliced(60, 0, records[59])],
    ['repeats ten epochs', (records) => records.toSpliced(60, 0, ...records.slice(50, 60))],
    ['swaps epochs', (records) => swap(swap(records, 60), 63)],
    ['has a gap', (records) => records.toSpliced(60, 45)],
    ['has one corrupt time', (records) => records.with(60, { ...records[60], gnssTimeMs: startMs - 9e9 })],
  ])('raises nothing when it %s', async (_, change) => {
    for (const profile of ['nmea', 'ublox']) expect(await timingAlerts(change(receiver({ profile })))).toEqual([]);
  });

  it("raises nothing when an autopilot's uptime runs slow and its log opens with an old fix", async () => {
    const [first, ...rest] = aboard(receiver(), 0.92);
    expect(await timingAlerts([{ ...first, gnssTimeMs: startMs - 7000 }, ...rest])).toEqual([]);
  });
});

describe('known faults of receivers', () => {
  it('a correction of two leap seconds is no alarm on a feed of one epoch in 30 s', async () => {
    const records = receiver({ profile: 'ublox', rateHz: 1 / 30, durationS: 1200 });
    const stale = injectEvent(records, { kind: 'stale-leap-seconds', size: 2, startS: 0, endS: 737 });
    expect(causesOf(await timingAlerts(stale))).toEqual(['time_fault']);
  });

  it.each(['nmea', 'ublox'])('stale leap seconds are named on a %s feed, and are no alarm', async (profile) => {
    const alerts = await timingAlerts(
      injectEvent(receiver({ profile }), { kind: 'stale-leap-seconds', startS: 0, endS: 100 }),
    );
    expect(causesOf(alerts)).toEqual(['time_fault']);
    expect(alerts[0].summary).toContain('stale leap seconds');
    expect(alerts.some(isAlarm)).toBe(false);
    expect(alerts.at(-1).state).toBe('resolved');
  });

  it('a gap after their correction is no jump', async () => {
    const corrected = [...injectEvent(receiver(), { kind: 'stale-leap-seconds', startS: 0, endS: 50 })];
    expect((await timingAlerts(corrected.toSpliced(120, 30))).map(({ state }) => state)).toEqual([
      'firing',
      'resolved',
    ]);
  });

  it('a step of two seconds long after the start is a wrong time', async () => {
    const alerts = await timingAlerts(shifted(receiver({ durationS: 1700 }), -2, 1600));
    expect(alerts).toMatchObject([{ severity: 'critical', cause: 'time_fault' }]);
  });

  it.each([
    ['while it runs', (records) => injectEvent(records, { kind: 'week-rollover', startS: 60, endS: 999 })],
    ['from the start, against the host', (records) => shifted(live(records), -1024 * secondsPerWeek, 0)],
  ])('a week rollover is named %s', async (_, roll) => {
    const alerts = await timingAlerts(roll(receiver()));
    expect(alerts).toMatchObject([
      { severity: 'critical', cause: 'time_fault', summary: expect.stringContaining('week rollover') },
    ]);
  });

  it('a provisional time before the first fix is only noted', async () => {
    const alerts = await timingAlerts(injectEvent(receiver(), { kind: 'provisional-time', startS: 0, endS: 40 }));
    expect(alerts[0]).toMatchObject({ severity: 'info', cause: 'time_fault', timeS: 40 });
    expect(alerts.some(isAlarm)).toBe(false);
  });
});

describe("slow drift against the host's clock", () => {
  const long = () => receiver({ durationS: 900 });

  it('is no fault when it is the steady error of the host', async () => {
    expect(await timingAlerts(live(long(), 1.0004))).toEqual([]);
  });

  it('is a time fault when it sets in', async () => {
    const drifting = edited(live(long()), (record, index) => ({
      ...record,
      gnssTimeMs: record.gnssTimeMs + 3 * Math.max(0, index - 500),
    }));
    expect(await timingAlerts(drifting)).toMatchObject([
      { cause: 'time_fault', summary: expect.stringContaining('ahead of') },
    ]);
  });

  it('is not judged in a fast replay', async () => {
    expect((await lastVote(live(long(), 0.1), 'drift')).abstains).toBe('the feed does not come in real time');
  });
});
