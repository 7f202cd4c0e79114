/** Where each column of one kind of row stands, by its name in lower case. */
export type Columns = ReadonlyMap<string, number>;

export function columnsOf(cells: string[]): Columns {
  return new Map(cells.map((name, index) => [name.trim().toLowerCase(), index]));
}

/** One line of a GnssLogger file. Columns are named in lower case. */
export class Row {
  readonly #columns: Columns;
  readonly #cells: string[];

  constructor(columns: Columns, cells: string[]) {
    this.#columns = columns;
    this.#cells = cells;
  }

  text(name: string): string {
    const index = this.#columns.get(name);
    return index === undefined ? '' : (this.#cells[index] ?? '').trim();
  }

  number(name: string): number | null {
    const text = this.text(name);
    const value = Number(text);
    return text === '' || !Number.isFinite(value) ? null : value;
  }

  /** Nanoseconds since 1980 need more digits than a double has. */
  integer(name: string): bigint | null {
    const text = this.text(name);
    if (/^-?\d{1,19}$/.test(text)) return BigInt(text);
    const value = this.number(name);
    return value === null || Math.abs(value) > 2 ** 63 ? null : BigInt(Math.round(value));
  }
}
