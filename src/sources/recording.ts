import { basename } from 'node:path';
import { dropImpossibleValues } from '../domain/bounds.ts';
import { FixwatchError } from '../domain/errors.ts';
import { wellFormed } from '../domain/names.ts';
import type { InputRecord } from '../domain/records.ts';
import { Calendar } from '../formats/calendar.ts';
import { defaultMaxDevices, type ReaderContext, tooManyDevices } from '../formats/format.ts';
import { formats, headBytes, recognizeFormat } from '../formats/registry.ts';
import { fileBytes, peek } from './bytes.ts';

export interface ReadOptions {
  device?: string;
  /** UTC milliseconds near the data, for formats with no full date. */
  date?: number;
  mapping?: string;
  /** A file that names more is refused. */
  maxDevices?: number;
  progress?(bytes: number): void;
}

/** What a reader met beside the records. */
export interface ReadNotes {
  format: string | null;
  warnings: Set<string>;
  rejects: Map<string, number>;
  messages: Map<string, number>;
}

const maxNotes = 500;
/** The records of a slice this small are used and gone before the garbage collector has to move them. */
const sliceBytes = 32_768;

export function newReadNotes(): ReadNotes {
  return { format: null, warnings: new Set(), rejects: new Map(), messages: new Map() };
}

function tally(counts: Map<string, number>, name: string, count: number): void {
  const before = counts.get(name);
  if (before !== undefined || counts.size < maxNotes) counts.set(name, (before ?? 0) + count);
}

export function readerContext(
  device: string,
  options: ReadOptions,
  notes: ReadNotes,
  emit: (record: InputRecord) => void,
): ReaderContext {
  const calendar = new Calendar();
  const context: ReaderContext = {
    device,
    nearTimeMs: options.date ?? null,
    mapping: options.mapping ?? null,
    arrival: null,
    emit(record: InputRecord): void {
      const dropped = dropImpossibleValues(record);
      if (dropped > 0) context.reject('impossible value', dropped);
      calendar.mend(record);
      record.device = wellFormed(record.device);
      emit(record);
    },
    reject: (reason, count = 1) => tally(notes.rejects, reason, count),
    warn: (message) => notes.warnings.size < maxNotes && notes.warnings.add(message),
    saw: (name) => tally(notes.messages, name, 1),
  };
  return context;
}

/** The file's name, without folder and compression. */
export function deviceOfFile(path: string): string {
  return path === '-' ? 'stdin' : basename(path).replace(/\.(gz|z)$/i, '');
}

/** A file's records, in batches and not yet stamped. Its errors do not name the file; the caller does. */
export async function* readRecording(
  path: string,
  options: ReadOptions = {},
  notes: ReadNotes = newReadNotes(),
): AsyncGenerator<InputRecord[]> {
  let batch: InputRecord[] = [];
  const { maxDevices = defaultMaxDevices } = options;
  const devices = new Set<string>();
  const context = readerContext(options.device ?? deviceOfFile(path), options, notes, (record) => {
    if (record.device !== batch.at(-1)?.device && devices.add(record.device).size > maxDevices)
      throw tooManyDevices(maxDevices);
    batch.push(record);
  });
  const [start, chunks] = await peek(await fileBytes(path, context.warn, options.progress), headBytes);
  if (start.length === 0) throw new FixwatchError('bad-input', [...notes.warnings][0] ?? 'the file is empty');
  const head = start.subarray(0, headBytes);
  const format = recognizeFormat(head);
  if (format === null) {
    const names = formats.map(({ name }) => name).join(', ');
    throw new FixwatchError('unknown-format', `unknown format; fixwatch reads ${names} (see docs/inputs.md)`);
  }
  notes.format = format.name;
  const reader = await format.open(context, head);
  try {
    for await (const chunk of chunks) {
      for (let at = 0; at < chunk.length; at += sliceBytes) {
        reader.push(chunk.subarray(at, at + sliceBytes));
        if (batch.length === 0) continue;
        yield batch;
        batch = [];
      }
    }
    reader.end();
  } finally {
    // What was read before an error still counts.
    if (batch.length > 0) yield batch;
  }
}

/** For tests and offline tools, which can hold a whole recording. */
export async function readAll(path: string, options?: ReadOptions, notes?: ReadNotes): Promise<InputRecord[]> {
  const batches: InputRecord[][] = [];
  for await (const batch of readRecording(path, options, notes)) batches.push(batch);
  return batches.flat();
}
