// `history.db` lies beside `state.db`, which is checked whole at each start and must stay small.
import { join } from 'node:path';
import type { Segment } from '../domain/records.ts';
import { secondsPerDay } from '../domain/time.ts';
import type { Database } from '../store/database.ts';

export const historyFileOf = (folder: string): string => join(folder, 'history.db');

export const dayMs: number = 1000 * secondsPerDay;
export const dayOf = (utcMs: number): number => Math.floor(utcMs / dayMs);

export const historyVersion = 1;

/**
 * `spans` joins the segments of a day that differ only in their measures, and `series` has those measures. Both begin
 * with the day, so that a period is one range and so is what has expired. A span without a position is in cell -1.
 * Names are JSON, and lists of them are as `listOf` writes them.
 */
export const createTables = `
  CREATE TABLE IF NOT EXISTS lines (
    id TEXT NOT NULL,
    revision INTEGER NOT NULL,
    at_ms REAL NOT NULL,
    time_s REAL NOT NULL,
    onset_ms REAL NOT NULL,
    resolved INTEGER NOT NULL,
    rank INTEGER NOT NULL,
    cause TEXT NOT NULL,
    devices TEXT NOT NULL,
    sites TEXT NOT NULL,
    latitude_deg REAL,
    longitude_deg REAL,
    line TEXT NOT NULL,
    UNIQUE (id, revision)
  );
  CREATE INDEX IF NOT EXISTS lines_in_order ON lines (at_ms, time_s, onset_ms, id, revision);
  CREATE TABLE IF NOT EXISTS devices (id INTEGER PRIMARY KEY, json TEXT NOT NULL UNIQUE);
  CREATE TABLE IF NOT EXISTS conditions (id INTEGER PRIMARY KEY, json TEXT NOT NULL UNIQUE);
  CREATE TABLE IF NOT EXISTS spans (
    day INTEGER, device INTEGER, condition INTEGER, cell_column INTEGER, cell_row INTEGER, from_ms INTEGER,
    to_ms INTEGER NOT NULL,
    time_error_s REAL,
    PRIMARY KEY (day, device, condition, cell_column, cell_row, from_ms)
  ) WITHOUT ROWID;
  CREATE TABLE IF NOT EXISTS series (
    day INTEGER, device INTEGER, from_ms INTEGER, time_ms INTEGER,
    to_ms INTEGER NOT NULL,
    condition INTEGER NOT NULL,
    time_error_s REAL,
    measures BLOB NOT NULL,
    PRIMARY KEY (day, device, from_ms, time_ms)
  ) WITHOUT ROWID;
  CREATE TABLE IF NOT EXISTS cursors (place TEXT PRIMARY KEY, next INTEGER NOT NULL);
  PRAGMA user_version = ${historyVersion};`;

/** What stays the same throughout a segment. There are few, so rows name them by number. */
export interface Condition extends Pick<Segment, 'kind' | 'site' | 'trust' | 'cause' | 'severity'> {
  /** Those that could judge it, sorted. */
  detectors: string[];
}

/** JSON holds no line break, so the list of one name is part of exactly those lists that have it. */
export function listOf(names: string[]): string {
  return `\n${names.map((name) => `${JSON.stringify(name)}\n`).join('')}`;
}

/** By id. */
export function dictionaryOf<Value>(database: Database, table: 'devices' | 'conditions'): Map<number, Value> {
  return new Map(
    database.tuples<[number, string]>(2, `SELECT id, json FROM ${table}`).map(([id, json]) => [id, JSON.parse(json)]),
  );
}

/** The days that have spans, oldest first, with one seek for each. */
export const daysWithSpans = `WITH RECURSIVE days(day) AS (
    SELECT min(day) FROM spans
    UNION ALL SELECT (SELECT min(day) FROM spans WHERE day > days.day) FROM days WHERE day IS NOT NULL)
  SELECT day FROM days WHERE day IS NOT NULL`;
