import { type FileHandle, open } from 'node:fs/promises';
import { promisify } from 'node:util';
import { gzip } from 'node:zlib';
import { FixwatchError, messageOf } from '../../domain/errors.ts';
import type { InputRecord } from '../../domain/records.ts';
import { recordToJson } from '../../formats/jsonl/write.ts';
import { printProblem } from '../terminal.ts';

export interface Capture {
  write(records: InputRecord[]): Promise<void>;
  close(): Promise<void>;
}

/**
 * Keeps records as the pipeline gets them, with arrival times, site settings and time-outs, as JSON Lines.
 * Each batch is written whole, as a gzip member of its own in a `.gz` file, so a crash leaves a readable file.
 */
export async function openCapture(path: string): Promise<Capture> {
  let file: FileHandle;
  try {
    file = await open(path, 'wx');
  } catch (error) {
    const exists = (error as NodeJS.ErrnoException).code === 'EEXIST';
    throw new FixwatchError('bad-argument', `${path}: ${exists ? 'it exists; give a new name' : messageOf(error)}`);
  }
  const compressed = /\.gz$/i.test(path);
  let stopped = false;
  return {
    async write(records: InputRecord[]): Promise<void> {
      if (stopped) return;
      const text = records.map((record) => `${recordToJson(record)}\n`).join('');
      try {
        await file.appendFile(compressed ? await promisify(gzip)(text) : text);
      } catch (error) {
        // A full disk must not end the watch.
        stopped = true;
        printProblem(path, `recording has stopped: ${messageOf(error)}`);
      }
    },
    close: () => file.close(),
  };
}
