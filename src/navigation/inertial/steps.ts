import { lengthOf } from '../../domain/geodesy.ts';
import type { Attitude, Frame, Vector3 } from '../../domain/records.ts';
import { smoothing } from '../../domain/statistics.ts';
import { chooseMode, type Feed, type Mode, noteSample, startFeed } from './feed.ts';
import { noteMotion, type RotorSigns, startRotorSigns } from './rotor-signs.ts';
import { addSample, clearIncrement, type Increment, integrate, type Strapdown, startStrapdown } from './strapdown.ts';

/** All that a filter needs to move on, other than GNSS. */
export interface Step {
  timeS: number;
  increment: Increment;
  /** Null when the sensors do not show how the vehicle moved, and `rest` when a still attitude shows that it has not yet. */
  mode: Mode | 'rest' | null;
  slowImu: boolean;
  attitudeHz: number;
  /** It is followed as a multirotor, and may be none. */
  airframeInDoubt: boolean;
  /** For how long the mode had been null, up to this step. */
  blindS: number;
  /** The autopilot's, if it is fresh. */
  attitude: Attitude | null;
  /** False only when the vehicle is known not to fly. */
  flying: boolean;
  /** It is probably a fixed-wing that has not yet flown. */
  awaitsLaunch: boolean;
  /** The latest reading of a pitot tube; null without one. */
  airspeedMps: number | null;
  /** The slow sensors are used about once a second. */
  slowSensorsDue: boolean;
  magUt: Vector3 | null;
  baroAltitudeM: number | null;
}

/** Cuts a vehicle's samples into steps that end at its fixes, and go on at that rate without them. */
export interface Stepper {
  feed: Feed;
  rotorSigns: RotorSigns;
  strapdown: Strapdown;
  step: Step;
  fixIntervalS: number;
  fixAtS: number;
  /** The timeline minus the uptime of a fix that comes without delay. */
  promptOffsetS: number;
  /** How fast the attitude has been changing. */
  swayDegps: number;
  /** From then on, a still attitude may be a steady hover. */
  hasMoved: boolean;
}

const usualStepS = 0.2;
/** Fixes that come faster than this are not all used. */
const shortestStepS = 0.07;
const staleS = 1;
/** A telemetry radio loses a few messages in a row now and then. */
const staleAttitudeS = 2;
/** No multirotor in the air holds its attitude this still. */
const restingDegps = 0.15;
/** An attitude without even noise is an old one, repeated. */
const frozenDegps = 0.001;

export function startStepper(timeS: number): Stepper {
  const strapdown = startStrapdown(timeS);
  const step: Step = {
    timeS,
    increment: strapdown.increment,
    mode: null,
    slowImu: false,
    attitudeHz: 0,
    airframeInDoubt: false,
    blindS: 0,
    attitude: null,
    flying: true,
    awaitsLaunch: false,
    airspeedMps: null,
    slowSensorsDue: false,
    magUt: null,
    baroAltitudeM: null,
  };
  return {
    feed: startFeed(timeS),
    rotorSigns: startRotorSigns(),
    strapdown,
    step,
    fixIntervalS: usualStepS,
    fixAtS: timeS,
    promptOffsetS: Number.POSITIVE_INFINITY,
    swayDegps: 0,
    hasMoved: false,
  };
}

/** The time between fixes, at a frame with one. Reports of no fix may have come faster, and shortened the frame's own figure. */
export function fixIntervalOf({ intervalS, timeS }: Frame, earlierS: number, lastFixAtS: number): number {
  const gapS = timeS - lastFixAtS;
  return intervalS < earlierS / 2 && gapS > earlierS / 2 ? earlierS : intervalS;
}

/** After a dropout, a link may deliver a fix that is older than the samples around it. Call it once for each fix. */
export function isStale(stepper: Stepper, { timeS, uptimeS, stepS }: Frame): boolean {
  const offsetS = timeS - (uptimeS ?? timeS);
  stepper.promptOffsetS = Math.min(offsetS, stepper.promptOffsetS + 0.05 * stepS);
  return offsetS - stepper.promptOffsetS > staleS / 2;
}

function noteSway(stepper: Stepper, attitude: Attitude | null, stepS: number): void {
  const before = stepper.step.attitude;
  // Where attitudes come more seldom than steps, a step without one does not show that the vehicle is still.
  if (attitude === before && stepper.feed.attitudeHz < 0.9 / usualStepS) return;
  if (attitude === null || before === null) return;
  const swayDegps = lengthOf(attitude.rollDeg - before.rollDeg, attitude.pitchDeg - before.pitchDeg) / stepS;
  stepper.swayDegps += smoothing(stepS, 0.5) * (Math.min(swayDegps, 1) - stepper.swayDegps);
}

/** The attitude, on a feed that is followed by it and while it can show the thrust. */
export function leaningOf({ feed, step, swayDegps }: Stepper): Attitude | null {
  const { attitude, increment, flying } = step;
  if (feed.mode !== 'tilt' || attitude === null || attitude.yawDeg === null || increment.durationS > staleS)
    return null;
  const upright = Math.abs(attitude.rollDeg) < 60 && Math.abs(attitude.pitchDeg) < 60;
  return flying && upright && swayDegps > frozenDegps ? attitude : null;
}

function modeOf(stepper: Stepper): Step['mode'] {
  const { feed, step, swayDegps, hasMoved } = stepper;
  if (feed.mode === 'strapdown') return step.increment.blindS < staleS / 2 ? 'strapdown' : null;
  if (leaningOf(stepper) === null) return null;
  if (swayDegps > restingDegps) return 'tilt';
  return hasMoved ? null : 'rest';
}

function closeStep(stepper: Stepper, timeS: number): Step {
  const { feed, strapdown, step } = stepper;
  const { increment } = step;
  integrate(strapdown, timeS);
  chooseMode(feed, timeS);
  const attitude = timeS - strapdown.attitudeAtS < staleAttitudeS ? strapdown.attitude : null;
  noteSway(stepper, attitude, increment.durationS);
  step.magUt = increment.magUt ?? (step.slowSensorsDue ? null : step.magUt);
  step.baroAltitudeM = increment.baroAltitudeM ?? (step.slowSensorsDue ? null : step.baroAltitudeM);
  step.slowSensorsDue = Math.floor(timeS) > Math.floor(step.timeS);
  step.timeS = timeS;
  step.attitude = attitude;
  step.flying = feed.airborne ?? feed.armed ?? true;
  step.slowImu = feed.slowImu;
  step.attitudeHz = feed.attitudeHz;
  step.awaitsLaunch = feed.awaitsLaunch;
  step.airspeedMps = feed.hasPitot ? (increment.airspeedMps ?? step.airspeedMps) : null;
  const mode = modeOf(stepper);
  step.blindS = (step.mode === null ? step.blindS : 0) + (mode === null ? increment.durationS : 0);
  stepper.hasMoved ||= mode === 'tilt' || mode === 'strapdown';
  step.mode = mode;
  step.airframeInDoubt = mode === 'tilt' && feed.airframe === null && stepper.rotorSigns.inDoubt;
  return step;
}

/** Calls `take` for each step that the frame completes. The step is reused; `atFix` marks one that ends at the frame's fix. */
export function takeSteps(
  stepper: Stepper,
  frame: Frame,
  hasFix: boolean,
  take: (step: Step, atFix: boolean) => void,
): void {
  const { step, strapdown, feed } = stepper;
  if (hasFix) {
    stepper.fixIntervalS = fixIntervalOf(frame, stepper.fixIntervalS, stepper.fixAtS);
    stepper.fixAtS = frame.timeS;
    const fix = frame.epoch?.fix;
    if (fix && step.attitude && feed.airframe === null)
      noteMotion(stepper.rotorSigns, frame.timeS, fix, step.baroAltitudeM, step.attitude);
  }
  const stepS = Math.max(
    shortestStepS,
    stepper.fixIntervalS / Math.max(1, Math.round(stepper.fixIntervalS / usualStepS)),
  );
  function close(timeS: number, atFix: boolean): void {
    take(closeStep(stepper, timeS), atFix);
    clearIncrement(step.increment);
  }
  for (const { timeS, sample } of frame.samples) {
    const dueS = Math.max(step.timeS + stepS, strapdown.timeS);
    if (timeS > dueS + 1e-6 && !(hasFix && frame.timeS - dueS < stepS / 2))
      close(timeS - dueS > stepS ? timeS - stepS / 2 : dueS, false);
    noteSample(feed, sample);
    addSample(strapdown, timeS, sample);
  }
  if (frame.timeS - step.timeS >= (hasFix ? shortestStepS : stepS - 1e-6)) close(frame.timeS, hasFix);
}
