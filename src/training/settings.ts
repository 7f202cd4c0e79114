import type { Random } from '../domain/random.ts';
import type { Preprocessing } from '../inference/model-folder.ts';
import type { Dataset } from './dataset.ts';
import type { Backend } from './tensorflow.ts';

export type MethodName = 'c-svm' | 'cnn-lstm';

/** `fixwatch train --help` describes each. */
export interface TrainingSettings {
  method: MethodName;
  seed: number;
  cause: 'spoofing' | 'jamming' | 'either';
  split: 'recording' | 'rows';
  folds: number;
  /** False votes per device-day for recordings, and the share of clean rows for a table. */
  budget: number;
  /** A score to vote at, in place of the one that the budget gives. */
  threshold?: number;
  maxRows: number;
  minCorrelation: number;
  smote: boolean;
  /** Below 1 the share of the variance to keep, from 1 the number of components, and 0 for no PCA. */
  components: number;
  window: number;
  epochs: number;
  /** 0 chooses by the number of rows. */
  batch: number;
  backend: Backend | 'auto';
  cost: number[];
  gamma: number[];
  maxVectors: number;
}

/** The papers' settings for a table. In rows from recordings a rare sign may be all that tells, so they keep more. */
export function withDefaults(
  given: Partial<TrainingSettings> & { method: MethodName },
  isTable: boolean,
): TrainingSettings {
  const network = given.method === 'cnn-lstm';
  const defaults: Omit<TrainingSettings, 'method'> = {
    seed: 1,
    cause: 'spoofing',
    split: 'recording',
    folds: given.split === 'rows' ? 10 : 5,
    budget: 0.01,
    maxRows: network ? 20_000 : 3000,
    minCorrelation: network && isTable ? 0.2 : 0,
    smote: network,
    components: isTable ? (network ? 0.91 : 0) : 0.99,
    window: network && !isTable ? 6 : 1,
    epochs: 30,
    batch: 0,
    backend: 'auto',
    cost: [1, 3, 10],
    gamma: [0.001, 0.01, 0.03, 0.1, 0.3, 1],
    maxVectors: isTable ? 256 : 64,
  };
  return { ...defaults, ...given };
}

/** One fit in progress. */
export interface Job {
  dataset: Dataset;
  settings: TrainingSettings;
  random: Random;
  progress(step: string): void;
}

export interface Curve {
  name: string;
  points: [x: number, y: number][];
}

export interface Fitted {
  preprocessing: Preprocessing;
  files: Record<string, Buffer | string>;
  /** Of one prepared window, on the kernels that serve it. Above 0 the model leans toward an attack. */
  score(input: ArrayLike<number>): number;
  /** For the card. */
  facts: Record<string, string | number>;
  learning: { x: string; y: string; curves: Curve[] };
}
