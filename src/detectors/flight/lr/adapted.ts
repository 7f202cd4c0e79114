import { distanceM, type Offset, offsetFrom } from '../../../domain/geodesy.ts';
import type { Fix, Frame, Vote } from '../../../domain/records.ts';
import { clamp } from '../../../domain/statistics.ts';
import type { Detector } from '../../detector.ts';
import { fixTimeS, lengthOf, measuredFix, noFix } from '../observations.ts';
import { type LrSettings, multiStep, singleStep, stillLearning } from './checks.ts';
import { type Coast, coastTo, headsFor } from './coast.ts';
import { accelerationBoundMps2, followManoeuvre, type Manoeuvre, startManoeuvre } from './manoeuvre.ts';
import { fitVelocity, type TrackedPoint, type Velocity } from './regression.ts';
import {
  forgetRecent,
  type LearnedThreshold,
  learnDeviation,
  startThreshold,
  thresholdM,
  widestM,
} from './threshold.ts';

/** The paper's steps are 0.2 s long; faster feeds are thinned to that. */
const minStepS = 0.17;
const maxStepS = 2.5;
const fitS = 1.1;
const fitPoints = 6;
/** Loggers and links stamp a fix this much too early or late. */
const timingS = 0.3;
/** No manoeuvre or rounding explains a single step of this size. */
const jumpM = 10;

/** A fix that left the prediction, for as long as it has not come back. */
interface Departure {
  onsetS: number;
  /** The sum of its large single steps. */
  jump: Offset;
  /** How far, and how fast, the vehicle's own manoeuvres may have taken it from the prediction. */
  reachM: number;
  reachMps: number;
  agreeing: number;
}

interface AdaptedState {
  points: TrackedPoint[];
  velocity: Velocity;
  /** The velocity that the vehicle has kept to since `steadySinceS`. */
  steady: Velocity;
  steadySinceS: number;
  manoeuvre: Manoeuvre;
  learnedS: number;
  thresholds: [single: LearnedThreshold, multi: LearnedThreshold];
  coast: Coast | null;
  departure: Departure | null;
}

function start(): AdaptedState {
  const still = { northMps: 0, eastMps: 0 };
  return {
    points: [],
    velocity: still,
    steady: still,
    steadySinceS: 0,
    manoeuvre: startManoeuvre(),
    learnedS: 0,
    thresholds: [startThreshold(), startThreshold()],
    coast: null,
    departure: null,
  };
}

function speedOf({ northMps, eastMps }: Velocity): number {
  return lengthOf(northMps, eastMps);
}

function firstOfFit(points: TrackedPoint[], last: number): number {
  let first = last - 1;
  while (first > 0 && points[last].timeS - points[first - 1].timeS <= fitS) first--;
  return first;
}

interface Deviation extends Offset {
  from: TrackedPoint;
  velocity: Velocity;
  sizeM: number;
  /** What manoeuvres explain. */
  allowedM: number;
}

/** The point against its prediction from `points[index]`. */
function deviationOf(points: TrackedPoint[], index: number, point: TrackedPoint, boundMps2: number): Deviation {
  const from = points[index];
  const first = firstOfFit(points, index);
  const velocity = fitVelocity(points, first, index);
  const aheadS = point.timeS - from.timeS;
  const northM = point.northM - from.northM - velocity.northMps * aheadS;
  const eastM = point.eastM - from.eastM - velocity.eastMps * aheadS;
  // The fitted velocity is that of the middle of its points.
  const allowedM = (boundMps2 * aheadS * (aheadS + from.timeS - points[first].timeS)) / 2;
  // A wrong time stamp moves a fix along the track, never across it.
  const { northMps, eastMps } = velocity;
  const lateS = clamp((northM * northMps + eastM * eastMps) / (speedOf(velocity) ** 2 || 1), -timingS, timingS);
  const sizeM = lengthOf(northM - lateS * northMps, eastM - lateS * eastMps);
  return { northM, eastM, from, velocity, sizeM, allowedM };
}

function startCoast(state: AdaptedState, from: TrackedPoint, velocity: Velocity, frame: Frame): Coast {
  const startS = frame.timeS - Math.max(0, fixTimeS(frame) - from.timeS);
  const { latitudeDeg, longitudeDeg, altitudeM } = from;
  const steadyS = Math.max(4, 2 * (startS - state.steadySinceS));
  const cruiseMps = headsFor(from, velocity, state.manoeuvre.waypoint) ? speedOf(velocity) : 0;
  return {
    latitudeDeg,
    longitudeDeg,
    altitudeM,
    ...velocity,
    startS,
    timeS: startS,
    steadyS,
    cruiseMps,
    uncertaintyM: 4,
  };
}

function test(state: AdaptedState, which: 0 | 1, deviation: Deviation, frame: Frame, settings: LrSettings): Vote {
  const check = which === 0 ? singleStep : multiStep;
  const learned = state.thresholds[which];
  const learnedM = state.learnedS < settings.learnS ? widestM : thresholdM(learned, settings.margin);
  const vote = check.vote(deviation.sizeM, learnedM + deviation.allowedM);
  vote.smallestError = vote.threshold;
  vote.smallestErrorUnit = 'm';
  if (vote.statistic < vote.threshold) {
    if (state.departure === null) learnDeviation(learned, deviation.sizeM - deviation.allowedM / 2, frame.timeS);
    return vote;
  }
  if (state.departure === null) {
    state.thresholds.forEach(forgetRecent);
    state.coast = startCoast(state, deviation.from, deviation.velocity, frame);
    const onsetS = which === 0 ? frame.timeS : state.coast.startS;
    state.departure = { onsetS, jump: { northM: 0, eastM: 0 }, reachM: vote.threshold, reachMps: 0, agreeing: 0 };
  }
  vote.finding = `the fix is ${vote.statistic.toFixed(1)} m off the track predicted ${which === 0 ? 'one step' : `${settings.steps} steps`} ago`;
  vote.onsetS = state.departure.onsetS;
  vote.error = vote.statistic;
  return vote;
}

/** After a jump, the points so far move with it, so that the fit goes on and the jump back shows too. */
function absorbJump({ points }: AdaptedState, { jump }: Departure, { northM, eastM }: Offset): void {
  for (const point of points) {
    point.northM += northM;
    point.eastM += eastM;
  }
  jump.northM += northM;
  jump.eastM += eastM;
}

function remember(state: AdaptedState, point: TrackedPoint, frame: Frame, settings: LrSettings): void {
  const { points, steady } = state;
  if (points.push(point) > settings.steps + fitPoints) points.shift();
  if (points.length < 2) return;
  const velocity = fitVelocity(points, firstOfFit(points, points.length - 1), points.length - 1);
  state.velocity = velocity;
  if (lengthOf(velocity.northMps - steady.northMps, velocity.eastMps - steady.eastMps) < 1 + speedOf(steady) / 5)
    return;
  state.steady = velocity;
  state.steadySinceS = frame.timeS;
}

function check(state: AdaptedState, fix: Fix, frame: Frame, boundMps2: number, settings: LrSettings): [Vote, Vote] {
  const { points } = state;
  const timeS = fixTimeS(frame);
  if (Math.abs(timeS - (points.at(-1)?.timeS ?? timeS)) > maxStepS) points.length = 0;
  const last = points.at(-1);
  const step = offsetFrom(last ?? fix, fix);
  const { latitudeDeg, longitudeDeg, altitudeM } = fix;
  const point = {
    latitudeDeg,
    longitudeDeg,
    altitudeM,
    timeS,
    northM: (last?.northM ?? 0) + step.northM,
    eastM: (last?.eastM ?? 0) + step.eastM,
  };
  const stepS = timeS - (last?.timeS ?? Number.NEGATIVE_INFINITY);
  const waiting = frame.intervalS > maxStepS ? 'needs a fix every 2.5 s' : stillLearning;
  const votes: [Vote, Vote] = [singleStep.abstain(waiting), multiStep.abstain(waiting)];
  let jumped = false;
  if (points.length >= 2 && stepS > 0) {
    const deviation = deviationOf(points, points.length - 1, point, boundMps2);
    votes[0] = test(state, 0, deviation, frame, settings);
    jumped = deviation.sizeM >= Math.max(jumpM, votes[0].threshold);
    if (jumped && state.departure !== null) absorbJump(state, state.departure, deviation);
  }
  if (points.length > settings.steps && stepS > 0) {
    votes[1] = test(state, 1, deviationOf(points, points.length - settings.steps, point, boundMps2), frame, settings);
  }
  if (stepS < minStepS && !jumped) return votes;
  if (last !== undefined) state.learnedS += stepS;
  remember(state, point, frame, settings);
  return votes;
}

/**
 * The fix is taken back once it has agreed with the corrected track for several steps. A track that has grown too
 * vague to refute the fix lets it go as well, but not after a jump that has never been undone.
 */
function recover(state: AdaptedState, departure: Departure, offM: number, votes: Vote[], settings: LrSettings): void {
  const jumpedM = lengthOf(departure.jump.northM, departure.jump.eastM);
  const fresh = votes.some((vote) => vote.finding !== null);
  const agrees =
    jumpedM < jumpM ? offM < departure.reachM : offM < Math.min(jumpedM / 3, jumpM) && departure.reachM < 3 * jumpedM;
  departure.agreeing = agrees && !fresh ? departure.agreeing + 1 : 0;
  if (departure.agreeing >= settings.steps) {
    state.departure = null;
    state.coast = null;
  } else if (!agrees && !fresh) {
    const vote = jumpedM < jumpM ? multiStep.vote(offM, departure.reachM) : singleStep.vote(jumpedM, jumpM);
    vote.finding = `the fix stays ${vote.statistic.toFixed(0)} m off the predicted track`;
    vote.onsetS = departure.onsetS;
    vote.error = vote.statistic;
    votes[jumpedM < jumpM ? 1 : 0] = vote;
  }
}

function judge(state: AdaptedState, frame: Frame, settings: LrSettings): Vote[] {
  if (frame.rebooted) Object.assign(state, start());
  const { manoeuvre, velocity } = state;
  const speedMps = speedOf(velocity);
  followManoeuvre(manoeuvre, frame, speedMps, Math.max(2, 2 * settings.steps * frame.intervalS));
  const fix = measuredFix(frame);
  const last = state.points.at(-1);
  let votes: Vote[] = [singleStep.abstain(noFix), multiStep.abstain(noFix)];
  let boundMps2 = 0;
  if (fix !== null) {
    if (state.departure === null) state.coast = null;
    boundMps2 = accelerationBoundMps2(
      manoeuvre,
      frame.timeS,
      fix,
      speedMps,
      headsFor(fix, velocity, manoeuvre.waypoint),
    );
    votes = check(state, fix, frame, boundMps2, settings);
  } else if (last !== undefined && frame.control === null) state.coast ??= startCoast(state, last, velocity, frame);
  const { coast, departure } = state;
  if (coast === null || frame.timeS <= coast.timeS) return votes;
  const stepS = Math.min(frame.timeS - coast.timeS, frame.stepS);
  const candidates = coastTo(coast, frame.timeS, Math.max(frame.intervalS, 0.05), manoeuvre.waypoint);
  if (departure !== null) {
    departure.reachMps += (fix === null ? 3 : boundMps2) * stepS;
    departure.reachM += departure.reachMps * stepS;
    if (fix !== null) recover(state, departure, distanceM(coast, fix), votes, settings);
  }
  votes[0] = { ...votes[0], candidates };
  return votes;
}

export function adaptedRule(settings: LrSettings): Detector<AdaptedState> {
  return { fingerprint: 'adapted', start, judge: (state, frame) => judge(state, frame, settings) };
}
