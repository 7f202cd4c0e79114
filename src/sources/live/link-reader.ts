import { FixwatchError, messageOf } from '../../domain/errors.ts';
import type { InputRecord } from '../../domain/records.ts';
import type { Arrival, Reader, ReaderContext } from '../../formats/format.ts';
import { headBytes, recognizeFormat } from '../../formats/registry.ts';

function arrivalNow(): Arrival {
  return { monotonicS: Math.round(performance.now() * 1000) / 1e6, receivedAtMs: Date.now() };
}

/** Longer than the gaps within a burst of messages, and shorter than those between the epochs of a 10 Hz feed. */
const quietMs = 30;
/** A head is put to the formats at a pause, or once it is this long or this old. */
const enoughHeadBytes = 4096;
const enoughHeadS = 1;
/** This much data without a record means that the first bytes were misleading. */
const maxBarrenBytes = 1 << 20;

/** Reads one connection: finds its format from the first bytes, and stamps each record with its arrival. */
export class LinkReader {
  readonly #context: ReaderContext;
  readonly #onFormat: (name: string) => void;
  readonly #quiet = setTimeout(() => this.#inTurn(() => this.#pause()), quietMs).unref();
  #reader: Reader | null = null;
  #head: [Buffer, Arrival][] = [];
  #headBytes = 0;
  #triedBytes = 0;
  #barrenBytes = 0;
  #turn: Promise<void> = Promise.resolve();
  #firstByteAtS: number | null = null;
  /** The bytes come from a recording, about which their arrival and the wall clock say nothing. */
  isRecording = false;

  constructor(context: ReaderContext, onFormat: (name: string) => void) {
    this.#context = { ...context, emit: (record) => context.emit(this.#stamped(record)) };
    this.#onFormat = onFormat;
  }

  /** For how long bytes have come that are of no known format. */
  get unrecognizedS(): number {
    return this.#reader !== null || this.#firstByteAtS === null ? 0 : arrivalNow().monotonicS - this.#firstByteAtS;
  }

  push(chunk: Buffer): Promise<void> {
    const arrival = arrivalNow();
    this.#quiet.refresh();
    return this.#inTurn(() => this.#take(chunk, arrival));
  }

  end(): Promise<void> {
    clearTimeout(this.#quiet);
    return this.#inTurn(async () => {
      if (this.#reader === null) await this.#recognize();
      this.#reader?.end();
      if (this.#reader === null && this.#headBytes > 0) this.#context.reject('unknown format', this.#headBytes);
    });
  }

  /** Opening a reader takes time, and what comes meanwhile must wait. A reader that fails is replaced, and no other link notices. */
  #inTurn(step: () => Promise<void> | void): Promise<void> {
    this.#turn = this.#turn.then(step).catch((error) => {
      this.#context.warn(error instanceof FixwatchError ? error.message : `the reader failed: ${messageOf(error)}`);
      this.#context.reject('unreadable data');
      this.#reader = null;
    });
    return this.#turn;
  }

  async #pause(): Promise<void> {
    if (this.#reader === null) await this.#recognize();
    if (!this.isRecording) this.#reader?.idle?.();
  }

  #take(chunk: Buffer, arrival: Arrival): Promise<void> | void {
    if (this.#barrenBytes > maxBarrenBytes && !this.isRecording) this.#reader = null;
    if (this.#reader !== null) return this.#read(this.#reader, chunk, arrival);
    this.#firstByteAtS ??= arrival.monotonicS;
    this.#head.push([chunk, arrival]);
    this.#headBytes += chunk.length;
    const ripe = this.#headBytes >= enoughHeadBytes || arrival.monotonicS - this.#head[0][1].monotonicS >= enoughHeadS;
    if (ripe && this.#headBytes >= 1.1 * this.#triedBytes) return this.#recognize();
  }

  async #recognize(): Promise<void> {
    const chunks = this.#head;
    if (this.#headBytes === this.#triedBytes) return;
    const head = Buffer.concat(chunks.map(([chunk]) => chunk)).subarray(0, headBytes);
    const format = recognizeFormat(head);
    this.#triedBytes = this.#headBytes;
    if (format === null && head.length < headBytes) return;
    if (format === null) this.#context.reject('unknown format', this.#headBytes);
    this.#head = [];
    this.#headBytes = this.#triedBytes = this.#barrenBytes = 0;
    if (format === null) return;
    this.#onFormat(format.name);
    if (!this.isRecording) this.#context.nearTimeMs ??= Date.now();
    this.#reader = await format.open(this.#context, head);
    for (const [chunk, arrival] of chunks) this.#read(this.#reader, chunk, arrival);
  }

  #read(reader: Reader, chunk: Buffer, arrival: Arrival): void {
    this.#context.arrival = this.isRecording ? null : arrival;
    this.#barrenBytes += chunk.length;
    reader.push(chunk);
  }

  /** Arrival places epochs and samples in time. Other records may overtake an open epoch, and get none. */
  #stamped(record: InputRecord): InputRecord {
    this.#barrenBytes = 0;
    const { arrival } = this.#context;
    if (arrival !== null && (record.epoch !== null || record.sample !== null || record.control !== null)) {
      record.monotonicS ??= arrival.monotonicS;
      record.receivedAtMs ??= arrival.receivedAtMs;
    }
    return record;
  }
}
