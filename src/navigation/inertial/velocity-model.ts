import { gravityMps2 } from '../../domain/geodesy.ts';
import type { SensedAir } from './air.ts';
import type { Feed } from './feed.ts';
import { nominalDragPerS } from './filter.ts';
import { feelsDrag, type Propulsion } from './propulsion.ts';
import type { Step } from './steps.ts';

/** Null while the vehicle is not in the air, or has no fast IMU. */
export function senseAir(
  { mode, flying, increment, airspeedMps }: Step,
  { airframe }: Feed,
  propulsion: Propulsion,
): SensedAir | null {
  if (mode !== 'strapdown' || !flying || airframe === 'ground') return null;
  const leans = airframe === 'multirotor';
  if (!leans && airspeedMps === null && !feelsDrag(propulsion, 1)) return null;
  const { sums, durationS } = increment;
  const perDrag = -1 / (nominalDragPerS * durationS);
  const forwardMps =
    airspeedMps ?? (leans || (airframe !== 'fixedWing' && feelsDrag(propulsion, 0)) ? sums[0] * perDrag : null);
  return { forwardMps, rightMps: sums[1] * perDrag, load: -sums[2] / (gravityMps2 * durationS) };
}
