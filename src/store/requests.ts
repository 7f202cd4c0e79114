// `accept` and `maintenance` reach a running `watch` through its database: no port is opened, and only those who
// could rewrite its state anyway can ask.
import { setTimeout as sleep } from 'node:timers/promises';
import { FixwatchError, messageOf } from '../domain/errors.ts';
import type { Request } from '../domain/planned-work.ts';
import { Database } from './database.ts';
import { databaseFileOf } from './tables.ts';

const patienceMs = 20_000;

/** `grant` says whether it knows the device. */
export function answerRequests(database: Database, grant: (request: Request) => boolean): void {
  const asked = 'SELECT rowid AS row, request FROM requests WHERE known IS NULL';
  for (const { row, request } of database.rows<{ row: number; request: string }>(asked)) {
    database.run('UPDATE requests SET known = ? WHERE rowid = ?', Number(grant(JSON.parse(request))), row);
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
export function askWatch(folder: string, request: Request): Promise<boolean> {
  return withDatabase(folder, async (database) => {
    const row = database.run('INSERT INTO requests (request) VALUES (?)', JSON.stringify(request));
    try {
      for (const startMs = performance.now(); performance.now() - startMs < patienceMs; await sleep(100)) {
        const answered = 'SELECT known FROM requests WHERE rowid = ? AND known IS NOT NULL';
        const [answer] = database.rows<{ known: number }>(answered, row);
        if (answer !== undefined) return answer.known === 1;
      }
      throw new FixwatchError('unavailable', `the watch of ${folder} does not answer; nothing has changed`);
    } finally {
      database.run('DELETE FROM requests WHERE rowid = ?', row);
    }
  });
}
