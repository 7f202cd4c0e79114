// `fixwatch accept` reaches a running `watch` through files in its state folder: no port is opened, and only
// those who could rewrite its state anyway can ask.
import { randomUUID } from 'node:crypto';
import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { FixwatchError, messageOf } from '../../domain/errors.ts';

const patienceMs = 20_000;

const inboxOf = (stateFolder: string): string => join(stateFolder, 'accept');

/** Drops requests from before a restart, which must not close a later alert. The result answers new ones. */
export function openInbox(stateFolder: string, accept: (device: string) => boolean): () => void {
  const inbox = inboxOf(stateFolder);
  rmSync(inbox, { recursive: true, force: true });
  mkdirSync(inbox, { mode: 0o700 });
  return () => {
    for (const name of readdirSync(inbox).filter((file) => file.endsWith('.asked'))) {
      const request = join(inbox, name);
      const answer = accept(readFileSync(request, 'utf8')) ? 'accepted' : 'unknown';
      renameSync(request, request.replace(/asked$/, answer));
    }
  };
}

/** False when the `watch` of that folder does not know the device. */
export async function askToAccept(stateFolder: string, device: string): Promise<boolean> {
  const request = join(inboxOf(stateFolder), randomUUID());
  try {
    writeFileSync(request, device);
    renameSync(request, `${request}.asked`);
  } catch (error) {
    throw new FixwatchError('unavailable', `cannot reach the watch; run this as its user (${messageOf(error)})`);
  }
  try {
    for (const startMs = performance.now(); performance.now() - startMs < patienceMs; await sleep(100)) {
      if (existsSync(`${request}.accepted`)) return true;
      if (existsSync(`${request}.unknown`)) return false;
    }
    throw new FixwatchError('unavailable', `the watch of ${stateFolder} does not answer; nothing was accepted`);
  } finally {
    for (const stage of ['asked', 'accepted', 'unknown']) rmSync(`${request}.${stage}`, { force: true });
  }
}
