import { smoothing } from '../../domain/statistics.ts';
import type { Filter } from './filter.ts';
import type { Increment } from './strapdown.ts';

/**
 * How the vehicle speeds up along its forward and right axes. A multirotor leans, so the force along them is only
 * drag. Wheels and propellers push along them, and then that force says nothing about speed.
 */
export type Propulsion = AxisPropulsion[];

interface AxisPropulsion {
  forceMps2: number;
  usualForceMps2: number;
  accelMps2: number;
  /** Fading sums of force times acceleration and of squared acceleration. */
  pushed: number;
  accelerated: number;
}

/** Gusts give less than this. */
const deliberateMps2 = 0.6;
const memoryS = 120;
/** About a second of brisk acceleration, in m^2/s^3: with less evidence the force is taken for drag. */
const leastEvidence = 2;

export function startPropulsion(): Propulsion {
  return [0, 1].map(() => ({ forceMps2: 0, usualForceMps2: 0, accelMps2: 0, pushed: 0, accelerated: 0 }));
}

export function learnPropulsion(
  propulsion: Propulsion,
  { rotation, accelerationsMps2 }: Filter,
  { sums, durationS }: Increment,
): void {
  const share = smoothing(durationS, 0.7);
  const kept = 1 - smoothing(durationS, memoryS);
  for (let body = 0; body < 2; body++) {
    const axis = propulsion[body];
    axis.forceMps2 += share * (sums[body] / durationS - axis.forceMps2);
    axis.usualForceMps2 += smoothing(durationS, 10) * (axis.forceMps2 - axis.usualForceMps2);
    axis.accelMps2 +=
      share * (rotation[body] * accelerationsMps2[0] + rotation[3 + body] * accelerationsMps2[1] - axis.accelMps2);
    const weight = Math.abs(axis.accelMps2) > deliberateMps2 ? axis.accelMps2 * durationS : 0;
    axis.pushed = kept * axis.pushed + weight * (axis.forceMps2 - axis.usualForceMps2);
    axis.accelerated = kept * axis.accelerated + weight * axis.accelMps2;
  }
}

export function feelsDrag(propulsion: Propulsion, body: number): boolean {
  const { pushed, accelerated } = propulsion[body];
  return pushed < 0.45 * (accelerated + leastEvidence);
}
