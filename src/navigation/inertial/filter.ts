import { type LatLon, moved } from '../../domain/geodesy.ts';
import { type Estimate, forget } from './kalman.ts';
import { newRotation, type Rotation, turnAboutEarth } from './rotation.ts';
import { at, stateCount } from './states.ts';

/** What the filter has measured of this vehicle's noise, as variances in (m/s)^2 or m^2. */
export interface Noise {
  fixVelocity: number;
  fixPosition: number;
  /** Forward and right. */
  air: number[];
  gust: number;
}

/** An error-state Kalman filter around a strapdown INS. `x` holds the values themselves; attitude is in `rotation`. */
export interface Filter extends Estimate {
  origin: LatLon;
  rotation: Rotation;
  /** North, east and down in each of the last steps, newest first, to look back over the lag of a fix. */
  accelerationsMps2: Float64Array;
  stepS: number;
  noise: Noise;
  /** For how long GNSS has been teaching it the wind and the drag. */
  windKnownForS: number;
}

/** Rotor drag of a typical multirotor: the specific force across the rotors per m/s of air velocity. */
export const nominalDragPerS = 0.23;
export const rememberedSteps = 4;
const windDeviationMps = 4;

export function forgetWind(filter: Filter): void {
  forget(filter, at.wind, 2, windDeviationMps);
  filter.windKnownForS = 0;
}

/** With the doubts that cover consumer IMUs and askew mounts. */
export function newFilter({ latitudeDeg, longitudeDeg }: LatLon): Filter {
  const filter: Filter = {
    origin: { latitudeDeg, longitudeDeg },
    x: new Float64Array(stateCount),
    p: new Float64Array(stateCount * stateCount),
    rotation: newRotation(),
    accelerationsMps2: new Float64Array(3 * rememberedSteps),
    stepS: 0.2,
    windKnownForS: 0,
    noise: { fixVelocity: 0.2 ** 2, fixPosition: 0.5 ** 2, air: [1, 1], gust: 1 },
  };
  // Drag may be twice the usual, but hardly less than half.
  filter.x.fill(1.2, at.airGain, at.airGain + 2);
  filter.x[at.lag] = 0.15;
  forget(filter, at.position, 2, 100);
  forget(filter, at.position + 2, 1, 1e4);
  forget(filter, at.velocity, 3, 20);
  forget(filter, at.accelBias, 3, 0.5);
  forget(filter, at.gyroBias, 3, 0.01);
  forget(filter, at.gyroScale, 3, 0.02);
  forget(filter, at.airGain, 2, 0.4);
  forget(filter, at.airOffset, 2, 2);
  forget(filter, at.lag, 1, 0.1);
  forget(filter, at.compassOffset, 1, 0.15);
  forget(filter, at.baroOffset, 1, 1e4);
  forget(filter, at.gust, 2, 1);
  forgetWind(filter);
  return filter;
}

export function copyOf(filter: Filter): Filter {
  return {
    origin: filter.origin,
    x: filter.x.slice(),
    p: filter.p.slice(),
    rotation: filter.rotation.slice(),
    accelerationsMps2: filter.accelerationsMps2.slice(),
    stepS: filter.stepS,
    windKnownForS: filter.windKnownForS,
    noise: { ...filter.noise, air: [...filter.noise.air] },
  };
}

/** Moves the origin under the vehicle, so that the flat map stays true on a long flight. */
export function recentre(filter: Filter): void {
  const { x } = filter;
  filter.origin = moved(filter.origin, x[at.position], x[at.position + 1]);
  x.fill(0, at.position, at.position + 2);
}

/** Moves the estimated attitude error into the attitude. */
export function foldAttitude({ x, rotation }: Filter): void {
  turnAboutEarth(rotation, x[at.attitude], x[at.attitude + 1], x[at.attitude + 2]);
  x[at.attitude] = x[at.attitude + 1] = x[at.attitude + 2] = 0;
}
