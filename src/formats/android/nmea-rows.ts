import type { InputRecord } from '../../domain/records.ts';
import type { Reader, ReaderContext } from '../format.ts';
import { receiverStreamReader } from '../receiver-stream/reader.ts';
import type { FixMerger } from './fixes.ts';

/** A phone that logs raw measurements has begun to within this many epochs. */
const rawWithinEpochs = 60;

/** Reads a log's NMEA rows. They give the signals of a phone without raw measurements, and the fixes of one without Fix rows. */
export class NmeaRows {
  readonly #merger: FixMerger;
  readonly #reader: Reader;
  /** Null once they are the log's epochs. The two kinds of rows differ in C/N0, so a log does not change between them. */
  #held: InputRecord[] | null = [];
  #hasRaw = false;
  hasFixRows = false;

  constructor(context: ReaderContext, merger: FixMerger) {
    this.#merger = merger;
    // A truncated last row is the log's own to report.
    this.#reader = receiverStreamReader({ ...context, warn() {}, emit: (record) => this.#take(record) });
  }

  /** The sentence stands between the row's name and the time of logging. */
  read(row: string): void {
    const sentence = /\$.*?(\*[\da-f]{2}|(?="?,\d{12,}[\s,"]*$)|$)/i.exec(row)?.[0];
    if (sentence !== undefined) this.#reader.push(Buffer.from(`${sentence.replaceAll('"', '')}\n`, 'latin1'));
  }

  /** For each set of raw measurements. True if it takes over from NMEA epochs that have been emitted. */
  yieldToRaw(): boolean {
    const takesOver = this.#held === null && !this.#hasRaw;
    this.#hasRaw = true;
    for (const record of this.#held?.splice(0) ?? []) this.#take(record);
    return takesOver;
  }

  end(): void {
    this.#reader.end();
    this.#release();
  }

  #take(record: InputRecord): void {
    const [fix, utcMs] = [record.epoch?.fix, record.gnssTimeMs];
    if (this.#hasRaw) {
      if (fix && utcMs !== null && !this.hasFixRows) this.#merger.addFix({ fix, utcMs });
    } else if (this.#held === null) this.#merger.addSentences(record);
    else if (this.#held.push(record) > rawWithinEpochs) this.#release();
  }

  #release(): void {
    for (const record of this.#held ?? []) this.#merger.addSentences(record);
    this.#held = null;
  }
}
