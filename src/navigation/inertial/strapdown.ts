import { gravityMps2 } from '../../domain/geodesy.ts';
import type { Attitude, Sample, Vector3 } from '../../domain/records.ts';
import { newRotation, type Rotation, toEarth, turnAboutBody } from './rotation.ts';

/** The sensors' account of one step of the filter. It is integrated once, and serves every copy of the filter. */
export interface Increment {
  durationS: number;
  /** The part of it that no IMU sample covers. */
  blindS: number;
  /** From the body at the end to the body at the start. */
  turn: Rotation;
  /** Specific force, integrated in the body axes at the start. */
  velocityMps: Float64Array;
  /** Plain integrals of the three accelerometers and the three gyros. */
  sums: Float64Array;
  /** The variance that vibration and coarse sampling may have left in the integrals. */
  velocityVariance: number;
  angleVariance: number;
  /** The latest of each within the step. */
  magUt: Vector3 | null;
  baroAltitudeM: number | null;
  airspeedMps: number | null;
}

export interface Strapdown {
  increment: Increment;
  timeS: number;
  accel: Vector3 | null;
  gyro: Vector3 | null;
  imuAtS: number;
  /** The latest attitude of the autopilot. */
  attitude: Attitude | null;
  attitudeAtS: number;
}

/** A sample says little about the time further from it than this. */
const reachS = 0.15;
const identity = newRotation();

export function startStrapdown(timeS: number): Strapdown {
  const increment: Increment = {
    durationS: 0,
    blindS: 0,
    turn: newRotation(),
    velocityMps: new Float64Array(3),
    sums: new Float64Array(6),
    velocityVariance: 0,
    angleVariance: 0,
    magUt: null,
    baroAltitudeM: null,
    airspeedMps: null,
  };
  return { increment, timeS, accel: null, gyro: null, imuAtS: timeS, attitude: null, attitudeAtS: timeS };
}

export function clearIncrement(increment: Increment): void {
  increment.durationS = 0;
  increment.blindS = 0;
  increment.turn.set(identity);
  increment.velocityMps.fill(0);
  increment.sums.fill(0);
  increment.velocityVariance = 0;
  increment.angleVariance = 0;
  increment.magUt = null;
  increment.baroAltitudeM = null;
  increment.airspeedMps = null;
}

/** Integrates the latest IMU sample up to `timeS`. */
export function integrate(strapdown: Strapdown, timeS: number): void {
  const { increment, accel, gyro } = strapdown;
  const stepS = timeS - strapdown.timeS;
  if (stepS <= 0) return;
  strapdown.timeS = timeS;
  increment.durationS += stepS;
  if (accel === null || gyro === null) {
    increment.blindS += stepS;
    return;
  }
  increment.blindS += Math.max(0, Math.min(stepS, Math.max(stepS, timeS - strapdown.imuAtS) - reachS));
  const { turn, velocityMps, sums } = increment;
  const halfS = stepS / 2;
  // The force acts, on average, in the attitude of the middle of the step.
  const forward = accel.x + halfS * (gyro.y * accel.z - gyro.z * accel.y);
  const right = accel.y + halfS * (gyro.z * accel.x - gyro.x * accel.z);
  const down = accel.z + halfS * (gyro.x * accel.y - gyro.y * accel.x);
  for (let axis = 0; axis < 3; axis++) velocityMps[axis] += stepS * toEarth(turn, axis, forward, right, down);
  turnAboutBody(turn, gyro.x * stepS, gyro.y * stepS, gyro.z * stepS);
  sums[0] += accel.x * stepS;
  sums[1] += accel.y * stepS;
  sums[2] += accel.z * stepS;
  sums[3] += gyro.x * stepS;
  sums[4] += gyro.y * stepS;
  sums[5] += gyro.z * stepS;
}

function squaredLength({ x, y, z }: Vector3): number {
  return x * x + y * y + z * z;
}

/** The variance per axis of white noise that would change this much from one sample to the next. */
function roughness(now: Vector3, before: Vector3 | null): number {
  return before === null ? 0 : ((now.x - before.x) ** 2 + (now.y - before.y) ** 2 + (now.z - before.z) ** 2) / 6;
}

/** Beyond the range of any IMU that flies; such a value is damage to the log. */
const maxAccelMps2 = 100 * gravityMps2;
const maxGyroRadps = 100;

export function addSample(strapdown: Strapdown, timeS: number, sample: Sample): void {
  const { increment } = strapdown;
  const { accelMps2: accel, gyroRadps: gyro, attitude } = sample;
  const squaredStepS = Math.min(timeS - strapdown.imuAtS, reachS) ** 2;
  if (gyro !== null && squaredLength(gyro) < maxGyroRadps ** 2) {
    increment.angleVariance += squaredStepS * roughness(gyro, strapdown.gyro);
    strapdown.gyro = gyro;
  }
  if (accel !== null && squaredLength(accel) < maxAccelMps2 ** 2) {
    increment.velocityVariance += squaredStepS * roughness(accel, strapdown.accel);
    strapdown.accel = accel;
    strapdown.imuAtS = timeS;
    integrate(strapdown, timeS);
  }
  if (attitude !== null) {
    strapdown.attitude = attitude;
    strapdown.attitudeAtS = timeS;
  }
  increment.magUt = sample.magUt ?? increment.magUt;
  increment.baroAltitudeM = sample.baroAltitudeM ?? increment.baroAltitudeM;
  increment.airspeedMps = sample.airspeedMps ?? increment.airspeedMps;
}
