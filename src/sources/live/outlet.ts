import type { InputRecord } from '../../domain/records.ts';
import type { ReaderContext } from '../../formats/format.ts';
import type { ReadNotes, ReadOptions } from '../recording.ts';

/** Where one source puts what it reads. */
export interface Outlet extends Pick<ReaderContext, 'reject'> {
  signal: AbortSignal;
  readOptions: ReadOptions;
  notes: ReadNotes;
  /** A recording sets its own, before its first record. */
  session: string | null;
  emit(record: InputRecord): void;
  /** Waits while the consumer is behind. */
  room(most?: number): Promise<void>;
  notice(text: string): void;
}
