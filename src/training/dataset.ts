import { FixwatchError } from '../domain/errors.ts';
import type { FeatureSet } from '../features/feature-set.ts';

export const clean = 0;
export const attack = 1;
/** A row that gives context but is neither learned nor scored, such as the first seconds of an attack. */
export const unscored = -1;

export interface Examples {
  inputs: number[][];
  labels: number[];
}

export interface Provenance {
  name: string;
  credit?: string;
  licence?: string;
}

/** Rows in time order: a recording, a copy of one with an injected attack, or one run in a table. */
export interface Series {
  /** Series of one recording stay in one fold. */
  recording: string;
  injected: boolean;
  /** What was injected. */
  about?: string;
  /** It holds an attack, so that a vote is not false even on a row that is too faint to be labelled one. */
  attacked?: boolean;
  values: Float32Array | Float64Array;
  labels: ArrayLike<number>;
  /** Rows with the same time are the signals of one epoch. A table counts its rows. */
  timesS: ArrayLike<number>;
}

/** Past this, training would need more than a gigabyte. */
const maxValues = 100_000_000;

export function requireRoom(values: number): void {
  if (values <= maxValues) return;
  throw new FixwatchError(
    'limit-exceeded',
    `the sources hold more than ${maxValues / 1e6} million values; train on fewer or shorter ones`,
  );
}

/** Labelled rows, numbered through all series. */
export class Dataset {
  /** Null for a table. */
  readonly set: FeatureSet | null;
  readonly features: readonly string[];
  readonly series: readonly Series[];
  readonly sources: readonly Provenance[];
  readonly labels: Int8Array;
  /** The number of each series' first row. */
  readonly starts: number[] = [];
  readonly #seriesOfRow: Int32Array;

  constructor(set: FeatureSet | null, features: readonly string[], series: Series[], sources: Provenance[]) {
    this.set = set;
    this.features = features;
    this.series = series;
    this.sources = sources;
    const count = series.reduce((sum, { labels }) => sum + labels.length, 0);
    this.labels = new Int8Array(count);
    this.#seriesOfRow = new Int32Array(count);
    let start = 0;
    for (const [index, { labels }] of series.entries()) {
      this.starts.push(start);
      this.labels.set(labels, start);
      this.#seriesOfRow.fill(index, start, start + labels.length);
      start += labels.length;
    }
  }

  recordingOf(row: number): string {
    return this.series[this.#seriesOfRow[row]].recording;
  }

  /** For a person who wants to look the row up. */
  describe(row: number): string {
    const index = this.#seriesOfRow[row];
    const { recording, injected, about, timesS } = this.series[index];
    const at = timesS[row - this.starts[index]];
    if (this.set === null) return `${recording}, row ${at + 1}`;
    return injected
      ? `${recording}, in a copy${about ? ` with ${about}` : ''}`
      : `${recording}, after ${at.toFixed(0)} s`;
  }

  where(wanted: (row: number) => boolean): number[] {
    const rows: number[] = [];
    for (let row = 0; row < this.labels.length; row++) if (wanted(row)) rows.push(row);
    return rows;
  }

  /** The values of the `length` rows up to this one, padded at the start of a series as serving pads them. */
  window(row: number, length = 1): number[] {
    const index = this.#seriesOfRow[row];
    const { values } = this.series[index];
    const width = this.features.length;
    const window: number[] = [];
    for (let back = length - 1; back >= 0; back--) {
      const first = Math.max(0, row - this.starts[index] - back) * width;
      for (let column = 0; column < width; column++) window.push(values[first + column]);
    }
    return window;
  }
}

export function groupBy<Item, Key>(items: Iterable<Item>, keyOf: (item: Item) => Key): Map<Key, Item[]> {
  const groups = new Map<Key, Item[]>();
  for (const item of items) {
    const key = keyOf(item);
    const group = groups.get(key);
    if (group) group.push(item);
    else groups.set(key, [item]);
  }
  return groups;
}
