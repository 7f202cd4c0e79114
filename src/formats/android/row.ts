/** Where each column of one kind of row stands, by its name in lower case. */
export type Columns = ReadonlyMap<string, number>;

/** Chips give the largest float for an unknown value. */
const largestValue = 2 ** 63;

export function columnsOf(cells: string[]): Columns {
  const columns = new Map<string, number>();
  cells.forEach((cell, index) => {
    const name = cell.toLowerCase().replace(/[\s_]/g, '');
    // GnssLogger 2 names one column twice, and does not always fill the second.
    columns.set(columns.has(name) ? `#${index}` : name, index);
  });
  return columns;
}

/** One line of a GnssLogger file. Columns are named in lower case. */
export class Row {
  /** Set once a cell that should hold a number turns out not to. */
  garbled = false;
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
    if (Number.isFinite(value)) return text === '' || Math.abs(value) > largestValue ? null : value;
    // Java prints these for values that a chip does not report.
    this.garbled ||= !/^(NaN|-?Infinity|null)$/.test(text);
    return null;
  }

  /** Nanoseconds since 1980 need more digits than a double has. */
  integer(name: string): bigint | null {
    const text = this.text(name);
    if (/^-?\d{1,19}$/.test(text)) return BigInt(text);
    const value = this.number(name);
    return value === null ? null : BigInt(Math.round(value));
  }
}
