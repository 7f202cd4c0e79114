import { gravityMps2, noOffset, plus, radPerDeg, sizeOf } from '../../domain/geodesy.ts';
import { changeOverLagMps } from './aiding.ts';
import { type Filter, nominalDragPerS } from './filter.ts';
import { aliasedShare } from './propagation.ts';
import { newRotation, setEuler } from './rotation.ts';
import { at } from './states.ts';
import { leaningOf, type Stepper } from './steps.ts';

type FeltMotion = ReturnType<typeof startFelt>;

const rotation = newRotation();

/** The velocity that the sensors alone add up to, with no wind and from no start. Only its quick changes mean anything. */
export function startFelt() {
  return {
    pace: noOffset,
    /** At the instant that a fix arriving now describes. */
    lagged: noOffset,
    push: noOffset,
    /** Along either axis, of all that the sensors have been too slow to follow. */
    variance: 0,
    /** Unbroken since then. */
    sinceS: 0,
    /** False when something other than rotors may be holding the vehicle at its attitude. */
    sure: true,
  };
}

/** After the filter has taken the step. */
export function feel(felt: FeltMotion, stepper: Stepper, filter: Filter): void {
  const [{ step }, { x, accelerationsMps2, stepS }] = [stepper, filter];
  const attitude = leaningOf(stepper);
  let gain = { northM: accelerationsMps2[0], eastM: accelerationsMps2[1] };
  if (attitude !== null) {
    const yawRad = (attitude.yawDeg ?? 0) * radPerDeg - x[at.compassOffset];
    setEuler(rotation, attitude.rollDeg * radPerDeg, attitude.pitchDeg * radPerDeg, yawRad);
    const push = plus(noOffset, { northM: rotation[2], eastM: rotation[5] }, -gravityMps2 / rotation[8]);
    const dragPerS = (nominalDragPerS * (x[at.airGain] + x[at.airGain + 1])) / 2;
    gain = plus(plus(noOffset, plus(push, felt.push), 0.5), felt.pace, -dragPerS);
    // The lean changed at some time between two attitudes.
    felt.variance += (sizeOf(plus(push, felt.push, -1)) / step.attitudeHz) ** 2 / 12;
    felt.push = push;
  } else if (step.mode !== 'strapdown' || step.blindS > 0) felt.sinceS = step.timeS + stepS / 2;
  else felt.variance += aliasedShare * step.increment.velocityVariance;
  felt.sure = step.mode === 'strapdown' || (step.mode === 'tilt' && !step.airframeInDoubt);
  felt.pace = plus(felt.pace, gain, stepS);
  felt.lagged = plus(felt.pace, { northM: changeOverLagMps(filter, 0), eastM: changeOverLagMps(filter, 1) }, -1);
}
