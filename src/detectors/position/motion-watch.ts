import { gravityMps2, type LatLon, type Offset, offsetFrom } from '../../domain/geodesy.ts';
import type { Parameters, Settings } from '../../domain/parameters.ts';
import type { Frame, Vote } from '../../domain/records.ts';
import { smoothing } from '../../domain/statistics.ts';
import type { Check } from '../check.ts';
import { formatMetres, glitchS, lengthOf, type Reading, samePlaceM } from './reading.ts';

export const motionParameters = {
  jumpM: {
    default: 300,
    min: 10,
    max: 100_000,
    unit: 'm',
    doc: 'The least unexplained displacement of a moving receiver that counts. Street canyons cause smaller ones.',
  },
  holdS: {
    default: 1800,
    min: 10,
    max: 604_800,
    unit: 's',
    doc: 'How long a displacement counts while nothing shows whether it still lasts.',
  },
} satisfies Parameters;

interface Displacement {
  onsetS: number;
  shown: boolean;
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

const none: Offset = { northM: 0, eastM: 0 };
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
    pace: none,
    paceS: Number.POSITIVE_INFINITY,
    unexplained: none,
    displacement: null,
    unproved: none,
    noiseM: 0,
    rest: null,
    followedS: 0,
    sinceOutageS: 0,
  };
}

function plus(one: Offset, other: Offset, factor = 1): Offset {
  return { northM: one.northM + factor * other.northM, eastM: one.eastM + factor * other.eastM };
}

function times({ northM, eastM }: Offset, factor: number): Offset {
  return { northM: northM * factor, eastM: eastM * factor };
}

function stepOf(watch: MotionWatch, last: Reading, reading: Reading, durationS: number): Step {
  const reported = last.velocity && reading.velocity && times(plus(last.velocity, reading.velocity), 0.5);
  const velocity = reported ?? watch.pace;
  const speedMps = Math.max(lengthOf(last.velocity ?? watch.pace), lengthOf(reading.velocity ?? watch.pace));
  const manoeuvreM = maxAccelerationMps2 * durationS * (reported ? durationS / 4 : (durationS + watch.paceS) / 2);
  // In a long outage a vehicle can turn back, and gain a road's speed at once and an airliner's within minutes.
  const speedKnown = reported !== null || Number.isFinite(watch.paceS);
  const reachM = (2 * speedMps + (speedKnown ? Math.min(30 + durationS, airlinerMps) : airlinerMps)) * durationS;
  const travelled = offsetFrom(last, reading);
  const surprise = plus(travelled, velocity, -durationS);
  return { durationS, travelled, surprise, slackM: Math.min(manoeuvreM, reachM), speedMps };
}

function giveUp(watch: MotionWatch, unproved: Offset): void {
  watch.unproved = unproved;
  watch.unexplained = none;
}

/** Adds a step to the unexplained displacement. Across a gap, only what no manoeuvre explains can be added. */
function account(watch: MotionWatch, { surprise, slackM, durationS }: Step, thresholdM: number): void {
  const open = watch.displacement !== null;
  const sum = plus(times(watch.unexplained, open ? 1 : 1 - smoothing(durationS, memoryS)), surprise);
  const surpriseM = lengthOf(surprise);
  if (slackM <= thresholdM / 4 || surpriseM > slackM + thresholdM) watch.unexplained = sum;
  else if (!open) giveUp(watch, surpriseM > thresholdM ? surprise : watch.unproved);
  // Nothing is proved, but the track continues nearer to where it should be than to where it was.
  else if (lengthOf(sum) < surpriseM) giveUp(watch, watch.unexplained);
}

function begin(watch: MotionWatch, last: Reading, reading: Reading, thresholdM: number): void {
  const { unexplained, unproved, rest } = watch;
  if (lengthOf(plus(unexplained, unproved)) < lengthOf(unproved) / 2) {
    watch.unexplained = none;
    watch.unproved = none;
    return;
  }
  watch.displacement = {
    onsetS: watch.readAtS,
    shown: false,
    forged: reading.sigmaM <= 2 * last.sigmaM,
    goneM: Math.max(thresholdM, lengthOf(unexplained) / 2) / 2,
    restedAt: rest !== null && watch.readAtS - rest.untilS < memoryS ? rest.place : null,
  };
}

function follow(watch: MotionWatch, displacement: Displacement, reading: Reading, step: Step, holdS: number): void {
  const { onsetS, restedAt, goneM } = displacement;
  const lastedS = watch.readAtS - onsetS;
  displacement.shown = lastedS >= glitchS;
  const restsAgain =
    restedAt !== null && step.speedMps < walkingMps && lengthOf(offsetFrom(restedAt, reading)) < samePlaceM;
  if (lastedS > holdS) giveUp(watch, watch.unexplained);
  if (!restsAgain && lengthOf(watch.unexplained) >= goneM) return;
  watch.displacement = null;
  watch.unexplained = none;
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

/** Judges a reading against the one before it, by the reported velocity or else by what a vehicle can do. */
export function watchMotion(
  watch: MotionWatch,
  frame: Frame,
  reading: Reading,
  voice: { check: Check; subject: string },
  { jumpM, holdS }: Settings<typeof motionParameters>,
): Vote {
  const { last } = watch;
  const { timeS } = frame;
  const durationS = timeS - watch.readAtS;
  if (last !== null && durationS <= 0) return voice.check.abstain('the epoch repeats the last one');
  watch.last = reading;
  watch.readAtS = timeS;
  // How long a reboot took is not known.
  if (frame.rebooted) watch.followedS = 0;
  if (last === null) return voice.check.abstain('the track is too short');

  const step = stepOf(watch, last, reading, durationS);
  if (lengthOf(last.velocity ?? watch.pace) < walkingMps) watch.rest = { place: last, untilS: timeS };
  const fading = 1 - smoothing(Math.min(durationS, frame.intervalS), noiseFadesS);
  watch.noiseM = Math.max(watch.noiseM * fading, last.sigmaM, reading.sigmaM);
  const settledM = Math.max(jumpM, sigmas * watch.noiseM) + latencyS * step.speedMps;
  const settled = watch.sinceOutageS >= settlesS;
  const thresholdM = settled ? settledM : unsettledFactor * settledM;
  const followed = watch.followedS >= settlesS;
  if (followed) account(watch, step, settledM);
  learn(watch, step, frame, lengthOf(step.surprise) > step.slackM + settledM / 2);
  if (!followed) return voice.check.abstain('the track is too short');

  const unexplainedM = lengthOf(watch.unexplained);
  if (watch.displacement !== null) follow(watch, watch.displacement, reading, step, holdS);
  else if (unexplainedM >= thresholdM) begin(watch, last, reading, settledM);
  // A poor fix that corrects itself must not count later, when the threshold has come down.
  else if (!settled || sigmas * watch.noiseM > 2 * jumpM) watch.unexplained = none;

  if (!watch.displacement?.shown) {
    const vote = voice.check.vote(Math.min(unexplainedM, 0.99 * thresholdM), thresholdM);
    vote.smallestError = thresholdM + step.slackM;
    vote.smallestErrorUnit = 'm';
    return vote;
  }
  const vote = voice.check.vote(unexplainedM, watch.displacement.goneM);
  if (watch.displacement.forged) vote.cause = 'spoofing';
  vote.finding =
    `${voice.subject} moved ${formatMetres(unexplainedM)} that its velocity does not explain ` +
    '(only a move back can prove recovery)';
  vote.onsetS = watch.displacement.onsetS;
  vote.error = unexplainedM;
  return vote;
}
