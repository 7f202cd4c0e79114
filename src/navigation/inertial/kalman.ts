import { Workspace } from '../../inference/kernels.ts';
import { stateCount as n } from './states.ts';

/** A state vector and its covariance, row by row. */
export interface Estimate {
  x: Float64Array;
  p: Float64Array;
}

/** Residuals beyond this many deviations pull no harder than one at the limit. */
const outlier = 3;
/** The kernels read and write up to this far beyond a row. */
const spareValues = 10;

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

/** The SIMD kernels, with one covariance and one row in their memory. */
function openRoom() {
  const space = new Workspace();
  // Workspaces count in single precision.
  const [p, covariances, weights, states] = [n * n, n, n, n].map((count) => space.allocate(2 * (count + spareValues)));
  const { buffer } = space.kernels.memory;
  return {
    kernels: space.kernels,
    p: new Float64Array(buffer, p, n * n),
    covariances: new Float64Array(buffer, covariances, n),
    weights: new Float64Array(buffer, weights, n),
    states: new Int32Array(buffer, states, n),
    at: { p, covariances, weights, states },
  };
}

let room: ReturnType<typeof openRoom>;

/**
 * Moves the covariance into the kernels' memory, and gives the array that `release` moves it back to. A row does so
 * by itself, but many rows are faster in one go. It holds one estimate at a time.
 */
export function hold(estimate: Estimate): Float64Array {
  room ??= openRoom();
  const own = estimate.p;
  if (own !== room.p) room.p.set(own);
  estimate.p = room.p;
  return own;
}

export function release(estimate: Estimate, own: Float64Array): void {
  if (own !== room.p) own.set(room.p);
  estimate.p = own;
}

/** One sparse row of a transition or measurement matrix: a weighted sum of a few states. */
export class Row {
  #count = 0;

  /** Starts a new sum. */
  of(state: number, weight: number): this {
    room ??= openRoom();
    this.#count = 0;
    return this.plus(state, weight);
  }

  plus(state: number, weight: number): this {
    room.states[this.#count] = state;
    room.weights[this.#count++] = weight;
    return this;
  }

  #sum(): number {
    const { kernels, at } = room;
    return kernels.sumStates(at.p, n, at.states, at.weights, this.#count, at.covariances);
  }

  /** Of the sum. */
  variance(estimate: Estimate): number {
    const own = hold(estimate);
    const variance = this.#sum();
    release(estimate, own);
    return variance;
  }

  /** Propagates the covariance as the error of `target` grows by the sum. */
  feed(estimate: Estimate, target: number): void {
    const own = hold(estimate);
    room.kernels.feedState(room.at.p, n, room.at.covariances, this.#sum(), target);
    release(estimate, own);
  }

  /** A Kalman update with a measurement of the sum. */
  observe(estimate: Estimate, residual: number, noiseVariance: number): void {
    const own = hold(estimate);
    const { kernels, covariances, at } = room;
    const expected = this.#sum() + noiseVariance;
    const inverse = 1 / Math.max(expected, (Math.abs(residual) * Math.sqrt(expected)) / outlier);
    const root = Math.sqrt(inverse);
    const { x } = estimate;
    for (let state = 0; state < n; state++) {
      x[state] += covariances[state] * inverse * residual;
      covariances[state] *= root;
    }
    kernels.subtractOuter(at.p, n, at.covariances);
    release(estimate, own);
  }
}

/** Each sum is used before the next is begun. */
export const row = new Row();
