// Each answer of the history as text, for the server and the command alike.
import { existsSync } from 'node:fs';
import { alertJson } from '../domain/alerts.ts';
import { FixwatchError, messageOf } from '../domain/errors.ts';
import { geoJson } from '../export/geojson.ts';
import { kml } from '../export/kml.ts';
import { Database, resultCodeOf } from '../store/database.ts';
import { refuseNewerHistory } from './history-store.ts';
import { interferenceOf } from './interference.ts';
import { alertsOf, linesOf } from './lines.ts';
import { mapOf } from './map.ts';
import type { Query } from './query.ts';
import { reportCsv, reportOf } from './report.ts';
import { reportPage } from './report-page.ts';
import { seriesOfDevice } from './series.ts';
import { trustOf } from './trust.ts';

type Answer = (database: Database, query: Query) => string | Buffer;

const pageRows = 1000;
const json = (value: unknown): string => `${JSON.stringify(value)}\n`;

export const answers = {
  lines(database, { limit = pageRows, ...query }) {
    const lines = [...linesOf(database, { ...query, limit: limit + 1 })].flat();
    return json({ lines: lines.slice(0, limit).map(alertJson), more: lines.length > limit });
  },
  alerts: (database, { limit = pageRows, ...query }) => json(alertsOf(database, { ...query, limit })),
  trust: (database, query) => json(trustOf(database, query)),
  series: (database, query) => json(seriesOfDevice(database, query)),
  interference: (database, query) => json(interferenceOf(database, query)),
  geojson: (database, query) => mapOf(interferenceOf(database, query), geoJson),
  kml: (database, query) => mapOf(interferenceOf(database, query), kml),
  html: (database, query) => reportPage(reportOf(database, query)),
  csv: (database, query) => reportCsv(reportOf(database, query)),
} satisfies Record<string, Answer>;

export type Question = keyof typeof answers;

/** Turns SQLite's errors into advice. */
export function unreadable(file: string, error: unknown): unknown {
  if (resultCodeOf(error) === '' && !/unable to open/i.test(messageOf(error))) return error;
  return new FixwatchError('unavailable', `${file} cannot be read: ${messageOf(error)}`, { cause: error });
}

/** Beside its writer, if it has one. */
export function openHistoryFile(file: string): Database {
  if (!existsSync(file))
    throw new FixwatchError('unavailable', `${file}: no history is there, or this user may not read it`);
  const database = new Database(file, 5000);
  database.exec('PRAGMA query_only = ON; PRAGMA temp_store = MEMORY');
  refuseNewerHistory(database, file);
  return database;
}

/** From one state of the database. */
export function answer(database: Database, question: Question, query: Query): string | Buffer {
  database.exec('BEGIN');
  try {
    return answers[question](database, query);
  } finally {
    database.exec('ROLLBACK');
  }
}
