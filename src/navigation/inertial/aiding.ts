import { type Offset, offsetFrom } from '../../domain/geodesy.ts';
import type { Fix, Vector3 } from '../../domain/records.ts';
import { clamp, smoothing } from '../../domain/statistics.ts';
import { type Filter, foldAttitude, rememberedSteps } from './filter.ts';
import { addNoise, hold, learned, type Row, release, row } from './kalman.ts';
import { type Rotation, toEarth, wrapRad, yawOf } from './rotation.ts';
import { at } from './states.ts';

const leastVelocityNoiseMps = 0.08;
/** Far above its noise from one reading to the next, since a compass is wrong in the same way for many seconds. */
const compassNoiseRad = 0.3;
const headingJumpRad = 0.6;
const maxLagS = 0.8;

/** How much the velocity along an axis has changed since the instant that a fix describes. */
export function changeOverLagMps({ x, accelerationsMps2, stepS }: Filter, axis: number): number {
  let leftS = x[at.lag];
  let changeMps = 0;
  for (let step = 0; leftS !== 0; step++) {
    const spanS = step === rememberedSteps - 1 ? leftS : Math.min(leftS, stepS);
    changeMps += spanS * accelerationsMps2[3 * step + axis];
    leftS -= spanS;
  }
  return changeMps;
}

/** The velocity along north (0), east (1) or down (2) that a fix arriving now should show. */
export function laggedVelocity(filter: Filter, axis: number): number {
  return filter.x[at.velocity + axis] - changeOverLagMps(filter, axis);
}

function laggedPosition(filter: Filter, axis: number): number {
  const { x } = filter;
  return x[at.position + axis] - x[at.lag] * (x[at.velocity + axis] - changeOverLagMps(filter, axis) / 2);
}

/** How far the fix lies from where the filter expects it. */
export function positionResidual(filter: Filter, fix: Fix): Offset {
  const { northM, eastM } = offsetFrom(filter.origin, fix);
  return { northM: northM - laggedPosition(filter, 0), eastM: eastM - laggedPosition(filter, 1) };
}

function velocityRow({ x, accelerationsMps2, stepS }: Filter, axis: number): Row {
  const step = clamp(Math.floor(x[at.lag] / stepS), 0, rememberedSteps - 1);
  return row.of(at.velocity + axis, 1).plus(at.lag, -accelerationsMps2[3 * step + axis]);
}

function positionRow({ x }: Filter, axis: number): Row {
  return row
    .of(at.position + axis, 1)
    .plus(at.velocity + axis, -x[at.lag])
    .plus(at.lag, -x[at.velocity + axis]);
}

export function observeFix(filter: Filter, fix: Fix): void {
  const { x, noise, origin } = filter;
  const { northM, eastM } = offsetFrom(origin, fix);
  const share = smoothing(filter.stepS, 10);
  const own = hold(filter);
  for (let axis = 0; axis < 2; axis++) {
    const velocityMps = axis === 0 ? fix.velNorthMps : fix.velEastMps;
    if (velocityMps !== null) {
      const residual = velocityMps - laggedVelocity(filter, axis);
      // A receiver smooths its solution, so successive errors are not independent.
      velocityRow(filter, axis).observe(filter, residual, 2 * noise.fixVelocity);
      noise.fixVelocity = learned(noise.fixVelocity, residual, share, leastVelocityNoiseMps);
    }
    const residual = (axis === 0 ? northM : eastM) - laggedPosition(filter, axis);
    const variance = velocityMps === null ? noise.fixPosition : Math.max(1, noise.fixPosition);
    positionRow(filter, axis).observe(filter, residual, variance);
    noise.fixPosition = learned(noise.fixPosition, residual, share, 0.1);
  }
  if (fix.velDownMps !== null) {
    row
      .of(at.velocity + 2, 1)
      .observe(filter, fix.velDownMps - laggedVelocity(filter, 2), 0.5 ** 2 + 4 * noise.fixVelocity);
  }
  if (fix.altitudeM !== null)
    row.of(at.position + 2, 1).observe(filter, -fix.altitudeM - laggedPosition(filter, 2), 5 ** 2);
  release(filter, own);
  x[at.lag] = clamp(x[at.lag], -0.2, maxLagS);
  foldAttitude(filter);
}

/** A vehicle that does not fly is at rest, or is being carried. */
export function observeGrounded(filter: Filter): void {
  for (let state = at.velocity; state < at.velocity + 3; state++)
    row.of(state, 1).observe(filter, -filter.x[state], 3 ** 2);
  foldAttitude(filter);
}

export function observeBarometer(filter: Filter, altitudeM: number): void {
  const { x } = filter;
  const residual = altitudeM - (x[at.baroOffset] - x[at.position + 2]);
  row
    .of(at.baroOffset, 1)
    .plus(at.position + 2, -1)
    .observe(filter, residual, 1);
}

/** The heading, from magnetic north, of a body with this tilt. */
export function magneticHeading(r: Rotation, { x, y, z }: Vector3): number {
  return yawOf(r) - Math.atan2(toEarth(r, 1, x, y, z), toEarth(r, 0, x, y, z));
}

export function observeHeading(filter: Filter, headingRad: number): void {
  const { x, rotation } = filter;
  // Near the vertical, heading loses its meaning.
  if (Math.abs(rotation[6]) > 0.8) return;
  const residual = wrapRad(headingRad - yawOf(rotation) - x[at.attitude + 2] - x[at.compassOffset]);
  // The autopilot has reset its yaw, or one of us was wrong from the start. No gyro bias must explain that.
  if (Math.abs(residual) > headingJumpRad) {
    addNoise(filter, at.attitude + 2, 1, residual ** 2);
    addNoise(filter, at.compassOffset, 1, 0.05 * residual ** 2);
  }
  row
    .of(at.attitude + 2, 1)
    .plus(at.compassOffset, 1)
    .observe(filter, residual, compassNoiseRad ** 2);
}
