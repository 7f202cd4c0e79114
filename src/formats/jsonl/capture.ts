// A capture is JSON Lines of records as the pipeline got them. Its first line carries the format's version, as a field
// that the readers of plain records pass over.
import { FixwatchError } from '../../domain/errors.ts';
import type { InputRecord } from '../../domain/records.ts';

/** Version 1, of fixwatch 0.1.0, does not state itself, and its records are numbered anew as they are read. */
export const captureVersion = 2;

/** Records that keep their session and number, so that a replay bridges restarts and gives the same alert ids. */
export const captured: WeakSet<InputRecord> = new WeakSet();

/** Whether a line opens a capture. */
export function opensCapture(line: unknown): boolean {
  const stated = (line as { captureVersion?: unknown } | null)?.captureVersion;
  if (typeof stated === 'number' && stated > captureVersion)
    throw new FixwatchError('bad-state', `a newer fixwatch wrote this capture (version ${stated}); upgrade this one`);
  return stated !== undefined;
}
