import { clamp, smoothing } from '../domain/statistics.ts';

/** The usual level and scatter of one quantity on one device. */
export interface Usual {
  mean: number;
  variance: number;
  learnedS: number;
  frozenS: number;
}

const memoryS = 90;
const warmUpS = 10;
const suspectDeviations = 4;
/** A change that lasts this long is taken for the new normal; holding an alert is the physical checks' job. */
export const maxFrozenS = 300;

export function newUsual(): Usual {
  return { mean: 0, variance: 0, learnedS: 0, frozenS: 0 };
}

function scatterOf({ variance }: Usual, floor: number): number {
  return Math.sqrt(variance + floor * floor);
}

/** How far the value is from the usual level. It is learned too, unless it is suspect. */
export function departure(usual: Usual, value: number, stepS: number, floor: number, suspect = false): number {
  if (usual.learnedS === 0) usual.mean = value;
  const difference = value - usual.mean;
  const limit = usual.learnedS < warmUpS ? Number.POSITIVE_INFINITY : suspectDeviations * scatterOf(usual, floor);
  usual.frozenS = suspect || Math.abs(difference) > limit ? usual.frozenS + stepS : 0;
  if (usual.frozenS > 0 && usual.frozenS <= maxFrozenS) return difference;
  const weight = smoothing(stepS, Math.min(usual.learnedS + stepS, Math.max(memoryS, 20 * stepS)));
  const limited = clamp(difference, -limit, limit);
  usual.mean += weight * limited;
  usual.variance += weight * (limited * limited - usual.variance);
  usual.learnedS += stepS;
  return difference;
}

/** `departure` in units of the usual scatter, of which `floor` is the least that physics allows. */
export function deviations(usual: Usual, value: number, stepS: number, floor: number): number {
  const scatter = scatterOf(usual, floor);
  const warm = usual.learnedS >= warmUpS;
  const difference = departure(usual, value, stepS, floor);
  return warm ? difference / scatter : 0;
}
