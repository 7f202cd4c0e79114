export function clamp(value: number, low: number, high: number): number {
  return Math.min(Math.max(value, low), high);
}

export function mean(values: ArrayLike<number>): number {
  let sum = 0;
  for (let index = 0; index < values.length; index++) sum += values[index];
  return sum / values.length;
}

/** Moves the value of the given rank to that index, smaller ones before it (Hoare's selection). */
function select(values: Float64Array, count: number, rank: number): void {
  let low = 0;
  let high = count - 1;
  while (low < high) {
    const pivot = values[rank];
    let left = low;
    let right = high;
    while (left <= right) {
      while (values[left] < pivot) left++;
      while (values[right] > pivot) right--;
      if (left > right) break;
      const swapped = values[left];
      values[left++] = values[right];
      values[right--] = swapped;
    }
    if (right < rank) low = left;
    if (rank < left) high = right;
  }
}

// Detectors take several medians per frame, so the copy goes into one buffer.
let scratch = new Float64Array(256);

/** Of the first `count` values, interpolated; NaN of none. The values stay in their order. */
export function quantile(values: ArrayLike<number>, share: number, count: number = values.length): number {
  if (count === 0) return Number.NaN;
  if (scratch.length < count) scratch = new Float64Array(2 * count);
  const copy = scratch;
  for (let index = 0; index < count; index++) copy[index] = values[index];
  const place = share * (count - 1);
  const rank = Math.floor(place);
  select(copy, count, rank);
  if (place === rank) return copy[rank];
  let next = copy[rank + 1];
  for (let index = rank + 2; index < count; index++) if (copy[index] < next) next = copy[index];
  return copy[rank] + (place - rank) * (next - copy[rank]);
}

export function median(values: ArrayLike<number>, count: number = values.length): number {
  return quantile(values, 0.5, count);
}

/** The weight of a new value in an exponential average, whatever the feed's rate. */
export function smoothing(stepS: number, timeConstantS: number): number {
  return stepS / (stepS + timeConstantS);
}

/** The highest Poisson mean that gives at most `count` events with 5% probability: a one-sided 95% bound. */
export function poissonUpperBound(count: number): number {
  function atMostCount(mean: number): number {
    let logTerm = -mean;
    let sum = Math.exp(logTerm);
    for (let events = 1; events <= count; events++) {
      logTerm += Math.log(mean / events);
      sum += Math.exp(logTerm);
    }
    return sum;
  }
  let [low, high] = [count, 2 * count + 10];
  while (high - low > 1e-6) {
    const middle = (low + high) / 2;
    if (atMostCount(middle) > 0.05) low = middle;
    else high = middle;
  }
  return high;
}
