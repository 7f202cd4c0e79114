import { FixwatchError } from '../../domain/errors.ts';
import { gpsEpochMs, parseTime } from '../../domain/time.ts';
import { type Field, missing } from '../vehicle/fields.ts';
import type { Mapping, Quantity, Source } from './quantities.ts';
import { columnKey, numberIn, type Table } from './table.ts';

const lastPlausibleMs = Date.UTC(2200, 0);
const words = new Map([
  ['true', 1],
  ['yes', 1],
  ['false', 0],
  ['no', 0],
]);

/** Reads quantities from the row at hand. */
export class Columns {
  cells: string[] = [];
  /** What was wrong with the row, once a cell of it could not be read. */
  problem: string | null = null;
  readonly mapping: Mapping;
  readonly #table: Table;
  readonly #places = new Map<string, Source & { index: number }>();

  constructor(table: Table, mapping: Mapping) {
    this.#table = table;
    this.mapping = mapping;
    const keys = table.columns.map(columnKey);
    for (const [quantity, sources] of Object.entries(mapping.columns)) {
      const source = sources?.find(({ column }) => keys.includes(columnKey(column)));
      if (source === undefined) continue;
      const index = keys.indexOf(columnKey(source.column));
      if (keys.lastIndexOf(keys[index]) !== index) {
        throw new FixwatchError('bad-input', `two columns are named "${source.column}"; rename one`);
      }
      this.#places.set(quantity, { ...source, index });
    }
  }

  has(quantity: Quantity): boolean {
    return this.#places.has(quantity);
  }

  /** The columns of the file that are not read. */
  unused(): string[] {
    const used = new Set([...this.#places.values()].map(({ index }) => index));
    return this.#table.columns.filter((name, index) => name !== '' && !used.has(index));
  }

  text(quantity: Quantity): () => string {
    const index = this.#places.get(quantity)?.index;
    return () => (index === undefined ? '' : (this.cells[index] ?? '').trim());
  }

  numbers(...names: Quantity[]): Field[] {
    return names.map((name) =>
      this.#field(name, 'a number', (cell) => words.get(cell.trim().toLowerCase()) ?? Number.NaN),
    );
  }

  /** UTC milliseconds, from ISO 8601 or from a number that counts from 1970. */
  timeMs(quantity: Quantity): Field {
    const seconds = this.#field(
      quantity,
      'a time such as 2026-01-31T12:00:00Z (year first)',
      (cell) => parseTime(cell.replaceAll('/', '-').replace(/ ?UTC\s*$/i, 'Z')) / 1000,
    );
    return () => {
      const timeMs = Math.round(seconds() * 1e6) / 1000;
      // Such a number is a spreadsheet's date serial, or counts in another unit.
      if (timeMs < gpsEpochMs || timeMs > lastPlausibleMs) {
        if (this.#places.get(quantity)?.optional) return Number.NaN;
        this.problem ??= `${quantity} is not between 1980 and 2200; write it as ISO 8601, or as a count from 1970 with its unit`;
      }
      return timeMs;
    };
  }

  #field(quantity: Quantity, expected: string, fromText: (cell: string) => number): Field {
    const place = this.#places.get(quantity);
    if (place === undefined) return missing;
    const { index, scale, optional } = place;
    return () => {
      const cell = this.cells[index] ?? '';
      if (cell === '') return Number.NaN;
      const number = numberIn(cell, this.#table);
      if (number === null) return Number.NaN;
      const value = Number.isNaN(number) ? fromText(cell) : number * scale;
      if (Number.isNaN(value) && !optional) {
        this.problem ??= `${this.#table.columns[index]} is ${JSON.stringify(cell.slice(0, 40))}, not ${expected}`;
      }
      return value;
    };
  }
}
