import type { Random } from '../domain/random.ts';
import { attack, clean, type Dataset, groupBy } from './dataset.ts';
import type { TrainingSettings } from './settings.ts';

export interface Folds {
  /** `blocks` are stretches of consecutive rows, for data with too few recordings to hold whole ones out. */
  by: TrainingSettings['split'] | 'blocks';
  count: number;
  /** By row of the dataset. */
  foldOf: Uint8Array;
}

/** Each recording goes to the fold that has least of its classes so far. Null unless every fold leaves both to learn. */
function byRecording(dataset: Dataset, rows: number[], wanted: number, random: Random): Folds | null {
  const recordings = random.shuffle([...groupBy(rows, (row) => dataset.recordingOf(row)).values()]);
  const count = Math.min(wanted, recordings.length);
  const foldOf = new Uint8Array(dataset.labels.length);
  const held = Array.from({ length: count }, () => ({ [clean]: 0, [attack]: 0, rows: 0 }));
  for (const own of recordings) {
    const classes = ([clean, attack] as const).filter((label) => own.some((row) => dataset.labels[row] === label));
    const crowding = (fold: (typeof held)[number]): number =>
      classes.reduce((sum: number, label) => sum + fold[label], 0);
    const fold = held.reduce((best, next) =>
      (crowding(next) - crowding(best) || next.rows - best.rows) < 0 ? next : best,
    );
    for (const label of classes) fold[label]++;
    fold.rows += own.length;
    const index = held.indexOf(fold);
    for (const row of own) foldOf[row] = index;
  }
  const spread = ([clean, attack] as const).every((label) => held.filter((fold) => fold[label] > 0).length >= 2);
  return spread ? { by: 'recording', count, foldOf } : null;
}

/** Stratified: every fold gets its share of each class. */
export function assignFolds(
  dataset: Dataset,
  rows: number[],
  split: TrainingSettings['split'],
  count: number,
  random: Random,
): Folds {
  const whole = split === 'recording' ? byRecording(dataset, rows, count, random) : null;
  if (whole !== null) return whole;
  const foldOf = new Uint8Array(dataset.labels.length);
  for (const own of groupBy(rows, (row) => dataset.labels[row]).values()) {
    if (split === 'rows') random.shuffle(own);
    else own.sort((one, other) => one - other);
    for (const [place, row] of own.entries()) foldOf[row] = Math.floor((place * count) / own.length);
  }
  return { by: split === 'rows' ? 'rows' : 'blocks', count, foldOf };
}
