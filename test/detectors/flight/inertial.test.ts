import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { inertial } from '../../../src/detectors/flight/inertial.ts';
import { distanceM } from '../../../src/domain/geodesy.ts';
import { crossed } from '../../../src/domain/votes.ts';
import { frameRecord, startFraming } from '../../../src/features/framing.ts';
import { weightOf } from '../../../src/navigation/inertial/convnet.ts';
import { at } from '../../../src/navigation/inertial/states.ts';
import { drift, injectFlight, outage, positionStep, pull } from '../../../src/simulation/flight/attacks.ts';
import { imuGrades } from '../../../src/simulation/flight/sensors.ts';
import { simulateFlight } from '../../../src/simulation/flight/simulator.ts';
import { inOrder } from '../../../src/topology/stages.ts';

/** The detector behind its estimators. The filter's state is the last. */
function monitorWith(velocityModel = 'medium') {
  const detector = inertial.create({ velocityModel }, 'inertial');
  const estimators = inOrder(detector.estimators);
  function judge(states, frame) {
    for (const [index, estimator] of estimators.entries()) estimator.estimate(states[index], frame);
    return detector.judge(null, frame, null);
  }
  return { start: () => estimators.map((estimator) => estimator.start()), judge };
}

const monitor = monitorWith();

function judged(records, { judge } = monitor, states = monitor.start()) {
  const framing = startFraming();
  const frames = [...records].flatMap((record) => {
    const frame = frameRecord(framing, record);
    return frame ? [{ frame, timeS: frame.timeS, votes: judge(states, frame) }] : [];
  });
  const excluded = frames.filter(({ votes }) => votes.some(crossed));
  return { state: states.at(-1), frames, excluded, first: excluded[0]?.votes.find(crossed), last: frames.at(-1) };
}

const fly = (options) => judged(simulateFlight({ durationS: 90, ...options }));
const changed = (records, change) =>
  Array.from(records, (record) => ({ ...record, sample: { ...record.sample, ...change(record) } }));
const errorOf = ({ frame, votes }) =>
  distanceM(votes[0].candidates.at(-1), frame.samples.findLast(({ sample }) => sample.truth).sample.truth);

describe('an honest flight', () => {
  it('is not excluded, whatever the airframe, IMU, wind, lag and fix rate', () => {
    const flights = fc.record({
      seed: fc.nat(1e6),
      airframe: fc.constantFrom('multirotor', 'fixedWing'),
      imu: fc.constantFrom(imuGrades.best, imuGrades.worst),
      gnssHz: fc.constantFrom(1, 5, 10),
    });
    fc.assert(
      fc.property(flights, (options) => fly(options).excluded.length === 0),
      { seed: 5, numRuns: 12 },
    );
  });

  it.each([0.06, 0.34])('shows its GNSS lag of %f s', (gnssLagS) => {
    expect(Math.abs(fly({ gnssLagS, durationS: 150 }).state.monitor.filter.x[at.lag] - gnssLagS)).toBeLessThan(0.04);
  });

  it('needs no autopilot attitude when it has a magnetometer', () => {
    const records = changed(simulateFlight({ durationS: 90, attacks: [drift({ startS: 70 })] }), () => ({
      attitude: null,
    }));
    expect(judged(records).excluded[0].timeS).toBeCloseTo(72, 0);
  });
});

describe('a spoofed flight', () => {
  it.each([
    ['position', 2, positionStep({ startS: 60 })],
    ['drift', 5, drift({ startS: 60 })],
    ['drift', 8, drift({ startS: 60, easeS: 2 })],
    ['pull', 16, pull({ startS: 60 })],
  ])('crosses the %s check within %i s, and stays excluded', (check, withinS, attack) => {
    const { excluded, first, frames } = fly({ attacks: [attack], durationS: 110 });
    expect(first).toMatchObject({ check, cause: 'spoofing' });
    expect(excluded[0].timeS).toBeGreaterThan(60);
    expect(excluded[0].timeS).toBeLessThan(60 + withinS);
    expect(first.onsetS).toBeGreaterThan(60 - withinS / 2);
    expect(first.onsetS).toBeLessThan(61);
    expect(excluded).toHaveLength(frames.length - frames.indexOf(excluded[0]));
    expect(excluded.at(-1).votes.find(crossed).weight).toBe('decisive');
  });

  it('stays excluded of a step long after the uncertainty has grown past it', () => {
    const { last } = fly({ attacks: [positionStep({ startS: 60 })], durationS: 300 });
    expect(last.votes[0].candidates[0].uncertaintyM).toBeGreaterThan(60);
    expect(last.votes.some(crossed)).toBe(true);
  });

  it.each([positionStep, drift])('is believed again once the fix has come back', (attack) => {
    const { excluded, last } = fly({ attacks: [attack({ startS: 50, endS: 90 })], durationS: 120 });
    expect(excluded.at(-1).timeS).toBeGreaterThan(90);
    expect(excluded.at(-1).timeS).toBeLessThan(100);
    expect(errorOf(last)).toBeLessThan(6);
  });

  it('is caught when the fix returns from an outage far away', () => {
    const { excluded } = fly({ attacks: [outage({ startS: 60, endS: 80 }), positionStep({ startS: 70, sizeM: 300 })] });
    expect(excluded[0].timeS).toBeCloseTo(80.6, 0);
  });

  it('is caught from attitude alone on a slow link', () => {
    const records = simulateFlight({ durationS: 90, attacks: [pull({ startS: 60 })] });
    const { excluded } = judged(changed(records, () => ({ gyroRadps: null, accelMps2: null })));
    expect(excluded[0].timeS).toBeGreaterThan(60);
    expect(excluded[0].timeS).toBeLessThan(78);
  });
});

describe('on a slow link without velocity', () => {
  const thinned = (records, change = () => ({})) =>
    changed(records, (record) => ({ gyroRadps: null, accelMps2: null, ...change(record) })).map((record) => {
      const fix = record.epoch?.fix && { ...record.epoch.fix, velNorthMps: null, velEastMps: null, velDownMps: null };
      return fix ? { ...record, epoch: { ...record.epoch, fix } } : record;
    });
  const flown = (options) => simulateFlight({ seed: 3, imuHz: 20, durationS: 80, windMps: 2, ...options });

  it.each([
    [3, 0],
    [3, 1],
    [3, 2],
    [5, 5],
  ])('a drift of %i m/s that sets in over %i s is caught within 3 s of its full speed', (speedMps, easeS) => {
    const { excluded } = judged(thinned(injectFlight(flown(), drift({ startS: 65, speedMps, easeS }))));
    expect(excluded[0].timeS).toBeGreaterThan(65);
    expect(excluded[0].timeS).toBeLessThan(68 + easeS);
  });

  /** Its attitude shows nothing but `noiseDeg`. */
  const still = (noiseDeg) => (record) => ({
    attitude: { rollDeg: 1 + noiseDeg * Math.sin(3 * record.uptimeS), pitchDeg: 0, yawDeg: 0 },
    armed: null,
    airborne: null,
  });

  it('a drift is caught before take-off', () => {
    const standing = [...flown({ takeOffS: 100, durationS: 30 })];
    expect(judged(thinned(standing, still(0.01))).excluded).toEqual([]);
    const { excluded } = judged(thinned(injectFlight(standing, drift({ startS: 20, easeS: 2 })), still(0.01)));
    expect(excluded[0].timeS).toBeLessThan(26);
  });

  it('an attitude that is only repeated does not pass for a vehicle at rest', () => {
    expect(judged(thinned(flown(), still(0))).excluded).toEqual([]);
  });
});

describe('on a telemetry radio', () => {
  /** Fixes at 2 Hz, and every `nth` of 20 attitudes a second. */
  const overRadio = (nth) =>
    changed(simulateFlight({ seed: 3, imuHz: 20, gnssHz: 2, durationS: 90, windMps: 2 }), ({ uptimeS }) => ({
      gyroRadps: null,
      accelMps2: null,
      ...(Math.round(20 * uptimeS) % nth === 0 ? {} : { attitude: null }),
    }));

  it.each([
    [5, 0],
    [5, 2],
    [10, 0],
    [10, 2],
  ])(
    'with every %ith attitude, a drift that sets in over %i s is caught within 2 s of its full speed',
    (nth, easeS) => {
      const { excluded } = judged(injectFlight(overRadio(nth), drift({ startS: 65.1, easeS })));
      expect(excluded[0].timeS).toBeGreaterThan(65);
      expect(excluded[0].timeS).toBeLessThan(67.1 + easeS);
    },
  );

  it('a step between two attitudes does not pass for a vehicle at rest', () => {
    const { state, excluded } = judged(overRadio(10));
    expect(excluded).toEqual([]);
    expect(state.monitor.filter.windKnownForS).toBeGreaterThan(75);
  });
});

describe('a vehicle that sends its attitude, and not what it is', () => {
  const unnamed = (options) =>
    changed(simulateFlight({ imuHz: 20, durationS: 90, ...options }), () => ({
      gyroRadps: null,
      accelMps2: null,
      airspeedMps: null,
      airframe: null,
    }));

  it.each([1, 2, 6, 14])('is not excluded for flying as fixed-wing %i does', (seed) => {
    expect(judged(unnamed({ seed, airframe: 'fixedWing' })).excluded).toEqual([]);
  });

  it.each([
    ['take-off', 0],
    ['mid-flight', 20],
  ])('shows that it is a multirotor when it is followed from %s', (_, fromS) => {
    const flight = unnamed({ seed: 3, windMps: 2, durationS: 150 }).filter(({ uptimeS }) => uptimeS >= fromS);
    const { excluded } = judged(injectFlight(flight, drift({ startS: 135 })));
    expect(excluded[0].frame.uptimeS).toBeGreaterThan(135);
    expect(excluded[0].frame.uptimeS).toBeLessThan(140);
  });
});

describe('innocent trouble', () => {
  it('drops one stray fix without a word', () => {
    const { excluded, frames } = fly({ attacks: [positionStep({ startS: 60, endS: 60.1, sizeM: 100 })] });
    expect(excluded).toEqual([]);
    expect(errorOf(frames.find(({ timeS }) => timeS > 59.99))).toBeLessThan(6);
  });

  it('calls a leap after a blow a fault, not an attack', () => {
    const records = injectFlight(simulateFlight({ durationS: 70 }), positionStep({ startS: 62 }));
    const blow = ({ uptimeS }) => (uptimeS === 60 ? { accelMps2: { x: 10, y: 0, z: -80 } } : {});
    expect(judged(changed(records, blow)).first).toMatchObject({
      cause: 'position_fault',
      finding: expect.stringContaining('impact'),
    });
  });

  it('names the rates that it needs on a 1 Hz link', () => {
    const records = [...simulateFlight({ durationS: 20, gnssHz: 1 })].filter(({ epoch }) => epoch);
    expect(judged(records).last.votes[0].abstains).toContain('25 Hz');
  });

  it('starts afresh after a reboot at another site', () => {
    const elsewhere = { latitudeDeg: 10, longitudeDeg: 179.9999 };
    const { excluded, last } = judged([
      ...simulateFlight({ durationS: 30 }),
      ...simulateFlight({ durationS: 40, origin: elsewhere }),
    ]);
    expect(excluded).toEqual([]);
    expect(errorOf(last)).toBeLessThan(6);
  });

  it('gives finite positions whatever the sensors say', () => {
    const flight = [...simulateFlight({ durationS: 20 })];
    const wild = fc.double({ noNaN: true, min: -1e30, max: 1e30 });
    const vector = fc.record({ x: wild, y: wild, z: wild });
    const damage = fc.record(
      {
        accelMps2: vector,
        gyroRadps: vector,
        magUt: vector,
        baroAltitudeM: wild,
        airspeedMps: wild,
        attitude: fc.record({ rollDeg: wild, pitchDeg: wild, yawDeg: wild }),
      },
      { requiredKeys: [] },
    );
    const property = fc.property(damage, fc.nat(15), (sample, fromS) => {
      const { frames } = judged(
        changed(flight, ({ uptimeS }) => (uptimeS > fromS && uptimeS < fromS + 2 ? sample : {})),
      );
      const numbers = frames.flatMap(({ votes }) => [
        ...votes.flatMap(({ statistic, threshold }) => [statistic, threshold]),
        ...(votes[0].candidates ?? []).flatMap(({ latitudeDeg, uncertaintyM }) => [latitudeDeg, uncertaintyM]),
      ]);
      return numbers.every(Number.isFinite);
    });
    fc.assert(property, { seed: 2, numRuns: 40 });
  });
});

describe('the velocity model', () => {
  it.each(['shallow', 'medium', 'deep'])(
    'in its %s depth holds a long outage better than the INS alone',
    (velocityModel) => {
      const flight = [
        ...simulateFlight({ seed: 2, imu: imuGrades.worst, durationS: 160, attacks: [drift({ startS: 80 })] }),
      ];
      const [aided, alone] = [velocityModel, 'none'].map(monitorWith);
      expect(errorOf(judged(flight, aided).last)).toBeLessThan(errorOf(judged(flight, alone).last) / 2);
    },
  );

  it('loses its weight on a vehicle for which it is wrong', () => {
    const adaptation = fly({ durationS: 10 }).state.adaptation;
    adaptation.lastLayer = adaptation.lastLayer.map((weight) => -5 * weight);
    const states = monitor.start();
    states.at(-1).adaptation = adaptation;
    judged(simulateFlight({ durationS: 90 }), monitor, states);
    expect(Math.max(weightOf(adaptation, 0), weightOf(adaptation, 1))).toBeLessThan(0.1);
  });
});

it('goes on from a saved state exactly as it would have', () => {
  const { frames } = fly({ attacks: [drift({ startS: 40 })], durationS: 50 });
  let state = monitor.start();
  for (const { frame, votes } of frames) {
    if (frame.index % 7 === 0) state = structuredClone(state);
    expect(monitor.judge(state, { ...frame, residuals: [] })).toEqual(votes);
  }
});
