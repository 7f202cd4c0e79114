import { distanceM, noOffset, type Offset, offsetFrom, plus, sizeOf } from '../../../domain/geodesy.ts';
import type { Fix, Frame } from '../../../domain/records.ts';
import { clamp } from '../../../domain/statistics.ts';
import { baselineModel, learn, spreadOf, startBaseline } from '../../baseline.ts';
import { type Estimator, offer } from '../../estimator.ts';
import { alarmSigmas, gateSigmas } from '../../sequential-test.ts';
import { continuity, startsAfresh } from '../continuity.ts';
import {
  coldStartM,
  continuousS,
  convergeS,
  fixTimeS,
  measuredFix,
  ordinaryErrorM,
  statedErrorM,
} from '../observations.ts';
import { type HeldOffset, hold, isJump } from '../offsets.ts';
import { addGated, vehicleEstimator } from '../residuals.ts';
import { type Coast, coastTo, startCoast } from './coast.ts';
import { type Deviation, deviationOf, fitPoints, paceAt, type TrackedPoint } from './fit.ts';
import { accelerationBoundMps2, followManoeuvre, startManoeuvre } from './manoeuvre.ts';

export type RegressionSettings = Record<'steps' | 'margin' | 'learnS', number>;
type State = ReturnType<typeof start>;

/** The paper's steps are 0.2 s long; faster feeds are thinned to that. */
const minStepS = 0.17;
/** The paper's E stays above the rounding of positions, and a patient spoofer cannot teach it past an ordinary error. */
const leastM = 1;
const usualModel = baselineModel({ memoryS: 60, floor: leastM / gateSigmas });
const checks = ['single-step', 'multi-step'];

function start() {
  return {
    points: [] as TrackedPoint[],
    /** The way that the vehicle makes in a second: now, and as it has kept to since `steadySinceS`. */
    pace: noOffset,
    steady: noOffset,
    steadySinceS: 0,
    manoeuvre: startManoeuvre(),
    learnedS: 0,
    /** Of the deviations that no manoeuvre explained, for each check. */
    usual: checks.map(startBaseline),
    coast: null as Coast | null,
    /** Until the fix is back on the corrected track: how far, and how fast, manoeuvres may have taken it from there. */
    departure: null as { onsetS: number; reachM: number; reachMps: number; agreeing: number } | null,
    held: null as HeldOffset | null,
  };
}

function coastFrom(state: State, from: TrackedPoint, pace: Offset, frame: Frame): Coast {
  const startS = frame.timeS - Math.max(0, fixTimeS(frame) - from.timeS);
  return startCoast(from, pace, startS, startS - state.steadySinceS, state.manoeuvre.waypoint);
}

/** Gives the limit of one check, and learns from a deviation within it. */
function test(state: State, check: number, deviation: Deviation, frame: Frame, settings: RegressionSettings): number {
  const { sizeM, allowedM, from, pace } = deviation;
  const usual = state.usual[check];
  const largestM = state.learnedS < settings.learnS ? ordinaryErrorM : usual.mean + alarmSigmas * spreadOf(usual, 0);
  // A poor fix that a better one corrects has not left the track.
  const poorM = state.learnedS < convergeS && sizeOf(pace) < 1 ? coldStartM : 3 * statedErrorM(from.fix);
  const limitM =
    allowedM + (poorM > ordinaryErrorM ? poorM : clamp(settings.margin * largestM, leastM, ordinaryErrorM));
  if (state.departure !== null) return limitM;
  if (sizeM < limitM) learn(usual, Math.max(0, sizeM - allowedM / 2), minStepS, usualModel);
  else {
    state.coast = coastFrom(state, from, pace, frame);
    state.departure = { onsetS: check ? state.coast.startS : frame.timeS, reachM: limitM, reachMps: 0, agreeing: 0 };
  }
  return limitM;
}

function remember(state: State, point: TrackedPoint, frame: Frame, steps: number): void {
  const { points, steady } = state;
  state.learnedS += point.timeS - (points.at(-1) ?? point).timeS;
  if (points.push(point) > steps + fitPoints) points.shift();
  if (points.length > 1) state.pace = paceAt(points, points.length - 1);
  if (sizeOf(plus(state.pace, steady, -1)) < 1 + sizeOf(steady) / 5) return;
  state.steady = state.pace;
  state.steadySinceS = frame.timeS;
}

/** The fix's deviation and its limit, for each check that has enough of the track. */
function testFix(state: State, fix: Fix, frame: Frame, boundMps2: number, settings: RegressionSettings): number[][] {
  const { points } = state;
  const timeS = fixTimeS(frame);
  if (Math.abs(timeS - (points.at(-1)?.timeS ?? timeS)) > continuousS) points.length = 0;
  const last = points.at(-1);
  const { northM, eastM } = last ? plus(last, offsetFrom(last.fix, fix)) : noOffset;
  const point = { northM, eastM, timeS, fix };
  const stepS = timeS - (last?.timeS ?? Number.NEGATIVE_INFINITY);
  const results: number[][] = [];
  let jumped = false;
  for (const [check, back] of [1, settings.steps].entries()) {
    if (points.length <= back || stepS <= 0) break;
    const deviation = deviationOf(points, points.length - back, point, boundMps2);
    const limitM = test(state, check, deviation, frame, settings);
    results.push([deviation.sizeM, limitM]);
    const jumpM = Math.max(ordinaryErrorM, limitM);
    if (check > 0 || deviation.sizeM < limitM || !isJump(state.held, deviation, jumpM)) continue;
    jumped = true;
    state.held = hold(state.held, deviation, jumpM, frame.timeS);
    // The points so far move with a jump, so that the fit goes on and the jump back shows too.
    for (const earlier of points) Object.assign(earlier, plus(earlier, deviation));
  }
  if (stepS >= minStepS || jumped) remember(state, point, frame, settings.steps);
  return results;
}

function estimate(name: string, state: State, frame: Frame, settings: RegressionSettings): void {
  if (startsAfresh(frame, state.departure !== null)) Object.assign(state, start());
  const { manoeuvre, pace } = state;
  followManoeuvre(manoeuvre, frame, sizeOf(pace), Math.max(2, 2 * settings.steps * frame.intervalS));
  const [fix, last] = [measuredFix(frame), state.points.at(-1)];
  const boundMps2 = fix && accelerationBoundMps2(manoeuvre, frame.timeS, fix, pace);
  if (fix !== null && state.departure === null) state.coast = null;
  if (fix === null && last && frame.control === null) state.coast ??= coastFrom(state, last, pace, frame);
  const results = fix === null ? [] : testFix(state, fix, frame, boundMps2 ?? 0, settings);
  const { coast, departure, held } = state;
  if (coast !== null && frame.timeS > coast.timeS) {
    const stepS = Math.min(frame.timeS - coast.timeS, frame.stepS);
    const candidates = coastTo(coast, frame.timeS, Math.max(frame.intervalS, 0.05), manoeuvre.waypoint);
    offer(frame, name, candidates);
    if (departure !== null) departure.reachMps += (boundMps2 ?? 3) * stepS;
    if (departure !== null) departure.reachM += departure.reachMps * stepS;
  }
  // A track that has grown too vague to refute the fix lets it go, but not after a jump that has never been undone.
  if (coast !== null && departure !== null && fix !== null) {
    const offM = distanceM(coast, fix);
    if (held !== null && offM < Math.min(sizeOf(held) / 3, ordinaryErrorM) && departure.reachM < 3 * sizeOf(held))
      state.held = null;
    if (state.held !== null) results[0] = [sizeOf(state.held), state.held.limitM];
    else if (offM >= departure.reachM && results.length > 0) results[1] = [offM, departure.reachM];
    departure.agreeing = results.some(([sizeM, limitM]) => sizeM >= limitM) ? 0 : departure.agreeing + 1;
    if (departure.agreeing >= settings.steps) state.departure = state.coast = null;
  }
  for (const [check, [sizeM, limitM]] of results.entries()) {
    const residual = addGated(frame, checks[check], sizeM, limitM, departure?.onsetS);
    if (check === 0 && state.held !== null) residual.explanation = 'jump';
  }
}

/** Each fix against a linear regression of the track, one step and several steps ahead. */
export function regression(name: string, settings: RegressionSettings): Estimator {
  return vehicleEstimator(name, start, (state, frame) => estimate(name, state, frame, settings), [continuity]);
}
