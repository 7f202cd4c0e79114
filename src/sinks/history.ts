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
import { NumberTable } from './number-table.ts';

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
const needsDoubles = (name: string): boolean => /^(timeS|lastS|clockBiasS|.*Deg)$/.test(name);
/** In the order of their columns. The detectors' ratios follow. */
const measures = (Object.keys(merges) as Measure[]).sort((one, other) => +needsDoubles(other) - +needsDoubles(one));
const wide: number = measures.filter(needsDoubles).length;
const at = Object.fromEntries(measures.map((name, column) => [name, column])) as Record<Measure, number>;
const columnMerges: Merge[] = measures.map((name) => merges[name]);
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
  /** The table grows to this only once it is full, so that many alarms at once do not all ask for memory. */
  #mostRows: number;
  #table: NumberTable;
  /** The column of each detector. */
  readonly #ratios = new Map<string, number>();
  #rows = 0;
  readonly #timeline = new Gaps();
  #gaps: Span[] = [];
  #marksS: number[] = [];

  /** It takes `detailRows` more once something is marked. */
  constructor(usualRows: number, detailRows = usualRows) {
    this.#usualRows = usualRows;
    this.#detailRows = detailRows;
    this.#mostRows = usualRows;
    this.#table = new NumberTable(usualRows, measures.length, wide);
  }

  /** The length of all gaps so far. */
  get uncheckedS(): number {
    return this.#timeline.totalS;
  }

  /** When it is full, `keepStart` sums up rows that are far from the marks; otherwise the oldest quarter goes. */
  add({ timeS, intervalS, epoch, votes, trust, time }: Moment, keepStart: boolean): void {
    const beforeS = this.#table.get(this.#rows - 1, at.lastS);
    const gap = this.#timeline.add(timeS, intervalS);
    // The timeline starts again when a device's state is lost.
    if (timeS < beforeS) this.#dropOldest(this.#rows);
    else if (gap !== null) this.#addGap(gap);
    if (timeS !== beforeS) {
      if (this.#rows === this.#table.rows) this.#makeRoom(keepStart);
      this.#table.set(this.#rows++, at.moments, 1);
    }
    this.#put('timeS', timeS);
    this.#put('lastS', timeS);
    this.#put('position', trustOrder.indexOf(trust.position));
    this.#put('time', trustOrder.indexOf(trust.time));
    this.#put('signal', trustOrder.indexOf(trust.signal));
    this.#put('timeErrorS', time?.errorS);
    this.#put('protectionS', time?.protectionS);
    if (epoch !== null) this.#addEpoch(epoch);
    this.#addVotes(votes);
  }

  /** The rows nearest to a marked time keep their full resolution. */
  mark(timeS: number): void {
    if (this.#marksS.length === maxMarks || this.#marksS.includes(timeS)) return;
    this.#marksS.push(timeS);
    this.#mostRows = this.#usualRows + this.#detailRows;
  }

  /** Sets the trusted position of the row at its time. A point between two rows says nothing of either. */
  setTrusted(point: Pick<TrackPoint, 'timeS' | 'latitudeDeg' | 'longitudeDeg' | 'uncertaintyM' | 'source'>): void {
    const [table, row] = [this.#table, this.#rowAt(point.timeS)];
    const reachS = Number.isNaN(table.get(row, at.estimated)) ? 1 : roundingS;
    if (row < 0 || point.timeS > table.get(row, at.lastS) + reachS) return;
    table.set(row, at.trustedLatitudeDeg, point.latitudeDeg);
    table.set(row, at.trustedLongitudeDeg, point.longitudeDeg);
    table.set(row, at.uncertaintyM, point.uncertaintyM ?? none);
    table.set(row, at.estimated, Number(point.source !== 'gnss'));
  }

  /** For a revision of the track, which goes back from `toS`. */
  clearTrusted(fromS: number, toS = Number.POSITIVE_INFINITY): void {
    const [first, last] = [this.#rowAt(fromS - 2 * roundingS) + 1, this.#rowAt(toS)];
    for (let row = first; row <= last; row++) for (const name of trustedMeasures) this.#table.set(row, at[name], none);
  }

  /** Raises each detector's entry to its ratio in the last row. */
  raiseToLatest(ratios: Map<string, number>): void {
    for (const [detector, column] of this.#ratios) {
      const ratio = this.#table.get(this.#rows - 1, column);
      if (ratio > (ratios.get(detector) ?? -Infinity)) ratios.set(detector, ratio);
    }
  }

  view(): HistoryView {
    const series = (column: number, digits: number): Series =>
      this.#valuesIn(column).map((value) => (Number.isFinite(value) ? Number(value.toPrecision(digits)) : null));
    return {
      ...Object.fromEntries(measures.map((name, column) => [name, series(column, column < wide ? 10 : 5)])),
      ratios: [...this.#ratios].map(([detector, column]) => [detector, series(column, 3)]),
      gaps: this.#gaps,
      endS: this.#timeline.dueS,
    } as HistoryView;
  }

  #makeRoom(keepStart: boolean): void {
    if (this.#rows < this.#mostRows) this.#table = this.#table.grown(this.#mostRows, this.#table.columns);
    else if (keepStart) this.#thin();
    else this.#dropOldest(Math.ceil(this.#rows / 4));
  }

  #valuesIn(column: number): number[] {
    return Array.from({ length: this.#rows }, (_, row) => this.#table.get(row, column));
  }

  #merge(row: number, column: number, value: number): void {
    this.#table.set(row, column, (columnMerges[column] ?? highest)(this.#table.get(row, column), value));
  }

  #put(name: Measure, value: number | null | undefined): void {
    this.#merge(this.#rows - 1, at[name], value ?? none);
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

  #addVotes(votes: Vote[]): void {
    const ratios = this.#ratios;
    for (const { abstains, detector } of votes)
      if (abstains === null && ratios.size < maxDetectors && !ratios.has(detector))
        ratios.set(detector, measures.length + ratios.size);
    const columns = measures.length + ratios.size;
    if (columns > this.#table.columns) this.#table = this.#table.grown(this.#table.rows, columns);
    for (const vote of votes) {
      const [ratio, column] = [ratioOf(vote), ratios.get(vote.detector)];
      if (ratio !== null && column !== undefined) this.#merge(this.#rows - 1, column, Math.min(ratio, 1e30));
    }
  }

  /** -1 before the first. */
  #rowAt(timeS: number): number {
    let [before, after] = [-1, this.#rows];
    while (after - before > 1) {
      const middle = (before + after) >> 1;
      if (this.#table.get(middle, at.timeS) > timeS + roundingS) after = middle;
      else before = middle;
    }
    return before;
  }

  #dropOldest(count: number): void {
    this.#table.keep(count, this.#rows);
    this.#rows -= count;
    const firstS = this.#table.get(0, at.timeS);
    this.#gaps = this.#gaps.filter(([fromS]) => fromS >= firstS);
    this.#marksS = this.#marksS.filter((markS) => markS >= firstS);
  }

  /** Those nearest to a mark, and the latest, where the next onset may lie. */
  #rowsToKeep(): Set<number> {
    const [timeS, moments] = [this.#valuesIn(at.timeS), this.#valuesIn(at.moments)];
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
    const [table, timeS] = [this.#table, this.#valuesIn(at.timeS)];
    const kept = this.#rowsToKeep();
    const afterGaps = new Set(this.#gaps.map(([, toS]) => this.#rowAt(toS)));
    const spanS = table.get(this.#rows - 1, at.lastS) - timeS[0];
    const mostRows = this.#table.rows - Math.ceil(this.#usualRows / 4);
    let joins: boolean[] = [];
    for (let stepS = 2 ** Math.floor(Math.log2((spanS - this.uncheckedS) / this.#table.rows || 1) - 1); ; stepS *= 2) {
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
    this.#rows = 0;
    joins.forEach((joined, row) => {
      if (!joined) this.#rows++;
      for (let column = 0; column < table.columns; column++) {
        if (joined) this.#merge(this.#rows - 1, column, table.get(row, column));
        else table.set(this.#rows - 1, column, table.get(row, column));
      }
    });
    table.keep(0, this.#rows);
  }
}
