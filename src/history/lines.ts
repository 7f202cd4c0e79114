// Questions about alerts.
import { alarmGravity } from '../domain/alerts.ts';
import type { Alert } from '../domain/records.ts';
import type { Database } from '../store/database.ts';
import { storedLine } from '../store/tables.ts';
import { inBox, periodOf, type Query } from './query.ts';
import { listOf } from './tables.ts';
import type { AlertsView } from './views.ts';

const parsed = (text: string): Alert => storedLine(JSON.parse(text));

/** Within one frame, an alert ends before the next one opens. */
const inOrder = `at_ms, time_s, CASE WHEN resolved THEN EXISTS (
    SELECT 1 FROM lines AS own WHERE own.id = lines.id AND NOT own.resolved AND +own.at_ms = lines.at_ms
  ) ELSE 1 END, onset_ms, id, revision`;

/** All but the period. */
function filterOf({ id, device, site, cause, level, bbox }: Query): { sql: string; values: string[] } {
  const tests = [
    ...(id === undefined ? [] : [['id = ?', id]]),
    ...(device === undefined ? [] : [['instr(devices, ?)', listOf([device])]]),
    ...(site === undefined ? [] : [['instr(sites, ?)', listOf([site])]]),
    ...(cause === undefined ? [] : [['cause = ?', cause]]),
  ];
  const place = bbox === undefined ? '1' : inBox(bbox, 'longitude_deg', 'latitude_deg');
  const grave = level === undefined ? '1' : `rank >= ${alarmGravity}`;
  return { sql: [...tests.map(([sql]) => sql), place, grave].join(' AND '), values: tests.map(([, value]) => value) };
}

/** Oldest first, in pages. They come from one state of the database only if the caller holds a transaction. */
export function* lineTextsOf(database: Database, query: Query): Generator<string[]> {
  const { sql, values } = filterOf(query);
  const [found] = database.columns<[number]>(
    1,
    `SELECT rowid FROM lines WHERE at_ms >= ? AND at_ms < ? AND ${sql} ORDER BY ${inOrder} LIMIT ? OFFSET ?`,
    ...[...periodOf(query), ...values, query.limit ?? -1, query.offset ?? 0],
  );
  for (let start = 0; start < found.length; start += 200) {
    const page = JSON.stringify(found.slice(start, start + 200));
    const texts = 'SELECT line FROM json_each(?) AS page JOIN lines ON lines.rowid = page.value ORDER BY page.key';
    yield database.rows<{ line: string }>(texts, page).map(({ line }) => line);
  }
}

export function* linesOf(database: Database, query: Query): Generator<Alert[]> {
  for (const texts of lineTextsOf(database, query)) yield texts.map(parsed);
}

/** Those that were open at some time of the period, and that have a line which fits the rest of the query. */
export function alertsOf(database: Database, query: Query): AlertsView {
  const { sql, values } = filterOf(query);
  const [fromMs, toMs] = periodOf(query);
  const { limit = 1e9, offset = 0 } = query;
  // A vendor's flag or an unrelated warning may have stood for hours before anything happened.
  const found = `SELECT id, count(*) AS lines, max(CASE WHEN resolved THEN at_ms END) AS endAtMs,
      coalesce(min(CASE WHEN rank >= ${alarmGravity} THEN onset_ms END), min(CASE WHEN rank > 0 THEN onset_ms END), min(onset_ms)) AS onsetAtMs
    FROM lines GROUP BY id HAVING max(${sql}) AND onsetAtMs < ? AND coalesce(endAtMs >= ?, 1)
    ORDER BY onsetAtMs DESC, id LIMIT ? OFFSET ?`;
  const first = (order: string): string => `(SELECT line FROM lines WHERE id = found.id ORDER BY ${order} LIMIT 1)`;
  const rows = database.rows<{
    lines: number;
    endAtMs: number | null;
    onsetAtMs: number;
    latest: string;
    worst: string;
  }>(
    `SELECT lines, endAtMs, onsetAtMs, ${first('revision DESC')} AS latest, ${first('rank DESC, revision DESC')} AS worst
      FROM (${found}) AS found ORDER BY onsetAtMs DESC, id`,
    ...[...values, toMs, fromMs, limit + 1, offset],
  );
  const alerts = rows.slice(0, limit).map((row) => ({ ...row, latest: parsed(row.latest), worst: parsed(row.worst) }));
  return { alerts, more: rows.length > limit };
}
