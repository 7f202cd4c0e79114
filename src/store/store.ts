import { messageOf } from '../domain/errors.ts';
import type { Alert } from '../domain/records.ts';
import { type Contents, readLatestLines } from './contents.ts';
import type { Database } from './database.ts';
import { holdFolder } from './lock.ts';
import { type Opened, openDatabase } from './open.ts';
import { restoreSnapshot, SavePace, type StatefulStage, snapshotOf } from './saved-state.ts';
import { createTables, insertLine, openIds, undeliveredIds } from './tables.ts';

type Warn = (message: string) => void;

/** The log keeps this many lines, and beyond them those of open alerts and those that a sink has yet to take. */
const keptLines = 100_000;
const pruneEveryLines = 1000;

/**
 * The database of a state folder. Memory is the working copy: what a full disk refuses waits for the next commit,
 * and monitoring goes on.
 */
export class Store {
  readonly folder: string;
  /** Why commits are failing now, or null. */
  problem: string | null = null;
  failures = 0;
  readonly #database: Database;
  readonly #opened: Opened;
  readonly #release: () => void;
  readonly #warn: Warn;
  readonly #pace: SavePace;
  #stages: StatefulStage[] = [];
  #hasCommitted = false;
  #closed = false;
  /** Longest unsaved first. */
  readonly #changed = new Set<string>();
  /** These three go into the next commit, together. */
  readonly #keys = new Set<string>();
  #lines: Contents['lines'] = [];
  #settled: { sink: string; line: Alert }[] = [];

  static async open(folder: string, saveS: number, warn: Warn): Promise<Store> {
    const release = await holdFolder(folder);
    try {
      return new Store(folder, openDatabase(folder, warn), release, saveS, warn);
    } catch (error) {
      release();
      throw error;
    }
  }

  private constructor(folder: string, opened: Opened, release: () => void, saveS: number, warn: Warn) {
    this.folder = folder;
    this.#database = opened.database;
    this.#opened = opened;
    this.#release = release;
    this.#warn = warn;
    this.#pace = new SavePace(saveS);
  }

  /** Loads the snapshots into the stages, which are saved from then on. Gives the lines that still matter. */
  restore(stages: StatefulStage[]): Contents['lines'] {
    const { contents, imported } = this.#opened;
    this.#stages = stages;
    for (const snapshot of contents.snapshots.splice(0)) {
      restoreSnapshot(stages, snapshot);
      if (imported) this.#keys.add(snapshot.key);
    }
    if (imported) this.#lines = [...contents.lines];
    return contents.lines.splice(0);
  }

  /** Oldest first. A crash may have kept some from the history, which is written after the log. */
  latestLines(): Alert[] {
    const lines: Alert[] = [];
    this.use((database) => lines.push(...readLatestLines(database)));
    return lines;
  }

  /** The key is saved when its turn comes or, if `urgent`, with the next commit. */
  noteChange(key: string, urgent = false): void {
    (urgent ? this.#keys : this.#changed).add(key);
  }

  /** Adds lines to the log, for these sinks to take, with the next commit. */
  append(lines: Alert[], sinks: string[]): void {
    for (const line of lines) this.#lines.push({ line, sinks });
  }

  /** The sink has taken these lines, or they have been given up. */
  settle(sink: string, lines: Alert[]): void {
    for (const line of lines) this.#settled.push({ sink, line });
  }

  /** Commits, with the share of the changed keys that is due. */
  tick(elapsedS: number): void {
    let due = this.#pace.due(Math.max(this.#stages[0].states.size + 1, this.#changed.size), elapsedS);
    for (const key of this.#changed) {
      if (due-- <= 0) break;
      this.#keys.add(key);
    }
    this.commit();
  }

  /** One transaction. It never throws. */
  commit(): void {
    if (this.#hasCommitted && this.#keys.size + this.#lines.length + this.#settled.length === 0) return;
    try {
      if (!this.#hasCommitted) this.#shareLog();
      // Only lines need to outlast a loss of power, and waiting for the disk holds up the records.
      this.#database.exec(`PRAGMA synchronous = ${this.#lines.length > 0 || !this.#hasCommitted ? 'FULL' : 'NORMAL'}`);
      this.#database.transaction(() => this.#write());
      if (!this.#hasCommitted) this.#opened.afterFirstCommit();
    } catch (error) {
      if (this.problem === null) this.#warn(`cannot save, and will keep trying: ${messageOf(error)}`);
      this.problem = messageOf(error);
      this.failures++;
      return;
    }
    if (this.problem !== null) this.#warn('saving works again');
    this.problem = null;
    this.#hasCommitted = true;
    for (const key of this.#keys) this.#changed.delete(key);
    this.#keys.clear();
    this.#lines = [];
    this.#settled = [];
  }

  /** Runs `work` on the database once that is set up. While it cannot be written, nothing is done. */
  use(work: (database: Database) => void): void {
    if (this.#hasCommitted && this.problem === null) work(this.#database);
  }

  /** Saves everything. */
  close(): void {
    if (this.#closed) return;
    for (const key of this.#changed) this.#keys.add(key);
    this.commit();
    try {
      // So that a copy of `state.db` alone is whole.
      this.use((database) => database.exec('PRAGMA wal_checkpoint(TRUNCATE)'));
    } catch (error) {
      this.#warn(`the latest changes stay in the write-ahead log: ${messageOf(error)}`);
    }
    this.#closed = true;
    this.#database.close();
    this.#release();
  }

  /** With a write-ahead log, other processes can read while this one writes. */
  #shareLog(): void {
    if (this.#database.pragma('locking_mode') === 'exclusive')
      this.#database.exec('PRAGMA journal_mode = DELETE; PRAGMA locking_mode = NORMAL');
    this.#database.exec('PRAGMA journal_mode = WAL; PRAGMA journal_size_limit = 8388608');
  }

  #write(): void {
    const database = this.#database;
    // A request from before a restart must not close a later alert.
    if (!this.#hasCommitted) database.exec(`${createTables} DELETE FROM requests`);
    for (const { line, sinks } of this.#lines) {
      const position = insertLine(database, line);
      if (position === null) continue;
      for (const sink of sinks) database.run('INSERT OR IGNORE INTO undelivered VALUES (?, ?)', position, sink);
      if (position % pruneEveryLines === 0 && position > keptLines) this.#prune(position - keptLines);
    }
    for (const { sink, line } of this.#settled) {
      const sql = `DELETE FROM undelivered
        WHERE sink = ? AND position = (SELECT position FROM alert_lines WHERE id = ? AND revision = ?)`;
      database.run(sql, sink, line.id, line.revision);
    }
    for (const key of this.#keys) {
      const snapshot = snapshotOf(this.#stages, key);
      const upsert = 'INSERT INTO snapshots VALUES (?, ?) ON CONFLICT (key) DO UPDATE SET snapshot = excluded.snapshot';
      if (snapshot === null) database.run('DELETE FROM snapshots WHERE key = ?', JSON.stringify(key));
      else database.run(upsert, JSON.stringify(key), snapshot);
    }
  }

  /** Whole alerts only, so that none is left without its end. */
  #prune(beforePosition: number): void {
    const sql = `DELETE FROM alert_lines WHERE id IN (
      SELECT id FROM alert_lines GROUP BY id HAVING max(position) < ?
      EXCEPT ${openIds}
      EXCEPT ${undeliveredIds})`;
    this.#database.run(sql, beforePosition);
  }
}
