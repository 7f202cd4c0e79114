import { createHash } from 'node:crypto';
import { existsSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { isHeld } from '../store/lock.ts';

type Command = 'watch' | 'ingest';

export interface DefaultFolder {
  folder: string;
  /** The others that have served one of these sources, the latest first. */
  related: string[];
  /** Those of them whose last sources are all among these. */
  absorbed: string[];
  /** For its holder: notes that the folder now serves these sources. */
  claim(): void;
}

export function stateRoot(): string {
  return join(process.env.XDG_STATE_HOME || join(homedir(), '.local', 'state'), 'fixwatch');
}

/** Those that this user's commands have chosen by themselves. */
export function defaultFolders(command: Command): string[] {
  const root = stateRoot();
  const names = existsSync(root) ? readdirSync(root) : [];
  return names.filter((name) => name.startsWith(`${command}-`)).map((name) => join(root, name));
}

const digestOf = (names: string[]): string =>
  createHash('sha256').update(JSON.stringify(names.toSorted())).digest('hex').slice(0, 12);

/** One line for each set of sources that the folder has served, the latest last. It holds digests of their names. */
const logOf = (folder: string): string => join(folder, 'sources');

function servedBy(folder: string): { folder: string; sets: string[]; claimedMs: number } {
  const claimedMs = statSync(logOf(folder), { throwIfNoEntry: false })?.mtimeMs ?? 0;
  return { folder, sets: claimedMs > 0 ? readFileSync(logOf(folder), 'utf8').split('\n') : [], claimedMs };
}

/**
 * The folder that last served any of these sources, so that adding or dropping one costs the others nothing.
 * One that a process with other sources holds is passed over. Only commands of one `scope` share a folder.
 */
export function defaultStateFolder(command: Command, sources: string[], scope: string[] = []): DefaultFolder {
  const digests = sources.map((source) => digestOf([...scope, source])).toSorted();
  const set = digests.join(' ');
  const named = join(stateRoot(), `${command}-${digestOf([...scope, ...sources])}`);
  const related = defaultFolders(command)
    .map(servedBy)
    .filter(({ folder, sets }) => folder === named || digests.some((digest) => sets.join().includes(digest)))
    .sort((one, other) => other.claimedMs - one.claimedMs);
  const chosen = related.find(({ folder, sets }) => (sets.at(-1) ?? set) === set || !isHeld(folder));
  const folder = chosen?.folder ?? (existsSync(named) ? `${named}-${related.length}` : named);
  const others = related.filter((each) => each !== chosen);
  const isAbsorbed = (last = set): boolean => last.split(' ').every((digest) => digests.includes(digest));
  return {
    folder,
    related: others.map((other) => other.folder),
    absorbed: others.filter(({ sets }) => isAbsorbed(sets.at(-1))).map((other) => other.folder),
    claim() {
      const sets = [...(chosen?.sets ?? []).filter((each) => each !== set), set];
      try {
        // In place, so that a full disk cannot cost what the file held.
        writeFileSync(logOf(folder), sets.join('\n'), { flag: chosen?.sets.length ? 'r+' : 'w' });
      } catch {
        // Whoever saves to this disk says that it is full.
      }
    },
  };
}

/** A topology that lists the sources stands for them. */
export function namesOfSources(given: string[], labels: string[], topologyFile: string): string[] {
  return given.length > 0 ? labels : [resolve(topologyFile)];
}
