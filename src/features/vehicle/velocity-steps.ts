import { smoothing } from '../../domain/statistics.ts';
import { approach, dot, lengthOf, minus, type Planar, planar } from './planar.ts';

/** Foresees the next change of velocity, as the last ones went. */
interface Forecast {
  accelMps2: Planar;
  /** Per axis. */
  varianceMps2: number;
}

/** Steps of the reported velocity that the vehicle did not make, held until they are taken back. */
export interface VelocitySteps {
  /** With and without the accelerometer: on a slow link its vibration does more harm than good. */
  aided: Forecast;
  unaided: Forecast;
  learnedS: number;
  heldMps: Planar;
  /** Of the largest step held, in the vehicle's own noise. */
  deviations: number;
  /** 0 while nothing is held. */
  count: number;
  heldForS: number;
}

const noiseS = 20;
const warmUpS = 3;
const floorMps = 0.1;
/** Errors of heading and timing grow with the acceleration. */
const manoeuvreShare = 0.2;
const smallestStepMps = 1.3;
const stepDeviations = 4.5;

export function newVelocitySteps(): VelocitySteps {
  const forecast = (): Forecast => ({ accelMps2: planar(), varianceMps2: 0 });
  return {
    aided: forecast(),
    unaided: forecast(),
    learnedS: 0,
    heldMps: planar(),
    deviations: 0,
    count: 0,
    heldForS: 0,
  };
}

export function releaseSteps(steps: VelocitySteps): void {
  steps.heldMps = planar();
  steps.deviations = steps.count = steps.heldForS = 0;
}

function learn(forecast: Forecast, changeMps: Planar, stepS: number, memoryS: number, learnedS: number): void {
  const missMps = minus(changeMps, forecast.accelMps2, stepS);
  const weight = smoothing(stepS, Math.min(learnedS, noiseS));
  forecast.varianceMps2 += weight * (dot(missMps, missMps) / 2 - forecast.varianceMps2);
  approach(forecast.accelMps2, changeMps.north / stepS, changeMps.east / stepS, smoothing(stepS, memoryS));
}

/** Takes the change of the reported velocity, and the one that the accelerometer gives for the same time. */
export function watchSteps(steps: VelocitySteps, changeMps: Planar, gainedMps: Planar, stepS: number): void {
  const unexplainedMps = minus(changeMps, gainedMps);
  const aided = steps.aided.varianceMps2 < steps.unaided.varianceMps2;
  const forecast = aided ? steps.aided : steps.unaided;
  const missMps = minus(aided ? unexplainedMps : changeMps, forecast.accelMps2, stepS);
  const sizeMps = lengthOf(missMps);
  const manoeuvreMps = manoeuvreShare * stepS * lengthOf(steps.unaided.accelMps2);
  const deviations = sizeMps / Math.sqrt(forecast.varianceMps2 + floorMps ** 2 + manoeuvreMps ** 2);
  if (steps.count > 0) steps.heldForS += stepS;
  const afterMps = minus(steps.heldMps, missMps, -1);
  const takesBack = steps.count > 0 && lengthOf(afterMps) < 0.45 * lengthOf(steps.heldMps) && deviations > 2.5;
  if (takesBack) releaseSteps(steps);
  else if (steps.learnedS > warmUpS && sizeMps > smallestStepMps && deviations > stepDeviations) {
    // A step that dwarfs what is held is a new event.
    if (sizeMps > 1.5 * lengthOf(steps.heldMps)) releaseSteps(steps);
    steps.heldMps = minus(steps.heldMps, missMps, -1);
    steps.deviations = Math.max(steps.deviations, deviations);
    steps.count++;
    // The step stays out of the forecast, but a run of them must raise the noise.
    forecast.varianceMps2 =
      (forecast.varianceMps2 + floorMps ** 2) * (1 + stepDeviations ** 2 * smoothing(stepS, noiseS)) - floorMps ** 2;
  } else {
    learn(steps.aided, unexplainedMps, stepS, 2, steps.learnedS);
    learn(steps.unaided, changeMps, stepS, 0.3, steps.learnedS);
    steps.learnedS += stepS;
  }
}
