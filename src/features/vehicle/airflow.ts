import { smoothing } from '../../domain/statistics.ts';
import { approach, dot, lengthOf, minus, type Planar, planar, scaled } from './planar.ts';
import {
  age,
  doubtOf,
  learn,
  newRegression,
  nextNoise,
  type Prior,
  type Regression,
  residualOf,
} from './regression.ts';
import type { Sensors } from './sensors.ts';

/**
 * A regression of ground velocity on signs of the air flowing past: rotor drag, tilt, airspeed and heading. Its
 * constant term is the wind. A drift of the fix shows as a residual for as long as it lasts.
 */
export interface Airflow {
  /** The velocity and the regressors, smoothed once and twice, all alike so that they stay in step. */
  stages: Planar[][];
  regression: Regression;
  noiseMps2: number;
  residualMps: Planar;
  /** Per axis: the noise, and what the gains are still unsure of. */
  scatterMps: number;
  /** How long the residual has lately been suspect with no step to explain it. */
  suspectS: number;
}

const wind: Prior = { mean: 0, variance: 100, variancePerS: 0.003 };
const priors: readonly Prior[] = [
  wind,
  wind,
  // Drag, tilt, airspeed, speed along the heading, and across it.
  { mean: 0, variance: 9, variancePerS: 2e-4 },
  { mean: 0, variance: 9, variancePerS: 2e-4 },
  { mean: 0, variance: 1, variancePerS: 1e-6 },
  { mean: 0, variance: 100, variancePerS: 1e-3 },
  { mean: 0, variance: 4, variancePerS: 2e-4 },
];
const smoothS = 0.9;
const manoeuvreS = 0.4;
const speedShare = 0.05;
/** Residuals stay correlated for about this many rows, so each tells less than its variance suggests. */
const correlatedRows = 4;
const floorMps = 0.2;
const unknownScatterMps = 10;
const suspectDeviations = 3.5;
/** After this the regression is taken to be wrong, as when it was learned on the ground, and starts again. */
const longestSuspectS = 20;

export function newAirflow(): Airflow {
  const unfitted = { noiseMps2: 0.5, residualMps: planar(), scatterMps: unknownScatterMps, suspectS: 0 };
  return { stages: [], regression: newRegression(priors), ...unfitted };
}

/** At the fix rate. */
export function smoothAirflow(airflow: Airflow, velocityMps: Planar, sensors: Sensors, stepS: number): void {
  const { dragMps2, tiltMps2, heading, airspeedMps } = sensors;
  const inputs = [velocityMps, dragMps2, tiltMps2, scaled(heading, airspeedMps), heading];
  if (airflow.stages.length === 0) airflow.stages = [0, 1].map(() => inputs.map((input) => scaled(input, 1)));
  const [once, twice] = airflow.stages;
  const weight = smoothing(stepS, smoothS);
  for (let index = 0; index < inputs.length; index++) {
    approach(once[index], inputs[index].north, inputs[index].east, weight);
    approach(twice[index], once[index].north, once[index].east, weight);
  }
}

/** Without an attitude the regression can say nothing. */
export function suspendAirflow(airflow: Airflow): void {
  airflow.residualMps = planar();
  airflow.scatterMps = unknownScatterMps;
}

/** The smoothed acceleration that the fixes show. */
export function accelerationOf({ stages }: Airflow): Planar {
  return stages.length === 0 ? planar() : scaled(minus(stages[0][0], stages[1][0]), 1 / smoothS);
}

/** Once a row: sets the residual and its scatter, then learns from it unless it is suspect or a step is held. */
export function fitAirflow(airflow: Airflow, stepS: number, stepHeld: boolean): void {
  if (airflow.suspectS > longestSuspectS) {
    airflow.regression = newRegression(priors);
    airflow.noiseMps2 *= 3;
    airflow.suspectS = 0;
  }
  const { regression, noiseMps2 } = airflow;
  const [velocity, drag, tilt, airspeed, heading] = airflow.stages[1];
  const accelMps2 = accelerationOf(airflow);
  const across = planar(-heading.east, heading.north);
  const regressors = [planar(1, 0), planar(0, 1), drag, minus(tilt, accelMps2), airspeed, heading, across];
  age(regression, priors, stepS);
  // Smoothing and lag leave an error that grows with the manoeuvre, and the compass one that grows with speed.
  const knownMps2 =
    floorMps ** 2 + manoeuvreS ** 2 * dot(accelMps2, accelMps2) + speedShare ** 2 * dot(velocity, velocity);
  const doubt = doubtOf(regression, regressors) + knownMps2;
  airflow.residualMps = residualOf(regression, regressors, velocity);
  airflow.scatterMps = Math.sqrt(noiseMps2 + doubt);
  if (stepHeld) return;
  const suspect = lengthOf(airflow.residualMps) > suspectDeviations * airflow.scatterMps;
  airflow.suspectS = Math.max(0, airflow.suspectS + (suspect ? stepS : -stepS / 4));
  airflow.noiseMps2 = Math.max(
    floorMps ** 2,
    nextNoise(noiseMps2, airflow.residualMps, doubt, smoothing(stepS, suspect ? 120 : 30)),
  );
  if (!suspect) learn(regression, regressors, velocity, correlatedRows * (noiseMps2 + knownMps2));
}
