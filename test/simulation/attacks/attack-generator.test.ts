import { describe, expect, it } from 'vitest';
import { distanceM, moved, speedOfLightMps } from '../../../src/domain/geodesy.ts';
import { bandOf, wavelengthM } from '../../../src/domain/signals.ts';
import { mean } from '../../../src/domain/statistics.ts';
import { attackFamilyNames, drawAttack, drawnAttackScript } from '../../../src/simulation/attacks/attack-generator.ts';
import { distortAll } from '../../../src/simulation/attacks/distorter.ts';
import { progressOf, pullShapes } from '../../../src/simulation/attacks/pull.ts';
import { simulateReceiver } from '../../../src/simulation/receiver/receiver.ts';
import { epochsOf, notFinite } from '../../support/epochs.ts';

const position = { latitudeDeg: 48, longitudeDeg: 11, altitudeM: 500 };
const simulated = (options) => [...simulateReceiver({ position, durationS: 100, ...options })];
const clean = simulated({ profile: 'septentrio' });
const before = epochsOf(clean);
const target = { startS: 10, endS: 70, signals: before[10].signals };
const attacked = (attack, records = clean) => epochsOf(distortAll(records, drawnAttackScript(attack)));
const seeds = (count) => Array.from({ length: count }, (_, seed) => seed);

describe.each(attackFamilyNames)('%s', (family) => {
  it('is plain data that repeats, changes only its own time, and stays finite', () => {
    const copy = JSON.stringify(clean);
    const readings = ({ signals, fix }) => [fix, signals.map((one) => [one.cn0DbHz, one.pseudorangeM, one.dopplerHz])];
    for (const seed of seeds(3)) {
      const attack = drawAttack(seed, target, family);
      const epochs = attacked(attack);
      expect(drawAttack(seed, target, family)).toEqual(attack);
      expect(JSON.stringify(attacked(JSON.parse(JSON.stringify(attack)))) === JSON.stringify(epochs)).toBe(true);
      expect(epochs.slice(0, 10).every((epoch, index) => epoch === before[index])).toBe(true);
      expect(epochs.slice(10, 70).map(readings)).not.toEqual(before.slice(10, 70).map(readings));
      expect(readings(epochs[99])).toEqual(readings(before[99]));
      expect(notFinite(epochs)).toEqual([]);
    }
    expect(JSON.stringify(clean) === copy).toBe(true);
  });
});

it('covers every choice that an attacker has', () => {
  const draws = seeds(1500).map((seed) => drawAttack(seed, { ...target, endS: null }));
  const [forgeries, jammers] = ['spoofing', 'jamming'].map((cause) => draws.filter((draw) => draw.cause === cause));
  const kinds = (among, of) => new Set(among.map(of)).size;
  const range = (values) => [Math.min(...values), Math.max(...values)].map(Math.round);
  expect(kinds(forgeries, ({ signals, capture }) => signals.of + capture.by)).toBe(12);
  expect(kinds(forgeries, ({ power, jamFirst }) => `${power.shape} ${power.fadeInS > 0} ${!jamFirst}`)).toBe(8);
  expect(kinds(forgeries, ({ carrier }) => `${carrier.follows} ${carrier.changesAfterS === null}`)).toBe(4);
  expect(kinds(forgeries, ({ pull }) => `${pull.shape} ${pull.ending} ${!pull.timeNs} ${!pull.positionM}`)).toBe(45);
  expect(kinds(jammers, ({ course, band }) => `${course.shape} ${band === null}`)).toBe(8);
  expect(range(forgeries.map(({ power }) => power.advantageDb))).toEqual([-1, 20]);
  expect(range(jammers.map(({ powerDb }) => powerDb))).toEqual([3, 40]);
  expect(Math.min(...jammers.flatMap(({ course }) => course.dbPerMinute ?? []))).toBeCloseTo(0.2, 2);
});

const pull = {
  timeNs: 0,
  positionM: 0,
  bearingDeg: 90,
  shape: 'ramp',
  stairs: 4,
  waitS: 0,
  riseS: 20,
  ending: 'holds',
  holdS: 10,
};

it.each(pullShapes)('a %s pull holds, returns or goes on, at the rate that it states', (shape) => {
  const at = (ending, timeS) => progressOf({ ...pull, shape, ending }, timeS);
  expect([at('holds', -1), at('holds', 99), at('returns', 25), at('returns', 99)].map(({ share }) => share)).toEqual([
    0, 1, 1, 0,
  ]);
  expect(at('goes on', 99).share > 1).toBe(shape !== 'step');
  for (const ending of ['goes on', 'holds', 'returns'])
    for (const timeS of [3, 12, 27, 38])
      expect((at(ending, timeS + 1e-4).share - at(ending, timeS).share) / 1e-4).toBeCloseTo(at(ending, timeS).rate, 4);
});

function forgery(changes) {
  return {
    cause: 'spoofing',
    seed: 1,
    startS: 10,
    endS: null,
    signals: { of: 'all' },
    power: { advantageDb: 0, shape: 'shaped', mismatchDb: 0, fadeInS: 0 },
    jamFirst: null,
    capture: { by: 'nulling' },
    carrier: { follows: true, changesAfterS: null },
    recoveryS: 0,
    ...changes,
    pull: { ...pull, ...changes.pull },
  };
}

function errorsAt(timeS, epochs, cleanEpochs = before) {
  return epochs[timeS].signals.map((now) => {
    const was = cleanEpochs[timeS].signals.find((one) => one.satellite === now.satellite && one.code === now.code);
    return {
      signal: now,
      cn0Db: now.cn0DbHz - was.cn0DbHz,
      codeM: now.pseudorangeM - was.pseudorangeM,
      carrierM: (now.carrierPhaseCycles - was.carrierPhaseCycles) * wavelengthM(was),
      rateMps: (was.dopplerHz - now.dopplerHz) * wavelengthM(was),
    };
  });
}

it('gives the ranges and the fix of the false position and time', () => {
  const forged = attacked(forgery({ pull: { positionM: 500, timeNs: 1000 } }))[60];
  const there = epochsOf(
    simulated({ profile: 'septentrio', position: { ...position, ...moved(position, 0, 500) } }),
  )[60];
  expect(distanceM(forged.fix, there.fix)).toBeLessThan(0.2);
  expect(1e9 * (forged.clockBiasS - before[60].clockBiasS)).toBeCloseTo(1000, 1);
  expect(forged.signals.map(({ pseudorangeM }) => pseudorangeM - 1e-6 * speedOfLightMps)).toEqual(
    there.signals.map(({ pseudorangeM }) => expect.closeTo(pseudorangeM, 0)),
  );
});

it.each(['ublox', 'geodetic'])('moves the ranges of a %s feed smoothly without an ephemeris', (profile) => {
  const records = simulated({ profile, ephemerides: false });
  const epochs = attacked(forgery({ pull: { positionM: 1000 } }), records);
  const [early, late] = [60, 61].map((timeS) => errorsAt(timeS, epochs, epochsOf(records)));
  const codesM = early.map(({ codeM }) => codeM);
  expect(Math.max(...codesM) - Math.min(...codesM)).toBeGreaterThan(700);
  for (const [index, { carrierM, rateMps }] of early.entries())
    expect(late[index].carrierM - carrierM).toBeCloseTo(rateMps, 1);
});

it.each([
  [{ follows: true, changesAfterS: null }, 1],
  [{ follows: false, changesAfterS: null }, 0],
  [{ follows: true, changesAfterS: 5 }, 0.25],
  [{ follows: false, changesAfterS: 5 }, 0.75],
])('a carrier of %j makes %d of the way of the code', (carrier, share) => {
  for (const { codeM, carrierM } of errorsAt(50, attacked(forgery({ carrier, pull: { timeNs: 500 } }))))
    expect([codeM, carrierM]).toEqual([expect.closeTo(149.9, 1), expect.closeTo(149.9 * share, 1)]);
});

it('moves the clock by only a part of the error of a few satellites, and leaves the others alone', () => {
  const satellites = [...new Set(target.signals.map(({ satellite }) => satellite))].slice(0, 2);
  const epochs = attacked(forgery({ signals: { of: 'satellites', satellites }, pull: { timeNs: 1000 } }));
  for (const { signal, codeM } of errorsAt(50, epochs))
    expect(codeM).toBeCloseTo(satellites.includes(signal.satellite) ? 299.8 : 0, 1);
  expect(Math.abs(epochs[50].clockBiasS - before[50].clockBiasS)).toBeLessThan(0.8e-6);
  expect(distanceM(epochs[50].fix, before[50].fix)).toBeGreaterThan(5);
  expect(distanceM(epochs[50].fix, before[50].fix)).toBeLessThan(300);
});

it('makes each signal beat in its own rhythm during a lift-off, until the codes have parted', () => {
  const epochs = attacked(
    forgery({
      power: { advantageDb: 3, shape: 'shaped', mismatchDb: 0, fadeInS: 0 },
      capture: { by: 'lift-off', beatHz: 0.1, misalignmentM: 1, spacingChips: 0.2, smoothingS: 0.5 },
      carrier: { follows: false, changesAfterS: null },
      pull: { timeNs: 2000, waitS: 30 },
    }),
  );
  const swing = (values) => Math.max(...values) - Math.min(...values);
  const gainsDb = (timeS) => errorsAt(timeS, epochs).map(({ cn0Db }) => cn0Db);
  const ownSwingsDb = (fromS) =>
    gainsDb(fromS).map((_, index) => swing(seeds(20).map((sinceS) => gainsDb(fromS + sinceS)[index])));
  expect(swing(gainsDb(25))).toBeGreaterThan(8);
  expect(mean(ownSwingsDb(15))).toBeGreaterThan(8);
  expect(mean(ownSwingsDb(75))).toBeLessThan(0.6);
  expect(mean(errorsAt(90, epochs).map(({ codeM }) => codeM))).toBeCloseTo(599.6, -0.5);
});

it('jams one band, and only its gain follows', () => {
  const epochs = attacked({
    cause: 'jamming',
    startS: 10,
    endS: null,
    powerDb: 6,
    band: 'L5',
    course: { shape: 'steady' },
  });
  for (const { signal, cn0Db } of errorsAt(20, epochs)) expect(cn0Db).toBe(bandOf(signal) === 'L5' ? -6 : 0);
  expect(epochs[20].health.frontEnds.map(({ agcDb }) => agcDb)).toEqual(
    before[20].health.frontEnds.map(({ band, agcDb }) => agcDb - (band === 'L5' ? 6 : 0)),
  );
});
