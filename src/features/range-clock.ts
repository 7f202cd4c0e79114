import type { Signal } from '../domain/records.ts';
import { fitLine } from './line-fit.ts';

/** The last ranges of a few satellites. They move at hundreds of metres a second, which makes them a clock. */
export interface RangeClock {
  satellites: string[];
  codes: string[];
  rangesM: number[];
  /** NaN until the signal has been seen twice in a row. */
  ratesMps: number[];
}

const mostSatellites = 10;
const fewestSatellites = 5;
/** Beyond this, ranges curve too much. */
const reachS = 60;

export function startRangeClock(): RangeClock {
  return { satellites: [], codes: [], rangesM: [], ratesMps: [] };
}

function placeOf(clock: RangeClock, { satellite, code }: Signal): number {
  const place = clock.satellites.indexOf(satellite);
  return place >= 0 && clock.codes[place] === code ? place : -1;
}

/** The clock after an epoch that came `stepS` after the last one with ranges. */
export function windRangeClock(clock: RangeClock, signals: Signal[], stepS: number): RangeClock {
  const next = startRangeClock();
  for (const signal of signals) {
    const { satellite, pseudorangeM } = signal;
    if (pseudorangeM === null || next.satellites.includes(satellite)) continue;
    const place = placeOf(clock, signal);
    next.satellites.push(satellite);
    next.codes.push(signal.code);
    next.rangesM.push(pseudorangeM);
    next.ratesMps.push(place < 0 || stepS > reachS ? Number.NaN : (pseudorangeM - clock.rangesM[place]) / stepS);
    if (next.satellites.length === mostSatellites) break;
  }
  return next.satellites.length > 0 ? next : clock;
}

/**
 * The time that has passed, as the slope of each range's change against its rate. A step of the receiver's clock
 * is common to all, and drops out. Null where the ranges do not tell.
 */
export function elapsedByRanges(clock: RangeClock, signals: Signal[]): number | null {
  const pairs = signals.flatMap((signal) => {
    const place = placeOf(clock, signal);
    if (place < 0 || signal.pseudorangeM === null || Number.isNaN(clock.ratesMps[place])) return [];
    return { x: clock.ratesMps[place], y: signal.pseudorangeM - clock.rangesM[place] };
  });
  if (pairs.length < fewestSatellites) return null;
  const { slope: elapsedS, slopeError } = fitLine(pairs);
  return slopeError < 0.03 + 0.01 * Math.abs(elapsedS) && Math.abs(elapsedS) <= reachS ? elapsedS : null;
}
