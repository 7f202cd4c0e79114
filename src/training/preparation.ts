import { PCA } from 'ml-pca';
import { FixwatchError } from '../domain/errors.ts';
import { mean } from '../domain/statistics.ts';
import { project, zScores } from '../features/preprocessing.ts';
import type { Preprocessing } from '../inference/model-folder.ts';
import type { Dataset, Examples } from './dataset.ts';
import type { Job } from './settings.ts';
import { svmSmote } from './smote.ts';
import { spearman } from './spearman.ts';

/** Each feature's values in these rows, with the mean in place of empty cells. */
export function columnsOf(dataset: Dataset, rows: number[]): number[][] {
  const table = rows.map((row) => dataset.window(row));
  return dataset.features.map((_, column) => {
    const values = table.map((row) => row[column]);
    const present = values.filter((value) => !Number.isNaN(value));
    const filler = present.length === 0 ? 0 : varies(present) ? mean(present) : present[0];
    return values.map((value) => (Number.isNaN(value) ? filler : value));
  });
}

export function varies(values: number[]): boolean {
  return values.some((value) => value !== values[0]);
}

/** Drops the constant columns and those too weakly correlated with the label, and scales the rest. */
export function fitScaling(columns: number[][], labels: number[], minCorrelation: number): Preprocessing {
  const kept = [...columns.keys()].filter(
    (index) =>
      varies(columns[index]) && (minCorrelation === 0 || Math.abs(spearman(columns[index], labels)) >= minCorrelation),
  );
  if (kept.length === 0) {
    const cause = `no column varies and reaches a Spearman correlation of ${minCorrelation} with the label`;
    throw new FixwatchError('bad-input', `${cause}; lower --min-correlation or add data`);
  }
  const means = kept.map((index) => mean(columns[index]));
  const deviations = kept.map((index, place) =>
    Math.sqrt(mean(columns[index].map((value) => (value - means[place]) ** 2))),
  );
  return { columns: kept, means, deviations, axes: null };
}

/** All principal axes, and the share of the variance along each. */
export function principalAxes(rows: number[][]): { axes: number[][]; shares: number[] } {
  const analysis = new PCA(rows, { method: 'covarianceMatrix' });
  return { axes: analysis.getEigenvectors().transpose().to2DArray(), shares: analysis.getExplainedVariance() };
}

/** `wanted` is a count, or below 1 the share of the variance to keep. */
export function componentCount(shares: number[], wanted: number): number {
  let [count, kept] = [0, 0];
  while (count < shares.length && (wanted < 1 ? kept : count) < wanted) kept += shares[count++];
  return count;
}

/** What a model is given for a row of the dataset. */
export function inputOf(dataset: Dataset, row: number, window: number, preprocessing: Preprocessing): number[] {
  const { columns, means, deviations, axes } = preprocessing;
  const scaling = { columns, means, deviations, width: dataset.features.length };
  return project(zScores(dataset.window(row, window), scaling), axes) as number[];
}

export function examplesOf({ dataset, settings }: Job, rows: number[], preprocessing: Preprocessing): Examples {
  const inputs = rows.map((row) => inputOf(dataset, row, settings.window, preprocessing));
  return { inputs, labels: rows.map((row) => dataset.labels[row]) };
}

/**
 * Selection, scaling, SVM-SMOTE and PCA, fitted to these rows alone. Scaling comes before SMOTE, since otherwise
 * the column with the largest unit would decide which rows are neighbours.
 */
export async function prepare(job: Job, rows: number[]): Promise<Examples & { preprocessing: Preprocessing }> {
  const { dataset, settings, random } = job;
  const given = rows.map((row) => dataset.labels[row]);
  const scaling = fitScaling(columnsOf(dataset, rows), given, settings.minCorrelation);
  const scaled = examplesOf(job, rows, scaling);
  if (settings.smote) job.progress('SVM-SMOTE');
  const { inputs, labels } = settings.smote ? await svmSmote(scaled, random) : scaled;
  if (settings.components === 0) return { inputs, labels, preprocessing: scaling };
  const { axes, shares } = principalAxes(inputs.map((window) => window.slice(-scaling.columns.length)));
  const preprocessing = { ...scaling, axes: axes.slice(0, componentCount(shares, settings.components)) };
  return { inputs: inputs.map((window) => project(window, preprocessing.axes) as number[]), labels, preprocessing };
}
