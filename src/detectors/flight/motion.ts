import { offsetFrom } from '../../domain/geodesy.ts';
import type { Parameters, Settings } from '../../domain/parameters.ts';
import type { Fix, Frame, Vote } from '../../domain/records.ts';
import { smoothing } from '../../domain/statistics.ts';
import { defineCheck } from '../check.ts';
import { defineDetector } from '../detector.ts';
import { fixTimeS, lengthOf, measuredFix, noFix, statedErrorM } from './observations.ts';

const parameters = {
  jumpM: {
    default: 14,
    min: 1,
    max: 10_000,
    unit: 'm',
    doc: 'The smallest jump that counts, unless the site sets its own tolerance.',
  },
  accelerationMps2: {
    default: 15,
    min: 1,
    max: 200,
    unit: 'm/s²',
    doc: 'The hardest manoeuvre that the vehicle can keep up between two fixes.',
  },
  speedMps: {
    default: 45,
    min: 1,
    max: 1000,
    unit: 'm/s',
    doc: 'The speed that the vehicle may reach unseen in an outage, unless it has flown faster.',
  },
} satisfies Parameters;

type Limits = Settings<typeof parameters>;

const shared = { detector: 'flight-motion', aspect: 'position', cause: 'position_fault' } as const;
const jump = defineCheck({ ...shared, check: 'position-jump', unit: 'm', weight: 'decisive' });
const surge = defineCheck({ ...shared, check: 'speed-surge', unit: 'm/s', weight: 'sufficient' });

/** Loggers and links stamp a fix this much too early or late. */
const timingS = 0.3;
/** Steps that the velocity does not explain are summed over about this long. */
const slipS = 10;
/** After a glitch, a receiver's filter slides back within this time. */
const settleS = 20;
/** A glitch leaves a receiver shaken for longer than this. */
const calmS = 4;
/** Longer than this, the time between two fixes is an outage. */
const continuousS = 2.5;
const surgeS = 1;
/** A catapult launch gains about 25 m/s. */
const launchMps = 35;

interface Point {
  fix: Fix;
  timeS: number;
  /** Whether the velocity is the receiver's own, or comes from the fixes before. */
  reported: boolean;
  northMps: number;
  eastMps: number;
}

/** The sum of the jumps since the fix was last where the vehicle could be. */
interface Displacement {
  northM: number;
  eastM: number;
  /** How well that sum is known. */
  toleranceM: number;
  onsetS: number;
  movedAtS: number;
  satellitesBefore: number | null;
  /** The receiver has shown none of the distress that comes with a natural glitch. */
  seamless: boolean;
}

interface MotionState {
  last: Point | null;
  hasVelocity: boolean;
  multirotor: boolean;
  fixes: number;
  fastestMps: number;
  recentMps: number;
  noiseM2: number;
  slipNorthM: number;
  slipEastM: number;
  displacement: Displacement | null;
}

function start(): MotionState {
  return {
    last: null,
    hasVelocity: false,
    multirotor: false,
    fixes: 0,
    fastestMps: 0,
    recentMps: 0,
    noiseM2: 0,
    slipNorthM: 0,
    slipEastM: 0,
    displacement: null,
  };
}

function pointOf(state: MotionState, fix: Fix, timeS: number): Point {
  const { velNorthMps, velEastMps } = fix;
  // Some feeds leave the velocity at 0 for "not given".
  state.hasVelocity ||= Boolean(velNorthMps || velEastMps);
  if (state.hasVelocity && velNorthMps !== null && velEastMps !== null) {
    return { fix, timeS, reported: true, northMps: velNorthMps, eastMps: velEastMps };
  }
  return { fix, timeS, reported: false, northMps: state.last?.northMps ?? 0, eastMps: state.last?.eastMps ?? 0 };
}

/** How far the vehicle can have strayed from the path that its velocities describe. */
function reachM(state: MotionState, from: Point, to: Point, limits: Limits): number {
  const stepS = to.timeS - from.timeS;
  const speedMps = lengthOf(from.northMps + to.northMps, from.eastMps + to.eastMps) / 2;
  const flatOutM = (speedMps + Math.max(limits.speedMps, 1.5 * state.fastestMps)) * stepS;
  if (!to.reported && !from.reported && state.fixes < 2) return flatOutM;
  const share = from.reported && to.reported ? 0.25 : 1;
  return lengthOf(Math.min(share * limits.accelerationMps2 * stepS * stepS, flatOutM), timingS * speedMps);
}

/** A poor fix that a better one corrects is no jump, nor is the small shift on to or off a base station's frame. */
function toleranceM(state: MotionState, from: Fix, to: Fix, floorM: number): number {
  const reframed = from.mode !== to.mode ? 1.4 : 1;
  return Math.max(reframed * floorM, 3 * statedErrorM(from), 6 * Math.sqrt(state.noiseM2));
}

function displace(state: MotionState, from: Point, frame: Frame, northM: number, eastM: number, limitM: number): void {
  const continuous = fixTimeS(frame) - from.timeS <= continuousS;
  const before = state.displacement;
  state.displacement = {
    northM: northM + (before?.northM ?? 0),
    eastM: eastM + (before?.eastM ?? 0),
    toleranceM: Math.max(limitM, before?.toleranceM ?? 0),
    onsetS: before?.onsetS ?? frame.timeS,
    movedAtS: frame.timeS,
    satellitesBefore: from.fix.satellites,
    seamless: continuous && before === null,
  };
}

/** Takes in the step from one fix to the next, and gives its size and limit. */
function step(state: MotionState, from: Point, to: Point, frame: Frame, limits: Limits): Vote {
  const stepS = to.timeS - from.timeS;
  const moved = offsetFrom(from.fix, to.fix);
  const northM = moved.northM - (stepS * (from.northMps + to.northMps)) / 2;
  const eastM = moved.eastM - (stepS * (from.eastMps + to.eastMps)) / 2;
  const errorM = lengthOf(northM, eastM);
  const baseM = toleranceM(state, from.fix, to.fix, frame.site.positionToleranceM ?? limits.jumpM);
  const limitM = lengthOf(baseM, reachM(state, from, to, limits));
  const open = state.displacement;
  const comesBack =
    open !== null && errorM > limitM / 2 && lengthOf(open.northM + northM, open.eastM + eastM) < errorM / 2;
  if (errorM >= limitM || comesBack) {
    displace(state, from, frame, northM, eastM, limitM);
    return jump.vote(errorM, limitM);
  }
  if (open !== null && frame.timeS - open.movedAtS < calmS && errorM > limitM / 5) open.seamless = false;
  if (stepS <= continuousS) state.noiseM2 += smoothing(stepS, 30) * (errorM * errorM - state.noiseM2);
  if (!to.reported) {
    const weight = state.fixes < 2 ? 1 : smoothing(stepS, 0.2);
    to.northMps += (weight * northM) / stepS;
    to.eastMps += (weight * eastM) / stepS;
  }
  const slipping = from.reported && to.reported && stepS <= continuousS;
  if (slipping) slip(state, from, frame, northM, eastM, limitM);
  return jump.vote(errorM, limitM);
}

/** A position that walks off without its velocity is a jump in small steps. */
function slip(state: MotionState, from: Point, frame: Frame, northM: number, eastM: number, limitM: number): void {
  const kept = 1 - smoothing(fixTimeS(frame) - from.timeS, slipS);
  state.slipNorthM = kept * state.slipNorthM + northM;
  state.slipEastM = kept * state.slipEastM + eastM;
  const open = state.displacement;
  const settling = open !== null && frame.timeS - open.movedAtS < settleS;
  if (settling) {
    open.northM += northM;
    open.eastM += eastM;
  }
  // The reported velocity may also lag the position, which shows whenever it changes.
  if (lengthOf(state.slipNorthM, state.slipEastM) < limitM + timingS * state.recentMps) return;
  displace(state, from, frame, settling ? 0 : state.slipNorthM, settling ? 0 : state.slipEastM, limitM);
  const displacement = state.displacement as Displacement;
  displacement.onsetS = open?.onsetS ?? frame.timeS - slipS;
  displacement.seamless = false;
  state.slipNorthM = 0;
  state.slipEastM = 0;
}

/** Null once the fix is back. */
function displacedVote(state: MotionState, fix: Fix, frame: Frame): Vote | null {
  const open = state.displacement;
  if (open === null) return null;
  const offsetM = lengthOf(open.northM, open.eastM);
  const thresholdM = 0.7 * open.toleranceM;
  if (offsetM < thresholdM) {
    state.displacement = null;
    state.slipNorthM = 0;
    state.slipEastM = 0;
    return jump.vote(offsetM, thresholdM);
  }
  const calm = frame.timeS - open.movedAtS >= calmS;
  if (!calm && (fix.satellites ?? 0) < Math.max(6, (open.satellitesBefore ?? 0) - 1)) open.seamless = false;
  const vote = jump.vote(offsetM, thresholdM);
  vote.finding = `the fix has moved ${offsetM.toFixed(0)} m further than the vehicle can have`;
  vote.onsetS = open.onsetS;
  vote.error = offsetM;
  if (calm && open.seamless) {
    vote.cause = 'spoofing';
    vote.finding += ', and the receiver tracks on there undisturbed';
  }
  return vote;
}

/** Only a gain counts, since a crash stops a vehicle at any rate. */
function surgeVote(state: MotionState, to: Point, stepS: number, limits: Limits): Vote {
  const surgeMps = state.multirotor ? limits.accelerationMps2 * surgeS : launchMps;
  const speedMps = lengthOf(to.northMps, to.eastMps);
  const gainMps = state.fixes < 3 || stepS > continuousS ? 0 : Math.max(0, speedMps - state.recentMps);
  const limitMps = surgeMps * (1 + stepS / surgeS);
  const vote = surge.vote(gainMps, limitMps);
  state.recentMps +=
    (gainMps > 0 || speedMps < state.recentMps ? smoothing(stepS, surgeS) : 1) * (speedMps - state.recentMps);
  if (gainMps >= limitMps) vote.finding = `the reported speed rose by ${gainMps.toFixed(0)} m/s within about a second`;
  else if (state.displacement === null) state.fastestMps = Math.max(state.fastestMps, state.recentMps);
  return vote;
}

function judge(state: MotionState, frame: Frame, limits: Limits): Vote[] {
  // A vehicle may be carried anywhere while it is off.
  if (frame.rebooted) Object.assign(state, start());
  for (const { sample } of frame.samples)
    if (sample.airframe !== null) state.multirotor = sample.airframe === 'multirotor';
  const fix = measuredFix(frame);
  if (fix === null) return [jump.abstain(noFix), surge.abstain(noFix)];
  const from = state.last;
  const to = pointOf(state, fix, fixTimeS(frame));
  const stepS = from === null ? 0 : to.timeS - from.timeS;
  if (from === null || stepS <= 0) {
    if (from === null || stepS < -continuousS) state.last = to;
    state.fixes ||= 1;
    return [jump.abstain('needs an earlier fix'), surge.abstain('needs an earlier fix')];
  }
  const stepVote = step(state, from, to, frame, limits);
  const vote = displacedVote(state, fix, frame) ?? stepVote;
  vote.smallestError = stepVote.threshold;
  vote.smallestErrorUnit = 'm';
  state.last = to;
  state.fixes++;
  return [vote, surgeVote(state, to, stepS, limits)];
}

export const flightMotion = defineDetector({
  name: 'flight-motion',
  doc: 'A fix that moves further than its own velocity and the vehicle allow, also across outages.',
  kinds: ['vehicle'],
  stateVersion: 1,
  parameters,
  create: (limits) => ({ start, judge: (state: MotionState, frame) => judge(state, frame, limits) }),
});
