import { join } from 'node:path';
import { crc32 } from 'node:zlib';
import { FixwatchError } from '../domain/errors.ts';
import { type Alert, newAlert, newVote } from '../domain/records.ts';
import type { Database } from './database.ts';

const version = 1;
/** "FXW" and the version once more, so that a damaged version does not pass for a newer one. */
const applicationId = 0x46585700;

export const databaseFileOf = (folder: string): string => join(folder, 'state.db');

/**
 * `alert_lines` is the log. A sink's place in it is the set of lines that it has yet to take, and not one position,
 * because alarms overtake other lines. `snapshots.key` and `requests.request` hold JSON.
 */
export const createTables = `
  CREATE TABLE IF NOT EXISTS snapshots (key TEXT NOT NULL UNIQUE, snapshot BLOB NOT NULL);
  CREATE TABLE IF NOT EXISTS alert_lines (
    position INTEGER PRIMARY KEY,
    id TEXT NOT NULL,
    revision INTEGER NOT NULL,
    state TEXT NOT NULL,
    checksum INTEGER NOT NULL,
    line TEXT NOT NULL,
    UNIQUE (id, revision)
  );
  CREATE TABLE IF NOT EXISTS undelivered (position INTEGER NOT NULL, sink TEXT NOT NULL, UNIQUE (position, sink));
  CREATE TABLE IF NOT EXISTS requests (request TEXT NOT NULL, known INTEGER);
  PRAGMA user_version = ${version};
  PRAGMA application_id = ${applicationId + version};`;

/** The ids of the alerts whose latest line is not their end. */
export const openIds = `SELECT id FROM (SELECT id, state, max(revision) FROM alert_lines GROUP BY id) WHERE state = 'firing'`;

export const undeliveredIds = 'SELECT id FROM alert_lines JOIN undelivered USING (position)';

export function refuseNewer(database: Database, file: string): void {
  const stated = database.pragma('user_version') as number;
  if (stated > version && database.pragma('application_id') === applicationId + stated)
    throw new FixwatchError('bad-state', `${file} was written by a newer fixwatch; upgrade this one`);
}

/** Null for a repeat. */
export function insertLine(database: Database, line: Alert): number | null {
  const text = JSON.stringify(line);
  const sql = 'INSERT OR IGNORE INTO alert_lines (id, revision, state, checksum, line) VALUES (?, ?, ?, ?, ?)';
  return database.run(sql, line.id, line.revision, line.state, crc32(text), text);
}

/** Fields that have been added since it was stored get their defaults. */
export function storedLine(stored: Alert): Alert {
  return newAlert({ ...stored, evidence: stored.evidence.map(newVote) });
}
