import { gravityMps2, lengthOf, radPerDeg } from '../../domain/geodesy.ts';
import type { Attitude } from '../../domain/records.ts';
import { type Filter, forgetWind, nominalDragPerS } from './filter.ts';
import { addNoise, type Row, row } from './kalman.ts';
import { multiply, type Rotation, setEuler, toEarth, turnAboutBody } from './rotation.ts';
import { at } from './states.ts';
import type { Increment } from './strapdown.ts';

/** What a vehicle may do while no sample shows it. */
const unseenAccelMps2 = 4;
const unseenRateRadps = 0.5;

const gustS = 5;
/** The share of the IMU's roughness that stays in its integrals; the rest is vibration that cancels. */
export const aliasedShare = 0.25;
/** A compass is wrong by different amounts in different directions. */
const compassVariancePerRad = 1e-4;
/** How far each state wanders in one second, as fitted to the errors of real flights without GNSS. */
const walk = {
  positionM: 0.15,
  velocityMps: 0.01,
  velocityPerAccel: 0.02,
  attitudeRad: 1e-4,
  attitudePerRate: 0.003,
  accelBiasMps2: 0.001,
  gyroBiasRadps: 4e-5,
  windPerGust: 0.08,
  airGain: 0.003,
  airOffsetMps: 0.01,
  lagS: 0.001,
  baroM: 0.1,
  compassRad: 0.002,
  tiltVelocityMps: 0.1,
  tiltVelocityPerAccel: 0.15,
  autopilotYawRad: 0.005,
} as const;

/** The velocity through the air along north (0) or east (1). */
export function airVelocity({ x }: Filter, axis: number): number {
  return x[at.velocity + axis] - x[at.wind + axis] - x[at.gust + axis];
}

/** Adds a horizontal air velocity, weighted by north and east, to the row. */
function plusAirVelocity(sum: Row, north: number, east: number): Row {
  sum.plus(at.velocity, north).plus(at.wind, -north).plus(at.gust, -north);
  return sum
    .plus(at.velocity + 1, east)
    .plus(at.wind + 1, -east)
    .plus(at.gust + 1, -east);
}

/** The part of a step that does not depend on where the acceleration comes from. */
function move(filter: Filter, stepS: number, northMps: number, eastMps: number, downMps: number): void {
  const { x, accelerationsMps2 } = filter;
  for (let index = accelerationsMps2.length - 1; index >= 3; index--)
    accelerationsMps2[index] = accelerationsMps2[index - 3];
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
  const kept = Math.exp(-stepS / gustS);
  for (let axis = 0; axis < 2; axis++) {
    x[at.gust + axis] *= kept;
    row.of(at.gust + axis, kept - 1).feed(filter, at.gust + axis);
  }
  addNoise(filter, at.gust, 2, filter.noise.gust * (1 - kept * kept));
  addNoise(filter, at.wind, 2, walk.windPerGust ** 2 * filter.noise.gust * stepS);
  addNoise(filter, at.position, 3, walk.positionM ** 2 * stepS);
  addNoise(filter, at.airOffset, 2, walk.airOffsetMps ** 2 * stepS);
  addNoise(filter, at.airGain, 2, walk.airGain ** 2 * stepS);
  addNoise(filter, at.lag, 1, walk.lagS ** 2 * stepS);
  addNoise(filter, at.baroOffset, 1, walk.baroM ** 2 * stepS);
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
  const { 0: northMps, 1: eastMps, 2: downMps } = mechanize(r, filter, increment);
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
    (walk.velocityMps ** 2 + walk.velocityPerAccel ** 2 * squaredAccel) * stepS +
      aliasedShare * increment.velocityVariance +
      (unseenAccelMps2 * blindS) ** 2,
  );
  addNoise(
    filter,
    at.attitude,
    3,
    (walk.attitudeRad ** 2 + walk.attitudePerRate ** 2 * squaredRate) * stepS +
      aliasedShare * increment.angleVariance +
      (unseenRateRadps * blindS) ** 2,
  );
  addNoise(filter, at.accelBias, 3, walk.accelBiasMps2 ** 2 * stepS);
  addNoise(filter, at.gyroBias, 3, walk.gyroBiasRadps ** 2 * stepS);
  addNoise(filter, at.compassOffset, 1, compassVariancePerRad * Math.abs(sums[5]) + walk.compassRad ** 2 * stepS);
}

/** One step of a multirotor from its attitude alone: the thrust that holds it up pulls it along, against its drag. */
export function propagateByTilt(
  filter: Filter,
  { durationS: stepS }: Increment,
  { rollDeg, pitchDeg, yawDeg }: Attitude,
): void {
  const { x, rotation: r } = filter;
  const leanBefore = [r[2] / r[8], r[5] / r[8]];
  setEuler(r, rollDeg * radPerDeg, pitchDeg * radPerDeg, (yawDeg ?? 0) * radPerDeg - x[at.compassOffset]);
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
  const swingMps = gravityMps2 * stepS * lengthOf(lean[0] - leanBefore[0], lean[1] - leanBefore[1]);
  addNoise(
    filter,
    at.velocity,
    2,
    walk.tiltVelocityMps ** 2 * stepS +
      (walk.tiltVelocityPerAccel ** 2 * (northMps ** 2 + eastMps ** 2)) / stepS +
      swingMps ** 2 / 4,
  );
  addNoise(filter, at.velocity + 2, 1, stepS);
  addNoise(filter, at.compassOffset, 1, walk.autopilotYawRad ** 2 * stepS);
}

/** A multirotor that stands, or rides on something that glides, keeps its velocity and feels no wind. */
export function propagateAtRest(filter: Filter, stepS: number): void {
  move(filter, stepS, 0, 0, 0);
  addNoise(filter, at.velocity, 3, walk.tiltVelocityMps ** 2 * stepS);
  forgetWind(filter);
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
