import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { injectAttack } from '../../../src/simulation/attacks/receiver-attacks.ts';
import { injectEvent } from '../../support/innocent-events.ts';
import { alertsOf } from '../../support/pipeline.ts';
import { edited, receiver, shifted, watch } from './story.ts';

const withoutVelocity = (records) =>
  edited(records, 0, Number.POSITIVE_INFINITY, ({ fix }) => shifted(fix, 0, { velNorthMps: null, velEastMps: null }));
const car = receiver({ profile: 'nmea', speedMps: 20 });

describe.each([
  ['fixes and velocity', car],
  ['fixes alone', withoutVelocity(car)],
  ['pseudoranges alone', receiver({ profile: 'geodetic', speedMps: 20 })],
])('a car that reports %s', (_, clean) => {
  it('shows a 500 m step within 3 s, until it steps back', async () => {
    const result = await watch(injectAttack(clean, { kind: 'position-step', startS: 100, endS: 400 }));
    expect(result.alarm).toMatchObject({ severity: 'critical', cause: 'spoofing' });
    expect(result.alarm.timeS).toBeLessThanOrEqual(103);
    expect(result.resolvedAtS).toEqual([expect.closeTo(415, -0.5)]);
  });

  it('recovers when the true signals return after a short loss', async () => {
    const attack = { kind: 'position-step', startS: 100, endS: 300, recoveryS: 10 };
    expect((await watch(injectAttack(clean, attack))).resolvedAtS).toEqual([expect.closeTo(325, -1)]);
  });

  it('may come out of a tunnel anywhere within its reach, and nowhere beyond', async () => {
    const attack = { kind: 'outage-then-position', startS: 100 };
    expect((await watch(injectAttack(clean, { ...attack, size: 1500 }))).alerts).toEqual([]);
    expect((await watch(injectAttack(clean, { ...attack, size: 50_000 }))).alarm.timeS).toBeLessThanOrEqual(193);
  });

  it('is silent in a street canyon', async () => {
    expect((await watch(injectEvent(clean, { kind: 'street-canyon', startS: 100, endS: 500 }))).alerts).toEqual([]);
  });
});

describe('a moving receiver', () => {
  it('is silent at any speed and rate, through any outage', async () => {
    const journey = fc.record({
      seed: fc.nat(1000),
      speedMps: fc.constantFrom(0, 1.4, 30, 90, 250),
      rateHz: fc.constantFrom(1 / 30, 0.2, 1),
      outageS: fc.nat(300),
      velocity: fc.boolean(),
    });
    const property = fc.asyncProperty(journey, async ({ outageS, velocity, ...options }) => {
      const records = receiver({ ...options, profile: 'nmea', durationS: 500 });
      const tunnel = { kind: 'tunnel', startS: 150, endS: 150 + outageS };
      expect((await watch(injectEvent(velocity ? records : withoutVelocity(records), tunnel))).alerts).toEqual([]);
    });
    await fc.assert(property, { seed: 1, numRuns: 60 });
  });

  it('shows a position that drifts from its velocity', async () => {
    const { alarm } = await watch(edited(car, 100, 600, ({ fix }, sinceS) => shifted(fix, 10 * sinceS)));
    expect(alarm.timeS).toBeLessThan(160);
  });

  it.each([
    ['its first fixes', 0, 5, {}],
    ['dead reckoning through a tunnel', 100, 160, { mode: 'deadReckoning' }],
    ['a fix that it called poor', 100, 130, { horizontalAccuracyM: 150 }],
    ['one wild fix', 100, 101, {}],
  ])('may correct %s', async (_, fromS, toS, more) => {
    expect((await watch(edited(car, fromS, toS, ({ fix }) => shifted(fix, 600, more)))).alerts).toEqual([]);
  });

  it('stays in alarm for as long as a false position lasts', async () => {
    const long = receiver({ profile: 'nmea', speedMps: 20, durationS: 2200 });
    const { alerts } = await watch(injectAttack(long, { kind: 'position-step', startS: 100, endS: 2100 }));
    expect(alerts).toMatchObject([{ state: 'firing' }, { state: 'resolved', timeS: expect.closeTo(2115, -0.5) }]);
  });
});

describe('a receiver that has never moved, and is not declared fixed', () => {
  const parked = receiver({ ephemerides: false, durationS: 500 });
  const attack = { kind: 'outage-then-position', startS: 150, endS: 400, recoveryS: 5 };

  it('gets a warning, and no alarm, when it turns up elsewhere after an outage', async () => {
    const { alerts } = await watch(injectAttack(parked, attack));
    expect(alerts).toMatchObject([{ cause: 'position_fault', severity: 'warning', timeS: 241 }, { state: 'resolved' }]);
  });

  it('stays in alarm until it is back, when that outage was jamming', async () => {
    const long = receiver({ ephemerides: false, durationS: 1200 });
    const alerts = await alertsOf(injectAttack(long, { ...attack, endS: 1050 }));
    expect(alerts.map(({ cause }) => cause)).toContain('spoofing');
    expect(alerts.find(({ state }) => state === 'resolved').timeS).toBeGreaterThan(1050);
  });
});
