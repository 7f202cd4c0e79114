import { smoothing } from '../../domain/statistics.ts';
import type { Filter } from './filter.ts';
import { learned, Row, spreadOf } from './kalman.ts';
import { at } from './states.ts';
import { T } from './tune.ts';

/** Velocity through the air in body axes, as the vehicle's own sensors tell it. */
export interface SensedAir {
  /** Null for wings without a pitot tube, whose thrust hides their drag. */
  forwardMps: number | null;
  rightMps: number;
  /** The specific force along the body's up axis, in g. */
  load: number;
}

const row = new Row();

/**
 * Takes the sensed air velocity along the forward (0) or right (1) axis, and gives its residual. The gain adapts
 * only while GNSS holds the velocity; without it the two would trade errors.
 */
function observeAxis(filter: Filter, body: number, sensedMps: number, load: number, adapts: boolean): number {
  const { x, rotation: r, accelerationsMps2, stepS, noise } = filter;
  // What is sensed is the mean over the step.
  const north = x[at.velocity] - x[at.wind] - (accelerationsMps2[0] * stepS) / 2;
  const east = x[at.velocity + 1] - x[at.wind + 1] - (accelerationsMps2[1] * stepS) / 2;
  const down = x[at.velocity + 2] - (accelerationsMps2[2] * stepS) / 2;
  const airMps = r[body] * north + r[3 + body] * east + r[6 + body] * down;
  const gain = x[at.airGain + body];
  // Gusts are kept as sensed, outside the gain, or a hover in gusts would inflate it.
  const gustMps = r[body] * x[at.gust] + r[3 + body] * x[at.gust + 1];
  const residual = sensedMps - (gain * airMps - gustMps + x[at.airOffset + body] * load);
  row.of(at.airGain + body, adapts ? airMps : 0).plus(at.airOffset + body, load);
  row.plus(at.attitude + 2, r[body] * (gain * east - x[at.gust + 1]) - r[3 + body] * (gain * north - x[at.gust]));
  for (let axis = 0; axis < 2; axis++) {
    const share = r[3 * axis + body];
    row
      .plus(at.velocity + axis, gain * share)
      .plus(at.wind + axis, -gain * share)
      .plus(at.gust + axis, -share);
  }
  row.plus(at.velocity + 2, gain * r[6 + body]);
  row.observe(filter, residual, T.rair * noise.air[body]);
  if (adapts) noise.air[body] = learned(noise.air[body], residual, smoothing(stepS, 10), 0.1);
  return residual;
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
  noise.gust = learned(noise.gust, gustMps, smoothing(filter.stepS, T.gk * 15), T.gmin);
}
