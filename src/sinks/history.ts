import {
  epochMeasures,
  epochMerges,
  highest,
  latest,
  lowest,
  type Merge,
  measuresOf,
} from '../domain/epoch-measures.ts';
import { Gaps, type Span } from '../domain/gaps.ts';
import type { AspectTrust, Epoch, TimeIntegrity, TrackPoint, Trust, Vote } from '../domain/records.ts';
import { ratioOf } from '../domain/votes.ts';

/** What the plots take from a status, or from a judged frame. */
export interface Moment {
  timeS: number;
  /** The usual time until the next one. */
  intervalS: number;
  epoch: Epoch | null;
  votes: Vote[];
  trust: AspectTrust;
  time: TimeIntegrity | null;
}

/** From best to worst. A history holds the index. */
export const trustOrder: readonly Trust[] = ['trusted', 'unknown', 'suspect', 'untrusted'];

type Column = Float32Array | Float64Array;

/** A row that stands for several moments keeps what was worst in them. */
const merges = {
  timeS: lowest,
  lastS: highest,
  moments: (earlier, later) => earlier + later,
  ...epochMerges,
  timeErrorS: highest,
  protectionS: highest,
  latitudeDeg: latest,
  longitudeDeg: latest,
  trustedLatitudeDeg: latest,
  trustedLongitudeDeg: latest,
  uncertaintyM: highest,
  /** 1 where the trusted position does not come from the fix. */
  estimated: highest,
  position: highest,
  time: highest,
  signal: highest,
} satisfies Record<string, Merge>;

type Measure = keyof typeof merges;
const measures = Object.keys(merges) as Measure[];
const needsDoubles = /^(timeS|lastS|clockBiasS|.*Deg)$/;
const trustedMeasures = ['trustedLatitudeDeg', 'trustedLongitudeDeg', 'uncertaintyM', 'estimated'] as const;

export type Series = (number | null)[];
/** Columns of equal length. `ratios` has each detector's highest statistic over threshold. */
export type HistoryView = Record<Measure, Series> & {
  ratios: [detector: string, values: Series][];
  /** The longest times without data, in order. */
  gaps: Span[];
  /** The end of the last row. */
  endS: number;
};

/** Far above any topology; a status from a topic could name any number. */
const maxDetectors = 64;
const maxGaps = 200;
const maxMarks = 400;
/** Times of one frame that were worked out in different ways. */
const roundingS = 1e-6;
const none = Number.NaN;

/** One device's past in a bounded amount of memory. */
export class History {
  readonly #usualRows: number;
  readonly #detailRows: number;
  readonly #columns: Record<Measure, Column>;
  readonly #ratios = new Map<string, Column>();
  #capacity: number;
  #rows = 0;
  readonly #timeline = new Gaps();
  #gaps: Span[] = [];
  #marksS: number[] = [];

  /** It takes `detailRows` more once something is marked. */
  constructor(usualRows: number, detailRows = usualRows) {
    this.#usualRows = usualRows;
    this.#detailRows = detailRows;
    this.#capacity = usualRows;
    const columns = measures.map((name) => [
      name,
      new (needsDoubles.test(name) ? Float64Array : Float32Array)(usualRows).fill(none),
    ]);
    this.#columns = Object.fromEntries(columns);
  }

  /** The length of all gaps so far. */
  get uncheckedS(): number {
    return this.#timeline.totalS;
  }

  /** When it is full, `keepStart` sums up rows that are far from the marks; otherwise the oldest quarter goes. */
  add({ timeS, intervalS, epoch, votes, trust, time }: Moment, keepStart: boolean): void {
    const beforeS = this.#columns.lastS[this.#rows - 1];
    const gap = this.#timeline.add(timeS, intervalS);
    // The timeline starts again when a device's state is lost.
    if (timeS < beforeS) this.#dropOldest(this.#rows);
    else if (gap !== null) this.#addGap(gap);
    if (timeS !== beforeS) {
      if (this.#rows === this.#capacity && keepStart) this.#thin();
      else if (this.#rows === this.#capacity) this.#dropOldest(Math.ceil(this.#capacity / 4));
      this.#columns.moments[this.#rows++] = 1;
    }
    this.#put('timeS', timeS);
    this.#put('lastS', timeS);
    this.#put('position', trustOrder.indexOf(trust.position));
    this.#put('time', trustOrder.indexOf(trust.time));
    this.#put('signal', trustOrder.indexOf(trust.signal));
    this.#put('timeErrorS', time?.errorS);
    this.#put('protectionS', time?.protectionS);
    if (epoch !== null) this.#addEpoch(epoch);
    for (const vote of votes) this.#addVote(vote);
  }

  /** The rows nearest to a marked time keep their full resolution. */
  mark(timeS: number): void {
    if (this.#marksS.length === maxMarks || this.#marksS.includes(timeS)) return;
    this.#marksS.push(timeS);
    if (this.#capacity > this.#usualRows) return;
    this.#capacity += this.#detailRows;
    const grown = (column: Column): Column => {
      const larger = new (column.constructor as Float64ArrayConstructor)(this.#capacity).fill(none);
      larger.set(column);
      return larger;
    };
    for (const name of measures) this.#columns[name] = grown(this.#columns[name]);
    for (const [detector, column] of this.#ratios) this.#ratios.set(detector, grown(column));
  }

  /** Sets the trusted position of the row at its time. A point between two rows says nothing of either. */
  setTrusted(point: Pick<TrackPoint, 'timeS' | 'latitudeDeg' | 'longitudeDeg' | 'uncertaintyM' | 'source'>): void {
    const { lastS, trustedLatitudeDeg, trustedLongitudeDeg, uncertaintyM, estimated } = this.#columns;
    const row = this.#rowAt(point.timeS);
    const reachS = Number.isNaN(estimated[row]) ? 1 : roundingS;
    if (row < 0 || point.timeS > lastS[row] + reachS) return;
    trustedLatitudeDeg[row] = point.latitudeDeg;
    trustedLongitudeDeg[row] = point.longitudeDeg;
    uncertaintyM[row] = point.uncertaintyM ?? none;
    estimated[row] = Number(point.source !== 'gnss');
  }

  /** For a revision of the track, which goes back from `toS`. */
  clearTrusted(fromS: number, toS = Number.POSITIVE_INFINITY): void {
    const [first, last] = [this.#rowAt(fromS - 2 * roundingS) + 1, this.#rowAt(toS)];
    for (const name of trustedMeasures) this.#columns[name].fill(none, first, last + 1);
  }

  /** Raises each detector's entry to its ratio in the last row. */
  raiseToLatest(ratios: Map<string, number>): void {
    for (const [detector, column] of this.#ratios)
      if (column[this.#rows - 1] > (ratios.get(detector) ?? -Infinity)) ratios.set(detector, column[this.#rows - 1]);
  }

  view(): HistoryView {
    const series = (column: Column, digits: number): Series =>
      Array.from(column.subarray(0, this.#rows), (value) =>
        Number.isFinite(value) ? Number(value.toPrecision(digits)) : null,
      );
    return {
      ...Object.fromEntries(
        measures.map((name) => [name, series(this.#columns[name], needsDoubles.test(name) ? 10 : 5)]),
      ),
      ratios: [...this.#ratios].map(([detector, column]) => [detector, series(column, 3)]),
      gaps: this.#gaps,
      endS: this.#timeline.dueS,
    } as HistoryView;
  }

  #put(name: Measure, value: number | null | undefined): void {
    const column = this.#columns[name];
    column[this.#rows - 1] = merges[name](column[this.#rows - 1], value ?? none);
  }

  #addGap(gap: Span): void {
    if (this.#gaps.push(gap) <= maxGaps) return;
    const lengthsS = this.#gaps.map(([fromS, toS]) => toS - fromS);
    this.#gaps.splice(lengthsS.indexOf(Math.min(...lengthsS)), 1);
  }

  #addEpoch(epoch: Epoch): void {
    const { fix } = epoch;
    const measured = measuresOf(epoch);
    for (const name of epochMeasures) this.#put(name, measured[name]);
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

  /** -1 before the first. */
  #rowAt(timeS: number): number {
    let [before, after] = [-1, this.#rows];
    while (after - before > 1) {
      const middle = (before + after) >> 1;
      if (this.#columns.timeS[middle] > timeS + roundingS) after = middle;
      else before = middle;
    }
    return before;
  }

  #eachColumn(change: (column: Column, merge: Merge) => void): void {
    for (const name of measures) change(this.#columns[name], merges[name]);
    for (const column of this.#ratios.values()) change(column, highest);
  }

  #dropOldest(count: number): void {
    this.#rows -= count;
    this.#eachColumn((column) => column.copyWithin(0, count).fill(none, this.#rows));
    const firstS = this.#columns.timeS[0];
    this.#gaps = this.#gaps.filter(([fromS]) => fromS >= firstS);
    this.#marksS = this.#marksS.filter((markS) => markS >= firstS);
  }

  /** Those nearest to a mark, and the latest, where the next onset may lie. */
  #rowsToKeep(): Set<number> {
    const { timeS, moments } = this.#columns;
    const older = this.#rows - Math.floor(this.#usualRows / 4);
    const marksS = this.#marksS.toSorted((one, other) => one - other);
    const near: [distanceS: number, row: number][] = [];
    for (let row = 0, next = 0; row < older && marksS.length > 0; row++) {
      while (next < marksS.length - 1 && timeS[row] > (marksS[next] + marksS[next + 1]) / 2) next++;
      if (moments[row] === 1) near.push([Math.abs(timeS[row] - marksS[next]), row]);
    }
    const nearest = near.sort(([one], [other]) => one - other).slice(0, this.#detailRows);
    const newest = Array.from({ length: this.#rows - older }, (_, index) => older + index);
    return new Set([...nearest.map(([, row]) => row), ...newest]);
  }

  /** Frees a part of the rows, by summing up the others over the shortest step that does so. */
  #thin(): void {
    const { timeS, lastS } = this.#columns;
    const kept = this.#rowsToKeep();
    const afterGaps = new Set(this.#gaps.map(([, toS]) => this.#rowAt(toS)));
    const spanS = lastS[this.#rows - 1] - timeS[0];
    const mostRows = this.#capacity - Math.ceil(this.#usualRows / 4);
    let joins: boolean[] = [];
    for (let stepS = 2 ** Math.floor(Math.log2((spanS - this.uncheckedS) / this.#capacity || 1) - 1); ; stepS *= 2) {
      // Past this, so many rows stand apart that some of them must give way too.
      const forced = !(stepS <= 2 * spanS);
      const stepOf = (row: number): number => Math.floor((timeS[row] - timeS[0]) / stepS);
      joins = Array.from({ length: this.#rows }, (_, row) =>
        forced
          ? row % 2 === 1
          : row > 0 && stepOf(row) === stepOf(row - 1) && !(kept.has(row) || kept.has(row - 1) || afterGaps.has(row)),
      );
      if (forced || joins.filter((joined) => !joined).length <= mostRows) break;
    }
    this.#rows = joins.filter((joined) => !joined).length;
    this.#eachColumn((column, merge) => {
      let into = -1;
      joins.forEach((joined, row) => {
        if (joined) column[into] = merge(column[into], column[row]);
        else column[++into] = column[row];
      });
      column.fill(none, this.#rows);
    });
  }
}
