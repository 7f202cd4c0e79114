import type { InputRecord } from '../domain/records.ts';
import { secondsPerDay, secondsPerWeek, unwrap, utcMsToGpsS } from '../domain/time.ts';

/** A date or week number comes from a slower message than the time, and so may turn this long before or after it. */
const turnsWithinS = 60;

/** Mends times that are a day or a week off because the date or the week number has not turned with the time. */
export class Calendar {
  readonly #lastMs = new Map<string, number>();

  mend(record: InputRecord): void {
    const { device, gnssTimeMs: timeMs } = record;
    if (timeMs === null || record.epoch === null) return;
    const stepS = (timeMs - (this.#lastMs.get(device) ?? timeMs)) / 1000;
    const turning = (periodS: number, countS: number): boolean =>
      Math.abs(Math.abs(stepS) - periodS) < turnsWithinS && Math.abs(unwrap(countS, periodS, 0)) < turnsWithinS;
    let offS = 0;
    if (Math.abs(stepS) > turnsWithinS) {
      if (turning(secondsPerDay, timeMs / 1000)) offS = secondsPerDay;
      if (turning(secondsPerWeek, utcMsToGpsS(timeMs))) offS = secondsPerWeek;
    }
    record.gnssTimeMs = timeMs - 1000 * Math.sign(stepS) * offS;
    // Far more devices than a link may carry are only names in damaged data.
    if (this.#lastMs.size > 100_000) this.#lastMs.clear();
    this.#lastMs.set(device, record.gnssTimeMs);
  }
}
