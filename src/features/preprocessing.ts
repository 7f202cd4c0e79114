import type { Frame } from '../domain/records.ts';
import type { Preprocessing } from '../inference/model-folder.ts';
import type { FeatureStep } from './step.ts';

/** What the steps need to know of the model that judges a frame. */
export interface StepModel {
  features: readonly string[];
  preprocessing: Preprocessing;
  window: number;
}

/** Only asked about frames that gave rows. */
export type ModelChoice = (frame: Frame) => StepModel;

/** Keeps the chosen columns of rows that are `width` wide, as z-scores. An empty cell (NaN) becomes the mean. */
export function normalize(rows: ArrayLike<number>, width: number, preprocessing: Preprocessing): number[] {
  const { columns, means, deviations } = preprocessing;
  const scores = new Array<number>((rows.length / width) * columns.length);
  for (let first = 0, next = 0; first < rows.length; first += width) {
    for (let index = 0; index < columns.length; index++) {
      const score = (rows[first + columns[index]] - means[index]) / deviations[index];
      scores[next++] = Number.isNaN(score) ? 0 : score;
    }
  }
  return scores;
}

/** Normalized rows on the principal axes. */
export function project(rows: ArrayLike<number>, { axes }: Preprocessing): ArrayLike<number> {
  if (axes === null) return rows;
  const width = axes[0].length;
  const components: number[] = [];
  for (let first = 0; first < rows.length; first += width) {
    for (const axis of axes) {
      let sum = 0;
      for (let index = 0; index < width; index++) sum += axis[index] * rows[first + index];
      components.push(sum);
    }
  }
  return components;
}

export function normalization(modelOf: ModelChoice): FeatureStep<null> {
  return {
    name: 'normalization',
    start: () => null,
    apply(_, rows, frame) {
      if (rows === null) return null;
      const { features, preprocessing } = modelOf(frame);
      return normalize(rows, features.length, preprocessing);
    },
  };
}

export function principalComponents(modelOf: ModelChoice): FeatureStep<null> {
  return {
    name: 'pca',
    start: () => null,
    apply: (_, rows, frame) => rows && project(rows, modelOf(frame).preprocessing),
  };
}

/** The latest rows, oldest first. The first row stands in for those before it, so that judging starts at once. */
export function slidingWindow(modelOf: ModelChoice): FeatureStep<{ window: number[] }> {
  return {
    name: 'window',
    start: () => ({ window: [] }),
    apply(state, row, frame) {
      if (row === null) return null;
      const length = modelOf(frame).window * row.length;
      const { window } = state;
      // In place, since an array that lives until the next row is one that the garbage collector must move.
      const kept = Math.max(0, window.length - row.length);
      for (let index = 0; index < length; index++)
        window[index] = index < kept ? window[index + row.length] : row[index % row.length];
      return window.slice();
    },
  };
}
