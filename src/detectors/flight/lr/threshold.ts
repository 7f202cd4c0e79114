import { clamp } from '../../../domain/statistics.ts';

/** The paper's E for one check: a margin times the largest deviation that no manoeuvre explained in normal flight. */
export interface LearnedThreshold {
  largestM: number;
  /** The largest of this period and of the last. They count only later, or a growing error would teach its own limit. */
  currentM: number;
  waitingM: number;
  periodStartS: number;
}

/** It stays above the rounding of positions, and a patient spoofer cannot teach it past the upper end. */
const leastM = 1;
export const widestM = 10;
const periodS = 4;
/** Per period; a peak is half forgotten after four minutes. */
const kept = 0.99;

export function startThreshold(): LearnedThreshold {
  return { largestM: 0, currentM: 0, waitingM: 0, periodStartS: 0 };
}

export function thresholdM({ largestM }: LearnedThreshold, margin: number): number {
  return clamp(margin * largestM, leastM, widestM);
}

export function learnDeviation(learned: LearnedThreshold, unexplainedM: number, timeS: number): void {
  learned.currentM = Math.max(learned.currentM, unexplainedM);
  if (timeS - learned.periodStartS < periodS) return;
  learned.largestM = Math.max(kept * learned.largestM, learned.waitingM);
  learned.waitingM = learned.currentM;
  learned.currentM = 0;
  learned.periodStartS = timeS;
}

/** What led up to a crossing was not normal flight. */
export function forgetRecent(learned: LearnedThreshold): void {
  learned.currentM = 0;
  learned.waitingM = 0;
}
