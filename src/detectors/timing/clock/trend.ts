/** A parabola that follows a series, by least squares at first and then with a fading memory (a g-h-k filter). */
export interface Trend {
  atS: number;
  value: number;
  rate: number;
  curvature: number;
  /** The values that it has taken. It predicts from three on. */
  count: number;
}

export function startTrend(): Trend {
  return { atS: 0, value: 0, rate: 0, curvature: 0, count: 0 };
}

export function valueAt(trend: Trend, timeS: number): number {
  const aheadS = timeS - trend.atS;
  return trend.value + (trend.rate + (trend.curvature * aheadS) / 2) * aheadS;
}

export function rateAt(trend: Trend, timeS: number): number {
  return trend.rate + trend.curvature * (timeS - trend.atS);
}

/** Takes the next value. The memory is `memoryS`, and at least the three values that fix a parabola. */
export function follow(trend: Trend, timeS: number, value: number, memoryS: number): void {
  const stepS = timeS - trend.atS;
  if (trend.count < 2) {
    trend.rate = trend.count === 0 ? 0 : (value - trend.value) / stepS;
    trend.curvature = 0;
    trend.value = value;
  } else {
    const n = Math.max(2, Math.min(trend.count, memoryS / stepS));
    const expected = valueAt(trend, timeS);
    const gain = (value - expected) / ((n + 1) * (n + 2) * (n + 3));
    trend.value = expected + 3 * (3 * n * n + 3 * n + 2) * gain;
    trend.rate = rateAt(trend, timeS) + (18 * (2 * n + 1) * gain) / stepS;
    trend.curvature += (60 * gain) / (stepS * stepS);
  }
  trend.atS = timeS;
  trend.count++;
}
