import type { AspectTrust, Epoch, Position, Trust, Vote } from '../domain/records.ts';
import { ratioOf } from '../domain/votes.ts';

/** What the plots take from a status, or from a judged frame. */
export interface Moment {
  timeS: number;
  epoch: Epoch | null;
  votes: Vote[];
  trust: AspectTrust;
}

/** From best to worst. A history holds the index. */
export const trustOrder: readonly Trust[] = ['trusted', 'unknown', 'suspect', 'untrusted'];

const measures = [
  'timeS',
  'cn0DbHz',
  'strongestCn0DbHz',
  'satellites',
  'clockBiasS',
  'clockDriftSps',
  'latitudeDeg',
  'longitudeDeg',
  'trustedLatitudeDeg',
  'trustedLongitudeDeg',
  'position',
  'time',
  'signal',
] as const;

type Measure = (typeof measures)[number];
export type Series = (number | null)[];

/** Columns of equal length. `ratios` has each detector's highest statistic over threshold. */
export type HistoryView = Record<Measure, Series> & { ratios: [detector: string, values: Series][] };

type Merge = (earlier: number, later: number) => number;

// A row that stands for several moments keeps what was worst in them. NaN means no value.
const ignoringNaN =
  (merge: Merge): Merge =>
  (earlier, later) => {
    if (Number.isNaN(earlier)) return later;
    return Number.isNaN(later) ? earlier : merge(earlier, later);
  };
const highest = ignoringNaN(Math.max);
const lowest = ignoringNaN(Math.min);
const latest = ignoringNaN((_, later) => later);
const merges: Partial<Record<Measure, Merge>> = {
  timeS: lowest,
  cn0DbHz: lowest,
  strongestCn0DbHz: highest,
  satellites: lowest,
  position: highest,
  time: highest,
  signal: highest,
};

/** Far above any topology; a status from a topic could name any number. */
const maxDetectors = 64;
const none = Number.NaN;

/** One device's past in a fixed amount of memory. */
export class History {
  readonly #capacity: number;
  readonly #columns: Record<Measure, Float64Array>;
  readonly #ratios = new Map<string, Float32Array>();
  #rows = 0;
  /** Moments that are closer than this share a row. */
  #stepS = 0;

  /** `capacity` is a multiple of 4. */
  constructor(capacity: number) {
    this.#capacity = capacity;
    const all = new Float64Array(measures.length * capacity).fill(none);
    const columns = measures.map((name, index) => [name, all.subarray(index * capacity, (index + 1) * capacity)]);
    this.#columns = Object.fromEntries(columns);
  }

  /** When it is full, `keepStart` halves its resolution; otherwise the oldest quarter goes. */
  add({ timeS, epoch, votes, trust }: Moment, keepStart: boolean): void {
    // The timeline starts again when a device's state is lost.
    if (timeS < this.#columns.timeS[this.#rows - 1]) this.#dropOldest(this.#rows);
    if (!keepStart) this.#stepS = 0;
    if (!(timeS - this.#columns.timeS[this.#rows - 1] < this.#stepS)) {
      if (this.#rows === this.#capacity && keepStart) this.#halve();
      else if (this.#rows === this.#capacity) this.#dropOldest(this.#capacity / 4);
      this.#rows++;
    }
    this.#put('timeS', timeS);
    this.#put('position', trustOrder.indexOf(trust.position));
    this.#put('time', trustOrder.indexOf(trust.time));
    this.#put('signal', trustOrder.indexOf(trust.signal));
    if (epoch !== null) this.#addEpoch(epoch);
    for (const vote of votes) this.#addVote(vote);
  }

  /** Sets the trusted position of the row that holds `timeS`. */
  setTrusted(timeS: number, { latitudeDeg, longitudeDeg }: Position): void {
    const row = this.#rowAt(timeS);
    this.#columns.trustedLatitudeDeg[row] = latitudeDeg;
    this.#columns.trustedLongitudeDeg[row] = longitudeDeg;
  }

  /** For a revision of the track. */
  clearTrustedFrom(timeS: number): void {
    this.#columns.trustedLatitudeDeg.fill(none, this.#rowAt(timeS));
    this.#columns.trustedLongitudeDeg.fill(none, this.#rowAt(timeS));
  }

  view(): HistoryView {
    const series = (column: Float32Array | Float64Array, digits: number): Series =>
      Array.from(column.subarray(0, this.#rows), (value) =>
        Number.isFinite(value) ? Number(value.toPrecision(digits)) : null,
      );
    return {
      ...Object.fromEntries(measures.map((name) => [name, series(this.#columns[name], 10)])),
      ratios: [...this.#ratios].map(([detector, column]) => [detector, series(column, 3)]),
    } as HistoryView;
  }

  #put(name: Measure, value: number | null | undefined): void {
    const column = this.#columns[name];
    column[this.#rows - 1] = (merges[name] ?? latest)(column[this.#rows - 1], value ?? none);
  }

  #addEpoch({ fix, signals, signalsLost, clockBiasS, clockDriftSps }: Epoch): void {
    const tracked = signals.filter((signal) => signal.cn0DbHz);
    let sumDbHz = 0;
    let strongestDbHz = none;
    for (const { cn0DbHz } of tracked) {
      sumDbHz += cn0DbHz as number;
      strongestDbHz = highest(strongestDbHz, cn0DbHz as number);
    }
    const listed = signals.length > 0 || signalsLost;
    this.#put('cn0DbHz', Math.round((10 * sumDbHz) / tracked.length) / 10);
    this.#put('strongestCn0DbHz', strongestDbHz);
    this.#put('satellites', listed ? new Set(tracked.map((signal) => signal.satellite)).size : fix?.satellites);
    this.#put('clockBiasS', clockBiasS);
    this.#put('clockDriftSps', clockDriftSps);
    this.#put('latitudeDeg', fix?.latitudeDeg);
    this.#put('longitudeDeg', fix?.longitudeDeg);
  }

  #addVote(vote: Vote): void {
    const ratio = ratioOf(vote);
    if (ratio === null) return;
    let column = this.#ratios.get(vote.detector);
    if (column === undefined) {
      if (this.#ratios.size === maxDetectors) return;
      column = new Float32Array(this.#capacity).fill(none);
      this.#ratios.set(vote.detector, column);
    }
    column[this.#rows - 1] = highest(column[this.#rows - 1], Math.min(ratio, 1e30));
  }

  #rowAt(timeS: number): number {
    let row = this.#rows - 1;
    while (row > 0 && this.#columns.timeS[row] > timeS) row--;
    return row;
  }

  #eachColumn(change: (column: Float32Array | Float64Array, merge: Merge) => void): void {
    for (const name of measures) change(this.#columns[name], merges[name] ?? latest);
    for (const column of this.#ratios.values()) change(column, highest);
  }

  #dropOldest(count: number): void {
    this.#rows -= count;
    this.#eachColumn((column) => column.copyWithin(0, count).fill(none, this.#rows));
  }

  #halve(): void {
    const times = this.#columns.timeS;
    this.#rows = this.#capacity / 2;
    this.#stepS = (times[this.#capacity - 1] - times[0]) / this.#rows;
    this.#eachColumn((column, merge) => {
      for (let row = 0; row < this.#rows; row++) column[row] = merge(column[2 * row], column[2 * row + 1]);
      column.fill(none, this.#rows);
    });
  }
}
