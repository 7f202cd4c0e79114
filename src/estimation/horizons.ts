// A filter's innovations, summed with fading memories of several lengths, and the usual scatter of each sum.
import { absorb, type Baseline, baselineModel, spreadOf, startBaseline } from './baseline.ts';
import { gateSigmas } from './sequential-test.ts';

/** A row of the places below for each horizon, the shortest first. */
export type Horizons = number[];
/** The sum, and what innocent explanations could have added to it. */
const [sumM, doubtM] = [0, 1];
/** The variance that its floor and its scatter give, and its spread with the doubt. */
const [varianceM2, spreadM] = [2, 3];
/** Its baseline, whose mean is 0. */
const [scatterM2, samples] = [4, 5];
const width = 6;

export interface HorizonModel {
  /** By horizon: its readings, its least spread, and how many times its usual scatter the length strays by nature. */
  readings: readonly number[];
  floorsM: readonly number[];
  margins: readonly number[];
}

/** What is kept beside the rows. */
export interface Summed {
  horizons: Horizons;
  /** Samples in a row far within the scatter. */
  calm: number;
  /** The sum that is the most spreads out. */
  residualM: number;
  spreadM: number;
}

/** Steps and fast pulls show over this first horizon, slow pulls over longer ones. */
export const shortReadings = 8;
const calmSamples = 25;
const scatter = baselineModel({ memoryS: 600, floor: 0.5 });
const usual = startBaseline();

export function startHorizons({ readings }: HorizonModel): Horizons {
  const horizons = new Array(width * readings.length).fill(0);
  for (let row = 0; row < horizons.length; row += width) horizons[row + varianceM2] = Number.POSITIVE_INFINITY;
  return horizons;
}

function baselineOf(horizons: Horizons, row: number): Baseline {
  usual.mean = 0;
  usual.variance = horizons[row + scatterM2];
  usual.readings = horizons[row + samples];
  return usual;
}

export function shortScatterM({ horizons }: Summed): number {
  return spreadOf(baselineOf(horizons, 0), 0);
}

export function shortSpreadM({ horizons }: Summed): number {
  return horizons[spreadM];
}

export function knowsScatter({ horizons }: Summed): boolean {
  return horizons[samples] >= 30;
}

export function clearSums({ horizons }: Summed): void {
  for (let row = 0; row < horizons.length; row += width) horizons[row + sumM] = 0;
}

/** The slowest steady pull that stays beyond the gate for long enough before the trend has learned it. */
export function slowestPullMps({ horizons }: Summed, stepS: number, model: HorizonModel & { memoryS: number }): number {
  let leastMps = Number.POSITIVE_INFINITY;
  for (let index = 0; index < model.readings.length; index++) {
    const perS = 1 / (model.readings[index] * stepS) + 3 / model.memoryS;
    leastMps = Math.min(leastMps, horizons[width * index + spreadM] * perS);
  }
  return (gateSigmas + 1) * leastMps;
}

/** `youthM` is how far off the trend itself may be. */
export function addInnovation(
  summed: Summed,
  innovationM: number,
  innocentM: number,
  youthM: number,
  { readings }: HorizonModel,
): void {
  const { horizons } = summed;
  for (let index = 0, row = 0; index < readings.length; index++, row += width) {
    const kept = 1 - 1 / readings[index];
    const sum = kept * horizons[row + sumM] + innovationM;
    const doubt = kept * horizons[row + doubtM] + innocentM;
    const spread = Math.sqrt(horizons[row + varianceM2] + (doubt + youthM) * (doubt + youthM));
    horizons[row + sumM] = sum;
    horizons[row + doubtM] = doubt;
    horizons[row + spreadM] = spread;
    if (index > 0 && Math.abs(sum) * summed.spreadM <= Math.abs(summed.residualM) * spread) continue;
    summed.residualM = sum;
    summed.spreadM = spread;
  }
}

/** `standingM` is the doubt that every reading has. */
export function learnScatter(summed: Summed, stepS: number, standingM: number, model: HorizonModel): void {
  const { readings, floorsM, margins } = model;
  const { horizons } = summed;
  const scatterM = shortScatterM(summed);
  // What an explanation allows for is not usual.
  if (horizons[doubtM] > floorsM[0] + 2 * scatterM + shortReadings * standingM) return;
  // One wild start must not blind it for hours.
  summed.calm =
    Math.abs(horizons[sumM]) < scatterM / 5 && scatterM > floorsM[0] ? (summed.calm + 1) % (calmSamples + 1) : 0;
  for (let index = 0, row = 0; index < readings.length; index++, row += width) {
    if (summed.calm === calmSamples) horizons[row + sumM] = horizons[row + scatterM2] = horizons[row + samples] = 0;
    const own = baselineOf(horizons, row);
    absorb(own, horizons[row + sumM], stepS, scatter);
    horizons[row + scatterM2] = own.variance;
    horizons[row + samples] = own.readings;
    // Until a long sum has shown its scatter, it is taken for a random walk of the short one.
    const unshown =
      index === 0 ? 0 : Math.sqrt(readings[index] / shortReadings / (1 + (2 * own.readings) / readings[index]));
    const strayM = margins[index] * Math.max(unshown && unshown * scatterM, spreadOf(own, 0));
    horizons[row + varianceM2] = floorsM[index] * floorsM[index] + strayM * strayM;
  }
}
