import type { Vote } from '../domain/records.ts';
import type { Check } from './check.ts';

/** For how long a statistic has been at its threshold. */
export interface Streak {
  sinceS: number | null;
  epochs: number;
}

export function startStreak(): Streak {
  return { sinceS: null, epochs: 0 };
}

/** True once `holds` has been true for `forS`, and in two epochs at least: one epoch may be a parser's mishap. */
export function lasts(streak: Streak, holds: boolean, timeS: number, forS: number): boolean {
  streak.sinceS = holds ? (streak.sinceS ?? timeS) : null;
  streak.epochs = holds ? streak.epochs + 1 : 0;
  return streak.sinceS !== null && streak.epochs >= 2 && timeS - streak.sinceS >= forS - 0.01;
}

/** A vote that crosses exactly when `confirmed`, whatever the statistic shows in this one epoch. */
export function confirmedVote(check: Check, statistic: number, threshold: number, confirmed: boolean): Vote {
  return check.vote(
    confirmed ? Math.max(statistic, threshold) : Math.min(Math.max(statistic, 0), 0.99 * threshold),
    threshold,
  );
}
