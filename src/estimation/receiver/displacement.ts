// The moves of a receiver that its velocity does not explain, or, without one, that no vehicle can make.
import { gravityMps2, type LatLon, noOffset, type Offset, offsetFrom, plus, sizeOf } from '../../domain/geodesy.ts';
import type { Frame } from '../../domain/records.ts';
import { smoothing } from '../../domain/statistics.ts';
import { addResidual, type Estimator } from '../estimator.ts';
import { gateSigmas } from '../sequential-test.ts';
import { isFixed, type Reading, readFix, samePlaceM } from './reading.ts';

export interface MotionLimits {
  jumpM: number;
  holdS: number;
}

interface Displacement {
  onsetS: number;
  /** The fix was as good after it as before. */
  forged: boolean;
  /** Below this, what remains of it is noise. */
  goneM: number;
  /** Where the receiver stood shortly before, if it did. */
  restedAt: LatLon | null;
}

export interface MotionWatch {
  last: Reading | null;
  readAtS: number;
  /** The mean velocity of the last step that was no jump, and its duration: infinite after an outage. */
  pace: Offset;
  paceS: number;
  /** The displacement that motion does not explain. */
  unexplained: Offset;
  displacement: Displacement | null;
  /** The last displacement that a gap or its age left in doubt. A jump that undoes it is a return. */
  unproved: Offset;
  /** The worst recent error that the source has stated. */
  noiseM: number;
  rest: { place: LatLon; untilS: number } | null;
  followedS: number;
  sinceOutageS: number;
}

interface Step {
  durationS: number;
  travelled: Offset;
  /** Travelled minus predicted. */
  surprise: Offset;
  /** How much of that a manoeuvre could explain. */
  slackM: number;
  speedMps: number;
}

const sigmas = 8;
const maxAccelerationMps2 = gravityMps2;
const airlinerMps = 350;
const walkingMps = 1;
/** Position, velocity and time tag of one report can be this far apart. */
const latencyS = 1.5;
/** Small disagreements of position and velocity are forgotten in this time, since velocity errors add up. */
const memoryS = 60;
const noiseFadesS = 15;
/** The first fixes, and those after an outage, are still being corrected. */
const settlesS = 10;
const unsettledFactor = 5;

export function startMotionWatch(): MotionWatch {
  return {
    last: null,
    readAtS: 0,
    pace: noOffset,
    paceS: Number.POSITIVE_INFINITY,
    unexplained: noOffset,
    displacement: null,
    unproved: noOffset,
    noiseM: 0,
    rest: null,
    followedS: 0,
    sinceOutageS: 0,
  };
}

function times({ northM, eastM }: Offset, factor: number): Offset {
  return { northM: northM * factor, eastM: eastM * factor };
}

function stepOf(watch: MotionWatch, last: Reading, reading: Reading, durationS: number): Step {
  const reported = last.velocity && reading.velocity && times(plus(last.velocity, reading.velocity), 0.5);
  const velocity = reported ?? watch.pace;
  const speedMps = Math.max(sizeOf(last.velocity ?? watch.pace), sizeOf(reading.velocity ?? watch.pace));
  const manoeuvreM = maxAccelerationMps2 * durationS * (reported ? durationS / 4 : (durationS + watch.paceS) / 2);
  // In a long outage a vehicle can turn back, and gain a road's speed at once and an airliner's within minutes.
  const speedKnown = reported !== null || Number.isFinite(watch.paceS);
  const reachM = (2 * speedMps + (speedKnown ? Math.min(30 + durationS / 4, airlinerMps) : airlinerMps)) * durationS;
  const travelled = offsetFrom(last, reading);
  const surprise = plus(travelled, velocity, -durationS);
  return { durationS, travelled, surprise, slackM: Math.min(manoeuvreM, reachM), speedMps };
}

function giveUp(watch: MotionWatch, unproved: Offset): void {
  watch.unproved = unproved;
  watch.unexplained = noOffset;
}

/** Adds a step to the unexplained displacement. Across a gap, only what no manoeuvre explains can be added. */
function account(watch: MotionWatch, { surprise, slackM, durationS }: Step, thresholdM: number): void {
  const open = watch.displacement !== null;
  const sum = plus(times(watch.unexplained, open ? 1 : 1 - smoothing(durationS, memoryS)), surprise);
  const surpriseM = sizeOf(surprise);
  if (slackM <= thresholdM / 4 || surpriseM > slackM + thresholdM) watch.unexplained = sum;
  else if (!open) giveUp(watch, surpriseM > thresholdM ? surprise : watch.unproved);
  // Nothing is proved, but the track continues nearer to where it should be than to where it was.
  else if (sizeOf(sum) < surpriseM) giveUp(watch, watch.unexplained);
}

function begin(watch: MotionWatch, last: Reading, reading: Reading, thresholdM: number): void {
  const { unexplained, unproved, rest } = watch;
  if (sizeOf(plus(unexplained, unproved)) < sizeOf(unproved) / 2) {
    watch.unexplained = noOffset;
    watch.unproved = noOffset;
    return;
  }
  watch.displacement = {
    onsetS: watch.readAtS,
    forged: reading.sigmaM <= 2 * last.sigmaM,
    goneM: Math.max(thresholdM, sizeOf(unexplained) / 2) / 2,
    restedAt: rest !== null && watch.readAtS - rest.untilS < memoryS ? rest.place : null,
  };
}

function follow(watch: MotionWatch, displacement: Displacement, reading: Reading, step: Step, holdS: number): void {
  const { onsetS, forged, restedAt, goneM } = displacement;
  const lastedS = watch.readAtS - onsetS;
  const restsAgain =
    restedAt !== null && step.speedMps < walkingMps && sizeOf(offsetFrom(restedAt, reading)) < samePlaceM;
  if (lastedS > holdS && !forged) giveUp(watch, watch.unexplained);
  if (!restsAgain && sizeOf(watch.unexplained) >= goneM) return;
  watch.displacement = null;
  watch.unexplained = noOffset;
}

function learn(watch: MotionWatch, step: Step, frame: Frame, jumped: boolean): void {
  const { durationS } = step;
  const outage = durationS > Math.max(5, 3 * frame.intervalS);
  watch.sinceOutageS = outage ? 0 : watch.sinceOutageS + durationS;
  watch.followedS += Math.min(durationS, settlesS / 3);
  if (outage) watch.paceS = Number.POSITIVE_INFINITY;
  if (jumped && watch.followedS >= settlesS) return;
  watch.pace = times(step.travelled, 1 / durationS);
  if (!outage) watch.paceS = durationS;
}

/** Adds the residual of a reading against the one before it. */
export function watchMotion(
  watch: MotionWatch,
  frame: Frame,
  reading: Reading,
  name: string,
  limits: MotionLimits,
): void {
  const { last } = watch;
  const { timeS } = frame;
  const durationS = timeS - watch.readAtS;
  if (last !== null && durationS <= 0) return;
  watch.last = reading;
  watch.readAtS = timeS;
  // How long a reboot took is not known.
  if (frame.rebooted) watch.followedS = 0;
  if (last === null) return;

  const step = stepOf(watch, last, reading, durationS);
  if (sizeOf(last.velocity ?? watch.pace) < walkingMps) watch.rest = { place: last, untilS: timeS };
  const fading = 1 - smoothing(Math.min(durationS, frame.intervalS), noiseFadesS);
  watch.noiseM = Math.max(watch.noiseM * fading, last.sigmaM, reading.sigmaM);
  const settledM = Math.max(limits.jumpM, sigmas * watch.noiseM) + latencyS * step.speedMps;
  const settled = watch.sinceOutageS >= settlesS;
  const thresholdM = settled ? settledM : unsettledFactor * settledM;
  const followed = watch.followedS >= settlesS;
  if (followed) account(watch, step, settledM);
  learn(watch, step, frame, sizeOf(step.surprise) > step.slackM + settledM / 2);
  if (!followed) return;

  const wasOpen = watch.displacement !== null;
  if (watch.displacement !== null) follow(watch, watch.displacement, reading, step, limits.holdS);
  else if (sizeOf(watch.unexplained) >= thresholdM) begin(watch, last, reading, settledM);
  // A poor fix that corrects itself must not count later, when the threshold has come down.
  else if (!settled || sigmas * watch.noiseM > 2 * limits.jumpM) watch.unexplained = noOffset;

  const { displacement } = watch;
  // Once no manoeuvre explains it, only the noise of the fixes is left to.
  const spreadM = displacement ? Math.min(watch.noiseM, limits.jumpM / 50) : (thresholdM + step.slackM) / gateSigmas;
  const residual = addResidual(frame, name, sizeOf(watch.unexplained), spreadM);
  residual.explanation = displacement?.forged ? 'forged' : wasOpen && displacement === null ? 'returned' : null;
}

export function motion(name: string, limits: MotionLimits): Estimator<MotionWatch> {
  function estimate(watch: MotionWatch, frame: Frame): void {
    const reading = isFixed(frame.site) && watch.displacement === null ? null : readFix(frame);
    if (reading !== null) watchMotion(watch, frame, reading, name, limits);
    // A far fix between two outages is no glitch that the next one undoes: it is all that the receiver says.
    else if (frame.epoch?.fixLost && watch.displacement !== null && watch.sinceOutageS === 0)
      addResidual(frame, name, sizeOf(watch.unexplained), watch.noiseM);
  }
  return { name, kinds: ['receiver'], stateVersion: 1, start: startMotionWatch, estimate };
}
