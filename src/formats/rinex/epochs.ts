import { newEpoch, newInputRecord, newSignal, type Signal } from '../../domain/records.ts';
import { beidouOffsetS, gpsSToUtcMs } from '../../domain/time.ts';
import type { ReaderContext } from '../format.ts';
import { calendarS, fixedAt } from './columns.ts';
import { type Header, maxTypes, readHeaderLine } from './header.ts';
import { type Layout, layoutOf } from './layout.ts';

export interface EpochLine {
  /** On the file's time scale. An event may have none. */
  timeS: number;
  /** 0 is ordinary, 1 follows a power failure, 2 to 5 are events with header lines, 6 lists cycle slips. */
  flag: number;
  /** Of satellites, or of an event's lines. */
  count: number;
}

const version2Line = /^ (?:[ \d]\d( [ \d]\d){4}[ \d]{3}\.[ \d]{7}| {25}(?= {2}[2-5])) {2}[0-6][ \d]{2}\d/;
// GnssLogger writes a count below ten one column early.
const version3Line = /^> (?:\d{4}( [ \d]\d){4}[ \d]{3}\.[ \d]{7}| {27}(?= {2}[2-5])) {2}[0-6][ \d]{1,2}\d/;

/** Null for any other line. */
export function readEpochLine(line: string, version: number): EpochLine | null {
  if (!(version < 3 ? version2Line : version3Line).test(line)) return null;
  const monthAt = version < 3 ? 3 : 6;
  const calendar = [fixedAt(line, 1, monthAt - 1)];
  for (let start = monthAt; start < monthAt + 12; start += 3) calendar.push(fixedAt(line, start, 3));
  calendar.push(fixedAt(line, monthAt + 12, 11));
  const read = { timeS: calendarS(calendar), flag: Number(line[monthAt + 25]), count: fixedAt(line, monthAt + 26, 3) };
  return Number.isNaN(read.count) || (read.flag <= 1 && Number.isNaN(read.timeS)) ? null : read;
}

export function isEvent({ flag }: EpochLine): boolean {
  return flag >= 2 && flag <= 5;
}

const ownTimeSystems: Record<string, string> = { R: 'GLO', C: 'BDT' };

/** Turns the values of plain and of compact files into epochs. */
export class EpochBuilder {
  /** The caller fills these for one satellite, then calls `addSatellite`. A missing value is 0. */
  readonly values = new Float64Array(maxTypes);
  readonly lostLock = new Uint8Array(maxTypes);
  readonly #context: ReaderContext;
  readonly #header: Header;
  readonly #layouts = new Map<string, Layout>();
  #signals: Signal[] = [];

  constructor(context: ReaderContext, header: Header) {
    this.#context = context;
    this.#header = header;
  }

  layout(system: string): Layout {
    let layout = this.#layouts.get(system);
    if (layout === undefined) {
      layout = layoutOf(this.#header, system);
      this.#layouts.set(system, layout);
    }
    return layout;
  }

  readEventLine(line: string): void {
    readHeaderLine(this.#header, line);
    this.#layouts.clear();
  }

  #value(column: number, { divisors }: Layout): number | null {
    return column < 0 || this.values[column] === 0 ? null : this.values[column] / divisors[column];
  }

  addSatellite(satellite: string, layout: Layout): void {
    const glonassChannel = satellite[0] === 'R' ? this.#header.glonassChannels.get(satellite) : null;
    for (const { code, range, phase, doppler, strength } of layout.signals) {
      const pseudorangeM = this.#value(range, layout);
      const carrierPhaseCycles = this.#value(phase, layout);
      const dopplerHz = this.#value(doppler, layout);
      const cn0DbHz = this.#value(strength, layout);
      if (pseudorangeM === null && carrierPhaseCycles === null && dopplerHz === null && cn0DbHz === null) continue;
      const slipped = carrierPhaseCycles !== null && this.lostLock[phase] === 1;
      this.#signals.push(
        newSignal({ satellite, code, cn0DbHz, pseudorangeM, carrierPhaseCycles, dopplerHz, glonassChannel, slipped }),
      );
    }
  }

  #utcMs(timeS: number): number {
    const timeSystem = this.#header.timeSystem || ownTimeSystems[this.#header.system];
    // RINEX counts GLONASS time as UTC.
    if (timeSystem === 'GLO' || timeSystem === 'UTC') return gpsSToUtcMs(timeS, 0);
    return gpsSToUtcMs(timeSystem === 'BDT' ? timeS + beidouOffsetS : timeS);
  }

  /** Emits the satellites added so far. Writers that know no clock offset give 0. */
  emit({ timeS, flag }: EpochLine, clockOffsetS: number): void {
    const signals = this.#signals;
    this.#signals = [];
    if (flag === 1) for (const signal of signals) signal.slipped = signal.carrierPhaseCycles !== null;
    const epoch = newEpoch({
      signals,
      signalsLost: signals.length === 0,
      clockBiasS: clockOffsetS || null,
      clockReset: flag === 1,
      restarted: flag === 1,
      stationPosition: this.#header.position,
    });
    this.#context.saw('RINEX observations');
    this.#context.emit(newInputRecord({ device: this.#context.device, gnssTimeMs: this.#utcMs(timeS), epoch }));
  }

  /** Half an epoch would look like a loss of signals, so none of it is kept. */
  discard(atEnd: boolean): void {
    this.#signals = [];
    if (atEnd) this.#context.warn('the file is truncated; its last epoch is incomplete and was left out');
    else this.#context.reject('damaged RINEX epoch');
  }
}
