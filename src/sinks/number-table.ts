const none = Number.NaN;

/**
 * Numbers by row and column, with NaN for none. The first `wide` columns have double precision. A list for each
 * column would take half as much memory again, and a new row would touch all of them.
 */
export class NumberTable {
  readonly rows: number;
  readonly columns: number;
  readonly #wide: number;
  readonly #narrow: number;
  readonly #doubles: Float64Array;
  readonly #singles: Float32Array;

  constructor(rows: number, columns: number, wide: number) {
    [this.rows, this.columns, this.#wide, this.#narrow] = [rows, columns, wide, columns - wide];
    const buffer = new ArrayBuffer(rows * (8 * wide + 4 * this.#narrow));
    this.#doubles = new Float64Array(buffer, 0, rows * wide).fill(none);
    this.#singles = new Float32Array(buffer, 8 * rows * wide).fill(none);
  }

  get(row: number, column: number): number {
    if (row < 0) return none;
    const wide = this.#wide;
    return column < wide ? this.#doubles[row * wide + column] : this.#singles[row * this.#narrow + column - wide];
  }

  set(row: number, column: number, value: number): void {
    const wide = this.#wide;
    if (column < wide) this.#doubles[row * wide + column] = value;
    else this.#singles[row * this.#narrow + column - wide] = value;
  }

  /** A copy with at least as many rows and columns. */
  grown(rows: number, columns: number): NumberTable {
    const table = new NumberTable(rows, columns, this.#wide);
    table.#doubles.set(this.#doubles);
    for (let row = 0, narrow = this.#narrow; row < this.rows; row++)
      for (let at = 0; at < narrow; at++) table.#singles[row * table.#narrow + at] = this.#singles[row * narrow + at];
    return table;
  }

  /** Moves the rows from `from` up to `to` to the front, and empties the rest. */
  keep(from: number, to: number): void {
    this.#doubles.copyWithin(0, from * this.#wide).fill(none, (to - from) * this.#wide);
    this.#singles.copyWithin(0, from * this.#narrow).fill(none, (to - from) * this.#narrow);
  }
}
