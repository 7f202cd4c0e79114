import { describe, expect, it } from 'vitest';
import { moved } from '../../../src/domain/geodesy.ts';
import { newInputRecord } from '../../../src/domain/records.ts';
import { injectAttack } from '../../../src/simulation/attacks/receiver-attacks.ts';
import { injectEvent } from '../../support/innocent-events.ts';
import { edited, position, receiver, shifted, watch } from './story.ts';

const fixed = { fixed: true };

describe.each([
  ['fixes alone', 'nmea', 'site distance'],
  ['pseudoranges alone', 'geodetic', 'solution site'],
])('a fixed antenna that reports %s', (_, profile, check) => {
  const clean = receiver({ profile });

  it('is silent, and says what it could catch', async () => {
    const { alerts, lastVote } = await watch(clean, fixed);
    expect(alerts).toEqual([]);
    expect(lastVote(check).smallestError).toBeGreaterThanOrEqual(30);
    expect(lastVote(check).smallestError).toBeLessThan(40);
  });

  it('shows a 500 m step as spoofing within 3 s, for as long as it lasts', async () => {
    const result = await watch(injectAttack(clean, { kind: 'position-step', startS: 100, endS: 500 }), fixed);
    expect(result.alarm).toMatchObject({ severity: 'critical', cause: 'spoofing', onsetS: 100 });
    expect(result.alarm.timeS).toBeLessThanOrEqual(103);
    expect(result.alarm.evidence[0].error).toBeCloseTo(500, -1.5);
    expect(result.resolvedAtS).toEqual([expect.closeTo(515, -0.5)]);
  });

  it('does not relearn a false position that follows 90 s of jamming', async () => {
    const result = await watch(injectAttack(clean, { kind: 'outage-then-position', startS: 100 }), fixed);
    expect(result.alarm.timeS).toBeLessThanOrEqual(193);
    expect(result.resolvedAtS).toEqual([]);
  });

  it('shows a drag of 0.5 m/s before 60 m', async () => {
    const result = await watch(injectAttack(clean, { kind: 'position-drag', startS: 100 }), fixed);
    expect(0.5 * (result.alarm.timeS - 100)).toBeLessThan(60);
    expect(result).toMatchObject({ cause: 'spoofing', resolvedAtS: [] });
  });

  it('shows an attack that is under way at the first record, given a survey', async () => {
    const records = [...injectAttack(clean, { kind: 'position-step', startS: 0 })];
    expect((await watch(records, { ...fixed, surveyed: position })).alarm.timeS).toBeLessThanOrEqual(3);
    expect((await watch(clean, { ...fixed, surveyed: position })).alerts).toEqual([]);
  });

  it.each(['tunnel', 'covered-antenna', 'street-canyon', 'scintillation', 'stale-leap-seconds', 'week-rollover'])(
    'is silent through the innocent event %s',
    async (kind) => {
      expect((await watch(injectEvent(clean, { kind, startS: 100, endS: 400 }), fixed)).alerts).toEqual([]);
    },
  );

  it.each([10, 1 / 30])('shows a step at %f Hz', async (rateHz) => {
    const records = receiver({ profile, rateHz, durationS: rateHz > 1 ? 70 : 900 });
    const startS = rateHz > 1 ? 60 : 600;
    const { alarm } = await watch(injectAttack(records, { kind: 'position-step', startS }), fixed);
    expect(alarm.timeS - startS).toBeGreaterThan(0);
    expect(alarm.timeS - startS).toBeLessThanOrEqual(Math.max(3, 1 / rateHz));
  });
});

describe('the fixes of a fixed antenna', () => {
  const clean = receiver({ profile: 'nmea' });

  it.each([
    ['a first fix that is far off', 0, 5, ({ fix }) => shifted(fix, 900)],
    [
      'a start-up swing',
      5,
      70,
      ({ fix }, sinceS) => shifted(fix, Math.min(sinceS, 40), { altitudeM: 730 - 3 * sinceS }),
    ],
    ['a start 45 m off, and 200 m in height', 0, 30, ({ fix }) => shifted(fix, 45, { altitudeM: 720 })],
    ['one wild fix', 300, 301, ({ fix }) => shifted(fix, 5000)],
    ['multipath', 300, 320, ({ fix }, sinceS) => shifted(fix, 33 * Math.sin((Math.PI * sinceS) / 20))],
    ['an error that the receiver owns up to', 300, 400, ({ fix }) => shifted(fix, 90, { hdop: 12, satellites: 4 })],
  ])('may have %s', async (_, fromS, toS, change) => {
    expect((await watch(edited(clean, fromS, toS, change), fixed)).alerts).toEqual([]);
  });

  it('are at fault, not spoofed, when they are far off with a poor geometry', async () => {
    const records = edited(clean, 300, 400, ({ fix }) => shifted(fix, 900, { hdop: 12 }));
    expect(await watch(records, fixed)).toMatchObject({ cause: 'position_fault', alarm: { severity: 'critical' } });
  });

  it('show a false height', async () => {
    const records = edited(clean, 300, 600, ({ fix }) => shifted(fix, 0, { altitudeM: 1020 }));
    expect((await watch(records, fixed)).alarm.summary).toMatch(/\d+ m above/);
  });

  it('follow the tolerance of the inventory', async () => {
    const records = edited(clean, 300, 600, ({ fix }) => shifted(fix, 80));
    expect((await watch(records, fixed)).cause).toBe('spoofing');
    expect((await watch(records, { ...fixed, positionToleranceM: 100 })).alerts).toEqual([]);
  });

  it('are learned anew once an operator accepts a moved antenna', async () => {
    const records = edited(clean, 100, 600, ({ fix }) => shifted(fix, 300));
    records.splice(200, 0, newInputRecord({ device: 'receiver', control: 'accept' }));
    const { alarm, alerts } = await watch(records, fixed);
    expect(alarm.summary).toContain('really moved');
    expect(alerts.at(-1)).toMatchObject({ state: 'resolved', timeS: 199 });
  });
});

describe('a timing receiver in fixed-position mode', () => {
  const holding = (records, mode, place = position) =>
    edited([...records], 0, Number.POSITIVE_INFINITY, ({ fix }) => ({ fix: { ...fix, ...place, mode } }));

  it.each(['held', 'fix3d'])('cannot be checked by its fixes, which it calls %s', async (mode) => {
    const { lastVote } = await watch(holding(receiver({ profile: 'nmea', durationS: 700 }), mode), fixed);
    expect(lastVote('site distance').abstains).toContain('cannot be checked');
  });

  it('is checked by its pseudoranges', async () => {
    const attacked = injectAttack(receiver({ durationS: 200 }), { kind: 'position-step', startS: 100 });
    expect((await watch(holding(attacked, 'held'), fixed)).checks).toContain('solution site');
    const missurveyed = holding(receiver({ durationS: 60 }), 'held', moved(position, 200, 0));
    expect((await watch(missurveyed, fixed)).checks).toEqual(['solution reported-fix']);
  });
});
