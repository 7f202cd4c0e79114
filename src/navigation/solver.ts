import { type Ecef, fromEcef, lengthOf, moved } from '../domain/geodesy.ts';
import type { Signal } from '../domain/records.ts';
import { type Fit, fitRanges, type Range } from './least-squares.ts';
import { satelliteState } from './orbit.ts';
import { orbitAt } from './orbit-store.ts';
import { moveAnchor, type Place, placeFrom, rangeOf, type Sky, startSky } from './sky.ts';

export interface Solver {
  sky: Sky;
  /** What must be added to the claimed time for the satellites to be where they were measured. */
  tagErrorS: number;
}

/** A position and clock from the L1 pseudoranges of GPS, QZSS and Galileo alone. */
export interface Solution {
  place: Place;
  fit: Fit;
  /** All that were measured, before any was left out. */
  ranges: Range[];
  excluded: number;
  /** The remaining ranges agree as well as ionosphere and multipath allow. */
  consistent: boolean;
}

/** Above this, a range error is more than ionosphere and ordinary multipath. */
export const consistentRangeErrorM = 10;
const minCn0DbHz = 22;
/** The sine of 8 degrees. Lower down, the models of the atmosphere fail. */
const minRise = 0.14;
/** Within this distance of the anchor, the linear equations are right to 2 cm. */
const anchorReachM = 1000;
const maxRounds = 10;
/** Wrong leap seconds, or a tag in another time scale. */
const maxTagErrorS = 60;

export function startSolver(): Solver {
  return { sky: startSky(), tagErrorS: 0 };
}

/** The first usable L1 signal of each satellite. */
function rangesOf(sky: Sky, signals: Signal[], tagS: number): Range[] {
  const ranges: Range[] = [];
  for (const signal of signals) {
    const { satellite, pseudorangeM } = signal;
    if (pseudorangeM === null || signal.code[0] !== '1' || (signal.cn0DbHz ?? minCn0DbHz) < minCn0DbHz) continue;
    if (!sky.orbits.has(satellite) || ranges.some((range) => range.satellite === satellite)) continue;
    const range = rangeOf(sky, signal, pseudorangeM, tagS);
    if (range !== null) ranges.push(range);
  }
  return ranges;
}

/** The ground under the middle of the tracked satellites is within a few thousand kilometres of the antenna. */
function placeUnder({ orbits }: Sky, signals: Signal[], gpsS: number): Place {
  const sumM: Ecef = [0, 0, 0];
  for (const { satellite } of signals) {
    const ephemeris = orbitAt(orbits, satellite, gpsS);
    if (ephemeris === null) continue;
    const { positionM } = satelliteState(ephemeris, gpsS);
    for (const axis of [0, 1, 2]) sumM[axis] += positionM[axis] || 0;
  }
  const { latitudeDeg, longitudeDeg } = fromEcef(sumM);
  return { latitudeDeg, longitudeDeg, heightM: 0 };
}

/** Leaves out the worst ranges, up to a third of them, until the rest agree. Otherwise it gives the fit of all. */
export function fitWithoutOutliers(ranges: Range[]): Fit | null {
  const whole = fitRanges(ranges);
  if (whole === null || whole.rangeErrorM <= consistentRangeErrorM) return whole;
  const kept = [...ranges];
  let fit = fitRanges(kept, { findWorst: true });
  while (fit !== null && fit.redundancy > 2 && 3 * (kept.length - 1) >= 2 * ranges.length) {
    kept.splice(fit.worst, 1);
    fit = fitRanges(kept, { findWorst: true });
    if (fit !== null && fit.rangeErrorM <= consistentRangeErrorM) return fit;
  }
  return whole;
}

/** The tag's error in whole seconds, where that alone explains why the ranges disagree. */
function explainingTagErrorS(ranges: Range[], fit: Fit): number {
  const freed = fit.redundancy >= 3 ? fitRanges(ranges, { freeTag: true }) : null;
  return freed !== null && freed.rangeErrorM < Math.max(consistentRangeErrorM, fit.rangeErrorM / 10) / 2
    ? Math.round(freed.tagErrorS)
    : 0;
}

/** Null for too few satellites with an ephemeris, or ranges that lead nowhere. */
export function solve(solver: Solver, signals: Signal[], gpsS: number): Solution | null {
  const { sky } = solver;
  let searching = sky.anchor === null;
  let anchor = sky.anchor ?? placeUnder(sky, signals, gpsS);
  for (let round = 0; round < maxRounds; round++) {
    if (anchor !== sky.anchor) moveAnchor(sky, anchor);
    const all = rangesOf(sky, signals, gpsS + solver.tagErrorS);
    const high = all.filter((range) => range.up >= minRise);
    // From a place that may be far off, the horizon says nothing yet.
    const ranges = searching || high.length < 4 ? all : high;
    const fit = fitWithoutOutliers(ranges);
    if (fit === null) break;
    // Ranges that disagree give a position that leaps about, and the anchor need not follow that.
    const far = lengthOf(fit.eastM, fit.northM, fit.upM) > anchorReachM + 10 * fit.rangeErrorM;
    if (far || searching) {
      if (far) anchor = placeFrom(anchor, fit.eastM, fit.northM, fit.upM);
      searching = far;
      continue;
    }
    const consistent = fit.rangeErrorM <= consistentRangeErrorM;
    const tagErrorS = consistent ? 0 : explainingTagErrorS(ranges, fit);
    if (tagErrorS !== 0 && Math.abs(solver.tagErrorS + tagErrorS) <= maxTagErrorS) {
      solver.tagErrorS += tagErrorS;
      continue;
    }
    const { latitudeDeg, longitudeDeg } = moved(anchor, fit.northM, fit.eastM);
    const excluded = ranges.length - fit.gpsCount - fit.galileoCount;
    return {
      place: { latitudeDeg, longitudeDeg, heightM: anchor.heightM + fit.upM },
      fit,
      ranges,
      excluded,
      consistent,
    };
  }
  if (searching) sky.anchor = null;
  return null;
}
