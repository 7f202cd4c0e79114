import { FixwatchError } from '../../domain/errors.ts';
import { type Epoch, newEpoch, newFrontEnd, newHealth, newInputRecord, type Signal } from '../../domain/records.ts';
import { bandOf, constellationNames } from '../../domain/signals.ts';
import type { Reader, ReaderContext } from '../format.ts';
import { type LineHandler, lineReader } from '../lines.ts';
import { advanceClock, isRepeated, startClock, type Tick } from './clock.ts';
import { isBorneOut } from './clock-check.ts';
import { FixMerger } from './fixes.ts';
import { bandDigitOf, fixOf, satelliteOf, signalOf, systemOf } from './measurements.ts';
import { NmeaRows } from './nmea-rows.ts';
import { type Columns, columnsOf, Row } from './row.ts';

type Sky = Pick<Signal, 'elevationDeg' | 'azimuthDeg' | 'used'>;

/** The rows that share one reading of the hardware clock. */
interface Measurements {
  hardwareText: string;
  tick: Tick;
  epoch: Epoch;
}

const rowNames: ReadonlyMap<string, string> = new Map(
  ['Raw', 'Agc', 'Fix', 'Status'].map((name) => [name.toLowerCase(), name]),
);
const maxSignals = 512;
/** A phone that is less sure than this has its time from the network, not yet from satellites. */
const provisionalTimeS = 1e-4;

class GnssLog implements LineHandler {
  readonly #context: ReaderContext;
  readonly #columns = new Map<string, Columns>();
  readonly #clock = startClock();
  readonly #sky = new Map<string, Sky>();
  readonly #merger: FixMerger;
  readonly #nmea: NmeaRows;
  #open: Measurements | null = null;
  /** A row with a new reading of the clock waits for the next. */
  #waiting: { name: string; row: Row } | null = null;
  #lastRead: Row | null = null;
  #otherFixes = 0;
  /** The rows at hand repeat earlier ones, as where two pieces of a log overlap. */
  #repeating = false;

  constructor(context: ReaderContext) {
    this.#context = context;
    this.#merger = new FixMerger(context);
    this.#nmea = new NmeaRows(context, this.#merger);
  }

  line(text: string, _lineNumber: number, complete: boolean): void {
    const [, comment, first = '', separator] = /^[ "]*(# *)?(\w+)[ "]*([,;\t])/.exec(text) ?? [];
    const isTableHeader = first.toLowerCase() === 'messagetype';
    const name = isTableHeader ? 'Raw' : rowNames.get(first.toLowerCase());
    if (!comment && /^nmea$/i.test(first)) this.#nmea.read(text);
    if (name === undefined) return;
    if (separator !== ',')
      throw new FixwatchError(
        'bad-input',
        'this GnssLogger file is not separated by commas; a spreadsheet rounds its times, so use the original',
      );
    const cells = text.replaceAll('"', '').split(',');
    const columns = this.#columns.get(name);
    if (comment || isTableHeader) this.#columns.set(name, columnsOf(cells));
    else if (columns === undefined) this.#context.reject('GnssLogger row without a header');
    else if (cells.slice(columns.size).some((cell) => cell.trim() !== ''))
      this.#context.reject('GnssLogger row with more cells than its header');
    else if (complete || cells.length >= columns.size) this.#readRow(name, new Row(columns, cells));
    else {
      this.#context.warn('the file is truncated; its last row is incomplete and was left out');
      // Half an epoch would look like a loss of signals.
      this.#settle(null);
      if (name === 'Raw' && this.#open?.hardwareText === new Row(columns, cells).text('timenanos')) this.#open = null;
    }
  }

  end(): void {
    this.#settle(null);
    this.#close();
    this.#nmea.end();
    this.#merger.end();
    if (this.#otherFixes > 0 && !this.#nmea.hasFixRows)
      this.#context.reject('Fix row of the network, fused or mock provider', this.#otherFixes);
  }

  #readRow(name: string, row: Row): void {
    this.#context.saw(`GnssLogger ${name}`);
    if (name === 'Fix') this.#readFix(row);
    else if (name === 'Status') this.#readStatus(row);
    else {
      this.#settle(row);
      this.#repeating =
        isRepeated(this.#clock, row) || (this.#repeating && row.text('timenanos') === this.#open?.hardwareText);
      if (this.#repeating) this.#context.reject('repeated GnssLogger row');
      else if (row.text('timenanos') === this.#open?.hardwareText) this.#readMeasurement(name, row);
      else {
        this.#waiting = { name, row };
        return;
      }
    }
    if (row.garbled) this.#context.reject('damaged GnssLogger row');
  }

  #settle(next: Row | null): void {
    if (this.#waiting === null) return;
    const { name, row } = this.#waiting;
    this.#waiting = null;
    if (isBorneOut(this.#lastRead, row, next)) this.#readMeasurement(name, row);
    else row.garbled = true;
    if (row.garbled) this.#context.reject('damaged GnssLogger row');
  }

  #readMeasurement(name: string, row: Row): void {
    const open = this.#measurementsOf(row);
    if (open !== null && name === 'Raw') this.#readRaw(row, open);
    if (open !== null) readGain(row, open.epoch);
    else row.garbled = true;
    this.#lastRead = row;
  }

  #readFix(row: Row): void {
    // The network and fused providers do not show what the GNSS receiver believes.
    if (!/^(gps|gnss)$/i.test(row.text('provider')) || row.number('mocklocation')) {
      this.#otherFixes++;
      return;
    }
    this.#nmea.hasFixRows = true;
    if (this.#repeating) return;
    const fix = fixOf(row);
    if (fix === null) row.garbled = true;
    else this.#merger.addFix(fix);
  }

  #readStatus(row: Row): void {
    const satellite = satelliteOf(row);
    if (satellite === null) return;
    const [elevationDeg, azimuthDeg] = [row.number('elevationdegrees'), row.number('azimuthdegrees')];
    const key = satellite + bandDigitOf(row, satellite[0]);
    if (elevationDeg || azimuthDeg)
      this.#sky.set(key, { elevationDeg, azimuthDeg, used: row.number('usedinfix') === 1 });
    else this.#sky.delete(key);
  }

  #readRaw(row: Row, { tick, epoch: { signals } }: Measurements): void {
    const signal = signalOf(row, tick);
    if (signal === null) this.#context.saw('GnssLogger Raw of an unnamed satellite');
    else if (signals.length >= maxSignals) this.#context.reject('too many signals in one epoch');
    else if (!signals.some(({ satellite, code }) => satellite === signal.satellite && code === signal.code))
      signals.push(Object.assign(signal, this.#sky.get(signal.satellite + signal.code[0])));
  }

  #measurementsOf(row: Row): Measurements | null {
    const hardwareText = row.text('timenanos');
    if (hardwareText === this.#open?.hardwareText) return this.#open;
    const hardwareNs = row.integer('timenanos');
    if (hardwareNs === null) return null;
    this.#close();
    const tick = advanceClock(this.#clock, row, hardwareNs);
    const driftNsps = row.number('driftnanospersecond');
    const epoch = newEpoch({
      clockBiasS: tick.biasS,
      clockDriftSps: driftNsps ? driftNsps / 1e9 : null,
      clockReset: tick.reset,
      restarted: this.#nmea.yieldToRaw(),
      timeAccuracyS: tick.uncertaintyS,
      timeValid: tick.biasS !== null && (tick.uncertaintyS ?? 0) < provisionalTimeS,
    });
    this.#open = { hardwareText, tick, epoch };
    return this.#open;
  }

  #close(): void {
    if (this.#open === null) return;
    const { tick, epoch } = this.#open;
    this.#open = null;
    epoch.signalsLost = epoch.signals.every(({ cn0DbHz }) => cn0DbHz === null);
    if (epoch.signalsLost) epoch.signals = [];
    const { device } = this.#context;
    this.#merger.addMeasurements(newInputRecord({ device, gnssTimeMs: tick.utcMs, uptimeS: tick.uptimeS, epoch }));
  }
}

/** GLONASS and BeiDou lie far enough from the centre of L1 to have radio paths of their own. */
function readGain(row: Row, epoch: Epoch): void {
  const agcDb = row.number('agcdb');
  const system = systemOf(row);
  const code = system && bandDigitOf(row, system);
  if (agcDb === null || system === null || code === null) return;
  const ownPath = system === 'R' || (system === 'C' && code === '2');
  const band = bandOf({ satellite: system, code }) + (ownPath ? ` ${constellationNames[system]}` : '');
  epoch.health ??= newHealth({});
  const { frontEnds } = epoch.health;
  if (!frontEnds.some((known) => known.band === band)) frontEnds.push(newFrontEnd({ band, agcDb }));
}

/** The text log of Google's GnssLogger app, versions 1 to 3. */
export function androidReader(context: ReaderContext): Reader {
  return lineReader(new GnssLog(context));
}
