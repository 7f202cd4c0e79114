import type { Settings } from '../domain/parameters.ts';
import type { Database } from '../store/database.ts';
import type { historyParameters } from '../topology/sections/history.ts';
import { dayMs, dayOf, daysWithSpans } from './tables.ts';

export type Retention = Settings<typeof historyParameters>;

/** The rest is for what comes before the next look. */
const usableShare = 0.9;
/** Each step takes a few milliseconds, so that monitoring goes on between them. */
const rowsPerStep = { series: 2000, spans: 2000, lines: 100 };
const keys = {
  series: 'day, device, from_ms, time_ms',
  spans: 'day, device, condition, cell_column, cell_row, from_ms',
};

function dropRows(database: Database, table: 'series' | 'spans', beforeDay: number): boolean {
  const oldest = `SELECT ${keys[table]} FROM ${table} WHERE day < ? ORDER BY ${keys[table]} LIMIT ${rowsPerStep[table]}`;
  return database.run(`DELETE FROM ${table} WHERE (${keys[table]}) IN (${oldest})`, beforeDay) !== null;
}

/** Whole alerts that have ended. */
function dropAlerts(database: Database, beforeDay: number): boolean {
  const oldest = `SELECT id FROM lines WHERE at_ms < ? AND resolved ORDER BY at_ms LIMIT ${rowsPerStep.lines}`;
  return database.run(`DELETE FROM lines WHERE id IN (${oldest})`, beforeDay * dayMs) !== null;
}

function dropBefore(database: Database, day: number): boolean {
  if (dropRows(database, 'series', day) || dropAlerts(database, day)) return true;
  if (!dropRows(database, 'spans', day)) return false;
  if (database.rows('SELECT 1 FROM spans WHERE day < ? LIMIT 1', day).length === 0) {
    database.exec(`DELETE FROM devices WHERE id NOT IN (SELECT DISTINCT device FROM spans);
      DELETE FROM conditions WHERE id NOT IN (SELECT DISTINCT condition FROM spans)`);
  }
  return true;
}

function dropOldest(database: Database, days: number[]): boolean {
  const newest = days.at(-1) ?? 0;
  if (dropRows(database, 'series', newest)) return true;
  const [{ atMs }] = database.rows<{ atMs: number | null }>(
    'SELECT (SELECT at_ms FROM lines WHERE resolved ORDER BY at_ms LIMIT 1) AS atMs',
  );
  const oldest = Math.min(...days.slice(0, 1), atMs === null ? Number.POSITIVE_INFINITY : dayOf(atMs));
  return Number.isFinite(oldest) && dropBefore(database, oldest + 1);
}

/**
 * Drops a little of what is too old or too much, and says whether there may be more. It counts the days that hold
 * data, and reads no clock: a host that follows a spoofer into next year must not lose its history.
 */
export function pruneStep(database: Database, { keepDays, maxMegabytes }: Retention): boolean {
  const [days] = database.columns<[number]>(1, daysWithSpans);
  const firstKept = days.at(-Math.ceil(keepDays));
  if (firstKept !== undefined && dropBefore(database, firstKept)) return true;
  const [pages, free, pageBytes] = ['page_count', 'freelist_count', 'page_size'].map((name) =>
    Number(database.pragma(name)),
  );
  const mostPages = (1e6 * maxMegabytes) / pageBytes;
  if (pages - free > usableShare * mostPages && dropOldest(database, days)) return true;
  if (pages <= mostPages || free === 0) return false;
  database.exec('PRAGMA incremental_vacuum(500)');
  return Number(database.pragma('page_count')) < pages;
}
