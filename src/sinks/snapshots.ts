// What is shown for a few moments, and not over time.
import type { Epoch, FrontEnd } from '../domain/records.ts';

export interface Sky {
  timeS: number;
  signals: Epoch['signals'];
}

export interface Spectra {
  timeS: number;
  /** Those with a spectrum. */
  frontEnds: FrontEnd[];
}

const everyS = 10;

export function skyOf(timeS: number, epoch: Epoch | null): Sky | null {
  return epoch && (epoch.signals.length > 0 || epoch.signalsLost) ? { timeS, signals: epoch.signals } : null;
}

export function spectraOf(timeS: number, epoch: Epoch | null): Spectra | null {
  const frontEnds = epoch?.health?.frontEnds.filter(({ spectrum }) => (spectrum?.levelsQuarterDb.length ?? 0) > 1);
  return frontEnds?.length ? { timeS, frontEnds } : null;
}

/** Keeps the last `most`, some seconds apart, so that one from before an onset is at hand. */
export function keepSparsely<Snapshot extends { timeS: number }>(kept: Snapshot[], next: Snapshot, most: number): void {
  if (!(Math.abs(next.timeS - (kept.at(-1)?.timeS ?? Number.NaN)) < everyS) && kept.push(next) > most) kept.shift();
}
