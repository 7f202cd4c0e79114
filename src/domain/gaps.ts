// What counts as time without data, in the terminal, the report and the console alike.

export type Span = [fromS: number, toS: number];

/** Feeds drop a few epochs in a row. */
const missedEpochs = 3;
const shortestGapS = 5;
/** A feed's first step is taken for its interval, however long it is. */
const longestIntervalS = 300;
/** Shorter gaps are drawn, and leave the verdict alone. */
const notableGapS = 60;
const notableGapShare = 0.05;

/** Follows one device's timeline. */
export class Gaps {
  #lastS = Number.NaN;
  #intervalS = 0;
  /** The length of all gaps so far. */
  totalS = 0;

  /** When the next record is due. */
  get dueS(): number {
    return this.#lastS + this.#intervalS;
  }

  /** Gives the gap that ends at `timeS`, if there is one. */
  add(timeS: number, intervalS: number): Span | null {
    const [stepS, fromS] = [timeS - this.#lastS, Math.min(this.dueS, timeS)];
    this.#lastS = timeS;
    this.#intervalS = Math.min(intervalS, longestIntervalS);
    if (!(stepS > Math.max(shortestGapS, missedEpochs * this.#intervalS))) return null;
    this.totalS += timeS - fromS;
    return [fromS, timeS];
  }
}

export function areNotable(gapsS: number, durationS: number): boolean {
  return gapsS > 0 && gapsS >= Math.min(notableGapS, notableGapShare * durationS);
}
