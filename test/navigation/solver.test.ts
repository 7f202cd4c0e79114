import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { gunzipSync } from 'node:zlib';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { distanceM, speedOfLightMps, toEcef } from '../../src/domain/geodesy.ts';
import { newNavigation } from '../../src/domain/records.ts';
import { utcMsToGpsS } from '../../src/domain/time.ts';
import { satelliteState, sightOf } from '../../src/navigation/orbit.ts';
import { orbitAt, storeOrbit } from '../../src/navigation/orbit-store.ts';
import { learnNavigation } from '../../src/navigation/sky.ts';
import { solve, startSolver } from '../../src/navigation/solver.ts';
import { broadcastAt } from '../../src/simulation/receiver/constellation.ts';
import { simulateReceiver } from '../../src/simulation/receiver/receiver.ts';
import { NavigationFeed } from '../../src/sources/navigation-feed.ts';
import { readAll } from '../../src/sources/recording.ts';
import { scratchFile } from '../support/files.ts';
import { describeWith, program, recording, recordings } from '../support/needs.ts';

const gpsS = 2400 * 604_800;
const orbits = broadcastAt(gpsS);

function solutionsOf(records, { tagErrorS = 0, change = (signals) => signals } = {}) {
  const solver = startSolver();
  let waiting = [];
  return [...records].flatMap(({ navigation, epoch, gnssTimeMs }) => {
    if (navigation) waiting.push(navigation);
    if (!epoch) return [];
    const tagS = utcMsToGpsS(gnssTimeMs) + tagErrorS;
    for (const entry of waiting) learnNavigation(solver.sky, entry, tagS);
    waiting = [];
    return [solve(solver, change(epoch.signals), tagS)];
  });
}

describe('an orbit', () => {
  it('moves, and its range and clock change, at the rates that it states', () => {
    const antennaM = toEcef({ latitudeDeg: 48, longitudeDeg: 11 }, 500);
    const property = fc.property(fc.constantFrom(...orbits), fc.nat(14_400), (plain, sinceS) => {
      const orbit = { ...plain, crsM: 90, crcM: 250, cusRad: 8e-6, cucRad: 4e-6, cisRad: 2e-7, iDotRadps: 3e-10 };
      const around = (compute) => [-0.5, 0, 0.5].map((stepS) => compute(orbit, gpsS + sinceS + stepS));
      const [before, now, after] = around(satelliteState);
      for (const axis of [0, 1, 2])
        expect(now.velocityMps[axis]).toBeCloseTo(after.positionM[axis] - before.positionM[axis], 3);
      expect(now.clockDriftSps).toBeCloseTo(after.clockBiasS - before.clockBiasS, 15);
      const sights = around((one, atS) => sightOf(one, atS, antennaM));
      expect(sights[1].rangeRateMps).toBeCloseTo(sights[2].rangeM - sights[0].rangeM, 2);
    });
    fc.assert(property, { seed: 1 });
  });

  it('from a file outranks a broadcast one, until it is too old', () => {
    const store = new Map();
    const [filed] = orbits;
    const broadcast = { ...filed, toeGpsS: filed.toeGpsS + 7200 };
    storeOrbit(store, newNavigation({ ephemeris: filed, fromFile: true }), gpsS);
    for (const [hours, expected] of [
      [3, filed],
      [5, broadcast],
    ]) {
      storeOrbit(store, newNavigation({ ephemeris: broadcast }), filed.toeGpsS + hours * 3600);
      expect(orbitAt(store, 'G01', filed.toeGpsS + hours * 3600)).toBe(expected);
    }
    expect(orbitAt(store, 'G01', filed.toeGpsS + 7 * 3600)).toBeNull();
  });
});

describe('the own solution', () => {
  const position = { latitudeDeg: -33.9, longitudeDeg: 151.2, altitudeM: 40 };
  const station = [...simulateReceiver({ position, profile: 'geodetic', durationS: 5 })];

  it('finds an antenna anywhere on Earth, knowing nothing', () => {
    const place = fc.record({
      latitudeDeg: fc.integer({ min: -89, max: 89 }),
      longitudeDeg: fc.integer({ min: -180, max: 180 }),
      altitudeM: fc.nat(10_000),
    });
    const property = fc.property(place, (truth) => {
      const [found] = solutionsOf(simulateReceiver({ position: truth, durationS: 1 }));
      expect(distanceM(found.place, truth)).toBeLessThan(10);
    });
    fc.assert(property, { seed: 1, numRuns: 50 });
  });

  it('takes a common delay for the clock', () => {
    const delayed = (signals) => signals.map((one) => ({ ...one, pseudorangeM: one.pseudorangeM + 300 }));
    const [[plain], [late]] = [solutionsOf(station), solutionsOf(station, { change: delayed })];
    expect((late.fit.gpsClockM - plain.fit.gpsClockM) / speedOfLightMps).toBeCloseTo(1e-6, 8);
    expect(distanceM(late.place, plain.place)).toBeLessThan(0.01);
  });

  it('leaves out a faulty satellite', () => {
    const [{ satellite }] = solutionsOf(station)[0].ranges;
    const faulty = (signals) =>
      signals.map((one) => (one.satellite === satellite ? { ...one, pseudorangeM: one.pseudorangeM + 900 } : one));
    const last = solutionsOf(station, { change: faulty }).at(-1);
    expect(last).toMatchObject({ excluded: 1, consistent: true });
    expect(distanceM(last.place, position)).toBeLessThan(10);
  });

  it.each([-18, 1, 2])('is not misled by a time tag that is %i leap seconds off', (tagErrorS) => {
    for (const found of solutionsOf(station, { tagErrorS })) expect(distanceM(found.place, position)).toBeLessThan(10);
  });
});

describeWith([recordings, program('rnx2rtkp')], 'on a real station', () => {
  it.each([
    ['receivers/07590920.05o.gz', 'navigation/07590920.05n.gz'],
    ['receivers/KMS300DNK_R_20221591000_01H_30S_MO.crx.gz', 'navigation/KMS300DNK_R_20221591000_01H_MN.rnx.gz'],
  ])('%s solves to within 2 m of its header', async (observations, navigation) => {
    const records = await served(observations, navigation);
    const { stationPosition } = records.at(-1).epoch;
    for (const { place } of solutionsOf(records)) expect(distanceM(place, stationPosition)).toBeLessThan(2);
  });

  it('agrees with RTKLIB to a metre, and to three in height', async () => {
    const files = ['receivers/07590920.05o.gz', 'navigation/07590920.05n.gz'];
    const options = scratchFile('options.conf', 'pos1-ionoopt=brdc\npos1-tropopt=saas\npos1-elmask=8\n');
    const paths = files.map((file) => scratchFile('file', gunzipSync(readFileSync(recording(file)))));
    const output = execFileSync('rnx2rtkp', ['-k', options, '-p', '0', ...paths], { stdio: 'pipe' }).toString();
    const theirs = output.split('\n').filter((line) => /^\d/.test(line));
    const ours = solutionsOf(await served(...files));
    expect(ours).toHaveLength(theirs.length);
    theirs.forEach((line, index) => {
      const [, , latitudeDeg, longitudeDeg, heightM] = line.split(/ +/).map(Number);
      expect(distanceM(ours[index].place, { latitudeDeg, longitudeDeg })).toBeLessThan(1);
      expect(Math.abs(ours[index].place.heightM - heightM)).toBeLessThan(3);
    });
  });
});

async function served(observations, navigation) {
  const feed = new NavigationFeed((await readAll(recording(navigation))).map((record) => record.navigation));
  return feed.serve(await readAll(recording(observations)));
}
