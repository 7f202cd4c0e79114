// Reads the snapshots in state folders that another `watch` has written, and may still hold.
import { existsSync } from 'node:fs';
import { messageOf } from '../domain/errors.ts';
import { Database } from './database.ts';
import { fleetKey, type Snapshot, unpack } from './saved-state.ts';
import { databaseFileOf } from './tables.ts';

type Warn = (message: string) => void;

const patienceMs = 2000;

function rowsIn<Row>(folders: string[], warn: Warn, sql: string, key: string): Row[] {
  const files = folders.map(databaseFileOf).filter((file) => existsSync(file));
  return files.flatMap((file) => {
    try {
      const database = new Database(file, patienceMs);
      const rows = database.rows<Row>(sql, JSON.stringify(key));
      database.close();
      return rows;
    } catch (error) {
      warn(`cannot tell whether ${file} holds an open alert: ${messageOf(error)}`);
      return [];
    }
  });
}

export function snapshotsIn(folders: string[], device: string, warn: Warn): Snapshot[] {
  const rows = rowsIn<{ snapshot: ArrayBuffer }>(folders, warn, 'SELECT snapshot FROM snapshots WHERE key = ?', device);
  return rows.flatMap(({ snapshot }) => unpack<Snapshot>(Buffer.from(snapshot)) ?? []);
}

export function devicesIn(folders: string[], warn: Warn): string[] {
  const rows = rowsIn<{ key: string }>(folders, warn, 'SELECT key FROM snapshots WHERE key <> ?', fleetKey);
  return rows.map(({ key }) => JSON.parse(key));
}
