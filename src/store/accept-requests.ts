// `fixwatch accept` reaches a running `watch` through its database: no port is opened, and only those who could
// rewrite its state anyway can ask.
import { setTimeout as sleep } from 'node:timers/promises';
import { FixwatchError, messageOf } from '../domain/errors.ts';
import { Database } from './database.ts';
import { databaseFileOf } from './tables.ts';

const patienceMs = 20_000;

/** `accept` says whether it knows the device. */
export function answerRequests(database: Database, accept: (device: string) => boolean): void {
  const asked = 'SELECT rowid AS request, device FROM accept_requests WHERE known IS NULL';
  for (const { request, device } of database.rows<{ request: number; device: string }>(asked)) {
    database.run('UPDATE accept_requests SET known = ? WHERE rowid = ?', Number(accept(JSON.parse(device))), request);
  }
}

async function withDatabase<Result>(folder: string, work: (database: Database) => Promise<Result>): Promise<Result> {
  try {
    const database = new Database(databaseFileOf(folder), patienceMs);
    return await work(database).finally(() => database.close());
  } catch (error) {
    if (error instanceof FixwatchError) throw error;
    throw new FixwatchError(
      'unavailable',
      `cannot reach the watch of ${folder}; run this as its user, with room on its disk (${messageOf(error)})`,
    );
  }
}

export function hasSaved(folder: string, device: string): Promise<boolean> {
  return withDatabase(
    folder,
    async (database) => database.rows('SELECT 1 FROM snapshots WHERE key = ?', JSON.stringify(device)).length > 0,
  );
}

/** False when the `watch` of that folder does not know the device. */
export function askToAccept(folder: string, device: string): Promise<boolean> {
  return withDatabase(folder, async (database) => {
    const request = database.run('INSERT INTO accept_requests (device) VALUES (?)', JSON.stringify(device));
    try {
      for (const startMs = performance.now(); performance.now() - startMs < patienceMs; await sleep(100)) {
        const answered = 'SELECT known FROM accept_requests WHERE rowid = ? AND known IS NOT NULL';
        const [answer] = database.rows<{ known: number }>(answered, request);
        if (answer !== undefined) return answer.known === 1;
      }
      throw new FixwatchError('unavailable', `the watch of ${folder} does not answer; nothing was accepted`);
    } finally {
      database.run('DELETE FROM accept_requests WHERE rowid = ?', request);
    }
  });
}
