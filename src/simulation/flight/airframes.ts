import { gravityMps2 } from '../../domain/geodesy.ts';
import type { Random } from '../../domain/random.ts';
import { clamp } from '../../domain/statistics.ts';
import { newRotation, type Rotation, setEuler, wrapRad } from '../../navigation/inertial/rotation.ts';

/** North, east, down, or forward, right, down. */
export type Triple = [number, number, number];

/** The vehicle's true state. */
export interface Body {
  positionM: Triple;
  velocityMps: Triple;
  /** Roll, pitch and yaw. */
  eulerRad: Triple;
  eulerRadps: Triple;
  rotation: Rotation;
}

/** What the autopilot asks of the airframe. */
export interface Demand {
  /** The change of velocity over ground that it wants. */
  velocityChangeMps: Triple;
  /** The course that it wants, and the one that it believes it flies. */
  courseRad: number;
  believedCourseRad: number;
}

/** Moves the body's velocity and attitude on by one step. */
export type Dynamics = (body: Body, demand: Demand, windMps: Triple, stepS: number) => void;

export function newBody(positionM: Triple, velocityMps: Triple, yawRad: number): Body {
  const rotation = newRotation();
  setEuler(rotation, 0, 0, yawRad);
  return { positionM, velocityMps, eulerRad: [0, 0, yawRad], eulerRadps: [0, 0, 0], rotation };
}

/** A well-damped attitude loop. */
function steerAngle(body: Body, axis: number, errorRad: number, bandwidthRadps: number, stepS: number): void {
  body.eulerRadps[axis] += stepS * bandwidthRadps * (bandwidthRadps * errorRad - 1.8 * body.eulerRadps[axis]);
  body.eulerRad[axis] += stepS * body.eulerRadps[axis];
}

/** Thrust along the body's up axis, linear rotor drag across it, and quadratic drag of the frame. */
export function multirotor(random: Random): Dynamics {
  const forwardDragPerS = random.uniform(0.12, 0.45);
  const sideDragPerS = forwardDragPerS * random.uniform(0.85, 1.2);
  const frameDragPerM = random.uniform(0.002, 0.012);
  const gainPerS = random.uniform(1.2, 2);
  const maxAccelMps2 = random.uniform(2, 4);
  const trimMps2 = [0, 0];
  return (body, { velocityChangeMps: change, courseRad }, windMps, stepS) => {
    const { velocityMps: velocity, eulerRad: euler, rotation: r } = body;
    const gain = Math.min(gainPerS, maxAccelMps2 / Math.sqrt(change[0] ** 2 + change[1] ** 2));
    for (let axis = 0; axis < 2; axis++)
      trimMps2[axis] = clamp(trimMps2[axis] + 0.3 * gain * change[axis] * stepS, -6, 6);
    const north = gain * change[0] + trimMps2[0];
    const east = gain * change[1] + trimMps2[1];
    const cosYaw = Math.cos(euler[2]);
    const sinYaw = Math.sin(euler[2]);
    steerAngle(body, 0, Math.atan((east * cosYaw - north * sinYaw) / gravityMps2) - euler[0], 7, stepS);
    steerAngle(body, 1, -Math.atan((north * cosYaw + east * sinYaw) / gravityMps2) - euler[1], 7, stepS);
    steerAngle(body, 2, clamp(wrapRad(courseRad - euler[2]), -0.6, 0.6), 2, stepS);
    setEuler(r, euler[0], euler[1], euler[2]);

    const air = [velocity[0] - windMps[0], velocity[1] - windMps[1], velocity[2] - windMps[2]];
    const frameDragPerS = frameDragPerM * Math.sqrt(air[0] ** 2 + air[1] ** 2 + air[2] ** 2);
    const forward = -(forwardDragPerS + frameDragPerS) * (r[0] * air[0] + r[3] * air[1] + r[6] * air[2]);
    const right = -(sideDragPerS + frameDragPerS) * (r[1] * air[0] + r[4] * air[1] + r[7] * air[2]);
    const sinkMps2 = clamp(2 * change[2], -3, 3);
    const down = (sinkMps2 - gravityMps2 - r[6] * forward - r[7] * right) / r[8];
    velocity[0] += stepS * (r[0] * forward + r[1] * right + r[2] * down);
    velocity[1] += stepS * (r[3] * forward + r[4] * right + r[5] * down);
    velocity[2] += stepS * sinkMps2;
  };
}

/** Banks to turn, holds its airspeed, and weathercocks into gusts. */
export function fixedWing(random: Random, airspeedMps: number): Dynamics {
  const trimAngleRad = random.uniform(0.01, 0.07);
  const sideForcePerS = random.uniform(0.3, 0.8);
  const maxBankRad = random.uniform(0.45, 0.7);
  return (body, { velocityChangeMps, courseRad, believedCourseRad }, windMps, stepS) => {
    const { velocityMps: velocity, eulerRad: euler, eulerRadps: rate } = body;
    const cosYaw = Math.cos(euler[2]);
    const sinYaw = Math.sin(euler[2]);
    const aheadMps = (velocity[0] - windMps[0]) * cosYaw + (velocity[1] - windMps[1]) * sinYaw;
    const slipMps = (velocity[1] - windMps[1]) * cosYaw - (velocity[0] - windMps[0]) * sinYaw;
    const bankRad = clamp(wrapRad(courseRad - believedCourseRad), -maxBankRad, maxBankRad);
    steerAngle(body, 0, bankRad - euler[0], 3, stepS);
    steerAngle(body, 1, trimAngleRad - (velocity[2] - windMps[2]) / airspeedMps - euler[1], 3, stepS);
    const turnMps2 = gravityMps2 * Math.tan(euler[0]);
    rate[2] += 6 * stepS * ((turnMps2 + 1.5 * slipMps) / airspeedMps - rate[2]);
    euler[2] += stepS * rate[2];
    setEuler(body.rotation, euler[0], euler[1], euler[2]);

    const forward = 0.4 * (airspeedMps - aheadMps);
    const right = turnMps2 - sideForcePerS * slipMps;
    velocity[0] += stepS * (forward * cosYaw - right * sinYaw);
    velocity[1] += stepS * (forward * sinYaw + right * cosYaw);
    velocity[2] += stepS * clamp(velocityChangeMps[2], -2, 2);
  };
}
