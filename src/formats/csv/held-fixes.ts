import { distanceM } from '../../domain/geodesy.ts';
import type { Epoch, Fix, InputRecord } from '../../domain/records.ts';

/** Slower than this, an unchanged position is believable. */
const restingMps = 1;
const restingRepeatS = 0.99;

function sameFix(one: Fix | null, other: Fix | null): boolean {
  if (one === null || other === null) return one === other;
  return (
    one.latitudeDeg === other.latitudeDeg &&
    one.longitudeDeg === other.longitudeDeg &&
    one.altitudeM === other.altitudeM &&
    one.velNorthMps === other.velNorthMps &&
    one.velEastMps === other.velEastMps &&
    one.velDownMps === other.velDownMps
  );
}

/**
 * Many loggers write the last fix again on each row until the next one comes, which would read as stop and go.
 * A repeat counts as new only under a new GNSS time, or once a second for a device at rest.
 */
export class HeldFixes {
  #rowBefore: Epoch | null = null;
  #last: { record: InputRecord; timeS: number; resting: boolean } | null = null;

  /** Call it for every row. */
  isRepeat(record: InputRecord): boolean {
    const { epoch, gnssTimeMs } = record;
    const [rowBefore, last] = [this.#rowBefore, this.#last];
    this.#rowBefore = epoch;
    if (epoch === null) return false;
    const timeS = record.uptimeS ?? (record.receivedAtMs ?? gnssTimeMs ?? 0) / 1000;
    const stepS = Math.abs(timeS - (last?.timeS ?? 0));
    const same = rowBefore !== null && sameFix(rowBefore.fix, epoch.fix) && gnssTimeMs === last?.record.gnssTimeMs;
    if (same && !(last?.resting && stepS >= restingRepeatS)) return true;
    const [from, to] = [last?.record.epoch?.fix, epoch.fix];
    this.#last = { record, timeS, resting: !from || !to || distanceM(from, to) <= restingMps * stepS };
    return false;
  }
}
