import { mean } from '../domain/statistics.ts';

export function ascendingOrder(values: ArrayLike<number>): number[] {
  return Array.from(values, (_, index) => index).sort((one, other) => values[one] - values[other]);
}

/** Equal values share the mean of their ranks. */
export function ranksOf(values: ArrayLike<number>): Float64Array {
  const order = ascendingOrder(values);
  const ranks = new Float64Array(order.length);
  for (let first = 0, end = 1; first < order.length; first = end++) {
    while (end < order.length && values[order[end]] === values[order[first]]) end++;
    for (let place = first; place < end; place++) ranks[order[place]] = (first + end + 1) / 2;
  }
  return ranks;
}

/** Pearson's; 0 when either is constant. */
export function correlation(one: ArrayLike<number>, other: ArrayLike<number>): number {
  const [oneMean, otherMean] = [mean(one), mean(other)];
  let [product, oneSquares, otherSquares] = [0, 0, 0];
  for (let index = 0; index < one.length; index++) {
    product += (one[index] - oneMean) * (other[index] - otherMean);
    oneSquares += (one[index] - oneMean) ** 2;
    otherSquares += (other[index] - otherMean) ** 2;
  }
  return product === 0 ? 0 : product / Math.sqrt(oneSquares * otherSquares);
}

export function spearman(one: ArrayLike<number>, other: ArrayLike<number>): number {
  return correlation(ranksOf(one), ranksOf(other));
}
