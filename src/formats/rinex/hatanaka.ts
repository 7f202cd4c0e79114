import type { ReaderContext } from '../format.ts';
import type { LineHandler } from '../lines.ts';
import { satelliteAt } from './columns.ts';
import { EpochBuilder, type EpochLine, isEvent, readEpochLine } from './epochs.ts';
import type { Header } from './header.ts';

const [space, ampersand, minus, zero] = [32, 38, 45, 48];
const maxOrder = 5;
/** An arc is its order (-1 while there is no value), how far it has come towards that, and a difference of each order. */
const arcSize = 3 + maxOrder;

/** What the next line of a satellite, or of the clock, is a difference from. */
interface Series {
  arcs: Float64Array;
  lostLock: Uint8Array;
  epochNumber: number;
}

function newSeries(fields: number): Series {
  return { arcs: new Float64Array(fields * arcSize).fill(-1), lostLock: new Uint8Array(fields), epochNumber: 0 };
}

/** A space keeps the old character, and an ampersand clears it. */
function patched(old: string, difference: string): string {
  let text = '';
  for (let at = 0; at < difference.length; at++) {
    const character = difference[at];
    text += character === ' ' ? (old[at] ?? ' ') : character === '&' ? ' ' : character;
  }
  return text + old.slice(difference.length);
}

/** Adds a difference to the arc at `base`, and gives its new value. */
function advanceArc(arcs: Float64Array, base: number, difference: number): number {
  const reached = Math.min(arcs[base + 1] + 1, arcs[base]) | 0;
  arcs[base + 1] = reached;
  arcs[base + 2 + reached] = difference;
  for (let at = base + 1 + reached; at >= base + 2; at--) arcs[at] += arcs[at + 1];
  return arcs[base + 2];
}

/** Reads one line's fields into `values`. Gives where its flags start, or -1 for a line that cannot follow the last. */
function readDifferences(line: string, { arcs, lostLock }: Series, values: Float64Array, divisor: number): number {
  let at = 0;
  for (let field = 0, base = 0; field < lostLock.length; field++, base += arcSize, at++) {
    if (at >= line.length || line.charCodeAt(at) === space) {
      arcs[base] = -1;
      values[field] = 0;
      continue;
    }
    if (at + 1 < line.length && line.charCodeAt(at + 1) === ampersand) {
      arcs[base] = line.charCodeAt(at) - zero;
      arcs[base + 1] = -1;
      at += 2;
    }
    if (arcs[base] < 0 || arcs[base] > maxOrder) return -1;
    const sign = line.charCodeAt(at) === minus ? -1 : 1;
    let difference = 0;
    for (at += sign < 0 ? 1 : 0; at < line.length && line.charCodeAt(at) !== space; at++) {
      const digit = line.charCodeAt(at) - zero;
      if (digit < 0 || digit > 9 || difference > 1e15) return -1;
      difference = difference * 10 + digit;
    }
    values[field] = advanceArc(arcs, base, sign * difference) / divisor;
  }
  return at;
}

/** The body of a compact RINEX file (Hatanaka 2008, Bulletin of the Geographical Survey Institute 55). */
export class CompactObservations implements LineHandler {
  readonly #context: ReaderContext;
  readonly #version: number;
  readonly #builder: EpochBuilder;
  readonly #series = new Map<string, Series>();
  #clock = newSeries(1);
  #clockOffsetS = 0;
  /** Empty while there is nothing to apply a difference to. */
  #epochText = '';
  #epoch: EpochLine | null = null;
  #epochNumber = 0;
  /** Of the epoch's satellites or event lines; -1 before its clock line. */
  #linesRead = 0;

  constructor(context: ReaderContext, header: Header) {
    this.#context = context;
    this.#version = header.version;
    this.#builder = new EpochBuilder(context, header);
  }

  line(text: string, lineNumber: number, complete: boolean): void {
    if (complete && !this.#read(text)) {
      this.#context.warn(
        `compact RINEX is damaged near line ${lineNumber} (a changed, missing or empty line); ` +
          'the epochs that build on that line are lost',
      );
      this.#builder.discard(false);
      this.#epochText = '';
      this.#epoch = null;
    }
    if (complete) return;
    this.end();
    this.#builder.discard(true);
  }

  end(): void {
    if (this.#epoch !== null && this.#linesRead < this.#epoch.count) this.#builder.discard(true);
    else this.#emit();
    this.#epoch = null;
  }

  #emit(): void {
    if (this.#epoch !== null && this.#epoch.flag <= 1) this.#builder.emit(this.#epoch, this.#clockOffsetS);
  }

  #read(text: string): boolean {
    const epoch = this.#epoch;
    if (epoch === null || this.#linesRead >= epoch.count) return this.#readEpochLine(text);
    const index = this.#linesRead++;
    if (isEvent(epoch)) this.#builder.readEventLine(text);
    if (epoch.flag > 1) return true;
    if (index >= 0) return this.#readSatellite(text, index);
    const end = readDifferences(text, this.#clock, this.#builder.values, this.#version < 3 ? 1e9 : 1e12);
    this.#clockOffsetS = this.#builder.values[0];
    return end >= text.length;
  }

  #readEpochLine(text: string): boolean {
    if (text[0] === (this.#version < 3 ? '&' : '>')) {
      this.#epochText = '';
      this.#series.clear();
      this.#clock = newSeries(1);
    } else if (this.#epochText === '' || text === '') {
      if (text !== '') this.#context.reject('RINEX line outside an epoch');
      return true;
    }
    this.#epochText = patched(this.#epochText, text);
    const next = readEpochLine(this.#epochText, this.#version);
    if (next === null) return false;
    // Only a sound next line shows that the lines before it were in their places.
    this.#emit();
    this.#epoch = next;
    this.#epochNumber++;
    this.#linesRead = next.flag > 1 ? 0 : -1;
    return true;
  }

  #readSatellite(text: string, index: number): boolean {
    const satellite = satelliteAt(this.#epochText, (this.#version < 3 ? 32 : 41) + 3 * index);
    if (satellite === null) return true;
    const layout = this.#builder.layout(satellite[0]);
    let series = this.#series.get(satellite);
    if (series === undefined || series.epochNumber !== this.#epochNumber - 1) {
      series = newSeries(layout.divisors.length);
      this.#series.set(satellite, series);
    }
    series.epochNumber = this.#epochNumber;
    const { values } = this.#builder;
    const flagsAt = readDifferences(text, series, values, 1000);
    if (flagsAt < 0) return false;
    const { lostLock, arcs } = series;
    for (let field = 0, at = flagsAt; field < lostLock.length; field++, at += 2) {
      if (at < text.length && text.charCodeAt(at) !== space) lostLock[field] = text.charCodeAt(at) & 1;
      // The older format drops the flags of a missing value without saying so.
      if (this.#version < 3 && arcs[field * arcSize] < 0) lostLock[field] = 0;
      this.#builder.lostLock[field] = lostLock[field];
    }
    this.#builder.addSatellite(satellite, layout);
    return true;
  }
}
