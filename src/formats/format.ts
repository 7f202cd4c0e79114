import { FixwatchError } from '../domain/errors.ts';
import type { InputRecord } from '../domain/records.ts';

export const defaultMaxDevices = 10_000;
/** Several times what a receiver of all constellations and bands tracks. */
export const maxSignalsPerEpoch = 1024;

export function tooManyDevices(limit: number): FixwatchError {
  return new FixwatchError('limit-exceeded', `the file names more than ${limit} devices; split it`);
}

export interface Arrival {
  monotonicS: number;
  receivedAtMs: number;
}

export interface ReaderContext {
  /** The name of the file or link: the device's id, or the start of it (`link/7`) where the data names several. */
  device: string;
  /** A UTC time near the data's, for formats with no full date: the user's word for a file, the wall clock for a live feed. */
  nearTimeMs: number | null;
  /** The name or path of a column mapping, for CSV. */
  mapping: string | null;
  /** When the bytes now being read arrived. Null for a file. */
  arrival: Arrival | null;
  /** The source fills in session and sequence, and the arrival where the reader gives none. */
  emit(record: InputRecord): void;
  /** Counts skipped data. `reason` is one of a few fixed phrases, since it becomes a metric label. */
  reject(reason: string, count?: number): void;
  /** Something for the user to know, such as a truncated file. Repeats are dropped. */
  warn(message: string): void;
  /** Counts a message by its name in the specification, for `doctor`. */
  saw(messageName: string): void;
}

/**
 * Turns bytes into records, in constant memory, with the same result wherever the chunks are cut.
 * Bad data is counted; only input that cannot be read at all throws, and then a FixwatchError.
 */
export interface Reader {
  push(chunk: Buffer): void;
  /** A live link has gone quiet: emit the epoch that was waiting for the next one to begin. */
  idle?(): void;
  end(): void;
}

export interface Format {
  name: string;
  /** Its messages do not say whose they are, so a link can carry only one sender's. */
  anonymous?: true;
  /** From 0 (not this format) to 1 (its magic number), given up to 64 KiB from the start. Must be cheap. */
  recognize(head: Buffer): number;
  /** Imports the reader only now, which keeps start-up short. */
  open(context: ReaderContext, head: Buffer): Promise<Reader>;
}
