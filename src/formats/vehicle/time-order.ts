import { type Epoch, type InputRecord, newInputRecord, newSample, type Sample } from '../../domain/records.ts';
import type { ReaderContext } from '../format.ts';
import { OtherReceiver } from './other-receiver.ts';

/** Loggers poll their topics in turn, which leaves them up to about 0.2 s out of order. */
const windowS = 0.5;
const maxWaiting = 2048;
/** A step of the log's clock beyond this is believed only if the next message does not take it back. */
const leapS = 3;

function uptimeOf(record: InputRecord): number {
  return record.uptimeS as number;
}

/** Gathers the messages of a flight log into one record per instant, and emits them in the order of time. */
export class TimeOrder {
  readonly other = new OtherReceiver();
  readonly #context: ReaderContext;
  #waiting: InputRecord[] = [];
  #leap: InputRecord | null = null;
  /** What the log said before its first timed message. */
  #opening: Sample | null = null;

  constructor(context: ReaderContext) {
    this.#context = context;
  }

  addEpoch(uptimeS: number, epoch: Epoch, gnssTimeMs: number | null): void {
    const record = this.#recordAt(uptimeS, true);
    this.other.attach(uptimeS, epoch);
    record.epoch = epoch;
    record.gnssTimeMs = gnssTimeMs;
  }

  /** The record of that instant, to be filled in. A second epoch of one instant gets a record of its own. */
  #recordAt(uptimeS: number, forEpoch: boolean): InputRecord {
    if (!(uptimeS >= 0 && uptimeS < 1e10)) {
      this.#context.reject('bad timestamp');
      return this.#newRecord(0);
    }
    if (this.#leap !== null) {
      if (uptimeS === this.#leap.uptimeS) return this.#leap;
      this.#settleLeap(this.#leap, uptimeS);
    }
    if (this.#waiting.length > 0 && this.#isLeap(uptimeS)) {
      this.#leap = this.#newRecord(uptimeS);
      return this.#leap;
    }
    this.#release();
    const waiting = this.#waiting;
    let index = waiting.length;
    while (index > 0 && uptimeOf(waiting[index - 1]) > uptimeS) index--;
    const before = index > 0 ? waiting[index - 1] : null;
    if (before?.uptimeS === uptimeS && !(forEpoch && before.epoch !== null)) return before;
    const record = this.#newRecord(uptimeS);
    if (waiting.length === 0) record.sample = this.#opening;
    if (index === waiting.length) waiting.push(record);
    else waiting.splice(index, 0, record);
    return record;
  }

  /** The sample of that instant, to be filled in. */
  sampleAt(uptimeS: number): Sample {
    const record = this.#recordAt(uptimeS, false);
    record.sample ??= newSample();
    return record.sample;
  }

  /** For states such as "armed", whose messages have no time, or that of a change long before the log began. */
  latestSample(): Sample {
    const record = this.#leap ?? this.#waiting.at(-1);
    if (record === undefined) {
      this.#opening ??= newSample();
      return this.#opening;
    }
    record.sample ??= newSample();
    return record.sample;
  }

  end(): void {
    this.#emit(this.#waiting.length);
    if (this.#leap !== null) this.#context.emit(this.#leap);
  }

  #newRecord(uptimeS: number): InputRecord {
    return newInputRecord({ device: this.#context.device, kind: 'vehicle', uptimeS });
  }

  #isLeap(uptimeS: number): boolean {
    return Math.abs(uptimeS - uptimeOf(this.#waiting[this.#waiting.length - 1])) > leapS;
  }

  #settleLeap(leap: InputRecord, nextS: number): void {
    this.#leap = null;
    if (this.#isLeap(nextS)) {
      this.#emit(this.#waiting.length);
      this.#waiting.push(leap);
    } else this.#context.reject('bad timestamp');
  }

  /** Emits half of the records at a time, once all of that half have left the window. */
  #release(): void {
    const waiting = this.#waiting;
    const half = waiting.length >> 1;
    if (half === 0) return;
    const ageS = uptimeOf(waiting[waiting.length - 1]) - uptimeOf(waiting[half]);
    if (ageS > windowS || waiting.length >= maxWaiting) this.#emit(half);
  }

  #emit(count: number): void {
    for (let index = 0; index < count; index++) this.#context.emit(this.#waiting[index]);
    this.#waiting = this.#waiting.slice(count);
  }
}
