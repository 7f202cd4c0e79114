/**
 * A rate that changes smoothly, as a Kalman filter with a fading memory follows it: the upper triangle of its
 * covariance by rows, and then the places of `at`. A receiver has 60, and V8 would box each number of an object.
 */
export type Trend = number[];
export const at = { rateVariance: 0, rate: 6, accel: 7, jerk: 8, readings: 9 } as const;
const { rate, accel, jerk, readings } = at;

export interface TrendModel {
  memoryS: number;
  /** How large these can be; 0 leaves one out. */
  accel: number;
  jerk: number;
}

/** It predicts well enough to be tested after this many. */
export const trendReadings = 5;
const unknownRate = 1e4;
/** However slow the feed, the trend rests on this many readings. */
const leastMemoryReadings = 3;
/** A range swings with the orbit. That also keeps what all ranges share, which nothing measures, from wandering off. */
const orbitRadps = 2e-4;

export function startTrend(model: TrendModel): Trend {
  return [unknownRate ** 2, 0, 0, model.accel ** 2, 0, model.jerk ** 2, 0, 0, 0, 0];
}

/** How far it moves in the next `stepS`. */
export function changeOver(trend: Trend, stepS: number): number {
  return (trend[rate] + (trend[accel] + (trend[jerk] * stepS) / 3) * (stepS / 2)) * stepS;
}

export function uncertaintyOver(p: Trend, stepS: number): number {
  return (Math.sqrt(p[0]) + (Math.sqrt(p[3]) + (Math.sqrt(p[5]) * stepS) / 3) * (stepS / 2)) * stepS;
}

/** Takes the innovation of the mean rate over the next `stepS`, measured to within `noise`. */
export function correct(p: Trend, innovation: number, stepS: number, noise: number, model: TrendModel): void {
  const fading = 1 + Math.min(stepS / model.memoryS, 1 / leastMemoryReadings);
  const h1 = stepS / 2;
  const h2 = (stepS * stepS) / 6;
  const c0 = p[0] + p[1] * h1 + p[2] * h2;
  const c1 = p[1] + p[3] * h1 + p[4] * h2;
  const c2 = p[2] + p[4] * h1 + p[5] * h2;
  const weight = 1 / (c0 + c1 * h1 + c2 * h2 + noise * noise);
  p[rate] += c0 * innovation * weight;
  p[accel] += c1 * innovation * weight;
  p[jerk] += c2 * innovation * weight;
  p[0] = fading * Math.max(p[0] - c0 * c0 * weight, 1e-4 * noise * noise);
  p[1] = fading * (p[1] - c0 * c1 * weight);
  p[2] = fading * (p[2] - c0 * c2 * weight);
  p[3] = fading * (p[3] - c1 * c1 * weight);
  p[4] = fading * (p[4] - c1 * c2 * weight);
  p[5] = fading * (p[5] - c2 * c2 * weight);
  p[readings]++;
}

export function propagate(p: Trend, stepS: number): void {
  const half = (stepS * stepS) / 2;
  p[rate] += p[accel] * stepS + p[jerk] * half;
  p[accel] += p[jerk] * stepS;
  if (p[5] > 0) p[jerk] -= orbitRadps * stepS * (orbitRadps * p[accel] + p[jerk]);
  const q1 = p[1] + stepS * p[3] + half * p[4];
  const q2 = p[2] + stepS * p[4] + half * p[5];
  p[0] += stepS * (p[1] + q1) + half * (p[2] + q2);
  p[1] = q1 + stepS * q2;
  p[2] = q2;
  p[3] += stepS * (2 * p[4] + stepS * p[5]);
  p[4] += stepS * p[5];
}
