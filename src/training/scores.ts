import { attack, clean } from './dataset.ts';

export interface Scored {
  score: number;
  label: number;
}

export interface Confusion {
  caught: number;
  missed: number;
  falselyFlagged: number;
  passed: number;
}

export function confusionOf<Item extends Scored>(
  items: Iterable<Item>,
  thresholdOf: (item: Item) => number,
): Confusion {
  const confusion: Confusion = { caught: 0, missed: 0, falselyFlagged: 0, passed: 0 };
  for (const item of items) {
    const flagged = item.score >= thresholdOf(item);
    if (item.label === attack) confusion[flagged ? 'caught' : 'missed']++;
    if (item.label === clean) confusion[flagged ? 'falselyFlagged' : 'passed']++;
  }
  return confusion;
}

/** NaN where a figure has nothing to count. */
export function ratesOf({
  caught,
  missed,
  falselyFlagged,
  passed,
}: Confusion): Record<'accuracy' | 'precision' | 'recall' | 'f1' | 'falseShare', number> {
  return {
    accuracy: (caught + passed) / (caught + missed + falselyFlagged + passed),
    precision: caught / (caught + falselyFlagged),
    recall: caught / (caught + missed),
    f1: (2 * caught) / (2 * caught + missed + falselyFlagged),
    falseShare: falselyFlagged / (falselyFlagged + passed),
  };
}

export function balancedAccuracy(confusion: Confusion): number {
  const { recall, falseShare } = ratesOf(confusion);
  return (recall + 1 - falseShare) / 2 || 0;
}

/** Recall and precision as the threshold falls, thinned to what a plot can show. */
export function precisionRecall(items: Scored[]): [recall: number, precision: number][] {
  const ranked = items.toSorted((one, other) => other.score - one.score || 0);
  const attacks = ranked.filter(({ label }) => label === attack).length;
  const points: [number, number][] = [];
  let caught = 0;
  for (const [place, { score, label }] of ranked.entries()) {
    caught += label;
    if (score === ranked[place + 1]?.score) continue;
    const [recall, precision] = [caught / attacks, caught / (place + 1)];
    const [lastRecall, lastPrecision] = points.at(-1) ?? [-1, -1];
    if (recall - lastRecall + Math.abs(precision - lastPrecision) > 0.01) points.push([recall, precision]);
  }
  return points;
}
