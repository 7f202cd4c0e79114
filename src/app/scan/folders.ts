import { readdirSync, realpathSync, statSync } from 'node:fs';
import { basename, join, resolve } from 'node:path';
import { FixwatchError, problemOf } from '../../domain/errors.ts';

export interface FoundFiles {
  files: string[];
  /** Files in folders whose names say that they are no recordings. */
  passedOver: string[];
  /** By file, for those in folders whose names alone would not tell them apart. */
  devices: Map<string, string>;
}

/** Any other file is read, so that a log of an unknown format cannot pass for a clean one. */
const companionName = /^(readme|licen[cs]e|notes|lastlog|thumbs|desktop)(\.(txt|db|ini))?$/i;
const companionEnding =
  /\.(md|pdf|html?|docx?|jpe?g|png|svg|tiff?|dng|mp4|mov|srt|params?|parm|plan|waypoints|km[lz]|geojson|gpx|ya?ml)$/i;

const byNumber = new Intl.Collator('en', { numeric: true }).compare;

function isFolder(path: string): boolean {
  try {
    return statSync(path).isDirectory();
  } catch {
    // Reading it as a file will say what is wrong.
    return false;
  }
}

function namesIn(folder: string): string[] {
  try {
    return readdirSync(folder).filter((name) => !name.startsWith('.'));
  } catch (error) {
    throw new FixwatchError('unreadable', `${folder}: cannot be listed: ${problemOf(error)}`);
  }
}

/** `visited` keeps a link from leading round in circles. */
function filesUnder(folder: string, visited: Set<string>): string[] {
  const real = realpathSync(folder);
  if (visited.has(real)) return [];
  visited.add(real);
  return namesIn(folder)
    .sort(byNumber)
    .map((name) => join(folder, name))
    .flatMap((path) => (isFolder(path) ? filesUnder(path, visited) : path));
}

/** Replaces each folder among the arguments by the files in it and below it, hidden ones and the scan's `outputs` apart. */
export function findFiles(paths: string[], outputs: (string | undefined)[] = []): FoundFiles {
  const own = outputs.flatMap((output) => (output === undefined ? [] : resolve(output)));
  const found: FoundFiles = { files: [], passedOver: [], devices: new Map() };
  const firstWithName = new Map<string, string>();
  for (const path of paths) {
    if (path === '-' || !isFolder(path)) {
      found.files.push(path);
      continue;
    }
    const before = found.files.length;
    for (const file of filesUnder(path, new Set())) {
      if (own.includes(resolve(file))) continue;
      const name = basename(file);
      if (companionName.test(name) || companionEnding.test(name)) {
        found.passedOver.push(file);
        continue;
      }
      found.files.push(file);
      const first = firstWithName.get(name);
      if (first === undefined) firstWithName.set(name, file);
      else found.devices.set(first, first).set(file, file);
    }
    if (found.files.length === before)
      throw new FixwatchError('bad-argument', `${path}: no recordings in this folder; name another, or a file`);
  }
  return found;
}
