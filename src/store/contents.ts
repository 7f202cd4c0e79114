import { crc32 } from 'node:zlib';
import { FixwatchError } from '../domain/errors.ts';
import type { Alert } from '../domain/records.ts';
import type { Database } from './database.ts';
import { type Snapshot, unpack } from './saved-state.ts';
import { openIds, storedLine, undeliveredIds } from './tables.ts';

/** What a start takes from a state folder. */
export interface Contents {
  snapshots: Snapshot[];
  /** Oldest first: at least all lines of the alerts that are open, or that have one for some sink to take. */
  lines: { line: Alert; sinks: string[] }[];
}

interface Row {
  position: number;
  bytes: ArrayBuffer;
  checksum?: number;
}

// Text is read as bytes, since damage may have left it no valid UTF-8.
const selections = {
  snapshots: 'rowid AS position, CAST(snapshot AS BLOB) AS bytes',
  alert_lines: 'position, checksum + 0 AS checksum, CAST(line AS BLOB) AS bytes',
  undelivered: 'rowid AS position, position + 0 AS checksum, CAST(sink AS BLOB) AS bytes',
};
type Table = keyof typeof selections;

/** More rows in a row than any one page holds. */
const maxUnreadableRows = 2000;

const bytesOf = ({ bytes }: Row): Buffer => Buffer.from(bytes ?? []);

function snapshotOf(row: Row | null): Snapshot | null {
  return row && unpack<Snapshot>(bytesOf(row));
}

function lineOf(row: Row | null): Alert | null {
  return row && crc32(bytesOf(row)) === row.checksum ? storedLine(JSON.parse(bytesOf(row).toString())) : null;
}

/** Null stands for a row that cannot be read. */
function contentsOf(rowsOf: (table: Table) => (Row | null)[]): Contents & { damaged: Set<Table> } {
  const damaged = new Set<Table>();
  const sinksAt = new Map<number | undefined, string[]>();
  for (const row of rowsOf('undelivered')) {
    if (row !== null) sinksAt.set(row.checksum, [...(sinksAt.get(row.checksum) ?? []), bytesOf(row).toString()]);
  }
  const snapshots = rowsOf('snapshots').flatMap((row) => {
    const snapshot = snapshotOf(row);
    if (snapshot === null) damaged.add('snapshots');
    return snapshot ?? [];
  });
  const lines = rowsOf('alert_lines').flatMap((row) => {
    const line = lineOf(row);
    if (line === null) damaged.add('alert_lines');
    return line === null ? [] : { line, sinks: sinksAt.get(row?.position) ?? [] };
  });
  return { snapshots, lines, damaged };
}

/** Null when any of it is damaged. */
export function readContents(database: Database): Contents | null {
  if (database.rows("SELECT 1 FROM pragma_integrity_check WHERE integrity_check <> 'ok' LIMIT 1").length > 0)
    return null;
  // That check does not cover the names of columns. This throws for one that nothing below reads.
  database.rows('SELECT key, request, known FROM snapshots, requests LIMIT 0');
  const needed = `WHERE id IN (${openIds} UNION ${undeliveredIds})`;
  const { damaged, ...contents } = contentsOf((table) =>
    database.rows(`SELECT ${selections[table]} FROM ${table} ${table === 'alert_lines' ? needed : ''} ORDER BY rowid`),
  );
  return damaged.size === 0 ? contents : null;
}

export function readLatestLines(database: Database): Alert[] {
  const latest = `SELECT ${selections.alert_lines} FROM alert_lines ORDER BY position DESC LIMIT 1000`;
  return database
    .rows<Row>(latest)
    .flatMap((row) => lineOf(row) ?? [])
    .reverse();
}

function readableRows(database: Database, table: Table): (Row | null)[] {
  const rows: (Row | null)[] = [];
  const next = `SELECT ${selections[table]} FROM ${table} WHERE rowid > ? ORDER BY rowid LIMIT 1`;
  for (let position = 0, failures = 0; failures < maxUnreadableRows; ) {
    try {
      const [row] = database.rows<Row>(next, position);
      if (row === undefined) break;
      rows.push(row);
      position = Math.max(position + 1, row.position);
      failures = 0;
    } catch {
      rows.push(null);
      position++;
      failures++;
    }
  }
  return rows;
}

/** All that can still be read. An open alert is both in its device's snapshot and in the log, so either may be lost. */
export function salvageContents(database: Database, file: string): Contents {
  const { damaged, ...contents } = contentsOf((table) => readableRows(database, table));
  if (damaged.size < 2) return contents;
  throw new FixwatchError(
    'bad-state',
    `${file} is too damaged to tell which devices are under alarm; restore a copy, or check every device and remove the file, which makes their present state their baseline`,
  );
}
