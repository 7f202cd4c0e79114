import { type InputRecord, newEpoch, newInputRecord } from '../../domain/records.ts';
import { secondsPerDay, unwrap } from '../../domain/time.ts';
import type { ReaderContext } from '../format.ts';
import type { TimedFix } from './measurements.ts';

/** A phone computes its fix up to this far from the time of its measurements. */
const sameEpochMs = 500;
const maxWaiting = 120;

/** Puts a log's fixes and measurements, which the phone writes independently, into one order of time. */
export class FixMerger {
  readonly #context: ReaderContext;
  #waiting: TimedFix[] = [];
  #fixesSinceMeasurements = 0;
  #emittedMs = Number.NEGATIVE_INFINITY;
  /** UTC at an uptime of zero, by the latest measurements. */
  #bootMs: number | null = null;

  constructor(context: ReaderContext) {
    this.#context = context;
  }

  addFix(fix: TimedFix): void {
    this.#fixesSinceMeasurements++;
    if (this.#waiting.push(fix) <= maxWaiting) return;
    const oldest = this.#waiting.shift() as TimedFix;
    if (this.#fixesSinceMeasurements > maxWaiting) this.#emitAlone(oldest);
    else this.#context.reject('fix at another time than the measurements');
  }

  /** Emits the record with the fix of its time, after any earlier fixes. */
  addMeasurements(record: InputRecord): void {
    const { gnssTimeMs, uptimeS, epoch } = record;
    this.#fixesSinceMeasurements = 0;
    if (gnssTimeMs !== null && uptimeS !== null && epoch !== null) {
      const bootMs = gnssTimeMs - 1000 * uptimeS;
      // After a jump of the claimed time, earlier fixes have no place on the uptime.
      if (Math.abs(bootMs - (this.#bootMs ?? bootMs)) > sameEpochMs) this.#emittedMs = gnssTimeMs;
      this.#bootMs = bootMs;
      for (const due of this.#waiting.filter(({ utcMs }) => utcMs < gnssTimeMs + sameEpochMs)) {
        if (due.utcMs < gnssTimeMs - sameEpochMs && due.utcMs > this.#emittedMs + sameEpochMs) this.#emitAlone(due);
        else epoch.fix = due.fix;
      }
      this.#waiting = this.#waiting.filter(({ utcMs }) => utcMs >= gnssTimeMs + sameEpochMs);
      this.#emittedMs = gnssTimeMs;
    }
    this.#context.emit(record);
  }

  /** Emits an epoch of NMEA rows. A Fix row of its time is the same fix with its accuracy. */
  addSentences(record: InputRecord): void {
    const { epoch } = record;
    const timeOfDayS = epoch?.timeOfDayS ?? null;
    const nearMs = this.#waiting[0]?.utcMs ?? this.#emittedMs;
    // Without RMC, the Fix rows give the date or the whole time.
    const atMs =
      record.gnssTimeMs ?? (timeOfDayS === null ? nearMs : unwrap(1000 * timeOfDayS, 1000 * secondsPerDay, nearMs));
    const own = this.#waiting.findLast(({ utcMs }) => Math.abs(utcMs - atMs) < sameEpochMs);
    this.#fixesSinceMeasurements = 0;
    if (own !== undefined && epoch !== null && !epoch.fixLost)
      epoch.fix = { ...own.fix, satellites: epoch.fix?.satellites ?? null, hdop: epoch.fix?.hdop ?? null };
    if (epoch !== null && Number.isFinite(atMs) && (own !== undefined || timeOfDayS !== null)) {
      record.gnssTimeMs = atMs;
      epoch.timeOfDayS = null;
    }
    this.#waiting = this.#waiting.filter(({ utcMs }) => utcMs >= atMs + sameEpochMs);
    this.#emittedMs = atMs;
    this.#context.emit(record);
  }

  end(): void {
    for (const fix of this.#waiting.splice(0)) this.#emitAlone(fix);
  }

  #emitAlone({ fix, utcMs }: TimedFix): void {
    const uptimeS = this.#bootMs === null ? null : Math.round(utcMs - this.#bootMs) / 1000;
    if (uptimeS !== null && utcMs <= this.#emittedMs) return;
    this.#emittedMs = utcMs;
    const { device } = this.#context;
    this.#context.emit(newInputRecord({ device, gnssTimeMs: utcMs, uptimeS, epoch: newEpoch({ fix }) }));
  }
}
