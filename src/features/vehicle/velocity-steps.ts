import { smoothing } from '../../domain/statistics.ts';
import { approach, dot, lengthOf, minus, type Planar, planar, scaled } from './planar.ts';
import {
  age,
  doubtOf,
  learn,
  newRegression,
  nextNoise,
  type Prior,
  type Regression,
  residualOf,
} from './regression.ts';

interface Step {
  sizeMps: Planar;
  /** In the vehicle's own noise. */
  deviations: number;
}

/** The distances covered by one moment: by the fixes, by the accelerometer and by the tilt. */
interface Mark {
  timeS: number;
  distancesM: Planar[];
}

/** Steps of the reported velocity that the vehicle did not make, held until they are taken back. */
export interface VelocitySteps {
  marks: Mark[];
  /** The velocities that the accelerometer and the tilt add up to. */
  sensedMps: Planar[];
  /** Of the fixes' acceleration on the sensors'. It learns which sensor to believe, the lag, the drag and the bias. */
  regression: Regression;
  noiseMps2: number;
  /** Errors of heading and timing grow with the acceleration; the square of their share of it. */
  manoeuvreNoise: number;
  lastTiltMps2: Planar | null;
  recentMps2: Planar;
  learnedS: number;
  /** A step that is still growing in the window. */
  rising: (Step & { atS: number }) | null;
  quietUntilS: number;
  held: Step | null;

  heldForS: number;
}

/** The motion since the last fix. */
export interface Leg {
  timeS: number;
  stepS: number;
  velocityMps: Planar;
  smoothedMps: Planar;
  /** The velocity is the mean since the last fix, as positions give it, and not the present one. */
  averaged: boolean;
  /** The change of velocity by the accelerometer and by the tilt. */
  gainsMps: Planar[];
}

const bias: Prior = { mean: 0, variance: 1, variancePerS: 0.01 };
const priors: readonly Prior[] = [
  bias,
  bias,
  // Accelerometer, tilt, rate of the tilt (which stands for lag), velocity (drag), and the acceleration just before.
  { mean: 0.5, variance: 0.2, variancePerS: 1e-4 },
  { mean: 0.5, variance: 0.2, variancePerS: 1e-4 },
  { mean: 0, variance: 0.04, variancePerS: 1e-5 },
  { mean: 0, variance: 0.02, variancePerS: 1e-5 },
  { mean: 0, variance: 0.1, variancePerS: 1e-4 },
];
const warmUpS = 3;
const floorMps = 0.12;
const leastManoeuvreShare = 0.08;
/** Honest receivers make smaller steps than this when satellites come and go. */
const smallestStepMps = 2;
const stepDeviations = 4;
const returnDeviations = 3.5;

export function newVelocitySteps(): VelocitySteps {
  return {
    marks: [],
    sensedMps: [planar(), planar()],
    regression: newRegression(priors),
    noiseMps2: 0.1,
    manoeuvreNoise: 0.04,
    lastTiltMps2: null,
    recentMps2: planar(),
    learnedS: 0,
    rising: null,
    quietUntilS: 0,
    held: null,

    heldForS: 0,
  };
}

export function releaseSteps(steps: VelocitySteps): void {
  steps.held = null;
  steps.heldForS = 0;
}

/** After a gap in the fixes, velocities before and after it cannot be compared. */
export function breakTrail(steps: VelocitySteps): void {
  steps.marks = [];
  steps.lastTiltMps2 = null;
}

/** A position that jumps against the held step is the fix returning from where the drift took it. */
export function takeJump(steps: VelocitySteps, jumpMps: Planar): void {
  if (steps.held !== null && dot(steps.held.sizeMps, jumpMps) < 0) releaseSteps(steps);
  breakTrail(steps);
}

/** Each source's mean acceleration from the window before to the latest one; null until both have filled. */
function accelerations(steps: VelocitySteps, leg: Leg): { spanS: number; accelsMps2: Planar[] } | null {
  const { marks } = steps;
  const { timeS, stepS, gainsMps, averaged } = leg;
  steps.sensedMps = steps.sensedMps.map((sensed, index) => minus(sensed, gainsMps[index], -1));
  const sensedMps = steps.sensedMps.map((sensed, index) => minus(sensed, gainsMps[index], averaged ? 0.5 : 0));
  const distancesM = [leg.velocityMps, ...sensedMps].map((velocity, index) =>
    minus(marks.at(-1)?.distancesM[index] ?? planar(), velocity, -stepS),
  );
  marks.push({ timeS, distancesM });
  // Positions need about a second to give a velocity that is good enough.
  const windowS = averaged ? 0.9 : 0.15;
  const middle = marks.findLast((mark) => mark.timeS <= timeS - windowS);
  const first = middle && marks.findLast((mark) => mark.timeS <= middle.timeS - windowS);
  if (!middle || !first) return null;
  marks.splice(0, marks.indexOf(first));
  const spanS = (timeS - first.timeS) / 2;
  const accelsMps2 = distancesM.map((distanceM, index) => {
    const laterMps = scaled(minus(distanceM, middle.distancesM[index]), 1 / (timeS - middle.timeS));
    const earlierM = minus(middle.distancesM[index], first.distancesM[index]);
    return scaled(minus(laterMps, earlierM, 1 / (middle.timeS - first.timeS)), 1 / spanS);
  });
  return { spanS, accelsMps2 };
}

function takesBack({ held }: VelocitySteps, sizeMps: Planar): boolean {
  return held !== null && lengthOf(minus(held.sizeMps, sizeMps, -1)) < 0.5 * lengthOf(held.sizeMps);
}

/** Of several steps, the one that stands out most is held. */
function hold(steps: VelocitySteps, { sizeMps, deviations }: Step): void {
  if (takesBack(steps, sizeMps)) releaseSteps(steps);
  else if (deviations > (steps.held?.deviations ?? 0)) {
    steps.held = { sizeMps, deviations };
    steps.heldForS = 0;
  }
}

export function watchSteps(steps: VelocitySteps, leg: Leg): void {
  const { timeS, stepS } = leg;
  if (steps.held !== null) steps.heldForS += stepS;
  const window = accelerations(steps, leg);
  if (window === null) return;
  const { regression, noiseMps2, recentMps2 } = steps;
  const {
    spanS,
    accelsMps2: [reportedMps2, feltMps2, tiltMps2],
  } = window;
  const tiltRate = scaled(minus(tiltMps2, steps.lastTiltMps2 ?? tiltMps2), 1 / stepS);
  steps.lastTiltMps2 = tiltMps2;
  const regressors = [planar(1, 0), planar(0, 1), feltMps2, tiltMps2, tiltRate, leg.smoothedMps, recentMps2];
  age(regression, priors, stepS);
  const sizeMps = scaled(residualOf(regression, regressors, reportedMps2), spanS);
  const turnMps2 = spanS ** 2 * Math.max(dot(tiltMps2, tiltMps2), dot(recentMps2, recentMps2), floorMps ** 2);
  const manoeuvreMps2 = steps.manoeuvreNoise * turnMps2;
  const knownMps2 = floorMps ** 2 + manoeuvreMps2;
  const doubt = spanS ** 2 * doubtOf(regression, regressors) + knownMps2;
  const deviations = lengthOf(sizeMps) / Math.sqrt(noiseMps2 + doubt);

  if (steps.rising !== null && dot(sizeMps, steps.rising.sizeMps) <= dot(steps.rising.sizeMps, steps.rising.sizeMps)) {
    hold(steps, steps.rising);
    steps.quietUntilS = steps.rising.atS + 0.9 * spanS;
    steps.rising = null;
  }
  if (timeS < steps.quietUntilS) return;
  const stands = takesBack(steps, sizeMps)
    ? deviations > returnDeviations
    : deviations > stepDeviations && lengthOf(sizeMps) > smallestStepMps;
  if (steps.rising !== null || (stands && steps.learnedS > warmUpS)) {
    steps.rising = { sizeMps, deviations: Math.max(deviations, steps.rising?.deviations ?? 0), atS: timeS };
  }
  // A step stays out of the regression, but a run of them must raise the noise.
  steps.noiseMps2 = Math.max(
    floorMps ** 2,
    nextNoise(noiseMps2, sizeMps, doubt, smoothing(stepS, Math.min(1 + steps.learnedS, 15))),
  );
  const learnedMps2 = nextNoise(manoeuvreMps2, sizeMps, noiseMps2 + doubt - manoeuvreMps2, smoothing(stepS, 6));
  steps.manoeuvreNoise = Math.max(leastManoeuvreShare ** 2, learnedMps2 / turnMps2);
  steps.learnedS += stepS;
  if (steps.rising !== null) return;
  // Windows overlap, and a step's leading edge is in them before it stands out.
  const weakening = (spanS / stepS) * Math.max(2, deviations ** 2);
  learn(regression, regressors, reportedMps2, (weakening * (noiseMps2 + knownMps2)) / spanS ** 2);
  approach(recentMps2, reportedMps2.north, reportedMps2.east, smoothing(stepS, 2 * spanS));
}
