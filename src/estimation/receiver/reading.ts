import type { LatLon, Offset } from '../../domain/geodesy.ts';
import type { Fix, Frame, Site } from '../../domain/records.ts';
import type { Solution } from '../../navigation/solver.ts';

/** One position, from the receiver's fix or from the own solution. */
export interface Reading extends LatLon {
  /** On the source's own datum, so comparable only with its earlier readings. */
  heightM: number | null;
  /** The horizontal error to expect, by what the source says of its geometry and noise. */
  sigmaM: number;
  /** Metres per second along each axis. */
  velocity: Offset | null;
}

/** The fixes of a receiver at rest stay this close together. */
export const samePlaceM = 50;
/** The range error of a single-frequency receiver with an ordinary antenna. */
const usualRangeErrorM = 3;
/** Residuals miss the part of reflections and ionosphere that looks like a change of position. */
const unseenFactor = 1.5;

export function isFixed({ fixed, surveyed }: Site): boolean {
  return fixed || surveyed !== null;
}

function sigmaOfM({ hdop, horizontalAccuracyM, satellites, mode }: Fix): number {
  const unstatedM = hdop || horizontalAccuracyM ? 0 : 2 * usualRangeErrorM;
  const statedM = Math.max((hdop ?? 0) * usualRangeErrorM, horizontalAccuracyM ?? 0, unstatedM, 1);
  // With no range to spare, a receiver cannot notice a reflected one.
  const unchecked = mode === 'fix2d' || (satellites !== null && satellites > 0 && satellites <= 4);
  return unchecked ? 2 * statedM : statedM;
}

/** The frame's fix, if it is a measurement of position. */
export function readFix({ epoch }: Frame): Reading | null {
  const fix = epoch?.fix;
  if (!fix || fix.mode === 'held' || fix.mode === 'deadReckoning' || epoch.signalsLost) return null;
  const { velNorthMps: northM, velEastMps: eastM } = fix;
  return {
    latitudeDeg: fix.latitudeDeg,
    longitudeDeg: fix.longitudeDeg,
    heightM: fix.mode === 'fix2d' ? null : fix.altitudeM,
    sigmaM: sigmaOfM(fix),
    // Exactly zero is what receivers write for a low speed, and loggers for an unknown one.
    velocity: northM === null || eastM === null || (northM === 0 && eastM === 0) ? null : { northM, eastM },
  };
}

export function readSolution({ place, fit, consistent }: Solution): Reading | null {
  if (!consistent || fit.redundancy === 0) return null;
  // A few residuals can be small by luck, however large the errors are.
  const rangeErrorM = Math.max(unseenFactor * fit.rangeErrorM, usualRangeErrorM * (0.5 + 2 / fit.redundancy ** 2));
  return {
    latitudeDeg: place.latitudeDeg,
    longitudeDeg: place.longitudeDeg,
    heightM: place.heightM,
    sigmaM: fit.dilution * rangeErrorM,
    velocity: null,
  };
}
