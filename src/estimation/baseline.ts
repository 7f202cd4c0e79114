import { clamp, smoothing } from '../domain/statistics.ts';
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
  /** Outliers that last this long are the new normal. Without it, they never are. */
  adoptS?: number;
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

/** Gives the reading's residual, and learns from it unless it is an outlier or `inhibit` is set. */
export function learn(baseline: Baseline, value: number, stepS: number, model: BaselineModel, inhibit = false): number {
  const residual = baseline.readings === 0 ? 0 : value - baseline.mean;
  const limit = gateSigmas * spreadOf(baseline, model.floor);
  const outlier = inhibit || Math.abs(residual) > limit;
  baseline.inhibitedS = outlier ? baseline.inhibitedS + stepS : 0;
  if (outlier && !(baseline.inhibitedS > (model.adoptS ?? Number.POSITIVE_INFINITY))) return residual;
  // Until the memory has filled, these are plain means.
  const weight = Math.max(1 / ++baseline.readings, Math.min(smoothing(stepS, model.memoryS), 1 / leastMemoryReadings));
  const limited = clamp(residual, -limit, limit);
  baseline.mean = baseline.readings === 1 ? value : baseline.mean + weight * limited;
  baseline.variance += weight * (limited * limited - baseline.variance);
  return residual;
}
