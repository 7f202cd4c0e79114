import type { ReaderContext } from '../format.ts';
import type { LineHandler } from '../lines.ts';
import { fixedAt, satelliteAt } from './columns.ts';
import { EpochBuilder, type EpochLine, isEvent, readEpochLine } from './epochs.ts';
import type { Header } from './header.ts';

const fieldWidth = 16;
const valueWidth = 14;
const version2FieldsPerLine = 5;
const version2SatellitesPerLine = 12;
const maxEpochCharacters = 1_048_576;

/** The body of a plain observation file. An epoch is read when the next begins, since only then is it known to be whole. */
export class PlainObservations implements LineHandler {
  readonly #context: ReaderContext;
  readonly #version: number;
  readonly #builder: EpochBuilder;
  #epoch: EpochLine | null = null;
  /** The epoch line and those after it. */
  #lines: string[] = [];
  #characters = 0;

  constructor(context: ReaderContext, header: Header) {
    this.#context = context;
    this.#version = header.version;
    this.#builder = new EpochBuilder(context, header);
  }

  line(text: string, _lineNumber: number, complete: boolean): void {
    const mayStart = this.#version < 3 || text[0] === '>';
    const epoch = mayStart ? readEpochLine(text, this.#version) : null;
    if (epoch !== null || text[0] === '>' || this.#characters > maxEpochCharacters) {
      this.#close(false);
      this.#epoch = epoch;
    }
    if (!complete && !this.#endsOnField(text)) {
      this.#close(true);
      this.#builder.discard(true);
    } else if (this.#epoch === null) {
      if (text.trim() !== '') this.#context.reject('RINEX line outside an epoch');
    } else if (text !== '' || this.#version < 3) {
      this.#lines.push(text);
      this.#characters += text.length + 1;
    }
  }

  end(): void {
    this.#close(true);
  }

  #endsOnField(text: string): boolean {
    const intoField = (text.length - (this.#version < 3 ? 0 : 3)) % fieldWidth;
    return intoField === 0 || intoField >= valueWidth;
  }

  #close(atEnd: boolean): void {
    const [epoch, lines] = [this.#epoch, this.#lines];
    this.#epoch = null;
    this.#lines = [];
    this.#characters = 0;
    if (epoch === null || lines.length === 0) return;
    if (isEvent(epoch)) for (const line of lines) this.#builder.readEventLine(line);
    if (epoch.flag > 1) return;
    const whole = this.#version < 3 ? this.#readVersion2(epoch, lines) : this.#readVersion3(epoch, lines);
    if (!whole) this.#builder.discard(atEnd);
    else this.#builder.emit(epoch, this.#version < 3 ? fixedAt(lines[0], 68, 12) : fixedAt(lines[0], 41, 15));
  }

  /** False if one of the fields holds no number. */
  #readFields(line: string, start: number, fromColumn: number, toColumn: number): boolean {
    const { values, lostLock } = this.#builder;
    for (let column = fromColumn, at = start; column < toColumn; column++, at += fieldWidth) {
      values[column] = fixedAt(line, at, valueWidth);
      if (Number.isNaN(values[column])) return false;
      lostLock[column] = at + valueWidth < line.length ? line.charCodeAt(at + valueWidth) & 1 : 0;
    }
    return true;
  }

  #readVersion3({ count }: EpochLine, lines: string[]): boolean {
    let satellites = 0;
    for (let index = 1; index < lines.length; index++) {
      const line = lines[index];
      const satellite = satelliteAt(line, 0);
      const layout = satellite === null ? null : this.#builder.layout(satellite[0]);
      if (satellite !== null && layout !== null && this.#readFields(line, 3, 0, layout.divisors.length)) {
        // Further satellites belong to an epoch whose own line is damaged.
        if (satellites++ < count) this.#builder.addSatellite(satellite, layout);
        else this.#context.reject('RINEX line outside an epoch');
      } else if (line.trim() !== '') {
        this.#context.reject('damaged RINEX line');
        if (/^[A-Z][ \d]\d /.test(line)) satellites++;
      }
    }
    return satellites >= count;
  }

  #readVersion2({ count }: EpochLine, given: string[]): boolean {
    const fields = this.#builder.layout('G').divisors.length;
    const linesEach = Math.ceil(fields / version2FieldsPerLine);
    const listLines = Math.max(1, Math.ceil(count / version2SatellitesPerLine));
    const lines = withoutStrayBlanks(given, listLines + count * linesEach);
    if (lines === null) return false;
    for (let index = 0; index < count; index++) {
      const list = lines[Math.floor(index / version2SatellitesPerLine)];
      const satellite = satelliteAt(list, 32 + 3 * (index % version2SatellitesPerLine));
      let readable = satellite !== null;
      for (let part = 0; part < linesEach; part++) {
        const from = part * version2FieldsPerLine;
        const to = Math.min(from + version2FieldsPerLine, fields);
        readable &&= this.#readFields(lines[listLines + index * linesEach + part], 0, from, to);
      }
      if (satellite !== null && readable) this.#builder.addSatellite(satellite, this.#builder.layout(satellite[0]));
      else this.#context.reject('damaged RINEX line');
    }
    return true;
  }
}

/** In RINEX 2 a blank line may stand for missing values. Null unless it is clear which lines are the expected ones. */
function withoutStrayBlanks(lines: string[], expected: number): string[] | null {
  if (lines.length <= expected) return lines.length === expected ? lines : null;
  const filled = lines.filter((line) => line.trim() !== '');
  if (filled.length === expected) return filled;
  return lines.slice(expected).every((line) => line.trim() === '') ? lines : null;
}
