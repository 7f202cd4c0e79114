import { gravityMps2 } from '../../domain/geodesy.ts';
import type { SensedAir } from './air.ts';
import type { Feed } from './feed.ts';
import { nominalDragPerS } from './filter.ts';
import { feelsDrag, type Propulsion } from './propulsion.ts';
import type { Step } from './steps.ts';

const idleLoad = 0.3;

/** Air velocity from linear drag and the pitot tube. Null for a vehicle on the ground, or without a fast IMU. */
export function senseDrag(
  { mode, flying, increment, airspeedMps }: Step,
  { airframe }: Feed,
  propulsion: Propulsion,
): SensedAir | null {
  if (mode !== 'strapdown' || !flying || airframe === 'ground') return null;
  const leans = airframe === 'multirotor';
  if (!leans && airspeedMps === null && !feelsDrag(propulsion, 1)) return null;
  const { sums, durationS } = increment;
  const load = -sums[2] / (gravityMps2 * durationS);
  // Rotor drag grows with the rotors' speed, which is as the root of their thrust.
  const rotorSpeed = leans ? Math.sqrt(Math.max(load, idleLoad)) : 1;
  const perDrag = -1 / (nominalDragPerS * rotorSpeed * durationS);
  const dragsForward = leans || (airframe !== 'fixedWing' && feelsDrag(propulsion, 0));
  return {
    forwardMps: airspeedMps ?? (dragsForward ? sums[0] * perDrag : null),
    rightMps: sums[1] * perDrag,
    load,
  };
}
