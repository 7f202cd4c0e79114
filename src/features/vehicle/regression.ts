import { dot, type Planar, planar } from './planar.ts';

/** What is known of a gain before the flight, and how fast it may change. */
export interface Prior {
  mean: number;
  variance: number;
  variancePerS: number;
}

/** A horizontal vector as a sum of others, with gains that a Kalman filter learns in flight. */
export interface Regression {
  gains: number[];
  covariance: number[];
}

export function newRegression(priors: readonly Prior[]): Regression {
  return {
    gains: priors.map(({ mean }) => mean),
    covariance: priors.flatMap(({ variance }, row) => priors.map((_, column) => (row === column ? variance : 0))),
  };
}

export function age({ covariance }: Regression, priors: readonly Prior[], stepS: number): void {
  for (let row = 0; row < priors.length; row++) {
    const place = row * (priors.length + 1);
    if (covariance[place] < 2 * priors[row].variance) covariance[place] += stepS * priors[row].variancePerS;
  }
}

export function residualOf({ gains }: Regression, regressors: Planar[], measured: Planar): Planar {
  const residual = planar(measured.north, measured.east);
  for (let index = 0; index < gains.length; index++) {
    residual.north -= gains[index] * regressors[index].north;
    residual.east -= gains[index] * regressors[index].east;
  }
  return residual;
}

/** The variance, per axis, that the uncertain gains give the prediction. */
export function doubtOf({ covariance }: Regression, regressors: Planar[]): number {
  let sum = 0;
  let place = 0;
  for (const one of regressors) for (const other of regressors) sum += covariance[place++] * dot(one, other);
  return Math.max(0, sum / 2);
}

function learnAxis({ gains, covariance }: Regression, values: number[], measured: number, noise: number): void {
  const size = gains.length;
  const lean: number[] = [];
  let variance = noise;
  let residual = measured;
  for (let row = 0; row < size; row++) {
    let sum = 0;
    for (let column = 0; column < size; column++) sum += covariance[row * size + column] * values[column];
    lean.push(sum);
    variance += sum * values[row];
    residual -= gains[row] * values[row];
  }
  for (let row = 0; row < size; row++) {
    const gain = lean[row] / variance;
    gains[row] += gain * residual;
    for (let column = 0; column < size; column++) covariance[row * size + column] -= gain * lean[column];
  }
}

/** `noise` is the variance of the measurement, per axis. */
export function learn(regression: Regression, regressors: Planar[], measured: Planar, noise: number): void {
  learnAxis(
    regression,
    regressors.map(({ north }) => north),
    measured.north,
    noise,
  );
  learnAxis(
    regression,
    regressors.map(({ east }) => east),
    measured.east,
    noise,
  );
}

/** The next estimate of a noise variance. Of a residual's square, it takes only the part that `doubt` does not explain. */
export function nextNoise(noise: number, residual: Planar, doubt: number, weight: number): number {
  const share = noise / (noise + doubt);
  const seen = Math.min(dot(residual, residual) / 2 / (noise + doubt), 9);
  return noise * (1 + weight * share * (seen - 1));
}
