import { epochScore, sustain } from '../detectors/learned/decision.ts';
import { secondsPerDay } from '../domain/time.ts';
import { slowFeedS } from '../estimation/estimator.ts';
import { attack, clean, type Dataset, unscored } from './dataset.ts';
import type { Scored } from './scores.ts';
import type { MethodName } from './settings.ts';

/** What the detector would vote on at one epoch of a recording; for a table, the score of one row. */
export interface Judgement extends Scored {
  row: number;
  /** False votes within one minute, or in one altered copy, count as one. In a table each row counts. Null where a vote does not count as false. */
  occasion: number | null;
  /** What it adds to the clean data that a budget applies to: days of a recording, or one row of a table. */
  exposure: number;
  injected?: boolean;
}

const occasionS = 60;
const aftermathS = 30;
/** Of the innocent events drawn, this share may get a vote: at their worst, some cannot be told from an attack. */
const passedShare = 0.005;
/** Where some may pass, the threshold keeps this far from the border: half of a machine's margin, or odds of 20 to 1. */
const leastAfterPassing: Record<MethodName, number> = { 'c-svm': 0.5, 'cnn-lstm': 3 };
/** Of the clean minutes, this share may show some evidence. */
const hintedShare = 0.01;

/** The labelled epochs, from the scores of all rows. */
export function judgementsOf(dataset: Dataset, scores: Float64Array, method: MethodName): Judgement[] {
  if (dataset.set === null) {
    return Array.from(dataset.labels, (label, row) => ({
      row,
      label,
      score: scores[row],
      occasion: row,
      exposure: Number(label === clean),
    }));
  }
  return dataset.series.flatMap(({ timesS, labels, injected, attacked }, index) => {
    const start = dataset.starts[index];
    // A receiver's altered copies stand in for canyons that its recording lacks; a flight's only repeat its own faults.
    const counts = !injected || (dataset.set?.kind === 'receiver' && !attacked);
    const judgements: Judgement[] = [];
    const recent: number[] = [];
    let attackAtS = Number.NEGATIVE_INFINITY;
    let occasion = { row: start, atS: timesS[0] };
    for (let first = 0, end = 1; first < timesS.length; first = end++) {
      while (end < timesS.length && timesS[end] === timesS[first]) end++;
      const row = start + first;
      const score = sustain(
        recent,
        method === 'c-svm' ? epochScore([...scores.subarray(row, start + end)]) : scores[row],
      );
      if (!injected && timesS[first] - occasion.atS >= occasionS) occasion = { row, atS: timesS[first] };
      const label = Math.max(...Array.from({ length: end - first }, (_, place) => labels[first + place]));
      if (label === attack) attackAtS = timesS[first];
      const counted = counts && timesS[first] - attackAtS > aftermathS ? occasion.row : null;
      const stepS = first === 0 || injected || label !== clean ? 0 : timesS[first] - timesS[first - 1];
      // A detector abstains on a slow feed, and through a gap.
      const exposure = stepS > slowFeedS ? 0 : stepS / secondsPerDay;
      if (label !== unscored) judgements.push({ row, label, score, occasion: counted, exposure, injected });
    }
    return judgements;
  });
}

export function exposureOf(judgements: Judgement[]): number {
  return judgements.reduce((sum, { exposure }) => sum + exposure, 0);
}

/** The highest clean judgement of each occasion, highest first. */
export function cleanPeaks(judgements: Judgement[]): Judgement[] {
  const peaks = new Map<number, Judgement>();
  for (const judgement of judgements) {
    const { label, occasion, score } = judgement;
    if (label !== clean || occasion === null) continue;
    if (score > (peaks.get(occasion)?.score ?? Number.NEGATIVE_INFINITY)) peaks.set(occasion, judgement);
  }
  return [...peaks.values()].sort((one, other) => other.score - one.score);
}

/** The lowest threshold at which the clean judgements keep the budget. */
export function thresholdFor(judgements: Judgement[], budget: number, method: MethodName): number {
  const peaks = cleanPeaks(judgements);
  function highestAfter(count: number, among: Judgement[]): number {
    return among[Math.min(Math.floor(count), among.length - 1)]?.score ?? Number.NEGATIVE_INFINITY;
  }
  const [copies, recorded] = [true, false].map((wanted) => peaks.filter(({ injected = false }) => injected === wanted));
  const highest = Math.max(
    highestAfter(budget * exposureOf(judgements), recorded),
    highestAfter(passedShare * copies.length, copies),
  );
  const highestToPass = Number.isFinite(highest) ? highest : 0;
  // Where clean data stay below the model's own border at 0, half of the gap is kept as a margin for other devices.
  const threshold = Math.max(highestToPass, highestToPass / 2) + 1e-4;
  return copies.length > 0 ? Math.max(threshold, leastAfterPassing[method]) : threshold;
}

/** The level at which evidence begins. It lies under the threshold, and if it can, not under the model's own border. */
export function quietScoreFor(judgements: Judgement[], threshold: number): number {
  const peaks = cleanPeaks(judgements);
  const often = peaks[Math.floor(hintedShare * peaks.length)]?.score ?? 0;
  return Math.min(Math.max(often, 0), threshold - 0.1);
}
