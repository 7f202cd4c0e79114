import { smoothing } from '../../domain/statistics.ts';
import { approach, dot, minus, type Planar, planar } from './planar.ts';
import type { Sensors } from './sensors.ts';

/**
 * A regression, learned in flight, of ground velocity on signs of the air flowing past: rotor drag, tilt, airspeed
 * and heading. Its constant term is the wind. A drift of the fix shows as a residual for as long as it lasts.
 */
export interface Airflow {
  /** Smoothed alike, so that they stay in step: the velocity, then each regressor after the wind's two. */
  smoothed: Planar[];
  gains: number[];
  covariance: number[];
  noiseMps2: number;
  residualMps: Planar;
  /** Per axis: the noise, and what the gains are still unsure of. */
  scatterMps: number;
}

/** Wind north, wind east, drag, tilt, airspeed, along the heading, across it. */
const priorVariances = [100, 100, 9, 9, 1, 100, 4];
const variancesPerS = [0.003, 0.003, 2e-4, 2e-4, 1e-6, 1e-3, 2e-4];
const size = priorVariances.length;
const smoothS = 1.5;
const manoeuvreS = 0.4;
/** Residuals stay correlated for about this many rows, so each tells less than its variance suggests. */
const correlatedRows = 4;
const floorMps = 0.15;
const unknownScatterMps = 10;

export function newAirflow(): Airflow {
  return {
    smoothed: [],
    gains: priorVariances.map(() => 0),
    covariance: priorVariances.flatMap((variance, row) =>
      priorVariances.map((_, column) => (row === column ? variance : 0)),
    ),
    noiseMps2: 0.5,
    residualMps: planar(),
    scatterMps: unknownScatterMps,
  };
}

/** At the fix rate. */
export function smoothAirflow(airflow: Airflow, velocityMps: Planar, sensors: Sensors, stepS: number): void {
  const { dragMps2, tiltMps2, heading, airspeedMps } = sensors;
  const inputs = [
    velocityMps,
    dragMps2,
    tiltMps2,
    planar(airspeedMps * heading.north, airspeedMps * heading.east),
    heading,
  ];
  const weight = airflow.smoothed.length === 0 ? 1 : smoothing(stepS, smoothS);
  inputs.forEach(({ north, east }, index) => {
    airflow.smoothed[index] ??= planar();
    approach(airflow.smoothed[index], north, east, weight);
  });
}

/** Without an attitude the regression can say nothing. */
export function suspendAirflow(airflow: Airflow): void {
  airflow.residualMps = planar();
  airflow.scatterMps = unknownScatterMps;
}

/** The smoothed acceleration that the fixes show. */
export function accelerationOf({ smoothed }: Airflow, velocityMps: Planar): Planar {
  const { north, east } = minus(velocityMps, smoothed[0]);
  return planar(north / smoothS, east / smoothS);
}

function product(one: number[], other: number[], offset = 0): number {
  return one.reduce((sum, value, index) => sum + value * other[offset + index], 0);
}

function learn({ gains, covariance }: Airflow, regressors: number[], measured: number, noiseMps2: number): void {
  const lean = regressors.map((_, row) => product(regressors, covariance, row * size));
  const variance = product(regressors, lean) + noiseMps2;
  const residual = measured - product(regressors, gains);
  for (let row = 0; row < size; row++) {
    gains[row] += (lean[row] * residual) / variance;
    for (let column = 0; column < size; column++)
      covariance[row * size + column] -= (lean[row] * lean[column]) / variance;
  }
}

/** Once a row: sets the residual and its scatter, then learns from it unless `frozen`. */
export function fitAirflow(airflow: Airflow, velocityMps: Planar, stepS: number, frozen: boolean): void {
  const { gains, covariance } = airflow;
  const [velocity, drag, tilt, airspeed, heading] = airflow.smoothed;
  const accelMps2 = accelerationOf(airflow, velocityMps);
  const unspentTilt = minus(tilt, accelMps2);
  const vectors = [
    planar(1, 0),
    planar(0, 1),
    drag,
    unspentTilt,
    airspeed,
    heading,
    planar(-heading.east, heading.north),
  ];
  const axes = [vectors.map(({ north }) => north), vectors.map(({ east }) => east)];
  for (let row = 0; row < size; row++) {
    covariance[row * size + row] = Math.min(
      covariance[row * size + row] + stepS * variancesPerS[row],
      2 * priorVariances[row],
    );
  }
  const [northDoubt, eastDoubt] = axes.map((axis) =>
    product(
      axis,
      axis.map((_, row) => product(axis, covariance, row * size)),
    ),
  );
  airflow.residualMps = minus(velocity, planar(product(axes[0], gains), product(axes[1], gains)));
  // Smoothing and lag leave an error that grows with the manoeuvre.
  const manoeuvreMps2 = manoeuvreS ** 2 * dot(accelMps2, accelMps2);
  const doubt = (northDoubt + eastDoubt) / 2 + manoeuvreMps2;
  airflow.scatterMps = Math.sqrt(airflow.noiseMps2 + floorMps ** 2 + doubt);
  if (frozen) return;
  const seenMps2 = Math.min(dot(airflow.residualMps, airflow.residualMps) / 2, 9 * airflow.scatterMps ** 2);
  // What unsure gains explain is no noise.
  const share = airflow.noiseMps2 / (airflow.noiseMps2 + doubt);
  airflow.noiseMps2 +=
    smoothing(stepS, 40) * share * (share * seenMps2 + (1 - share) * airflow.noiseMps2 - airflow.noiseMps2);
  const variance = correlatedRows * (airflow.noiseMps2 + floorMps ** 2 + manoeuvreMps2);
  learn(airflow, axes[0], velocity.north, variance);
  learn(airflow, axes[1], velocity.east, variance);
}
