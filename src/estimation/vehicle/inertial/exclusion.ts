import { noOffset, type Offset, plus, sizeOf } from '../../../domain/geodesy.ts';
import type { Fix } from '../../../domain/records.ts';
import { smoothing } from '../../../domain/statistics.ts';
import { positionResidual } from '../../../navigation/inertial/aiding.ts';
import type { Filter } from '../../../navigation/inertial/filter.ts';
import { spreadOf } from '../../../navigation/inertial/kalman.ts';
import { at } from '../../../navigation/inertial/states.ts';
import { ordinaryErrorM } from '../observations.ts';
import { radiusOf } from './coasting.ts';
import type { Innovation } from './shapes.ts';

export type Exclusion = ReturnType<typeof startExclusion>;

const agreementS = 3;
/** Over a longer gap between fixes, a leap cannot be told from drift. */
const gapS = 3;

/** From a failed test until the fix is believed again. All that time the filter goes without GNSS. */
export function startExclusion(
  failed: Innovation,
  explanation: string | null,
  residual: Offset,
  leap: Offset,
  timeS: number,
) {
  const falsePace = failed.check === 'position' ? noOffset : { northM: failed.north, eastM: failed.east };
  return {
    failed,
    explanation,
    /** Of the last fix from the filter, and how much that grows in a second: at first, and now. */
    residual,
    falsePace,
    growth: falsePace,
    fixAtS: timeS,
    /** The largest error that lay beyond the filter's own uncertainty. */
    shownM: 0,
    /** The sum of the fix's leaps. Unlike the residual, it stays exact while the filter drifts. */
    leap,
    firstLeapM: sizeOf(leap),
    agreedForS: 0,
  };
}

/** The filter's uncertainty grows until it holds any fix, so a forged one must be seen to come back. */
function hasComeBack({ explanation, firstLeapM, leap, shownM, residual }: Exclusion): boolean {
  if (explanation !== null) return true;
  if (firstLeapM > 0) return sizeOf(leap) < firstLeapM / 2;
  return shownM < ordinaryErrorM || sizeOf(residual) < shownM / 2 || sizeOf(leap) > shownM / 2;
}

function movesAlong({ growth, falsePace }: Exclusion, filter: Filter): boolean {
  const stillDrifts = sizeOf(plus(growth, falsePace, -1)) < sizeOf(growth);
  return !stillDrifts && sizeOf(growth) < 0.5 + 2 * spreadOf(filter, at.velocity);
}

/** Takes the next fix, and says whether it can be believed again. */
export function readmits(exclusion: Exclusion, filter: Filter, fix: Fix, timeS: number): boolean {
  const residual = positionResidual(filter, fix);
  const stepS = timeS - exclusion.fixAtS;
  const step = plus(residual, plus(exclusion.residual, exclusion.growth, stepS), -1);
  // After a gap the receiver has started afresh, and is judged by where it is now.
  if (stepS > gapS) Object.assign(exclusion, { firstLeapM: 0, shownM: 0, agreedForS: 0 });
  else if (sizeOf(step) > ordinaryErrorM / 2) exclusion.leap = plus(exclusion.leap, step);
  else exclusion.growth = plus(exclusion.growth, step, smoothing(stepS, 1) / stepS);
  exclusion.residual = residual;
  exclusion.fixAtS = timeS;
  exclusion.shownM = Math.max(exclusion.shownM, sizeOf(residual) - radiusOf(filter));
  const near = sizeOf(residual) < 1.2 * radiusOf(filter) + ordinaryErrorM / 2;
  const agrees = near && movesAlong(exclusion, filter) && hasComeBack(exclusion);
  exclusion.agreedForS = agrees ? exclusion.agreedForS + Math.min(stepS, 1) : 0;
  return exclusion.agreedForS >= agreementS;
}
