import type { Fix, Frame } from '../../domain/records.ts';
import { clamp, smoothing } from '../../domain/statistics.ts';
import { compress, type FeatureSet, rowIntervalS } from '../feature-set.ts';
import { type FrontEndWatch, newFrontEndWatch, watchFrontEnd } from '../front-end.ts';
import { departure, maxFrozenS, newUsual, type Usual } from '../usual.ts';
import { accelerationOf, fitAirflow, suspendAirflow } from './airflow.ts';
import { type Motion, newMotion, takeFix } from './motion.ts';
import { approach, dot, lengthOf, minus, type Planar, planar } from './planar.ts';
import { knowsAttitude, newSensors, type Sensors, takeSample } from './sensors.ts';
import { releaseSteps } from './velocity-steps.ts';

interface Flight {
  motion: Motion;
  rowAtS: number;
  rows: number;
  slowResidualMps: Planar;

  /** How much of the held step the airflow residual bears out: 1 for all of it, 0 for none. */
  confirmed: number;
  confirmedNow: number;
  usual: Record<'pull' | 'slip' | 'satellites' | 'accuracy' | 'shock', Usual>;
  /** The worst of late; a natural glitch shows in these, and its velocity steps outlast it. */
  satellitesLost: number;
  accuracyLost: number;
  heightSlipM: number;
}

interface VehicleState {
  sensors: Sensors;
  frontEnd: FrontEndWatch;
  flight: Flight | null;
  movedS: number;
}

const features = [
  'held-step',
  'held-step-deviations',
  'held-step-age',

  'held-step-confirmed',
  'held-step-confirmed-now',
  'airflow-residual',
  'slow-airflow-residual',
  'slow-airflow-deviations',
  'airflow-scatter',
  'inertial-pull',
  'inertial-pull-deviations',
  'position-slip',
  'position-slip-deviations',
  'satellites-lost',
  'accuracy-lost',
  'height-slip',
  'noise-rise',
  'shock',
  'manoeuvre',
];

const warmUpRows = 5;
const walkingMps = 1.7;
const launchS = 6;
const launchMps = 4.5;
const launchMps2 = 1.2;
const suspectDeviations = 3.5;

const worstMemoryS = 40;

function newFlight(): Flight {
  return {
    motion: newMotion(),
    rowAtS: -1,
    rows: 0,
    slowResidualMps: planar(),

    confirmed: 0,
    confirmedNow: 0,
    usual: { pull: newUsual(), slip: newUsual(), satellites: newUsual(), accuracy: newUsual(), shock: newUsual() },
    satellitesLost: 0,
    accuracyLost: 0,
    heightSlipM: 0,
  };
}

function watchAirflow(flight: Flight, stepS: number, informed: boolean): void {
  const { airflow, steps } = flight.motion;

  if (informed) fitAirflow(airflow, stepS, steps.held !== null);
  else suspendAirflow(airflow);
  const { residualMps, scatterMps } = airflow;
  approach(flight.slowResidualMps, residualMps.north, residualMps.east, smoothing(stepS, 4));

  if (steps.held === null) {
    flight.confirmed = flight.confirmedNow = 0;
    return;
  }
  const heldMps = steps.held.sizeMps;
  const heldMps2 = dot(heldMps, heldMps) + Number.EPSILON;
  // Where the regression is too unsure to tell, the step keeps the benefit of the doubt.
  const telling = heldMps2 / (heldMps2 + scatterMps ** 2);
  const share = clamp(dot(residualMps, heldMps) / heldMps2, -1, 3);
  flight.confirmedNow = 1 + telling * (share - 1);
  // The residual is smoothed, and takes this long to show a step.
  if (steps.heldForS <= 2) flight.confirmed = 1;
  else flight.confirmed += telling * smoothing(stepS, 4) * (share - flight.confirmed);
  if (Math.abs(flight.confirmed - 1) > 0.75 || steps.heldForS > maxFrozenS) releaseSteps(steps);
}

function watchReception(flight: Flight, { satellites, horizontalAccuracyM, hdop }: Fix, stepS: number): void {
  const { usual, motion } = flight;
  const fading = 1 - smoothing(stepS, worstMemoryS);
  const accuracy = horizontalAccuracyM || hdop;
  const lost = satellites ? -departure(usual.satellites, Math.log(satellites), stepS, 0.08) : 0;
  const worse = accuracy ? departure(usual.accuracy, Math.log(accuracy), stepS, 0.15) : 0;
  flight.satellitesLost = Math.max(lost, flight.satellitesLost * fading);
  flight.accuracyLost = Math.max(worse, flight.accuracyLost * fading);
  flight.heightSlipM = Math.max(Math.abs(motion.heightSlipM), flight.heightSlipM * fading);
}

/** A length, and how many times the usual it is. */
function againstUsual(usual: Usual, length: number, stepS: number, floor: number): [number, number] {
  const times = length / (usual.mean + floor);
  departure(usual, length, stepS, floor, usual.learnedS > warmUpRows && times > suspectDeviations);
  return [compress(length, 10), compress(times, 30)];
}

function rowOf(flight: Flight, { sensors, frontEnd }: VehicleState, stepS: number): number[] {
  const { motion, usual } = flight;
  const { steps, airflow } = motion;
  const slowMps = lengthOf(flight.slowResidualMps);
  return [
    compress(steps.held === null ? 0 : lengthOf(steps.held.sizeMps), 10),
    compress(steps.held?.deviations ?? 0, 30),
    compress(steps.heldForS, 15),

    flight.confirmed,
    flight.confirmedNow,
    compress(lengthOf(airflow.residualMps), 15),
    compress(slowMps, 15),
    compress(slowMps / airflow.scatterMps, 20),
    compress(airflow.scatterMps, 5),
    ...againstUsual(usual.pull, lengthOf(minus(motion.pullMps2, motion.pullBiasMps2)), stepS, 0.05),
    ...againstUsual(usual.slip, lengthOf(motion.slipMps), stepS, 0.1),
    Math.min(flight.satellitesLost, 1),
    Math.min(flight.accuracyLost, 2),
    compress(flight.heightSlipM / 5, 10),
    clamp(frontEnd.noiseRise, 0, 0.5),
    compress(Math.max(0, departure(usual.shock, sensors.shockMps2, stepS, 2)) / 10, 5),
    compress(lengthOf(accelerationOf(airflow)), 10),
  ];
}

/** Many feeds do not say when the vehicle takes off, and what was learned at rest is wrong in the air. */
function launches(state: VehicleState, stepS: number): boolean {
  const smoothedMps = state.flight?.motion.airflow.stages[0]?.[0];
  if (state.movedS > launchS || smoothedMps === undefined) return false;
  const speedMps = lengthOf(smoothedMps);
  if (speedMps > walkingMps) state.movedS += stepS;
  // A fix that speeds up while the accelerometer feels nothing is no launch.
  if (speedMps < launchMps || lengthOf(state.sensors.sustainedMps2) < launchMps2) return false;
  state.movedS = Number.POSITIVE_INFINITY;
  return true;
}

function rows(state: VehicleState, { samples, epoch, timeS, intervalS, rebooted }: Frame): number[] | null {
  for (const sample of samples) takeSample(state.sensors, sample);
  if (epoch !== null) watchFrontEnd(state.frontEnd, epoch.health, intervalS);
  if (rebooted || state.sensors.grounded) {
    state.flight = null;
    state.movedS = 0;
  }
  if (state.sensors.grounded || !epoch?.fix) return null;
  if (launches(state, intervalS)) state.flight = null;
  state.flight ??= newFlight();
  const { flight } = state;
  takeFix(flight.motion, epoch.fix, timeS, state.sensors);
  if (flight.motion.velocityMps === null || timeS - flight.rowAtS < rowIntervalS) return null;
  const stepS = Math.min(timeS - flight.rowAtS, 2);
  flight.rowAtS = timeS;
  watchAirflow(flight, stepS, knowsAttitude(state.sensors, timeS));
  watchReception(flight, epoch.fix, stepS);
  const row = rowOf(flight, state, stepS);
  return ++flight.rows > warmUpRows ? row : null;
}

/** One row a second while the vehicle is off the ground. A sensor that is missing leaves its features at zero. */
export const vehicleSet: FeatureSet<VehicleState> = {
  name: 'vehicle',
  kind: 'vehicle',
  aspect: 'position',
  features,
  needs: 'no fixes in flight',
  carried: () => true,
  start: () => ({ sensors: newSensors(), frontEnd: newFrontEndWatch(), flight: null, movedS: 0 }),
  rows,
};
