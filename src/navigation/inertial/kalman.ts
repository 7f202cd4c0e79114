import { stateCount as n } from './states.ts';

/** A state vector and its covariance, row by row. */
export interface Estimate {
  x: Float64Array;
  p: Float64Array;
}

/** Residuals beyond this many deviations pull no harder than one at the limit. */
const outlier = 3;

export function varianceOf({ p }: Estimate, state: number): number {
  return p[state * (n + 1)];
}

/** The root mean square of the horizontal error of position or velocity. */
export function spreadOf(estimate: Estimate, north: number): number {
  return Math.sqrt(varianceOf(estimate, north) + varianceOf(estimate, north + 1));
}

export function addNoise({ p }: Estimate, first: number, count: number, variance: number): void {
  for (let state = first; state < first + count; state++) p[state * (n + 1)] += variance;
}

/** Drops all that was known about the error of these states. */
export function forget({ p }: Estimate, first: number, count: number, deviation: number): void {
  for (let state = first; state < first + count; state++) {
    for (let other = 0; other < n; other++) {
      p[state * n + other] = 0;
      p[other * n + state] = 0;
    }
    p[state * (n + 1)] = deviation * deviation;
  }
}

/** An exponential average of squared residuals that one wild value cannot run away with. */
export function learned(variance: number, residual: number, share: number, leastDeviation: number): number {
  const square = Math.min(residual * residual, outlier * outlier * variance);
  return Math.max(leastDeviation * leastDeviation, variance + share * (square - variance));
}

/** One sparse row of a transition or measurement matrix: a weighted sum of a few states. */
export class Row {
  readonly #states = new Int32Array(n);
  readonly #weights = new Float64Array(n);
  /** The covariance of the sum with each state. */
  readonly #covariances = new Float64Array(n);
  #count = 0;

  /** Starts a new sum. */
  of(state: number, weight: number): this {
    this.#count = 0;
    return this.plus(state, weight);
  }

  plus(state: number, weight: number): this {
    this.#states[this.#count] = state;
    this.#weights[this.#count++] = weight;
    return this;
  }

  /** Of the sum. */
  variance({ p }: Estimate): number {
    const covariances = this.#covariances;
    const states = this.#states;
    const weights = this.#weights;
    for (let other = 0, start = states[0] * n; other < n; other++) covariances[other] = weights[0] * p[start + other];
    // Two terms at a time halve the writes.
    for (let term = 1; term < this.#count; term += 2) {
      const paired = term + 1 < this.#count;
      const weight = weights[term];
      const start = states[term] * n;
      const nextWeight = paired ? weights[term + 1] : 0;
      const nextStart = paired ? states[term + 1] * n : start;
      for (let other = 0; other < n; other++)
        covariances[other] = covariances[other] + weight * p[start + other] + nextWeight * p[nextStart + other];
    }
    let variance = 0;
    for (let term = 0; term < this.#count; term++) variance += weights[term] * covariances[states[term]];
    return variance;
  }

  /** Propagates the covariance as the error of `target` grows by the sum. */
  feed(estimate: Estimate, target: number): void {
    const { p } = estimate;
    const covariances = this.#covariances;
    const variance = this.variance(estimate);
    for (let other = 0; other < n; other++) {
      const value = p[target * n + other] + covariances[other];
      p[target * n + other] = value;
      p[other * n + target] = value;
    }
    p[target * (n + 1)] += covariances[target];
    p[target * (n + 1)] += variance;
  }

  /** A Kalman update with a measurement of the sum. */
  observe(estimate: Estimate, residual: number, noiseVariance: number): void {
    const { x, p } = estimate;
    const covariances = this.#covariances;
    const expected = this.variance(estimate) + noiseVariance;
    const inverse = 1 / Math.max(expected, (Math.abs(residual) * Math.sqrt(expected)) / outlier);
    for (let state = 0; state < n; state++) {
      const gain = covariances[state] * inverse;
      // Without an IMU, its twelve states are tied to no other.
      if (gain === 0) continue;
      x[state] += gain * residual;
      for (let other = 0; other <= state; other++) {
        const value = p[state * n + other] - gain * covariances[other];
        p[state * n + other] = value;
        p[other * n + state] = value;
      }
    }
  }
}
