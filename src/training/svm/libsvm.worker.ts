// libsvm-js ends its process on any unhandled rejection, so it gets a thread of its own.
import { createRequire } from 'node:module';
import { parentPort } from 'node:worker_threads';
import type { Problem, Solution } from './solver.ts';

interface Machine {
  train(inputs: number[][], labels: number[]): void;
  serializeModel(): string;
  getSVIndices(): number[];
  free(): void;
}

// It tries to fetch its own file as a URL unless streaming is absent, and warns when that fails.
Reflect.deleteProperty(Reflect.get(globalThis, 'WebAssembly'), 'instantiateStreaming');
const Libsvm: new (options: object) => Machine = await createRequire(import.meta.url)('libsvm-js/wasm');

function solve({ inputs, labels, cost, gamma }: Problem): Solution {
  const machine = new Libsvm({ cost, gamma, cacheSize: 40, quiet: true });
  machine.train(inputs, labels);
  const [header, vectors] = machine.serializeModel().split('\nSV\n');
  const indices = machine.getSVIndices();
  machine.free();
  // libsvm's decision value is positive for the label that it met first.
  const sign = header.includes('\nlabel 1') ? 1 : -1;
  return {
    indices,
    coefficients: vectors
      .trim()
      .split('\n')
      .map((line) => sign * Number.parseFloat(line)),
    intercept: -sign * Number(header.match(/\nrho (\S+)/)?.[1]),
  };
}

parentPort?.on('message', (problem: Problem) => parentPort?.postMessage(solve(problem)));
