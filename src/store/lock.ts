// An open transaction on an empty database. The kernel ends it with its process, whatever the clock says, and it
// needs no room on the disk. The store's own file cannot serve, since others read that while a `watch` runs.
import { closeSync, existsSync, mkdirSync, openSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { FixwatchError, problemOf } from '../domain/errors.ts';
import { Database, resultCodeOf } from './database.ts';

/** The last holder may still be saving. */
const patienceMs = 6000;
/** Version 0.1.0 held a folder named `lock`, and touched it every second. */
const renewalMs = 1500;

const lockFileOf = (folder: string): string => join(folder, 'lock.db');

/** Null when another holds it. */
function lock(folder: string, waitMs: number): Database | null {
  const database = new Database(lockFileOf(folder), waitMs);
  try {
    database.exec('PRAGMA journal_mode = OFF; BEGIN EXCLUSIVE');
    return database;
  } catch (error) {
    database.close();
    if (resultCodeOf(error) === 'SQLITE_BUSY') return null;
    throw error;
  }
}

async function isHeldByFirstRelease(folder: string): Promise<boolean> {
  const touchedMs = (): number | undefined => statSync(join(folder, 'lock'), { throwIfNoEntry: false })?.mtimeMs;
  const beforeMs = touchedMs();
  if (beforeMs === undefined) return false;
  await sleep(renewalMs);
  if ((touchedMs() ?? beforeMs) !== beforeMs) return true;
  rmSync(join(folder, 'lock'), { recursive: true, force: true });
  return false;
}

export function isHeld(folder: string): boolean {
  if (!existsSync(lockFileOf(folder))) return false;
  const free = lock(folder, 0);
  free?.close();
  return free === null;
}

/** Creates the folder for its owner alone and locks it against other processes. The result unlocks it. */
export async function holdFolder(folder: string): Promise<() => void> {
  let held: Database | null;
  try {
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    // SQLite would not say why it cannot create a file.
    if (!existsSync(lockFileOf(folder))) closeSync(openSync(lockFileOf(folder), 'a', 0o600));
    held = (await isHeldByFirstRelease(folder)) ? null : lock(folder, patienceMs);
  } catch (error) {
    throw new FixwatchError('unavailable', `${folder}: ${problemOf(error)}`);
  }
  if (held === null)
    throw new FixwatchError('unavailable', `${folder}: another fixwatch is using this folder; give each its own`);
  return () => held.close();
}
