import { closeSync, existsSync, openSync } from 'node:fs';
import { FixwatchError, problemOf } from '../domain/errors.ts';
import { type Contents, readContents, salvageContents } from './contents.ts';
import { Database, isDamage, moveDatabase, resultCodeOf } from './database.ts';
import { readFirstRelease, removeFirstRelease } from './first-release.ts';
import { mendHeader } from './header.ts';
import { databaseFileOf, refuseNewer } from './tables.ts';

export interface Opened {
  database: Database;
  contents: Contents;
  /** The contents come from elsewhere, and are not in the database yet. */
  imported: boolean;
  /** Clears their source away. */
  afterFirstCommit(): void;
}

/** The only other writer is an operator's request, with one row. */
const patienceMs = 2000;

/** A table or a column whose name is damaged is reported as missing. */
const isUnreadable = (error: unknown): boolean => isDamage(error) || resultCodeOf(error) === 'SQLITE_ERROR';

function connect(file: string): Database {
  // Snapshots hold positions, and SQLite gives its other files the mode of this one.
  if (!existsSync(file)) closeSync(openSync(file, 'a', 0o600));
  const shared = new Database(file, patienceMs);
  try {
    shared.exec('PRAGMA schema_version');
    return shared;
  } catch (error) {
    if (isUnreadable(error)) return shared;
    shared.close();
  }
  // A full disk has no room for the index through which processes share the write-ahead log.
  const alone = new Database(file, patienceMs);
  alone.exec('PRAGMA locking_mode = EXCLUSIVE');
  return alone;
}

function salvage(file: string): Contents {
  const database = connect(file);
  // This makes SQLite read a file that has been cut short.
  database.exec('PRAGMA writable_schema = ON');
  try {
    return salvageContents(database, file);
  } finally {
    database.close();
  }
}

function read(database: Database, file: string): Contents | 'empty' | 'damaged' {
  try {
    refuseNewer(database, file);
    if (database.rows('SELECT 1 FROM sqlite_schema').length === 0) return 'empty';
    return readContents(database) ?? 'damaged';
  } catch (error) {
    if (isUnreadable(error)) return 'damaged';
    throw error;
  }
}

function open(folder: string, warn: (message: string) => void): Opened {
  const file = databaseFileOf(folder);
  // It has this name until a new database holds what was salvaged, so that a crash meanwhile loses nothing.
  const salvaging = `${file}.salvaging`;
  function afterFirstCommit(): void {
    moveDatabase(salvaging, `${file}.damaged`);
    removeFirstRelease(folder);
  }
  if (existsSync(file)) mendHeader(file);
  const database = connect(file);
  const found = read(database, file);
  if (found === 'empty') {
    const contents = existsSync(salvaging) ? salvage(salvaging) : readFirstRelease(folder, warn);
    return { database, contents, imported: true, afterFirstCommit };
  }
  if (found !== 'damaged') return { database, contents: found, imported: false, afterFirstCommit };
  database.close();
  const contents = salvage(file);
  moveDatabase(file, salvaging);
  warn(`${file} is damaged and was set aside; a device whose state is lost starts without its baselines`);
  return { database: connect(file), contents, imported: true, afterFirstCommit };
}

/** Reads a state folder of this release or of the first, and writes nothing that a full disk could refuse. */
export function openDatabase(folder: string, warn: (message: string) => void): Opened {
  try {
    return open(folder, warn);
  } catch (cause) {
    if (cause instanceof FixwatchError) throw cause;
    throw new FixwatchError('bad-state', `${databaseFileOf(folder)}: ${problemOf(cause)}`, { cause });
  }
}
