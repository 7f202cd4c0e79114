import { existsSync, renameSync } from 'node:fs';
import Connection from 'libsql';

type Value = string | number | Buffer | null;

const maxStatements = 100;

/** SQLite's primary result code, such as `SQLITE_BUSY`. */
export function resultCodeOf(error: unknown): string {
  return /^SQLITE_[A-Z]+/.exec((error as { code?: string } | null)?.code ?? '')?.[0] ?? '';
}

export function isDamage(error: unknown): boolean {
  return ['SQLITE_CORRUPT', 'SQLITE_NOTADB'].includes(resultCodeOf(error));
}

export function moveDatabase(from: string, to: string): void {
  for (const suffix of ['', '-wal', '-shm']) if (existsSync(from + suffix)) renameSync(from + suffix, to + suffix);
}

/** One SQLite connection. Blobs come back as `ArrayBuffer`, and text ends at a NUL, so names are stored as JSON. */
export class Database {
  readonly #connection: Connection.Database;
  readonly #statements = new Map<string, Connection.Statement<[Value[]]>>();

  /** It waits up to `patienceMs` for another connection's lock. */
  constructor(file: string, patienceMs: number) {
    this.#connection = new Connection(file, { timeout: patienceMs });
  }

  exec(sql: string): void {
    this.#connection.exec(sql);
  }

  /** Gives the rowid of an inserted row, or null when nothing changed. */
  run(sql: string, ...values: Value[]): number | null {
    const { changes, lastInsertRowid } = this.#statement(sql).run(values);
    return changes > 0 ? Number(lastInsertRowid) : null;
  }

  rows<Row>(sql: string, ...values: Value[]): Row[] {
    return this.#statement(sql).all(values) as Row[];
  }

  /** For many rows, which come several times faster as a JSON text for each column. A real number keeps 15 digits. */
  columns<Row extends unknown[]>(
    count: number,
    sql: string,
    ...values: Value[]
  ): { [Place in keyof Row]: Row[Place][] } {
    const names = Array.from({ length: count }, (_, index) => `c${index}`);
    const lists = names.map((name) => `json_group_array(${name}) AS ${name}`);
    const [texts] = this.rows<Record<string, string>>(
      `WITH found(${names}) AS (${sql}) SELECT ${lists} FROM found`,
      ...values,
    );
    return names.map((name) => JSON.parse(texts[name])) as never;
  }

  tuples<Row extends unknown[]>(count: number, sql: string, ...values: Value[]): Row[] {
    const columns = this.columns<unknown[]>(count, sql, ...values);
    return columns[0].map((_, index) => columns.map((column) => column[index]) as Row);
  }

  pragma(name: string): unknown {
    return Object.values(this.rows<object>(`PRAGMA ${name}`)[0])[0];
  }

  transaction(work: () => void): void {
    this.exec('BEGIN IMMEDIATE');
    try {
      work();
      this.exec('COMMIT');
    } catch (error) {
      // On a full disk SQLite has rolled back by itself.
      if (this.#connection.inTransaction) this.exec('ROLLBACK');
      throw error;
    }
  }

  /** Its files stay open until its statements have been collected; without any, its locks end at once. */
  close(): void {
    this.#statements.clear();
    this.#connection.close();
  }

  #statement(sql: string): Connection.Statement<[Value[]]> {
    const statement = this.#statements.get(sql) ?? this.#connection.prepare<[Value[]]>(sql);
    // Questions to the history are each their own text.
    if (this.#statements.size >= maxStatements) this.#statements.clear();
    this.#statements.set(sql, statement);
    return statement;
  }
}
