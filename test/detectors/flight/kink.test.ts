import { describe, expect, it } from 'vitest';
import { alarmSigmas } from '../../../src/estimation/sequential-test.ts';
import { inertialFilter } from '../../../src/estimation/vehicle/inertial/estimator.ts';
import { frameRecord, startFraming } from '../../../src/features/framing.ts';
import { drift, injectFlight } from '../../../src/simulation/flight/attacks.ts';
import { inOrder } from '../../../src/topology/stages.ts';
import { editFixes, editSamples, flight, watch } from './support.ts';

/** The kinks that would open the vehicle model's gate by themselves, plainest first. */
function kinksOf(records) {
  const estimators = inOrder([inertialFilter()]).map((estimator) => [estimator, estimator.start()]);
  const framing = startFraming();
  const frames = [...records].flatMap((record) => frameRecord(framing, record) ?? []);
  for (const frame of frames) for (const [estimator, state] of estimators) estimator.estimate(state, frame);
  return frames
    .flatMap(({ residuals, timeS, uptimeS }) =>
      residuals
        .filter(({ name, value, spread }) => name === 'kink' && value >= alarmSigmas * spread)
        .map((kink) => ({ ...kink, onsetS: kink.onsetS - timeS + uptimeS })),
    )
    .sort((one, other) => other.value / other.spread - one.value / one.spread);
}

const withoutImu = (records) => editSamples(records, [0], () => ({ accelMps2: null, gyroRadps: null }));
const withoutVelocity = (records) =>
  editFixes(records, [0], () => ({ velNorthMps: null, velEastMps: null, velDownMps: null }));
/** To and fro, so that it is turning nearly all the time. */
const waypoints = Array.from({ length: 40 }, (_, leg) => ({ northM: 0, eastM: leg % 2 ? 15 : -15, speedMps: 8 }));
const darting = flight({ waypoints, durationS: 60, windMps: 3 });

describe.each([
  ['a fast IMU', darting],
  ['attitude and positions alone', withoutVelocity(withoutImu(darting))],
])('with %s', (_, records) => {
  it('hard turns make no kink', () => expect(kinksOf(records)).toEqual([]));

  it.each([8.1, 30.1, 32.1, 34.1])('a drift that begins at %f s is measured', (startS) => {
    const [kink] = kinksOf(injectFlight(records, drift({ startS })));
    expect(Math.abs(kink.onsetS - startS)).toBeLessThan(0.3);
    expect(Math.abs(kink.value - 3)).toBeLessThan(0.8);
    expect(Math.abs(kink.bearingRad - Math.PI / 2)).toBeLessThan(0.3);
  });

  it('the vehicle model votes for a drift that begins in a hard turn, until it ends', async () => {
    const { crossings } = await watch(['cnn-lstm'], [...injectFlight(records, drift({ startS: 32.1, endS: 55 }))]);
    expect(crossings[0].uptimeS).toBeGreaterThan(32.1);
    expect(crossings[0].uptimeS).toBeLessThan(38);
    expect(crossings.at(-1).uptimeS).toBeGreaterThan(54);
  });
});

it('a vehicle that is tipped on the ground makes no kink', () => {
  const standing = withoutVelocity(withoutImu(flight({ takeOffS: 100, durationS: 30 })));
  const tipped = editSamples(standing, [0], (_, timeS) => ({
    attitude: { rollDeg: (Math.abs(timeS - 20) < 0.3 ? 35 : 0) + Math.sin(3 * timeS), pitchDeg: 0, yawDeg: 0 },
    armed: null,
    airborne: null,
  }));
  expect(kinksOf(tipped)).toEqual([]);
});

it('a drift is no attack while a leaning vehicle changes its climb, if only the attitude shows it', async () => {
  const records = withoutImu(flight({ windMps: 2, durationS: 80 }));
  const drifting = [...injectFlight(records, drift({ startS: 65.1, speedMps: 5 }))];
  const dropping = editFixes(drifting, [65.1, 67], () => ({ velDownMps: 9 }));
  expect((await watch(['inertial'], drifting)).crossings[0].cause).toBe('spoofing');
  expect((await watch(['inertial'], dropping)).crossings[0].finding).toContain('as the thrust changed');
});
