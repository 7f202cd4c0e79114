import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { Random } from '../../../src/domain/random.ts';
import { newInputRecord, newLeapSeconds, newNavigation, newSignal } from '../../../src/domain/records.ts';
import { utcMsToGpsS } from '../../../src/domain/time.ts';
import { injectAttack } from '../../../src/simulation/attacks/receiver-attacks.ts';
import { broadcastAt } from '../../../src/simulation/receiver/constellation.ts';
import { NavigationFeed } from '../../../src/sources/navigation-feed.ts';
import { readAll } from '../../../src/sources/recording.ts';
import { describeWith, recording, recordingIndex, recordings } from '../../support/needs.ts';
import { edited, receiver, shifted, watch } from './story.ts';

const fixed = { fixed: true };
const station = receiver({ profile: 'geodetic', durationS: 300 });
const startGpsS = utcMsToGpsS(station.find(({ epoch }) => epoch).gnssTimeMs);
const orbits = broadcastAt(startGpsS);

const lengthened = (byM) => (epoch) => ({
  signals: epoch.signals.map((signal) => ({ ...signal, pseudorangeM: signal.pseudorangeM + byM(signal) })),
});

/** Puts navigation data into the stream before the epochs of the given seconds. */
function hearing(records, byTimeS) {
  let timeS = 0;
  return records.flatMap((record) => {
    const heard = record.epoch ? (byTimeS[timeS++] ?? []) : [];
    return [...heard.map((given) => newInputRecord({ device: 'receiver', navigation: newNavigation(given) })), record];
  });
}

describe('the own solution', () => {
  it('says what to add when it has no ephemerides', async () => {
    const { lastVote } = await watch(receiver({ ephemerides: false, durationS: 5 }));
    expect(lastVote('solution residuals').abstains).toContain('add a navigation file');
  });

  it('shows that only GPS is forged, from the first record on', async () => {
    const forged = [...injectAttack(station, { kind: 'position-step', startS: 0, size: 300 })];
    const mixed = station.map((record, index) => {
      const pick = (signal, at) => (signal.satellite[0] === 'G' ? forged[index].epoch.signals[at] : signal);
      return record.epoch ? { ...record, epoch: { ...record.epoch, signals: record.epoch.signals.map(pick) } } : record;
    });
    const { alarm, checks } = await watch(mixed, fixed);
    expect(alarm.cause).toBe('spoofing');
    expect(alarm.timeS).toBeLessThanOrEqual(4);
    expect(checks).toContain('solution gps-against-galileo');
  });

  it("shows that only GPS time is moved, but takes a receiver's own offset as it is", async () => {
    const late = lengthened(({ satellite }) => (satellite[0] === 'G' ? 300 : 0));
    const result = await watch(edited(station, 100, 200, late), fixed);
    expect(result.alarm).toMatchObject({ cause: 'spoofing', affects: ['time'] });
    expect(result.alarm.timeS).toBeLessThanOrEqual(104);
    expect(result.resolvedAtS).toHaveLength(1);
    expect((await watch(edited(station, 0, 300, late), fixed)).alerts).toEqual([]);
  });

  it('warns of ranges that fit no position, without calling that an attack', async () => {
    const scrambled = lengthened(({ satellite }) => new Random(Number(satellite.slice(1))).normal(0, 20_000));
    const { alerts } = await watch(edited(station, 100, 200, scrambled), fixed);
    expect(alerts[0]).toMatchObject({ severity: 'warning', cause: 'position_fault' });
    expect(alerts.at(-1).state).toBe('resolved');
  });

  it('shows a fix that its pseudoranges do not give', async () => {
    const records = edited(receiver({ speedMps: 20, durationS: 60 }), 0, 60, ({ fix }) => shifted(fix, 500));
    expect((await watch(records)).checks).toEqual(['solution reported-fix']);
  });

  it('shows satellites from below the horizon, also without pseudoranges', async () => {
    const filed = hearing(receiver({ profile: 'nmea', durationS: 60 }), {
      0: orbits.map((ephemeris) => ({ ephemeris, fromFile: true })),
    });
    const all = orbits.map(({ satellite }) => newSignal({ satellite, code: '1C', cn0DbHz: 45 }));
    expect((await watch(filed)).alerts).toEqual([]);
    expect((await watch(edited(filed, 0, 60, () => ({ signals: all })))).checks).toEqual(['solution below-horizon']);
  });
});

it('nonsense in ranges, orbits and fixes gives finite votes, and the solution finds back afterwards', async () => {
  const clean = receiver({ durationS: 40 });
  const nonsense = fc.record({
    rangeM: fc.constantFrom(0, -1e9, 3e5, 1e15),
    every: fc.integer({ min: 1, max: 5 }),
    orbit: fc.constantFrom({}, { sqrtA: 0 }, { eccentricity: 1.5 }, { af0S: 1e6 }, { sqrtA: 1e9 }),
    fix: fc.constantFrom({}, { latitudeDeg: 90 }, { hdop: 0 }, { hdop: 1e9, velNorthMps: 1e9 }, { altitudeM: -1e9 }),
    fixed: fc.boolean(),
  });
  const property = fc.asyncProperty(nonsense, async ({ rangeM, every, orbit, fix, ...site }) => {
    const spoilt = edited(clean, 15, 25, (epoch) => ({
      ...lengthened(({ satellite }) => (satellite.slice(1) % every === 0 ? rangeM : 0))(epoch),
      fix: { ...epoch.fix, ...fix },
    }));
    const issue = (change) => orbits.map((ephemeris) => ({ ephemeris: { ...ephemeris, ...change } }));
    const { lastVote } = await watch(hearing(spoilt, { 15: issue(orbit), 25: issue({}) }), site);
    const { abstains, statistic, threshold } = lastVote('solution residuals');
    expect([abstains, statistic < threshold]).toEqual([null, true]);
  });
  await fc.assert(property, { seed: 1, numRuns: 150 });
});

describe('broadcast navigation data', () => {
  const plain = receiver({ profile: 'nmea', durationS: 300 });
  const issue = (change = {}, fromFile = false) =>
    orbits.slice(0, 8).map((orbit) => ({ ephemeris: { ...orbit, ...change }, fromFile }));
  const leap = (given) => [{ leapSeconds: newLeapSeconds(given) }];

  it.each([
    ['issue-of-data', { issueOfData: 2 }],
    ['orbits', { sqrtA: 5000 }],
    ['orbits', { af0S: 1e-3 }],
  ])('betrays a spoofer by %s with %o, until true data returns', async (check, change) => {
    const result = await watch(hearing(plain, { 0: issue(), 60: issue(change), 150: issue() }));
    expect(result.alarm).toMatchObject({ cause: 'spoofing', timeS: 60 });
    expect(result.checks).toContain(`navigation-data ${check}`);
    expect(result.resolvedAtS).toEqual([expect.closeTo(165, -0.5)]);
  });

  it('may hold a new issue, one bad satellite or unhealthy ones, and files are not judged', async () => {
    const next = broadcastAt(startGpsS + 7200).map((ephemeris) => ({ ephemeris }));
    const odd = { sqrtA: 5000 };
    const heard = { 0: issue(), 30: next, 60: issue(odd).slice(0, 1), 90: issue({ ...odd, healthy: false }) };
    expect((await watch(hearing(plain, { ...heard, 120: issue(odd, true) }))).alerts).toEqual([]);
  });

  it.each([
    ['unannounced', { current: 19 }],
    ['announced for the middle of a month', { current: 18, future: 19, effectiveGpsS: startGpsS + 86_400 }],
  ])('shows a leap second that is %s as a time fault', async (_, given) => {
    const { alerts } = await watch(hearing(plain, { 0: leap({ current: 18 }), 60: leap(given) }));
    expect(alerts).toMatchObject([{ cause: 'time_fault', severity: 'warning', timeS: 60 }, { state: 'resolved' }]);
  });

  it('may announce a leap second that this version does not know, and then count it', async () => {
    const startMs = Date.UTC(2031, 11, 31, 23, 58);
    const announced = { current: 18, future: 19, effectiveGpsS: utcMsToGpsS(startMs + 120_000) };
    const records = hearing(receiver({ profile: 'nmea', durationS: 200, startMs }), {
      0: leap(announced),
      150: leap({ current: 19 }),
    });
    expect((await watch(records)).alerts).toEqual([]);
  });
});

describeWith([recordings], 'on real recordings, the position detectors', () => {
  async function load({ file, navigation = [] }) {
    const files = await Promise.all(navigation.map((name) => readAll(recording(name))));
    const feed = new NavigationFeed(files.flat().map((record) => record.navigation));
    return feed.serve(await readAll(recording(file)));
  }

  it('are silent on every clean receiver', async () => {
    for (const entry of recordingIndex().filter(
      ({ file, kind }) => file.startsWith('receivers/') && kind === 'clean',
    )) {
      const records = await load(entry);
      for (const site of entry.motion === 'static' ? [fixed, {}] : [{}])
        expect((await watch(records, site)).alerts, entry.file).toEqual([]);
    }
  });
});
