import { gravityMps2, radPerDeg } from '../../domain/geodesy.ts';
import type { TimedSample, Vector3 } from '../../domain/records.ts';
import { smoothing } from '../../domain/statistics.ts';
import { newRotation, type Rotation, setEuler } from '../../navigation/inertial/rotation.ts';
import { approach, type Planar, planar } from './planar.ts';

/** What the sensors that GNSS cannot reach say about horizontal motion, delayed as a receiver's velocity is. */
export interface Sensors {
  rotation: Rotation;
  attitudeAtS: number;
  accelAtS: number;
  accelMps2: Planar;
  /** Over the last second or two. */
  sustainedMps2: Planar;
  /** The sum of `accelMps2` since it was last reset. */
  gainedMps: Planar;
  /** The specific force across the rotors' axis, which is drag on a multirotor. */
  dragMps2: Planar;
  /** The horizontal part of a thrust that holds the vehicle up. */
  tiltMps2: Planar;
  tiltGainedMps: Planar;
  heading: Planar;
  airspeedMps: number;
  baroAltitudeM: number | null;
  /** The largest recent departure from 1 g. */
  shockMps2: number;
  grounded: boolean;
}

/** GNSS lags the IMU by 0.05 to 0.35 s. */
const lagS = 0.2;
const staleS = 2;
const shockS = 15;

export function newSensors(): Sensors {
  return {
    rotation: newRotation(),
    attitudeAtS: -2 * staleS,
    accelAtS: 0,
    accelMps2: planar(),
    sustainedMps2: planar(),
    gainedMps: planar(),
    dragMps2: planar(),
    tiltMps2: planar(),
    tiltGainedMps: planar(),
    heading: planar(),
    airspeedMps: 0,
    baroAltitudeM: null,
    shockMps2: 0,
    grounded: false,
  };
}

export function knowsAttitude(sensors: Sensors, timeS: number): boolean {
  return timeS - sensors.attitudeAtS < staleS;
}

function takeAccel(sensors: Sensors, { x, y, z }: Vector3, timeS: number): void {
  const stepS = Math.min(timeS - sensors.accelAtS, staleS);
  sensors.accelAtS = timeS;
  const shockMps2 = Math.abs(Math.sqrt(x * x + y * y + z * z) - gravityMps2);
  sensors.shockMps2 = Math.max(shockMps2, sensors.shockMps2 * (1 - smoothing(stepS, shockS)));
  if (!knowsAttitude(sensors, timeS)) return;
  const { rotation: r, accelMps2, gainedMps } = sensors;
  const weight = smoothing(stepS, lagS);
  const [north, east] = [r[0] * x + r[1] * y, r[3] * x + r[4] * y];
  approach(sensors.dragMps2, north, east, weight);
  approach(accelMps2, north + r[2] * z, east + r[5] * z, weight);
  approach(sensors.sustainedMps2, accelMps2.north, accelMps2.east, smoothing(stepS, 1.5));
  gainedMps.north += stepS * accelMps2.north;
  gainedMps.east += stepS * accelMps2.east;
}

export function takeSample(sensors: Sensors, { timeS, sample }: TimedSample): void {
  const { attitude } = sample;
  if (attitude !== null && attitude.yawDeg !== null) {
    const { rotation: r } = sensors;
    setEuler(r, attitude.rollDeg * radPerDeg, attitude.pitchDeg * radPerDeg, attitude.yawDeg * radPerDeg);
    const stepS = Math.min(timeS - sensors.attitudeAtS, staleS);
    const weight = smoothing(stepS, lagS);
    const thrustMps2 = -gravityMps2 / Math.max(r[8], 0.5);
    approach(sensors.tiltMps2, thrustMps2 * r[2], thrustMps2 * r[5], weight);
    sensors.tiltGainedMps.north += stepS * sensors.tiltMps2.north;
    sensors.tiltGainedMps.east += stepS * sensors.tiltMps2.east;
    approach(sensors.heading, r[0], r[3], weight);
    sensors.attitudeAtS = timeS;
  }
  if (sample.accelMps2 !== null) takeAccel(sensors, sample.accelMps2, timeS);
  sensors.airspeedMps = sample.airspeedMps ?? sensors.airspeedMps;
  sensors.baroAltitudeM = sample.baroAltitudeM ?? sensors.baroAltitudeM;
  if (sample.airborne !== null) sensors.grounded = !sample.airborne && sample.airframe !== 'ground';
}
