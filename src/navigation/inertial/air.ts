import { smoothing } from '../../domain/statistics.ts';
import type { Filter } from './filter.ts';
import { learned, row, spreadOf } from './kalman.ts';
import { at } from './states.ts';

/** Velocity through the air in body axes, as the vehicle's own sensors tell it. */
export interface SensedAir {
  /** Null for wings without a pitot tube, whose thrust hides their drag. */
  forwardMps: number | null;
  rightMps: number;
  /** The specific force along the body's up axis, in g. */
  load: number;
}

/** An error of the sensed velocity lasts for about this many steps, so each counts for less. */
const stepsPerError = 4;
const leastGustMps = 0.2;

/** Along north (0), east (1) or down (2), through the steady wind. What is sensed is the mean over the step. */
function steadyAirMps({ x, accelerationsMps2, stepS }: Filter, axis: number): number {
  return x[at.velocity + axis] - (axis < 2 ? x[at.wind + axis] : 0) - (accelerationsMps2[axis] * stepS) / 2;
}

function bodyAirMps(filter: Filter, body: number): number {
  const { rotation: r } = filter;
  return (
    r[body] * steadyAirMps(filter, 0) + r[3 + body] * steadyAirMps(filter, 1) + r[6 + body] * steadyAirMps(filter, 2)
  );
}

/** What the filter would have sensed along the forward (0) or right (1) axis, without gusts or noise. */
export function expectedAirMps(filter: Filter, body: number, load: number): number {
  return filter.x[at.airGain + body] * bodyAirMps(filter, body) + filter.x[at.airOffset + body] * load;
}

/** The gain adapts only while GNSS holds the velocity; without it the two would trade errors. */
function observeAxis(filter: Filter, body: number, sensedMps: number, load: number, adapts: boolean): void {
  const { x, rotation: r, stepS, noise } = filter;
  const gain = x[at.airGain + body];
  // Gusts are kept as sensed, outside the gain, or a hover in gusts would inflate it.
  const residual = sensedMps - expectedAirMps(filter, body, load) + r[body] * x[at.gust] + r[3 + body] * x[at.gust + 1];
  const north = steadyAirMps(filter, 0);
  const east = steadyAirMps(filter, 1);
  row.of(at.airGain + body, adapts ? bodyAirMps(filter, body) : 0).plus(at.airOffset + body, load);
  row.plus(at.attitude + 2, r[body] * (gain * east - x[at.gust + 1]) - r[3 + body] * (gain * north - x[at.gust]));
  for (let axis = 0; axis < 2; axis++) {
    const share = r[3 * axis + body];
    row
      .plus(at.velocity + axis, gain * share)
      .plus(at.wind + axis, -gain * share)
      .plus(at.gust + axis, -share);
  }
  row.plus(at.velocity + 2, gain * r[6 + body]);
  row.observe(filter, residual, stepsPerError * noise.air[body]);
  if (adapts) noise.air[body] = learned(noise.air[body], residual, smoothing(stepS, 10), 0.1);
}

export function observeAir(filter: Filter, { forwardMps, rightMps, load }: SensedAir, adapts: boolean): void {
  if (forwardMps !== null) observeAxis(filter, 0, forwardMps, load, adapts);
  observeAxis(filter, 1, rightMps, load, adapts);
}

/**
 * Expectation maximization, a step at a time: gusts are as strong as they have been estimated to be. On a vehicle
 * whose air velocity says nothing, they grow until it has no weight.
 */
export function learnGusts(filter: Filter): void {
  const { x, noise } = filter;
  const gustMps = Math.sqrt((x[at.gust] ** 2 + x[at.gust + 1] ** 2 + spreadOf(filter, at.gust) ** 2) / 2);
  filter.windKnownForS += filter.stepS;
  noise.gust = learned(noise.gust, gustMps, smoothing(filter.stepS, 15), leastGustMps);
}
