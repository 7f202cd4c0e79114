// From scores to a vote. Training judges its folds with the same rules, so that a card describes what is served.
import { clamp, quantile } from '../../domain/statistics.ts';
import { alarmNats } from '../../estimation/sequential-test.ts';

/** A spoofer has to forge four signals to move a fix. */
const forgedSignals = 4;
/** A vote crosses once this many scores in a row reach the threshold. */
const sustainedScores = 3;

/** The score that four of an epoch's signals reach. */
export function epochScore(signalScores: number[]): number {
  const { length } = signalScores;
  return length < forgedSignals
    ? Number.NEGATIVE_INFINITY
    : quantile(signalScores, (length - forgedSignals) / (length - 1));
}

/** Adds a score to the recent ones, and gives the level that all of them reach. */
export function sustain(recent: number[], score: number): number {
  if (recent.push(score) > sustainedScores) recent.shift();
  return recent.length < sustainedScores ? Number.NEGATIVE_INFINITY : Math.min(...recent);
}

/**
 * The tail of clean levels is close to exponential, so evidence is linear in the level: none at `quietScore`, which
 * clean data often reach, and an alarm at the threshold. Without a `quietScore` there is none below the threshold.
 */
export function evidenceNats(level: number, { threshold, quietScore = threshold }: Record<string, number>): number {
  if (level <= quietScore) return level < threshold ? 0 : alarmNats;
  return alarmNats * clamp((level - quietScore) / (threshold - quietScore), 0, 1.75);
}

/** The logarithm of the odds of an attack, from the network's two outputs. */
export function logOdds(outputs: ArrayLike<number>): number {
  return outputs[1] - outputs[0];
}
