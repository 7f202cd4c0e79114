import type { Frame, Vote } from '../../domain/records.ts';
import { smoothing } from '../../domain/statistics.ts';
import { defineCheck } from '../check.ts';
import { defineDetector } from '../detector.ts';
import { meanOf, measuredFix } from './observations.ts';

// A blocked pitot tube looks the same as a false velocity, so this check warns and leaves the alarm to others.
const check = defineCheck({
  detector: 'airspeed',
  check: 'wind-triangle',
  aspect: 'position',
  unit: 'm/s',
  weight: 'sufficient',
  cause: 'position_fault',
});

/** Below this a pitot tube reads mostly noise. */
const flyingMps = 9;
/** Launches and transitions are over after this long at flying speed. */
const settleS = 5;
const gustS = 2;
const airspeedFreshS = 2.5;
const startVariances = [8 ** 2, 8 ** 2, 0.15 ** 2];
/** Variance gained per second by the wind north, the wind east and the sensor's scale. */
const wanderPerS = [0.05, 0.05, 1e-6];
/** Variance gained by the wind per metre of climb or descent. */
const shearPerM = 0.1;

interface AirspeedState {
  airspeedMps: number;
  airspeedAtS: number;
  slowAtS: number;
  fixAtS: number;
  /** Wind north and east, and true airspeed per measured one; a Kalman filter. */
  estimate: number[];
  covariance: number[];
  /** The difference between the two speeds, with gusts averaged out, and its usual square. */
  mismatchMps: number;
  usualMps2: number;
}

function start(): AirspeedState {
  const covariance = startVariances.flatMap((variance, row) =>
    [0, 1, 2].map((column) => (row === column ? variance : 0)),
  );
  return {
    airspeedMps: 0,
    airspeedAtS: Number.NEGATIVE_INFINITY,
    slowAtS: 0,
    fixAtS: 0,
    estimate: [0, 0, 1],
    covariance,
    mismatchMps: 0,
    usualMps2: 1,
  };
}

function age({ covariance }: AirspeedState, stepS: number, climbM: number): void {
  for (let row = 0; row < 3; row++) {
    const gained = wanderPerS[row] * stepS + (row < 2 ? shearPerM * climbM : 0);
    covariance[4 * row] = Math.min(covariance[4 * row] + gained, 1.01 * startVariances[row]);
  }
}

/** Ground velocity less the wind must be as long as the airspeed, which needs no heading. */
function triangle(state: AirspeedState, northMps: number, eastMps: number, downMps: number, stepS: number): Vote {
  const { estimate, covariance, airspeedMps } = state;
  const [airNorthMps, airEastMps] = [northMps - estimate[0], eastMps - estimate[1]];
  const throughAirMps = Math.sqrt(airNorthMps ** 2 + airEastMps ** 2 + downMps ** 2) || 1;
  const mismatchMps = throughAirMps - estimate[2] * airspeedMps;
  const slope = [airNorthMps / throughAirMps, airEastMps / throughAirMps, airspeedMps];
  const spread = slope.map(
    (_, row) =>
      covariance[3 * row] * slope[0] + covariance[3 * row + 1] * slope[1] + covariance[3 * row + 2] * slope[2],
  );
  const unknownMps2 = Math.max(0, spread[0] * slope[0] + spread[1] * slope[1] + spread[2] * slope[2]);
  state.mismatchMps += smoothing(stepS, gustS) * (mismatchMps - state.mismatchMps);
  const vote = check.vote(Math.abs(state.mismatchMps), Math.max(5, 5 * Math.sqrt(state.usualMps2 + unknownMps2)));
  if (Math.abs(mismatchMps) >= vote.threshold) return vote;
  state.usualMps2 +=
    smoothing(stepS, 60) * (Math.min(state.mismatchMps ** 2, 4 * state.usualMps2 + 1) - state.usualMps2);
  // Gusts last for seconds, so more fixes per second bring no more knowledge of the wind.
  const variance = unknownMps2 + 4 * Math.max(1, gustS / stepS);
  for (let row = 0; row < 3; row++) {
    estimate[row] += (spread[row] * mismatchMps) / variance;
    for (let column = 0; column < 3; column++)
      covariance[3 * row + column] -= (spread[row] * spread[column]) / variance;
  }
  return vote;
}

function judge(state: AirspeedState, frame: Frame): Vote {
  if (frame.rebooted) Object.assign(state, start(), { slowAtS: frame.timeS });
  const airspeedMps = meanOf(frame, 'airspeedMps');
  if (airspeedMps !== null) {
    state.airspeedMps = airspeedMps;
    state.airspeedAtS = frame.timeS;
  }
  if (frame.timeS - state.airspeedAtS > airspeedFreshS) return check.abstain('needs airspeed');
  if (state.airspeedMps < flyingMps) state.slowAtS = frame.timeS;
  if (frame.timeS - state.slowAtS < settleS) return check.abstain('needs flying speed');
  const fix = measuredFix(frame);
  const stepS = frame.timeS - state.fixAtS;
  if (!fix || fix.velNorthMps === null || fix.velEastMps === null || stepS <= 0)
    return check.abstain('needs GNSS velocity');
  state.fixAtS = frame.timeS;
  const downMps = fix.velDownMps ?? 0;
  age(state, stepS, Math.abs(downMps) * Math.min(stepS, settleS));
  const vote = triangle(state, fix.velNorthMps, fix.velEastMps, downMps, Math.min(stepS, gustS));
  vote.smallestError = vote.threshold;
  vote.smallestErrorUnit = 'm/s';
  if (vote.statistic >= vote.threshold) {
    vote.finding = `the ground speed is ${vote.statistic.toFixed(0)} m/s off what airspeed and wind give`;
    vote.onsetS = frame.timeS - 2 * gustS;
  }
  return vote;
}

export const airspeed = defineDetector({
  name: 'airspeed',
  doc: 'Ground speed against airspeed and the wind learned so far.',
  kinds: ['vehicle'],
  stateVersion: 1,
  parameters: {},
  create: () => ({ start, judge: (state: AirspeedState, frame) => [judge(state, frame)] }),
});
