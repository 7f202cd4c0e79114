import { gravityMps2, type LatLon, moved } from '../../domain/geodesy.ts';
import type { Attitude } from '../../domain/records.ts';
import { addNoise, type Estimate, forget, Row } from './kalman.ts';
import { multiply, newRotation, type Rotation, toEarth, turnAboutBody, turnAboutEarth } from './rotation.ts';
import { at, stateCount } from './states.ts';
import { type Increment, setAttitude } from './strapdown.ts';
import { T } from './tune.ts';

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
}

/** Rotor drag of a typical multirotor: the specific force across the rotors per m/s of air velocity. */
export const nominalDragPerS = 0.23;
export const rememberedSteps = 4;
const windDeviationMps = 4;
/** What a vehicle may do while no sample shows it. */
const unseenAccelMps2 = 4;
const unseenRateRadps = 0.5;

const row = new Row();

export function forgetWind(filter: Filter): void {
  forget(filter, at.wind, 2, windDeviationMps);
}

export function newFilter({ latitudeDeg, longitudeDeg }: LatLon): Filter {
  const filter: Filter = {
    origin: { latitudeDeg, longitudeDeg },
    x: new Float64Array(stateCount),
    p: new Float64Array(stateCount * stateCount),
    rotation: newRotation(),
    accelerationsMps2: new Float64Array(3 * rememberedSteps),
    stepS: 0.2,
    noise: { fixVelocity: 0.2 ** 2, fixPosition: 0.5 ** 2, air: [1, 1], gust: T.g0 ** 2 },
  };
  filter.x.fill(1, at.airGain, at.airGain + 2);
  filter.x[at.lag] = 0.15;
  forget(filter, at.position, 2, 100);
  forget(filter, at.position + 2, 1, 1e4);
  forget(filter, at.velocity, 3, 20);
  forget(filter, at.accelBias, 3, T.ba);
  forget(filter, at.gyroBias, 3, T.bg);
  forget(filter, at.gyroScale, 3, T.sg);
  forget(filter, at.airGain, 2, T.gain);
  forget(filter, at.airOffset, 2, T.off);
  forget(filter, at.lag, 1, T.lag);
  forget(filter, at.compassOffset, 1, 0.15);
  forget(filter, at.baroOffset, 1, 1e4);
  forget(filter, at.gust, 2, T.g0);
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
  x.fill(0, at.attitude, at.attitude + 3);
}

/** The velocity through the air along north (0), east (1) or down (2). */
export function airVelocity({ x }: Filter, axis: number): number {
  return axis === 2 ? x[at.velocity + 2] : x[at.velocity + axis] - x[at.wind + axis] - x[at.gust + axis];
}

/** Adds a horizontal air velocity, weighted by north and east, to the row. */
export function plusAirVelocity(sum: Row, north: number, east: number): Row {
  sum.plus(at.velocity, north).plus(at.wind, -north).plus(at.gust, -north);
  return sum
    .plus(at.velocity + 1, east)
    .plus(at.wind + 1, -east)
    .plus(at.gust + 1, -east);
}

/** The part of a step that does not depend on where the acceleration comes from. */
function move(filter: Filter, stepS: number, northMps: number, eastMps: number, downMps: number): void {
  const { x, accelerationsMps2 } = filter;
  accelerationsMps2.copyWithin(3, 0);
  accelerationsMps2[0] = northMps / stepS;
  accelerationsMps2[1] = eastMps / stepS;
  accelerationsMps2[2] = downMps / stepS;
  filter.stepS = stepS;
  for (let axis = 0; axis < 3; axis++) {
    const changeMps = accelerationsMps2[axis] * stepS;
    x[at.position + axis] += stepS * (x[at.velocity + axis] + changeMps / 2);
    x[at.velocity + axis] += changeMps;
    row.of(at.velocity + axis, stepS).feed(filter, at.position + axis);
  }
  const kept = Math.exp(-stepS / T.tg);
  for (let axis = 0; axis < 2; axis++) {
    x[at.gust + axis] *= kept;
    row.of(at.gust + axis, kept - 1).feed(filter, at.gust + axis);
  }
  addNoise(filter, at.gust, 2, filter.noise.gust * (1 - kept * kept));
  addNoise(filter, at.wind, 2, T.qw ** 2 * filter.noise.gust * stepS);
  addNoise(filter, at.position, 3, T.qp ** 2 * stepS);
  addNoise(filter, at.airOffset, 2, T.qoff ** 2 * stepS);
  addNoise(filter, at.airGain, 2, T.qg ** 2 * stepS);
  addNoise(filter, at.lag, 1, 0.001 ** 2 * stepS);
  addNoise(filter, at.baroOffset, 1, 0.1 ** 2 * stepS);
}

const forceMps = new Float64Array(3);

/**
 * One step of the strapdown INS, with the filter's sensor errors taken out: turns `r`, and gives the integral of
 * specific force in north, east and down until the next call. Earth's rotation passes for a small gyro bias.
 */
export function mechanize(r: Rotation, { x }: Filter, { durationS, velocityMps, turn, sums }: Increment): Float64Array {
  const forward = velocityMps[0] - x[at.accelBias] * durationS;
  const right = velocityMps[1] - x[at.accelBias + 1] * durationS;
  const down = velocityMps[2] - x[at.accelBias + 2] * durationS;
  for (let axis = 0; axis < 3; axis++) forceMps[axis] = toEarth(r, axis, forward, right, down);
  multiply(r, r, turn);
  turnAboutBody(
    r,
    -x[at.gyroBias] * durationS - x[at.gyroScale] * sums[3],
    -x[at.gyroBias + 1] * durationS - x[at.gyroScale + 1] * sums[4],
    -x[at.gyroBias + 2] * durationS - x[at.gyroScale + 2] * sums[5],
  );
  return forceMps;
}

export function propagate(filter: Filter, increment: Increment): void {
  const { rotation: r } = filter;
  const { durationS: stepS, blindS, sums } = increment;
  const [northMps, eastMps, downMps] = mechanize(r, filter, increment);
  move(filter, stepS, northMps, eastMps, downMps + gravityMps2 * stepS);

  for (let axis = 0; axis < 3; axis++) {
    if (axis === 0) row.of(at.attitude + 1, downMps).plus(at.attitude + 2, -eastMps);
    else if (axis === 1) row.of(at.attitude + 2, northMps).plus(at.attitude, -downMps);
    else row.of(at.attitude, eastMps).plus(at.attitude + 1, -northMps);
    for (let body = 0; body < 3; body++) row.plus(at.accelBias + body, -r[3 * axis + body] * stepS);
    row.feed(filter, at.velocity + axis);
  }
  for (let axis = 0; axis < 3; axis++) {
    row.of(at.attitude + axis, 0);
    for (let body = 0; body < 3; body++) {
      row.plus(at.gyroBias + body, -r[3 * axis + body] * stepS);
      row.plus(at.gyroScale + body, -r[3 * axis + body] * sums[3 + body]);
    }
    row.feed(filter, at.attitude + axis);
  }

  const squaredAccel = (northMps ** 2 + eastMps ** 2 + (downMps + gravityMps2 * stepS) ** 2) / stepS ** 2;
  const squaredRate = (sums[3] ** 2 + sums[4] ** 2 + sums[5] ** 2) / stepS ** 2;
  addNoise(
    filter,
    at.velocity,
    3,
    (T.qv ** 2 + T.ca ** 2 * squaredAccel) * stepS +
      T.cv * increment.velocityVariance +
      (unseenAccelMps2 * blindS) ** 2,
  );
  addNoise(
    filter,
    at.attitude,
    3,
    (T.qa ** 2 + T.cr ** 2 * squaredRate) * stepS + T.cg * increment.angleVariance + (unseenRateRadps * blindS) ** 2,
  );
  addNoise(filter, at.accelBias, 3, T.qba ** 2 * stepS + T.cba ** 2 * increment.velocityVariance);
  addNoise(filter, at.gyroBias, 3, T.qbg ** 2 * stepS + T.cbg ** 2 * increment.angleVariance);
  addNoise(filter, at.compassOffset, 1, T.qh ** 2 * Math.abs(sums[5]) + 0.002 ** 2 * stepS);
}

/** One step of a multirotor from its attitude alone: the thrust that holds it up pulls it along, against its drag. */
export function propagateByTilt(
  filter: Filter,
  { durationS: stepS }: Increment,
  attitude: Attitude,
  headingRad: number,
): void {
  const { x, rotation: r } = filter;
  const leanBefore = [r[2] / r[8], r[5] / r[8]];
  setAttitude(r, attitude, headingRad - x[at.compassOffset]);
  const lean = [r[2] / r[8], r[5] / r[8]];
  const pushMps = lean.map((now, axis) => (-gravityMps2 * stepS * (now + leanBefore[axis])) / 2);
  const air = [0, 1].map((body) => r[body] * airVelocity(filter, 0) + r[3 + body] * airVelocity(filter, 1));
  const drag = (-nominalDragPerS * stepS) / (r[8] * r[8]);
  const [forward, right] = air.map((mps, body) => drag * (x[at.airGain + body] * mps + x[at.airOffset + body]));
  const northMps = pushMps[0] + toEarth(r, 0, forward, right, 0);
  const eastMps = pushMps[1] + toEarth(r, 1, forward, right, 0);
  move(filter, stepS, northMps, eastMps, 0);

  const damping = (drag * (x[at.airGain] + x[at.airGain + 1])) / 2;
  for (let axis = 0; axis < 2; axis++) {
    row.of(at.compassOffset, axis === 0 ? pushMps[1] : -pushMps[0]);
    for (let body = 0; body < 2; body++) {
      row
        .plus(at.airGain + body, drag * r[3 * axis + body] * air[body])
        .plus(at.airOffset + body, drag * r[3 * axis + body]);
    }
    plusAirVelocity(row, damping * (1 - axis), damping * axis).feed(filter, at.velocity + axis);
  }
  const swingMps = gravityMps2 * stepS * Math.hypot(lean[0] - leanBefore[0], lean[1] - leanBefore[1]);
  addNoise(
    filter,
    at.velocity,
    2,
    T.tqv ** 2 * stepS + (T.tca ** 2 * (northMps ** 2 + eastMps ** 2)) / stepS + swingMps ** 2 / 4,
  );
  addNoise(filter, at.velocity + 2, 1, stepS);
  addNoise(filter, at.compassOffset, 1, 0.005 ** 2 * stepS);
}

/** One step of which the sensors say nothing, at the end of `blindS` of such steps. */
export function propagateBlind(filter: Filter, stepS: number, blindS: number, flying: boolean): void {
  const { x } = filter;
  // Over a long gap the last velocity is a worse guess than none.
  const lost = Math.min(1, stepS / (flying ? 10 : 1));
  move(filter, stepS, -lost * x[at.velocity], -lost * x[at.velocity + 1], -lost * x[at.velocity + 2]);
  const variance = 2 * unseenAccelMps2 ** 2 * Math.min(blindS, 10) * Math.min(stepS, 10);
  addNoise(filter, at.velocity, 3, variance);
  addNoise(filter, at.position, 3, (variance * stepS * stepS) / 4);
  forgetWind(filter);
}
