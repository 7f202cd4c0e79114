// The evidence folder as its readers see it: the stretches, and for each alarm an index of those that it needs.
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { readStretch, type Stretch } from './stretch.ts';

/** An alert line as JSON outputs write it, so that an upgrade leaves it as it was told. */
export interface AlertLineJson extends Record<string, unknown> {
  id: string;
  revision: number;
  state: string;
}

export interface KeptAlarm {
  id: string;
  device: string;
  lines: AlertLineJson[];
  /** In order. */
  stretches: string[];
  /** Those before the alarm, and those with a line. The others are the first to go when room is short. */
  vital: string[];
}

export interface Evidence {
  device: string;
  lines: AlertLineJson[];
  stretches: Iterable<Stretch> | AsyncIterable<Stretch>;
}

/** How much input is kept from before an alarm. */
export const leadInS = 300;
export const indexEnding = '.json';

export const evidenceFolderOf = (stateFolder: string): string => join(stateFolder, 'evidence');

function readIndex(folder: string, name: string): KeptAlarm[] {
  try {
    const alarm: KeptAlarm = JSON.parse(readFileSync(join(folder, name), 'utf8'));
    return [alarm.lines, alarm.stretches, alarm.vital].every((list) => list.length > 0) ? [alarm] : [];
  } catch (error) {
    // A loss of power can leave it empty, and its keeper may just have removed it.
    if (error instanceof SyntaxError || error instanceof TypeError || !existsSync(join(folder, name))) return [];
    throw error;
  }
}

/** Oldest first. */
export function keptAlarms(folder: string): KeptAlarm[] {
  return (existsSync(folder) ? readdirSync(folder) : [])
    .filter((name) => name.endsWith(indexEnding))
    .flatMap((name) => readIndex(folder, name))
    .sort((one, other) => one.stretches[0].localeCompare(other.stretches[0]));
}

export function keptEvidence(folder: string, { device, lines, stretches: names }: KeptAlarm): Evidence {
  function* stretches(): Generator<Stretch> {
    let unbroken: string | null = null;
    for (const name of names) {
      const stretch = existsSync(join(folder, name)) ? readStretch(join(folder, name)) : null;
      if (stretch === null) continue;
      yield { ...stretch, follows: unbroken !== null && stretch.previous === unbroken };
      unbroken = stretch.whole ? name : null;
    }
  }
  return { device, lines, stretches: stretches() };
}
