// A receiver's oscillator does not follow a spoofer, so forged time shows as a clock that steps or changes its rate.
import { lengthOf, speedOfLightMps } from '../../domain/geodesy.ts';
import type { Frame } from '../../domain/records.ts';
import { type CoastingFilter, type FilterModel, update } from '../coasting-filter.ts';
import { addResidual, slowFeedS } from '../estimator.ts';
import { shortReadings, shortScatterM, slowestPullMps } from '../horizons.ts';
import { at, changeOver } from '../trend.ts';
import { noisesMps } from './links.ts';

/** All models have one shape, which V8 reads faster. */
function modelOf(memoryS: number, floorsM: number[], margins: number[], accel = 0.3, stepsOnly = false): FilterModel {
  return { memoryS, accel, jerk: 0, readings: [shortReadings, 25, 100], floorsM, margins, stepsOnly };
}

/** A crystal that has been calm for an hour is still thrown by the next draught, hence the margins. */
export const fixedOscillator: FilterModel = modelOf(40, [3, 4.5, 6], [3, 6, 7]);
/** On a slow feed, the shortest horizon already holds a whole spell of warmth. */
const slowOscillator = modelOf(40, [3, 4.5, 6], [7, 12, 12]);
/** An oven's or a steered clock is followed for longer, which shows slower pulls. */
const calmOscillator = modelOf(150, [3, 4, 5], [2, 4, 5]);
const calmM = 0.25;
/** Without orbits, a part of any manoeuvre passes for the clock, and so does the detour of signals in a street. */
const movingOscillator = modelOf(35, [22, 45, 80], [3, 6, 7]);
/** A phone's crystal warms whenever its processor works. */
const phoneOscillator = modelOf(20, [14, 100, 300], [2, 4, 5]);
const movingPhoneOscillator = modelOf(20, [22, 100, 300], [3, 6, 7]);
/** The ionosphere and multipath part all codes from their carriers by a few metres. */
export const commonDivergence: FilterModel = modelOf(300, [2.5, 2, 3], [1.5, 1.5, 2], 0);
/** In a street, most signals may turn to a detour at once. */
const movingDivergence = modelOf(300, [5, 5, 5], [1.5, 1.5, 2], 0);
/** A phone steers its code and not its carrier, so that they part whenever its crystal warms. Only steps show. */
const steeredDivergence = modelOf(20, [25, 1000, 10_000], [1.5, 4, 5], 0.3, true);

/** Ranges that scatter by more than this show a manoeuvre, through which the rate is followed within so many readings. */
const leastManoeuvreM = 1;
const followsInReadings = 15;
/** For how long a return is told. */
const returnedForS = 60;
/** The least that a crystal's frequency strays by, as a range rate. */
const leastWanderMps = 0.05;
/** The spread of what a spell of warmth, which may begin or turn unseen, adds to its rate of change. */
const warmingMps2 = 0.007;

export function oscillatorOf(filter: CoastingFilter, { site, intervalS }: Frame, steered: boolean): FilterModel {
  if (steered) return site.fixed ? phoneOscillator : movingPhoneOscillator;
  if (site.fixed && intervalS > slowFeedS) return slowOscillator;
  return !site.fixed ? movingOscillator : shortScatterM(filter) < calmM ? calmOscillator : fixedOscillator;
}

export function divergenceOf({ site }: Frame, steered: boolean): FilterModel {
  return steered ? steeredDivergence : site.fixed ? commonDivergence : movingDivergence;
}

/** How far the clock may have wandered in an outage. A frequency that walks at random gives the power 1.5 of the time. */
export function holdoverM(filter: CoastingFilter, lossS: number, spacingS: number): number {
  const horizonS = shortReadings * Math.max(1, spacingS);
  const scatterM = Math.min(shortScatterM(filter), 100 * horizonS);
  const walkedM = lossS * Math.max(leastWanderMps, scatterM / horizonS) * Math.max(1, lossS / (2 * horizonS)) ** 0.75;
  return lengthOf(walkedM, scatterM < calmM ? 0 : (warmingMps2 * lossS * lossS) / 2);
}

/** The change of one part of the clock between two epochs. `lossS` is 0 unless the signals were lost meanwhile. */
export interface ClockChange {
  changeM: number;
  doubtM: number;
  stepS: number;
  lossS: number;
  source: number;
  vagueM: number;
}

export function innovationOf(filter: CoastingFilter, { changeM, stepS }: ClockChange): number {
  return changeM - changeOver(filter.trend, stepS);
}

export function followClock(filter: CoastingFilter, change: ClockChange, frame: Frame, model: FilterModel): void {
  const { changeM, doubtM, stepS, lossS, source, vagueM } = change;
  update(filter, { timeS: frame.timeS, stepS, changeM, noiseMps: noisesMps[source] / stepS, doubtM, vagueM }, model);
  // The rate has wandered further than its mean over the outage.
  if (lossS > 0 && model.accel > 0) filter.trend[at.rateVariance] += ((2 * doubtM) / lossS) ** 2;
  // The part of a manoeuvre that passes for the clock stays in its rate. A trend that does not follow would see a pull.
  else if (!frame.site.fixed && model.accel > 0 && doubtM > leastManoeuvreM)
    filter.trend[at.rateVariance] += (doubtM / stepS / followsInReadings) ** 2;
}

/** In seconds. A delay that appears as the signals come back, at `regainedAtS`, is a repeater's. */
export function addClock(
  name: string,
  filter: CoastingFilter,
  frame: Frame,
  model: FilterModel,
  regainedAtS: number,
): void {
  const { residualM, spreadM, held, nats, onsetS, releasedAtS } = filter;
  const residual = addResidual(frame, name, residualM / speedOfLightMps, spreadM / speedOfLightMps);
  if (held === null && nats === 0) {
    residual.slowestRate = slowestPullMps(filter, Math.max(1, frame.intervalS), model) / speedOfLightMps;
    if (frame.timeS - releasedAtS < returnedForS) residual.explanation = 'returned';
    else if (frame.timeS === filter.glitchAtS) residual.explanation = 'glitch';
  } else if (held?.peakMps) residual.explanation = 'pull';
  else if (residualM > 0 && (held?.onsetS ?? onsetS) === regainedAtS) residual.explanation = 'delay';
  else if (held !== null) residual.explanation = 'step';
}
