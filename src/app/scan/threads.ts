import { statSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { Worker } from 'node:worker_threads';
import { packageFile } from '../../domain/package-files.ts';
import type { Scanned, Scanner, ScanSettings } from './scanner.ts';

/** A thread starts and warms up in about the time that this much takes to scan. */
const bytesPerThread = 2_000_000;

/** Null if any is a pipe. */
export function bytesOf(files: string[]): number | null {
  const stats = files.map((file) => statSync(file, { throwIfNoEntry: false }));
  if (files.includes('-') || stats.some((stat) => stat && !stat.isFile())) return null;
  return stats.reduce((sum, stat) => sum + (stat?.size ?? 0), 0);
}

/** How many threads to start beside the main one. Pipes can only be read where they were opened. */
export function extraThreadsFor(files: string[]): number {
  const bytes = bytesOf(files) ?? 0;
  return Math.max(0, Math.min(availableParallelism(), files.length, Math.floor(bytes / bytesPerThread)) - 1);
}

export function threadScanner(settings: ScanSettings, progress: (bytes: number) => void): Promise<Scanner> {
  const worker = new Worker(packageFile('dist/scan.worker.js'), { workerData: settings });
  let waiting: { resolve(answer: never): void; reject(error: unknown): void };
  function answer<T>(): Promise<T> {
    worker.ref();
    return new Promise<T>((resolve, reject) => {
      waiting = { resolve, reject };
    }).finally(() => worker.unref());
  }
  worker.on('message', (message) =>
    typeof message === 'number' ? progress(message) : waiting.resolve(message as never),
  );
  worker.on('error', (error) => waiting.reject(error));
  return answer().then(() => (file) => {
    worker.postMessage(file);
    return answer<Scanned>();
  });
}

/** Each scanner takes the next file when it is free. `take` gets the results in the order of the files. */
export async function shareOut(
  files: string[],
  scanners: Promise<Scanner>[],
  take: (result: Scanned) => void,
): Promise<void> {
  const finished = new Map<number, Scanned>();
  let started = 0;
  let taken = 0;
  await Promise.all(
    scanners.map(async (opening) => {
      const scanner = await opening;
      while (started < files.length) {
        const index = started++;
        finished.set(index, await scanner(files[index]));
        for (let next = finished.get(taken); next !== undefined; next = finished.get(taken)) {
          finished.delete(taken++);
          take(next);
        }
      }
    }),
  );
}
