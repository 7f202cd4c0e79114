import { once } from 'node:events';
import { Worker } from 'node:worker_threads';
import { packageFile } from '../../domain/package-files.ts';
import type { SupportVectors } from '../../inference/svm.ts';
import type { Examples } from '../dataset.ts';

export interface Problem extends Examples {
  cost: number;
  gamma: number;
}

export interface Solution extends Pick<SupportVectors, 'coefficients' | 'intercept'> {
  /** Of the examples that are support vectors. */
  indices: number[];
}

const idle: Worker[] = [];

function startWorker(): Worker {
  return new Worker(packageFile('dist/libsvm.worker.js'), { execArgv: [] });
}

/** Trains a C-SVM with a radial basis kernel, through libsvm. Both classes must be present. */
export async function solveSvm(
  { inputs, labels }: Examples,
  cost: number,
  gamma: number,
): Promise<Solution & SupportVectors> {
  const worker = idle.pop() ?? startWorker();
  worker.ref();
  worker.postMessage({ inputs, labels, cost, gamma } satisfies Problem);
  const [solution] = (await once(worker, 'message')) as [Solution];
  worker.unref();
  idle.push(worker);
  return { ...solution, gamma, vectors: solution.indices.map((index) => inputs[index]) };
}
