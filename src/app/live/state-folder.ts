import { createHash } from 'node:crypto';
import { mkdirSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { FixwatchError, problemOf } from '../../domain/errors.ts';

/** A holder renews its lock well within this time; after a crash, the next one waits it out. */
const lockLastsMs = 6000;

export function stateRoot(): string {
  return join(process.env.XDG_STATE_HOME || join(homedir(), '.local', 'state'), 'fixwatch');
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

export async function isHeld(folder: string): Promise<boolean> {
  const { check } = await import('proper-lockfile');
  return check(folder, { lockfilePath: join(folder, 'lock'), stale: lockLastsMs, realpath: false });
}

/** Creates the folder for its owner alone and locks it against other processes. The result unlocks it. */
export async function holdFolder(folder: string): Promise<() => Promise<void>> {
  const { lock } = await import('proper-lockfile');
  try {
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    const release = await lock(folder, {
      lockfilePath: join(folder, 'lock'),
      stale: lockLastsMs,
      update: 1000,
      retries: { retries: lockLastsMs / 250 + 8, factor: 1, minTimeout: 250 },
      // A pause or a step of the host's clock must not end the monitoring.
      onCompromised() {},
    });
    return () => release().catch(() => {});
  } catch (error) {
    const held = (error as NodeJS.ErrnoException).code === 'ELOCKED';
    const problem = held ? 'another fixwatch is using this folder; give each its own' : problemOf(error);
    throw new FixwatchError('unavailable', `${folder}: ${problem}`);
  }
}
