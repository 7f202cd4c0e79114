import type { Offset } from '../../domain/geodesy.ts';
import type { Fix } from '../../domain/records.ts';
import { smoothing } from '../../domain/statistics.ts';
import { positionResidual } from '../../navigation/inertial/aiding.ts';
import type { Filter } from '../../navigation/inertial/filter.ts';
import { spreadOf } from '../../navigation/inertial/kalman.ts';
import { at } from '../../navigation/inertial/states.ts';
import { radiusOf } from './candidates.ts';
import { type Charge, lengthOf } from './charges.ts';

/** From a crossed check until the fix is believed again. All that time the filter goes without GNSS. */
export interface Dispute extends Charge {
  excuse: string | null;
  /** Of the last fix from the filter. */
  residual: Offset;
  fixAtS: number;
  /** How fast the residual grows. */
  growthMps: number[];
  /** The largest error that lay beyond the filter's own uncertainty. */
  shownM: number;
  /** The sum of the fix's leaps. Unlike the residual, it stays exact while the filter drifts. */
  leap: Offset;
  /** The size of the leap that began it, if one did. */
  firstLeapM: number;
  agreedForS: number;
}

/** What multipath does to an honest fix. */
export const ordinaryErrorM = 10;
const agreementS = 3;
/** Over a longer gap between fixes, a leap cannot be told from drift. */
const gapS = 3;

export function openDispute(
  charge: Charge,
  excuse: string | null,
  residual: Offset,
  leap: Offset,
  timeS: number,
): Dispute {
  const growthMps = [charge.northMps, charge.eastMps];
  return {
    ...charge,
    excuse,
    residual,
    fixAtS: timeS,
    growthMps,
    shownM: 0,
    leap,
    firstLeapM: lengthOf(leap),
    agreedForS: 0,
  };
}

/** The filter's uncertainty grows until it holds any fix, so a forged one must be seen to come back. */
function hasComeBack({ excuse, firstLeapM, leap, shownM, residual }: Dispute): boolean {
  if (excuse !== null) return true;
  if (firstLeapM > 0) return lengthOf(leap) < firstLeapM / 2;
  return shownM < ordinaryErrorM || lengthOf(residual) < shownM / 2 || lengthOf(leap) > shownM / 2;
}

function movesAlong({ growthMps: [north, east], northMps, eastMps }: Dispute, filter: Filter): boolean {
  const falseMps = Math.hypot(northMps, eastMps);
  const stillDrifts = north * northMps + east * eastMps > (falseMps * falseMps) / 2;
  return !stillDrifts && Math.hypot(north, east) < 0.5 + 2 * spreadOf(filter, at.velocity);
}

/** Takes the next fix, and says whether it can be believed again. */
export function hearFix(dispute: Dispute, filter: Filter, fix: Fix, timeS: number): boolean {
  const { growthMps, leap } = dispute;
  const residual = positionResidual(filter, fix);
  const stepS = timeS - dispute.fixAtS;
  const northM = residual.northM - dispute.residual.northM - growthMps[0] * stepS;
  const eastM = residual.eastM - dispute.residual.eastM - growthMps[1] * stepS;
  if (stepS > gapS) {
    // The receiver has started afresh, and is judged by where it is now.
    dispute.firstLeapM = 0;
    dispute.shownM = 0;
    dispute.agreedForS = 0;
  } else if (Math.hypot(northM, eastM) > ordinaryErrorM / 2) {
    dispute.leap = { northM: leap.northM + northM, eastM: leap.eastM + eastM };
  } else {
    const perS = smoothing(stepS, 1) / stepS;
    growthMps[0] += perS * northM;
    growthMps[1] += perS * eastM;
  }
  dispute.residual = residual;
  dispute.fixAtS = timeS;
  const radiusM = radiusOf(filter);
  dispute.shownM = Math.max(dispute.shownM, lengthOf(residual) - radiusM);
  const agrees =
    lengthOf(residual) < 1.2 * radiusM + ordinaryErrorM / 2 && movesAlong(dispute, filter) && hasComeBack(dispute);
  dispute.agreedForS = agrees ? dispute.agreedForS + Math.min(stepS, 1) : 0;
  return dispute.agreedForS >= agreementS;
}
