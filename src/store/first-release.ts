// The state folder of version 0.1.0: a file for each device, and two journals for each sink.
import { existsSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { type Alert, newAlert } from '../domain/records.ts';
import { causeName } from '../domain/votes.ts';
import type { CorrelatorState } from '../fusion/correlation/correlator.ts';
import type { Contents } from './contents.ts';
import { type Snapshot, unpack } from './saved-state.ts';
import { storedLine } from './tables.ts';

type Mark = Pick<Alert, 'id' | 'revision' | 'state'>;
type Entry = { added: Alert } | { removed: [start: number, count: number] } | { known: Mark };

function filesIn(folder: string, pattern: RegExp): string[] {
  return existsSync(folder) ? readdirSync(folder).filter((name) => pattern.test(name)) : [];
}

/** A sink's `NAME.dropped.jsonl` is still in use. */
const journalsIn = (folder: string): string[] => filesIn(join(folder, 'sinks'), /^[^.]+(\.refused)?\.jsonl$/);

function entriesIn(file: string): Entry[] {
  return readFileSync(file, 'utf8')
    .split('\n')
    .flatMap((text) => {
      try {
        return [JSON.parse(text)];
      } catch {
        // A crash cut it short, so it was never reported as stored.
        return [];
      }
    });
}

/** `revisions` gets the latest of every alert that a sink has heard of. */
function linesIn(folder: string, revisions: Map<string, number>): Contents['lines'] {
  const lines = new Map<string, Contents['lines'][number]>();
  const nameOf = ({ id, revision }: Mark): string => `${id} ${revision}`;
  // Refused lines are older than those that were never offered.
  const refusedFirst = (name: string): number => Number(!name.includes('.refused.'));
  for (const name of journalsIn(folder).sort((one, other) => refusedFirst(one) - refusedFirst(other))) {
    const queue: Alert[] = [];
    for (const entry of entriesIn(join(folder, 'sinks', name))) {
      if ('removed' in entry) queue.splice(...entry.removed);
      if ('known' in entry) revisions.set(entry.known.id, entry.known.revision);
      if (!('added' in entry)) continue;
      queue.push(entry.added);
      if (!lines.has(nameOf(entry.added))) lines.set(nameOf(entry.added), { line: storedLine(entry.added), sinks: [] });
    }
    for (const line of queue) lines.get(nameOf(line))?.sinks.push(name.split('.')[0]);
  }
  // One sink's journal may begin later than another's, and an alert's lines must stay in order.
  const byAlert = new Map<string, Contents['lines']>();
  for (const entry of [...lines.values()].sort((one, other) => other.line.revision - one.line.revision))
    byAlert.set(entry.line.id, [...(byAlert.get(entry.line.id) ?? []), entry]);
  return [...lines.values()].flatMap(({ line }) => byAlert.get(line.id)?.pop() ?? []);
}

/** That version kept no delivered lines for long, but its correlator names every alarm. */
function alarmsWithoutSnapshot(snapshots: Snapshot[], revisions: Map<string, number>): Alert[] {
  const keys = new Set(snapshots.map(({ key }) => key));
  const correlator = snapshots.flatMap(({ stages }) => stages).find(([name]) => name === 'correlate')?.[2];
  return [...((correlator as CorrelatorState | undefined)?.troubled.values() ?? [])].flatMap(
    ({ device, site, alarm }) => {
      if (alarm === null || keys.has(device)) return [];
      const summary = `${device} was under alarm for ${causeName(alarm.cause)} when its saved state was lost.`;
      const revision = revisions.get(alarm.id) ?? 0;
      return newAlert({
        ...alarm,
        revision,
        state: 'firing',
        devices: [device],
        site,
        timeS: 0,
        onsetS: 0,
        summary,
        evidence: [],
      });
    },
  );
}

export function readFirstRelease(folder: string, warn: (message: string) => void): Contents {
  const snapshots = filesIn(join(folder, 'devices'), /\.state$/).flatMap((name) => {
    const file = join(folder, 'devices', name);
    const snapshot = unpack<Snapshot>(readFileSync(file));
    if (snapshot === null) warn(`${file} is damaged; its device starts without its baselines`);
    return snapshot ?? [];
  });
  const revisions = new Map<string, number>();
  const lines = linesIn(folder, revisions);
  const logged = new Set(lines.map(({ line }) => line.id));
  for (const line of alarmsWithoutSnapshot(snapshots, revisions))
    if (!logged.has(line.id)) lines.push({ line, sinks: [] });
  return { snapshots, lines };
}

/** Once the database holds all of it. */
export function removeFirstRelease(folder: string): void {
  for (const path of ['devices', 'accept', ...journalsIn(folder).map((name) => join('sinks', name))])
    rmSync(join(folder, path), { recursive: true, force: true });
}
