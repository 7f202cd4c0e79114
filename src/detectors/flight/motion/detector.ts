import type { Fix, Frame, Vote } from '../../../domain/records.ts';
import { smoothing } from '../../../domain/statistics.ts';
import { crossed } from '../../../domain/votes.ts';
import { defineCheck } from '../../check.ts';
import { defineDetector } from '../../detector.ts';
import {
  convergeS,
  fixTimeS,
  followPhase,
  isFlying,
  lengthOf,
  measuredFix,
  noFix,
  type Phase,
  startPhase,
  statedErrorM,
} from '../observations.ts';
import { bookJump, bookSlip, type Displacement, isForged, type Ledger, startLedger } from './displacement.ts';
import { continuousS, type Limits, type Point, parameters, type Step, stepBetween, timingS } from './step.ts';

const shared = { detector: 'flight-motion', aspect: 'position', cause: 'position_fault' } as const;
const jump = defineCheck({ ...shared, check: 'position-jump', unit: 'm', weight: 'decisive' });
const surge = defineCheck({ ...shared, check: 'speed-surge', unit: 'm/s', weight: 'sufficient' });

/** How far the first fixes after power-on may be off. */
const coldStartM = 100;
const noiseMemoryS = 30;
/** The share of its tolerance that a displacement must fall below to be over. */
const recoveredShare = 0.7;
const surgeS = 1;
/** A catapult launch gains about 25 m/s. */
const launchMps = 35;

interface MotionState {
  phase: Phase;
  multirotor: boolean;
  last: Point | null;
  firstAtS: number;
  hasVelocity: boolean;
  fastestMps: number;
  recentMps: number;
  noiseM2: number;
  ledger: Ledger;
}

function start(): MotionState {
  return {
    phase: startPhase(),
    multirotor: false,
    last: null,
    firstAtS: 0,
    hasVelocity: false,
    fastestMps: 0,
    recentMps: 0,
    noiseM2: 0,
    ledger: startLedger(),
  };
}

function pointOf(state: MotionState, fix: Fix, frame: Frame): Point {
  const { velNorthMps, velEastMps } = fix;
  // Some feeds leave the velocity at 0 for "not given".
  state.hasVelocity ||= Boolean(velNorthMps || velEastMps);
  const reported = state.hasVelocity && velNorthMps !== null && velEastMps !== null;
  return {
    fix,
    timeS: fixTimeS(frame),
    gnssTimeMs: frame.gnssTimeMs,
    receivedAtMs: frame.receivedAtMs,
    velocity: reported ? 'reported' : 'unknown',
    northMps: reported ? velNorthMps : (state.last?.northMps ?? 0),
    eastMps: reported ? velEastMps : (state.last?.eastMps ?? 0),
    jumped: false,
  };
}

/** A poor fix that a better one corrects is no jump, nor is the small shift on to or off a base station's frame. */
function toleranceM(state: MotionState, from: Fix, to: Fix, frame: Frame, limits: Limits): number {
  const floorM = (from.mode === to.mode ? 1 : 1.4) * (frame.site.positionToleranceM ?? limits.jumpM);
  const starting = isFlying(state.phase) === false && frame.timeS - state.firstAtS < convergeS;
  return Math.max(floorM, starting ? coldStartM : 0, 3 * statedErrorM(from), 6 * Math.sqrt(state.noiseM2));
}

/** For feeds without a velocity. A jump is no motion, and the mean over an outage says nothing of its end. */
function differenceVelocity(from: Point, to: Point, step: Step): void {
  if (to.jumped) {
    // Two jumps in a row show that the velocity is wrong.
    to.velocity = from.velocity === 'unknown' || from.jumped ? 'unknown' : 'differenced';
    return;
  }
  const weight = from.velocity === 'unknown' ? 1 : smoothing(step.seconds, 0.2);
  to.northMps += (weight * step.northM) / step.seconds;
  to.eastMps += (weight * step.eastM) / step.seconds;
  to.velocity = step.seconds <= continuousS ? 'differenced' : 'unknown';
}

function displacedVote(state: MotionState, open: Displacement, fix: Fix, timeS: number): Vote {
  const offsetM = lengthOf(open.northM, open.eastM);
  const vote = jump.vote(offsetM, recoveredShare * open.toleranceM);
  if (!crossed(vote)) {
    state.ledger = startLedger();
    return vote;
  }
  vote.finding = `the fix has moved ${offsetM.toFixed(0)} m further than the vehicle can have`;
  vote.onsetS = open.onsetS;
  vote.error = offsetM;
  if (isForged(open, timeS, fix.satellites)) {
    vote.cause = 'spoofing';
    vote.finding += ', and the receiver tracks on there undisturbed';
  }
  return vote;
}

function jumpVote(state: MotionState, from: Point, to: Point, frame: Frame, limits: Limits): Vote {
  const { ledger } = state;
  const step = stepBetween(from, to, limits, state.fastestMps);
  const limitM = lengthOf(toleranceM(state, from.fix, to.fix, frame, limits), step.reachM);
  to.jumped = bookJump(ledger, step, limitM, frame.timeS, from.fix.satellites);
  if (to.velocity !== 'reported') differenceVelocity(from, to, step);
  if (!to.jumped && step.seconds <= continuousS && from.velocity !== 'unknown') {
    state.noiseM2 += smoothing(step.seconds, noiseMemoryS) * (step.sizeM * step.sizeM - state.noiseM2);
    // A reported velocity may lag the position, which shows whenever it changes.
    if (from.velocity === 'reported' && to.velocity === 'reported')
      bookSlip(ledger, step, limitM + timingS * state.recentMps, frame.timeS);
  }
  const vote =
    ledger.open === null ? jump.vote(step.sizeM, limitM) : displacedVote(state, ledger.open, to.fix, frame.timeS);
  vote.smallestError = limitM;
  vote.smallestErrorUnit = 'm';
  return vote;
}

/** Only a gain counts, since a crash stops a vehicle at any rate. */
function surgeVote(state: MotionState, from: Point, to: Point, limits: Limits): Vote {
  const stepS = to.timeS - from.timeS;
  const speedMps = lengthOf(to.northMps, to.eastMps);
  if (stepS > continuousS || from.velocity !== to.velocity) state.recentMps = speedMps;
  const gainMps = Math.max(0, speedMps - state.recentMps);
  const limitMps = state.multirotor ? limits.accelerationMps2 * surgeS : launchMps;
  const vote = surge.vote(gainMps, limitMps * (1 + Math.min(stepS, continuousS) / surgeS));
  state.recentMps += smoothing(stepS, surgeS) * (speedMps - state.recentMps);
  if (crossed(vote)) vote.finding = `the speed rose by ${gainMps.toFixed(0)} m/s within about a second`;
  else if (state.ledger.open === null) state.fastestMps = Math.max(state.fastestMps, state.recentMps);
  return vote;
}

function judge(state: MotionState, frame: Frame, limits: Limits): Vote[] {
  // A vehicle may be carried anywhere while it is off.
  if (frame.rebooted) Object.assign(state, start());
  followPhase(state.phase, frame);
  for (const { sample } of frame.samples) {
    if (sample.airframe !== null) state.multirotor = sample.airframe === 'multirotor';
  }
  const fix = measuredFix(frame);
  if (fix === null) return [jump.abstain(noFix), surge.abstain(noFix)];
  const from = state.last;
  const to = pointOf(state, fix, frame);
  if (from !== null && to.timeS > from.timeS) {
    state.last = to;
    return [jumpVote(state, from, to, frame, limits), surgeVote(state, from, to, limits)];
  }
  if (from === null || to.timeS < from.timeS - continuousS) {
    state.last = to;
    state.firstAtS = frame.timeS;
    state.recentMps = lengthOf(to.northMps, to.eastMps);
  }
  return [jump.abstain('needs an earlier fix'), surge.abstain('needs an earlier fix')];
}

export const flightMotion = defineDetector({
  name: 'flight-motion',
  doc: 'A fix that moves further than its own velocity and the vehicle allow, also across outages.',
  kinds: ['vehicle'],
  stateVersion: 1,
  parameters,
  create: (limits) => ({ start, judge: (state: MotionState, frame) => judge(state, frame, limits) }),
});
