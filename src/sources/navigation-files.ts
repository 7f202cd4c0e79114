import { statSync } from 'node:fs';
import { FixwatchError } from '../domain/errors.ts';
import type { Navigation } from '../domain/records.ts';
import { type ReadOptions, readRecording } from './recording.ts';

export interface SortedFiles {
  recordings: string[];
  navigation: Navigation[];
}

/** The file's content if it is a navigation file. Reading stops at the first sign that it is not. */
async function navigationOf(file: string, options: ReadOptions): Promise<Navigation[] | null> {
  // A pipe can be read only once.
  if (!statSync(file, { throwIfNoEntry: false })?.isFile()) return null;
  const found: Navigation[] = [];
  try {
    for await (const batch of readRecording(file, options)) {
      for (const { navigation } of batch) {
        if (!navigation?.fromFile) return null;
        found.push(navigation);
      }
    }
  } catch (error) {
    if (error instanceof FixwatchError) return null;
    throw error;
  }
  return found.length > 0 ? found : null;
}

/** Sets the navigation files among the arguments apart, since they serve all the others. */
export async function sortFiles(files: string[], options: ReadOptions = {}): Promise<SortedFiles> {
  const sorted: SortedFiles = { recordings: [], navigation: [] };
  for (const file of files) {
    const navigation = files.length > 1 ? await navigationOf(file, options) : null;
    if (navigation === null) sorted.recordings.push(file);
    else sorted.navigation = sorted.navigation.concat(navigation);
  }
  return sorted;
}
