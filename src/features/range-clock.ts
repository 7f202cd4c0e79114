import type { Signal } from '../domain/records.ts';
import { fitLine } from '../estimation/line-fit.ts';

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

/** The clock that is being wound. Copying from it leaves the garbage collector nothing that outlives an epoch. */
const next = startRangeClock();

/** Takes an epoch that came `stepS` after the last one with ranges, or NaN if that is not known. False if it has none. */
export function windRangeClock(clock: RangeClock, signals: Signal[], stepS: number): boolean {
  let count = 0;
  for (const signal of signals) {
    const { satellite, pseudorangeM } = signal;
    if (pseudorangeM === null) continue;
    next.satellites[count] = satellite;
    if (next.satellites.indexOf(satellite) < count) continue;
    const place = placeOf(clock, signal);
    next.codes[count] = signal.code;
    next.rangesM[count] = pseudorangeM;
    next.ratesMps[count] = place < 0 || stepS > reachS ? Number.NaN : (pseudorangeM - clock.rangesM[place]) / stepS;
    if (++count === mostSatellites) break;
  }
  if (count === 0) return false;
  if (clock.satellites.length > count) for (const list of Object.values(clock)) list.length = count;
  for (let place = 0; place < count; place++) {
    if (clock.satellites[place] !== next.satellites[place]) clock.satellites[place] = next.satellites[place];
    if (clock.codes[place] !== next.codes[place]) clock.codes[place] = next.codes[place];
    clock.rangesM[place] = next.rangesM[place];
    clock.ratesMps[place] = next.ratesMps[place];
  }
  return true;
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
