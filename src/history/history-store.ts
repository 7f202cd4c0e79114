import { closeSync, existsSync, openSync } from 'node:fs';
import { FixwatchError, messageOf } from '../domain/errors.ts';
import type { Alert, Segment, Status } from '../domain/records.ts';
import { Database, isDamage, moveDatabase } from '../store/database.ts';
import { pruneStep, type Retention } from './retention.ts';
import { insertLine, insertSegments } from './rows.ts';
import { createTables, historyFileOf, historyVersion } from './tables.ts';

export interface HistoryOptions extends Retention {
  /** Which the caller holds. Without one, the history lasts as long as the process. */
  folder?: string;
  keepsSeries?(segment: Segment): boolean;
  /** For a view that is only read with `lineTextsOf`: the form in which it keeps its lines. */
  jsonOf?(line: Alert): unknown;
  warn(message: string): void;
}

/** What waits for a disk with room. Beyond it, the oldest is lost. */
const maxWaiting = 50_000;
const fullRows = 1000;
const patienceMs = 200;

export function refuseNewerHistory(database: Database, file: string): void {
  if (Number(database.pragma('user_version')) > historyVersion)
    throw new FixwatchError('bad-state', `${file} was written by a newer fixwatch; upgrade this one`);
}

/** Writes the history. A failure is reported and not thrown: monitoring matters more, and goes on without it. */
export class HistoryStore {
  /** Null in memory. */
  readonly file: string | null;
  /** Why commits are failing now, or null. */
  problem: string | null = null;
  readonly #options: HistoryOptions;
  #database: Database | null = null;
  readonly #lines: Alert[] = [];
  readonly #ended: Segment[] = [];
  /** By device. */
  readonly #open = new Map<string, Segment>();
  readonly #cursors = new Map<string, number>();
  #mayPrune = true;
  #closed = false;

  constructor(options: HistoryOptions) {
    this.file = options.folder === undefined ? null : historyFileOf(options.folder);
    this.#options = options;
    this.#attempt(() => {});
  }

  /** For questions in this thread. */
  get database(): Database {
    if (this.#database === null) throw new FixwatchError('unavailable', `the history is not open: ${this.problem}`);
    return this.#database;
  }

  get openSegments(): number {
    return this.#open.size;
  }

  addLines(lines: Alert[]): void {
    for (const line of lines) this.#lines.push(line);
  }

  addSegment(segment: Segment): void {
    this.#ended.push(segment);
  }

  addStatuses(statuses: Status[]): void {
    for (const { device, segment, endedSegment } of statuses) {
      if (endedSegment) this.#ended.push(endedSegment);
      if (segment) this.#open.set(device, segment);
    }
  }

  /** Where the view stands in a partition. It is committed after what has been added. */
  setCursor(place: string, next: number): void {
    this.#cursors.set(place, next);
  }

  cursorOf(place: string): number | undefined {
    let next: number | undefined;
    this.#attempt((database) => {
      next = database.rows<{ next: number }>('SELECT next FROM cursors WHERE place = ?', place)[0]?.next;
    });
    return next;
  }

  commitLines(): void {
    this.#drain(this.#lines, (database, lines) => {
      for (const line of lines) insertLine(database, line, this.#options.jsonOf);
    });
  }

  /** With that many of the segments that have not ended, those first that have waited longest. */
  commit(openSegments: number = this.#open.size): void {
    this.commitLines();
    for (const segment of [...this.#open.values()].slice(0, this.problem === null ? openSegments : 1)) {
      this.#ended.push(segment);
      this.#open.delete(segment.device);
    }
    this.#drain(this.#ended, (database, segments) => insertSegments(database, segments, this.#options.keepsSeries));
    if (this.#lines.length + this.#ended.length > 0 || (this.#cursors.size === 0 && this.problem === null)) return;
    const done = this.#attempt((database) => {
      for (const [place, next] of this.#cursors) database.run('REPLACE INTO cursors VALUES (?, ?)', place, next);
    });
    if (done) this.#cursors.clear();
  }

  /** For input that comes faster than time passes. */
  commitIfFull(): void {
    if (this.#lines.length + this.#ended.length < fullRows || this.problem !== null) return;
    this.commit(0);
    this.prune();
  }

  /** For a command, which must not answer from a part. */
  finish(): Database {
    this.commit();
    this.prune();
    if (this.problem !== null) throw new FixwatchError('unavailable', `the history cannot be written: ${this.problem}`);
    return this.database;
  }

  /** Applies the retention for about this long. */
  prune(forMs: number = Number.POSITIVE_INFINITY): void {
    if (!this.#mayPrune || this.#database === null) return;
    const endMs = performance.now() + forMs;
    try {
      do this.#mayPrune = pruneStep(this.#database, this.#options);
      while (this.#mayPrune && performance.now() < endMs);
    } catch (error) {
      this.#mayPrune = false;
      this.#fail(error);
    }
  }

  close(): void {
    if (this.#closed) return;
    this.commit();
    this.prune(5000);
    if (this.problem === null) this.#attempt((database) => database.exec('PRAGMA wal_checkpoint(TRUNCATE)'));
    this.#database?.close();
    this.#closed = true;
  }

  /** In small transactions, so that each try on a full disk costs little. */
  #drain<Row>(waiting: Row[], insert: (database: Database, rows: Row[]) => void): void {
    for (let rows = waiting.slice(0, fullRows); rows.length > 0; rows = waiting.slice(0, fullRows)) {
      this.#mayPrune = true;
      if (!this.#attempt((database) => database.transaction(() => insert(database, rows)))) break;
      waiting.splice(0, rows.length);
    }
    waiting.splice(0, waiting.length - maxWaiting);
  }

  #connect(): Database {
    // It holds positions, and SQLite gives its other files the mode of this one.
    if (this.file !== null && !existsSync(this.file)) closeSync(openSync(this.file, 'a', 0o600));
    const database = new Database(this.file ?? ':memory:', patienceMs);
    try {
      refuseNewerHistory(database, this.file ?? '');
      database.exec(`PRAGMA auto_vacuum = INCREMENTAL; PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;
        PRAGMA journal_size_limit = 4194304`);
      database.transaction(() => database.exec(createTables));
      return database;
    } catch (error) {
      database.close();
      throw error;
    }
  }

  #attempt(work: (database: Database) => void): boolean {
    if (this.#closed) return false;
    try {
      this.#database ??= this.#connect();
      work(this.#database);
    } catch (error) {
      this.#fail(error);
      return false;
    }
    if (this.problem !== null) this.#options.warn('it is being written again');
    this.problem = null;
    return true;
  }

  #fail(error: unknown): void {
    const { file } = this;
    const { warn } = this.#options;
    if (this.problem === null) warn(`cannot be written, and will be tried again: ${messageOf(error)}`);
    this.problem = messageOf(error);
    if (file === null || !isDamage(error)) return;
    this.#database?.close();
    this.#database = null;
    try {
      moveDatabase(file, `${file}.damaged`);
      warn(`${file} is damaged, and was set aside as ${file}.damaged`);
    } catch (cause) {
      this.problem = messageOf(cause);
    }
  }
}
