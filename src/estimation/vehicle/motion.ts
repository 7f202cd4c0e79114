import { lengthOf, noOffset, type Offset, plus, sizeOf } from '../../domain/geodesy.ts';
import type { Fix, Frame } from '../../domain/records.ts';
import { smoothing } from '../../domain/statistics.ts';
import type { Estimator } from '../estimator.ts';
import { continuity, startsAfresh } from './continuity.ts';
import {
  coldStartM,
  continuousS,
  convergeS,
  fixTimeS,
  followPhase,
  isFlying,
  measuredFix,
  startPhase,
  statedErrorM,
  timingS,
} from './observations.ts';
import { type HeldOffset, hold, isJump } from './offsets.ts';
import { fewSatellites } from './reception.ts';
import { addGated, vehicleEstimator } from './residuals.ts';
import { type Point, reachM, stepBetween } from './step.ts';

type Limits = Record<'jumpM' | 'accelerationMps2' | 'speedMps', number>;
type State = ReturnType<typeof start>;

const noiseMemoryS = 30;
const surgeS = 1;
/** A catapult launch gains about 25 m/s. */
const launchMps = 35;
const slipS = 10;
/** After a glitch, a receiver's filter slides back within this time. Later on, velocity bias would add up instead. */
const settleS = 20;
/** A glitch leaves a receiver shaken for longer than this. */
const calmS = 4;

function start() {
  return {
    phase: startPhase(),
    multirotor: false,
    last: null as Point | null,
    firstAtS: 0,
    fastestMps: 0,
    recentMps: 0,
    noiseM2: 0,
    held: null as HeldOffset | null,
    movedAtS: 0,
    /** The satellites that it must keep. Null once it has shown any of the distress that comes with a glitch. */
    calmSatellites: null as number | null,
    /** The recent small steps, summed: a position that walks off without its velocity is a jump in pieces. */
    slip: noOffset,
  };
}

function pointOf(fix: Fix, frame: Frame, last: Point | null): Point {
  const { velNorthMps: northM, velEastMps: eastM } = fix;
  // Some feeds leave the velocity at 0 for "not given".
  const reported = northM !== null && eastM !== null && Boolean(northM || eastM || last?.velocity === 'reported');
  const pace = reported ? { northM, eastM } : (last?.pace ?? noOffset);
  const { gnssTimeMs, receivedAtMs } = frame;
  const velocity = reported ? 'reported' : 'unknown';
  return { fix, timeS: fixTimeS(frame), gnssTimeMs, receivedAtMs, velocity, pace, jumped: false };
}

/** For feeds without a velocity. A jump is no motion, and the mean over an outage says nothing of its end. */
function differenceVelocity(from: Point, to: Point, step: Offset, stepS: number): void {
  // Two jumps in a row show that the velocity is wrong.
  const known = to.jumped ? from.velocity !== 'unknown' && !from.jumped : stepS <= continuousS;
  to.velocity = known ? 'differenced' : 'unknown';
  if (!to.jumped) to.pace = plus(to.pace, step, (from.velocity === 'unknown' ? 1 : smoothing(stepS, 0.2)) / stepS);
}

function addSlip(state: State, step: Offset, stepS: number, limitM: number, timeS: number): void {
  state.slip = plus(step, state.slip, 1 - smoothing(stepS, slipS));
  const settling = state.held !== null && timeS - state.movedAtS < settleS;
  if (settling) state.held = hold(state.held, step, 0, timeS);
  if (settling && state.held === null) state.slip = noOffset;
  if (sizeOf(state.slip) < limitM) return;
  state.held = hold(state.held, settling ? noOffset : state.slip, limitM, timeS - slipS);
  Object.assign(state, { slip: noOffset, movedAtS: timeS, calmSatellites: null });
}

function addJump(state: State, from: Point, to: Point, frame: Frame, limits: Limits): void {
  const { timeS, site } = frame;
  const [step, stepS] = [stepBetween(from, to), to.timeS - from.timeS];
  const startM = isFlying(state.phase) === false && timeS - state.firstAtS < convergeS ? coldStartM : 0;
  // A poor fix that a better one corrects is no jump.
  const noiseM = Math.max(startM, 3 * statedErrorM(from.fix), 6 * Math.sqrt(state.noiseM2));
  const flownM = reachM(from, to, limits.accelerationMps2, Math.max(limits.speedMps, 1.5 * state.fastestMps));
  const limitM = lengthOf(Math.max(site.positionToleranceM ?? limits.jumpM, noiseM), flownM);
  to.jumped = isJump(state.held, step, limitM);
  if (to.velocity !== 'reported') differenceVelocity(from, to, step, stepS);
  if (to.jumped) {
    const first = state.held === null && stepS <= continuousS;
    state.calmSatellites = first ? Math.max(fewSatellites, (from.fix.satellites ?? 0) - 1) : null;
    state.held = hold(state.held, step, limitM, timeS);
    state.movedAtS = timeS;
  } else if (stepS <= continuousS && from.velocity !== 'unknown') {
    state.noiseM2 += smoothing(stepS, noiseMemoryS) * (sizeOf(step) ** 2 - state.noiseM2);
    // A reported velocity may lag the position, which shows whenever it changes.
    if (from.velocity === 'reported' && to.velocity === 'reported')
      addSlip(state, step, stepS, limitM + timingS * state.recentMps, timeS);
  }
  const { held, calmSatellites } = state;
  const calmed = timeS - state.movedAtS >= calmS;
  const shaken = (!to.jumped && sizeOf(step) > limitM / 5) || (to.fix.satellites ?? 0) < (calmSatellites ?? 0);
  if (shaken && !calmed) state.calmSatellites = null;
  const jump = addGated(frame, 'position-jump', sizeOf(held ?? step), held?.limitM ?? limitM, held?.onsetS);
  if (held !== null && calmed && calmSatellites !== null) jump.explanation = 'forgery';
}

/** Only a gain counts, since a crash stops a vehicle at any rate. */
function addSurge(state: State, from: Point, to: Point, frame: Frame, limits: Limits): void {
  const stepS = to.timeS - from.timeS;
  if (stepS > continuousS || from.velocity !== to.velocity) state.recentMps = sizeOf(to.pace);
  const gainMps = sizeOf(to.pace) - state.recentMps;
  const agileMps = state.multirotor ? limits.accelerationMps2 * surgeS : launchMps;
  const limitMps = agileMps * (1 + Math.min(stepS, continuousS) / surgeS);
  addGated(frame, 'speed-surge', Math.max(0, gainMps), limitMps);
  state.recentMps += smoothing(stepS, surgeS) * gainMps;
  if (gainMps < limitMps && state.held === null) state.fastestMps = Math.max(state.fastestMps, state.recentMps);
}

/** Each fix against where its velocity and the vehicle's agility can have taken it. */
export function motion(name: string, limits: Limits): Estimator {
  function estimate(state: State, frame: Frame): void {
    if (startsAfresh(frame, state.held !== null)) Object.assign(state, start());
    followPhase(state.phase, frame);
    for (const { sample } of frame.samples) if (sample.airframe) state.multirotor = sample.airframe === 'multirotor';
    const fix = measuredFix(frame);
    if (fix === null) return;
    const from = state.last;
    const to = pointOf(fix, frame, from);
    if (from === null || to.timeS < from.timeS - continuousS) {
      Object.assign(state, { last: to, firstAtS: frame.timeS, recentMps: sizeOf(to.pace) });
    } else if (to.timeS > from.timeS) {
      state.last = to;
      addJump(state, from, to, frame, limits);
      addSurge(state, from, to, frame, limits);
    }
  }
  return vehicleEstimator(name, start, estimate, [continuity]);
}
