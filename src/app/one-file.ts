import { FixwatchError } from '../domain/errors.ts';
import { newReadNotes, type ReadNotes } from '../sources/recording.ts';
import { printNotes } from './terminal.ts';

/** For a command that reads one recording: its errors name the file, and what was skipped is told either way. */
export async function readingOneFile(file: string, read: (notes: ReadNotes) => Promise<void>): Promise<void> {
  const notes = newReadNotes();
  try {
    await read(notes);
  } catch (error) {
    throw error instanceof FixwatchError ? new FixwatchError(error.code, `${file}: ${error.message}`) : error;
  } finally {
    printNotes(file, notes);
  }
}
