import { FixwatchError } from '../domain/errors.ts';
import { Random } from '../domain/random.ts';
import { attack, clean, type Dataset } from './dataset.ts';
import { columnsOf, varies } from './preparation.ts';
import { sampleLabelled } from './sampling.ts';
import { ascendingOrder } from './spearman.ts';

/** A sample of the dataset, by column. */
export interface Overview {
  columns: number[][];
  labels: number[];
}

const fewestPerClass = 20;
const overviewRows = 10_000;
const leakingAccuracy = 0.97;

/** Throws unless there is enough of both classes to learn and to validate. */
export function requireBothClasses(dataset: Dataset, folds: number): void {
  const [cleanRows, attackRows] = [clean, attack].map(
    (label) => dataset.where((row) => dataset.labels[row] === label).length,
  );
  const fewest = Math.max(fewestPerClass, folds);
  if (cleanRows + attackRows > 0 && cleanRows * attackRows === 0) {
    const [present, absent] = attackRows === 0 ? ['clean', 'attacks'] : ['attacks', 'clean data'];
    throw new FixwatchError(
      'bad-input',
      `only one class: all ${cleanRows + attackRows} rows are ${present}; add ${absent}, or check the labels`,
    );
  }
  if (Math.min(cleanRows, attackRows) < fewest) {
    throw new FixwatchError(
      'bad-input',
      `too few rows: ${cleanRows} clean and ${attackRows} of attacks; give at least ${fewest} of each`,
    );
  }
}

export function overviewOf(dataset: Dataset): Overview {
  const rows = sampleLabelled(dataset, [...dataset.labels.keys()], overviewRows, new Random(1));
  return { columns: columnsOf(dataset, rows), labels: rows.map((row) => dataset.labels[row]) };
}

/** The balanced accuracy of one column alone: by a single cut, or by ranges of values, as a clock or a place would tell. */
function accuracyAlone(values: number[], labels: number[]): number {
  const order = ascendingOrder(values);
  const attacks = labels.filter(Boolean).length;
  const weights = [-1 / (labels.length - attacks), 1 / attacks];
  const rangeRows = Math.max(10, order.length / 200);
  let [lead, bestCut, byRanges, rangeLead, rangeStart] = [0, 0, 0, 0, 0];
  for (const [place, row] of order.entries()) {
    lead += weights[labels[row]];
    if (values[row] === values[order[place + 1]]) continue;
    bestCut = Math.max(bestCut, Math.abs(lead));
    if (place - rangeStart < rangeRows && place < order.length - 1) continue;
    byRanges += Math.abs(lead - rangeLead);
    [rangeLead, rangeStart] = [lead, place];
  }
  return 0.5 + Math.max(bestCut / 2, byRanges / 4);
}

/** Warnings about columns that are constant or give the label away. */
export function auditColumns({ features, set }: Dataset, { columns, labels }: Overview): string[] {
  const constant = features.filter((_, index) => !varies(columns[index]));
  const advice =
    set === null
      ? '; if it tells when or where the row was recorded, leave it out with --drop'
      : '; check that the attacks are not too alike';
  const leaks = features.flatMap((name, index) => {
    const accuracy = accuracyAlone(columns[index], labels);
    return accuracy < leakingAccuracy
      ? []
      : [`column "${name}" alone gives the label away (${(100 * accuracy).toFixed(1)}% balanced accuracy)${advice}`];
  });
  return constant.length === 0 ? leaks : [`constant columns are left out: ${constant.join(', ')}`, ...leaks];
}
