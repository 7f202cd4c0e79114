import { lengthOf } from '../../domain/geodesy.ts';
import type { Frame } from '../../domain/records.ts';
import { smoothing } from '../../domain/statistics.ts';
import { baselineModel, learn, startBaseline } from '../baseline.ts';
import { continuousS, meanOf, measuredFix } from './observations.ts';
import { addGated, vehicleEstimator } from './residuals.ts';

type State = ReturnType<typeof start>;

/** Below this a pitot tube reads mostly noise. */
const flyingMps = 9;
/** Launches and transitions are over after this long at flying speed. */
const settleS = 5;
const gustS = 2;
const startVariances = [8 ** 2, 8 ** 2, 0.15 ** 2];
/** Variance gained per second by the wind north, the wind east and the sensor's scale. */
const wanderPerS = [0.05, 0.05, 1e-6];
/** Variance gained by the wind per metre of climb or descent. */
const shearPerM = [0.1, 0.1, 0];
const mismatchModel = baselineModel({ memoryS: 60, floor: 1 });

function start() {
  return {
    airspeed: { mps: 0, atS: Number.NEGATIVE_INFINITY, flyingSinceS: Number.POSITIVE_INFINITY },
    fixAtS: 0,
    /** Wind north and east, and true airspeed per measured one; a Kalman filter. */
    x: [0, 0, 1],
    p: startVariances.map((variance, row) => [0, 1, 2].map((column) => (row === column ? variance : 0))),
    /** The difference between the two speeds, with gusts averaged out. */
    mismatchMps: 0,
    usual: startBaseline(),
  };
}

const dot = (one: number[], other: number[]): number => one[0] * other[0] + one[1] * other[1] + one[2] * other[2];

/** Ground velocity less the wind must be as long as the airspeed, which needs no heading. */
function triangulate(state: State, frame: Frame, [northMps, eastMps, downMps]: number[], sinceS: number): void {
  const { x, p, airspeed, usual } = state;
  const [stepS, climbM] = [Math.min(sinceS, gustS), Math.abs(downMps) * Math.min(sinceS, settleS)];
  for (let row = 0; row < 3; row++)
    p[row][row] = Math.min(p[row][row] + wanderPerS[row] * sinceS + shearPerM[row] * climbM, startVariances[row]);
  const throughAirMps = lengthOf(northMps - x[0], eastMps - x[1], downMps) || 1;
  const innovationMps = throughAirMps - x[2] * airspeed.mps;
  const slope = [(northMps - x[0]) / throughAirMps, (eastMps - x[1]) / throughAirMps, airspeed.mps];
  const covariances = p.map((row) => dot(row, slope));
  const unknownMps2 = Math.max(0, dot(covariances, slope));
  state.mismatchMps += smoothing(stepS, gustS) * (innovationMps - state.mismatchMps);
  const limitMps = 5 * Math.sqrt(Math.max(mismatchModel.floor ** 2, usual.mean ** 2 + usual.variance + unknownMps2));
  addGated(frame, 'wind-triangle', Math.abs(state.mismatchMps), limitMps, frame.timeS - 2 * gustS);
  if (Math.abs(innovationMps) >= limitMps) return;
  learn(usual, state.mismatchMps, stepS, mismatchModel);
  // Gusts last for seconds, so more fixes per second bring no more knowledge of the wind.
  const variance = unknownMps2 + 4 * Math.max(1, gustS / stepS);
  for (let row = 0; row < 3; row++) {
    x[row] += (covariances[row] * innovationMps) / variance;
    for (let column = 0; column < 3; column++) p[row][column] -= (covariances[row] * covariances[column]) / variance;
  }
}

function estimate(state: State, frame: Frame): void {
  if (frame.rebooted) Object.assign(state, start());
  const { timeS } = frame;
  const [{ airspeed }, mps, fix] = [state, meanOf(frame, 'airspeedMps'), measuredFix(frame)];
  if (mps !== null) {
    const flyingSinceS = mps < flyingMps ? Number.POSITIVE_INFINITY : Math.min(airspeed.flyingSinceS, timeS);
    Object.assign(airspeed, { mps, atS: timeS, flyingSinceS });
  }
  if (timeS - airspeed.atS > continuousS || timeS - airspeed.flyingSinceS < settleS) return;
  if (!fix || fix.velNorthMps === null || fix.velEastMps === null || timeS <= state.fixAtS) return;
  triangulate(state, frame, [fix.velNorthMps, fix.velEastMps, fix.velDownMps ?? 0], timeS - state.fixAtS);
  state.fixAtS = timeS;
}

/** Ground speed against airspeed and the wind learned so far. */
export const wind = vehicleEstimator('wind', start, estimate);
