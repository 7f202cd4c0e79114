import { createHash } from 'node:crypto';
import { existsSync, readdirSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';

export function stateRoot(): string {
  return join(process.env.XDG_STATE_HOME || join(homedir(), '.local', 'state'), 'fixwatch');
}

/** Those that this user's watches have chosen by themselves. */
export function defaultWatchFolders(): string[] {
  const root = stateRoot();
  const names = existsSync(root) ? readdirSync(root) : [];
  return names.filter((name) => name.startsWith('watch-')).map((name) => join(root, name));
}

/** The same for the same names, so that a restart finds its state and two processes do not share one. */
export function defaultStateFolder(command: 'watch' | 'ingest', names: string[]): string {
  const digest = createHash('sha256').update(JSON.stringify(names.toSorted())).digest('hex');
  return join(stateRoot(), `${command}-${digest.slice(0, 12)}`);
}

/** A topology that lists the sources stands for them, so that adding one does not cost the others their state. */
export function namesOfSources(given: string[], labels: string[], topologyFile: string): string[] {
  return given.length > 0 ? labels : [resolve(topologyFile)];
}
