// A receiver's oscillator does not follow a spoofer, so forged time shows as a clock that steps or changes its rate.
import { speedOfLightMps } from '../../domain/geodesy.ts';
import type { Frame } from '../../domain/records.ts';
import { spreadOf } from '../baseline.ts';
import {
  type CoastingFilter,
  expectedM,
  type FilterModel,
  relearn,
  shortReadings,
  slowestPullMps,
  update,
} from '../coasting-filter.ts';
import { addResidual } from '../estimator.ts';
import { noisesMps } from './links.ts';

function horizons(floorsM: number[], margins: number[]): FilterModel['horizons'] {
  return [shortReadings, 25, 100].map((readings, index) => ({
    readings,
    floorM: floorsM[index],
    margin: margins[index],
  }));
}

/** A crystal that has been calm for an hour is still thrown by the next draught, hence the margins. */
export const fixedOscillator: FilterModel = {
  memoryS: 40,
  accel: 0.3,
  jerk: 0,
  horizons: horizons([3, 4.5, 6], [2, 4, 5]),
};
/** An oven's or a steered clock is followed for longer, which shows slower pulls. */
const calmOscillator: FilterModel = { ...fixedOscillator, memoryS: 150, horizons: horizons([3, 4, 5], [2, 4, 4]) };
const calmM = 0.25;
/** Without orbits, a part of any manoeuvre passes for the clock. */
const movingOscillator: FilterModel = { memoryS: 35, accel: 0.3, jerk: 0, horizons: horizons([10, 30, 60], [2, 4, 5]) };
/** The ionosphere and multipath part all codes from their carriers by a few metres. */
export const commonDivergence: FilterModel = {
  memoryS: 300,
  accel: 0,
  jerk: 0,
  horizons: horizons([2.5, 2, 3], [1.5, 1.5, 2]),
};
/** A phone steers its code and not its carrier, so that they part whenever its crystal warms. Only steps show. */
export const steeredDivergence: FilterModel = {
  memoryS: 30,
  accel: 0.3,
  jerk: 0,
  horizons: horizons([20, 300, 3000], [1.5, 4, 5]),
};

/** Longer than this, an outage leaves the clock's rate unknown. */
const staleAfterS = 15;
/** For how long a return is told. */
const returnedForS = 60;
/** The least that a crystal's frequency strays by, as a range rate. */
const leastWanderMps = 0.05;

export function oscillatorOf({ horizons }: CoastingFilter, { site }: Frame): FilterModel {
  return !site.fixed ? movingOscillator : spreadOf(horizons[0], 0) < calmM ? calmOscillator : fixedOscillator;
}

/** How far the clock may have wandered in an outage. A frequency that walks at random gives the power 1.5 of the time. */
export function holdoverM({ horizons }: CoastingFilter, lossS: number, spacingS: number): number {
  const horizonS = shortReadings * Math.max(1, spacingS);
  const scatterM = Math.min(spreadOf(horizons[0], 0), 100 * horizonS);
  return lossS * Math.max(leastWanderMps, scatterM / horizonS) * Math.max(1, lossS / (2 * horizonS)) ** 0.75;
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
  return changeM - expectedM(filter, stepS);
}

export function followClock(filter: CoastingFilter, change: ClockChange, frame: Frame, model: FilterModel): void {
  const { changeM, doubtM, stepS, lossS, source, vagueM } = change;
  update(filter, { timeS: frame.timeS, stepS, changeM, noiseMps: noisesMps[source] / stepS, doubtM, vagueM }, model);
  if (lossS > staleAfterS && model.accel > 0) relearn(filter, model);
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
  } else if (held?.peakMps) residual.explanation = 'pull';
  else if (residualM > 0 && (held?.onsetS ?? onsetS) === regainedAtS) residual.explanation = 'delay';
  else if (held !== null) residual.explanation = 'step';
}
