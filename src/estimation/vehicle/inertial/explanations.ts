import { lengthOf } from '../../../domain/geodesy.ts';
import type { Frame } from '../../../domain/records.ts';
import type { Filter } from '../../../navigation/inertial/filter.ts';
import { at } from '../../../navigation/inertial/states.ts';
import type { Step } from '../../../navigation/inertial/steps.ts';
import { fewSatellites, reception } from '../reception.ts';
import { residualFrom } from '../residuals.ts';
import { type Innovation, pulled } from './shapes.ts';

/** When each innocent reason for a fix and an INS to part was last seen. */
export type Circumstances = Record<'poorReceptionAtS' | 'erraticAtS' | 'impactAtS' | 'thrustAtS' | 'flyingAtS', number>;

/** A sound receiver's velocity is within about 0.1 to 0.4 m/s of the INS's. */
const erraticMps = 0.55;
export const erratic = 'from a receiver that was already erratic';
/** Half of the least drift that is tested for. */
const unfeltPushMps = 1;
const tumblingRadps = 6;
/** A crashed vehicle may lie on its antenna. */
const aftermathS = 30;
const poorReceptionLeadS = 3;

export function startCircumstances(): Circumstances {
  const never = Number.NEGATIVE_INFINITY;
  return { poorReceptionAtS: never, erraticAtS: never, impactAtS: never, thrustAtS: never, flyingAtS: never };
}

/** True when the step holds a blow or a tumble, through which no INS of this class keeps its attitude. */
export function noteCircumstances(
  seen: Circumstances,
  frame: Frame,
  step: Step,
  { noise, x, rotation }: Filter,
): boolean {
  const { sums, durationS } = step.increment;
  const count = frame.epoch?.fix?.satellites ?? Number.NaN;
  const lost = residualFrom(frame, reception, 'satellites-lost')?.value ?? 0;
  const errorRise = residualFrom(frame, reception, 'stated-error')?.value ?? 0;
  if (count < Math.max(fewSatellites, 0.8 * (count + lost)) || errorRise > Math.log(1.5))
    seen.poorReceptionAtS = step.timeS;
  if (noise.fixVelocity > erraticMps ** 2) seen.erraticAtS = step.timeS;
  if (step.flying && !step.awaitsLaunch) seen.flyingAtS = step.timeS;
  // Attitude shows the push of a thrust that just holds the height. What changes the climb pushes along the lean too.
  const unforeseenMps = Math.abs((frame.epoch?.fix?.velDownMps ?? Number.NaN) - x[at.velocity + 2]);
  if (step.mode === 'tilt' && (unforeseenMps * lengthOf(rotation[2], rotation[5])) / rotation[8] > unfeltPushMps)
    seen.thrustAtS = step.timeS;
  const tumbles = lengthOf(sums[3], sums[4], sums[5]) > tumblingRadps * durationS;
  const struck =
    step.mode === 'strapdown' && (tumbles || residualFrom(frame, reception, 'shock')?.explanation === 'impact');
  if (struck) seen.impactAtS = step.timeS;
  return struck;
}

/** Why an error need not be an attack. `soundForS` is from before it, since any error makes a receiver look erratic. */
export function explain(seen: Circumstances, { check, onsetS }: Innovation, soundForS: number): string | null {
  if (seen.impactAtS > onsetS - aftermathS) return 'after an impact';
  if (seen.flyingAtS < onsetS) return 'on the ground, where people and things shade the antenna';
  if (seen.thrustAtS > onsetS && check !== 'pull') return 'as the thrust changed, which attitude alone does not show';
  // An erratic receiver wanders as slowly as a pull, so it must have been sound for as long as one takes.
  if (soundForS <= (check === 'pull' ? pulled.riseS : 0)) return erratic;
  return seen.poorReceptionAtS > onsetS - poorReceptionLeadS ? 'while reception was poor' : null;
}
