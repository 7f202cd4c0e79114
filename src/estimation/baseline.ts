import { smoothing } from '../domain/statistics.ts';
import { gateSigmas } from './sequential-test.ts';

/** The usual level and scatter of one quantity on one device. */
export interface Baseline {
  mean: number;
  variance: number;
  readings: number;
  /** For how long the readings have been outliers; 0 if the last was none. */
  inhibitedS: number;
}

export interface BaselineModel {
  memoryS: number;
  /** The least spread that physics allows, in the quantity's unit. */
  floor: number;
  /** Outliers that last this long are the new normal. By default they never are. */
  adoptS: number;
  /** It is a plain mean until its memory has filled, or for this many readings: a young mean follows a slow ramp. */
  plainReadings: number;
  /** How many times longer than the level the scatter is remembered. */
  scatterMemory: number;
}

/** All models have one shape, which V8 reads faster. */
export function baselineModel(given: Pick<BaselineModel, 'memoryS' | 'floor'> & Partial<BaselineModel>): BaselineModel {
  const never = Number.POSITIVE_INFINITY;
  const { memoryS, floor, adoptS = never, plainReadings = never, scatterMemory = 1 } = given;
  return { memoryS, floor, adoptS, plainReadings, scatterMemory };
}

/** Fewer readings say too little of the scatter to call any an outlier. */
const fewestReadings = 5;
/** However slow the feed, a scatter rests on this many readings. */
const leastMemoryReadings = 20;

export function startBaseline(): Baseline {
  return { mean: 0, variance: 0, readings: 0, inhibitedS: 0 };
}

/** Infinite until it has learned. A variance from few readings is often too small, so it is widened. */
export function spreadOf({ variance, readings }: Baseline, floor: number): number {
  if (readings < fewestReadings) return Number.POSITIVE_INFINITY;
  return Math.sqrt(variance * (1 + fewestReadings / readings) + floor * floor);
}

/** Takes the value for the usual level, as when an innocent cause has changed it. */
export function adopt(baseline: Baseline, value: number): void {
  baseline.mean = value;
  baseline.inhibitedS = 0;
}

/** Takes a reading in, whatever it is. Once the scatter is known it grows only so fast, or a ramp would raise its own gate. */
export function absorb(baseline: Baseline, value: number, stepS: number, model: BaselineModel): void {
  const residual = value - baseline.mean;
  const plain = ++baseline.readings > model.plainReadings ? 0 : 1 / baseline.readings;
  const weight = Math.max(plain, Math.min(smoothing(stepS, model.memoryS), 1 / leastMemoryReadings));
  const mostSquare =
    baseline.readings > leastMemoryReadings
      ? 6 * baseline.variance + (model.floor * model.floor) / 20
      : Number.POSITIVE_INFINITY;
  baseline.mean += weight * residual;
  baseline.variance +=
    Math.max(plain, weight / model.scatterMemory) * (Math.min(residual * residual, mostSquare) - baseline.variance);
  baseline.inhibitedS = 0;
}

/** Gives the reading's residual, and learns from it unless it is an outlier or `inhibit` is set. */
export function learn(baseline: Baseline, value: number, stepS: number, model: BaselineModel, inhibit = false): number {
  if (baseline.readings === 0) baseline.mean = value;
  const residual = value - baseline.mean;
  if (inhibit || Math.abs(residual) > gateSigmas * spreadOf(baseline, model.floor)) {
    baseline.inhibitedS += stepS;
    if (baseline.inhibitedS > model.adoptS) adopt(baseline, value);
  } else absorb(baseline, value, stepS, model);
  return residual;
}
