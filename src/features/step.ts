import type { Frame } from '../domain/records.ts';

/** Rows of numbers, one after the other. Null when the frame gives none, or a window has not filled yet. */
export type Rows = ArrayLike<number> | null;

/** One operator in front of a model: normalization, PCA, a sliding window. The first one is given null. */
export interface FeatureStep<State = unknown> {
  name: string;
  start(): State;
  /** The result is read after later frames have passed this step, so it must not be a buffer that is reused. */
  apply(state: State, rows: Rows, frame: Frame): Rows;
}
