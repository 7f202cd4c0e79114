import { FixwatchError, messageOf } from '../../domain/errors.ts';
import { type InputRecord, newInputRecord } from '../../domain/records.ts';
import type { Arrival, Reader, ReaderContext } from '../../formats/format.ts';
import { headBytes, recognizeFormat } from '../../formats/registry.ts';
import { type Delivery, Senders } from './senders.ts';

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
const clashEveryS = 2;

/** Reads one connection: finds its format from the first bytes, and stamps each record with its arrival. */
export class LinkReader {
  readonly #context: ReaderContext;
  readonly #onFormat: (name: string) => void;
  readonly #quiet = setTimeout(() => this.#inTurn(() => this.#pause()), quietMs).unref();
  #reader: Reader | null = null;
  /** Null for a format that tells its senders apart. */
  #senders: Senders | null = null;
  #releaseTimer: NodeJS.Timeout | undefined;
  #clashAtS = Number.NEGATIVE_INFINITY;
  #head: Delivery[] = [];
  #headBytes = 0;
  #triedBytes = 0;
  #barrenBytes = 0;
  #turn: Promise<void> = Promise.resolve();
  #firstByteAtS: number | null = null;
  /** The bytes come from a recording, about which their arrival and the wall clock say nothing. */
  isRecording = false;

  constructor(context: ReaderContext, onFormat: (name: string) => void) {
    this.#context = { ...context, emit: (record) => this.#emit(record, context) };
    this.#onFormat = onFormat;
  }

  /** For how long bytes have come that are of no known format. */
  get unrecognizedS(): number {
    return this.#reader !== null || this.#firstByteAtS === null ? 0 : arrivalNow().monotonicS - this.#firstByteAtS;
  }

  push(bytes: Buffer, sender: string | null): Promise<void> {
    const delivery = { bytes, arrival: arrivalNow(), sender };
    this.#quiet.refresh();
    return this.#inTurn(() => this.#take(delivery));
  }

  end(): Promise<void> {
    clearTimeout(this.#quiet);
    return this.#inTurn(async () => {
      if (this.#reader === null) await this.#recognize();
      this.#release(Number.POSITIVE_INFINITY);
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
    if (this.isRecording) return;
    this.#release(arrivalNow().monotonicS);
    this.#reader?.idle?.();
  }

  /** Reads what was held back and is due by now, and comes back for the rest. */
  #release(nowS: number): void {
    clearTimeout(this.#releaseTimer);
    for (const delivery of this.#senders?.release(nowS) ?? []) this.#read(delivery);
    const dueAtS = this.#senders?.dueAtS ?? null;
    if (dueAtS !== null) this.#releaseTimer = setTimeout(() => this.#quiet.refresh(), 1000 * (dueAtS - nowS)).unref();
  }

  #take(delivery: Delivery): Promise<void> | void {
    const { bytes, arrival } = delivery;
    if (this.#barrenBytes > maxBarrenBytes && !this.isRecording) this.#reader = null;
    if (this.#reader !== null) return this.#admit(delivery);
    this.#firstByteAtS ??= arrival.monotonicS;
    this.#head.push(delivery);
    this.#headBytes += bytes.length;
    const ripe =
      this.#headBytes >= enoughHeadBytes || arrival.monotonicS - this.#head[0].arrival.monotonicS >= enoughHeadS;
    if (ripe && this.#headBytes >= 1.1 * this.#triedBytes) return this.#recognize();
  }

  async #recognize(): Promise<void> {
    const chunks = this.#head;
    if (this.#headBytes === this.#triedBytes) return;
    const head = Buffer.concat(chunks.map(({ bytes }) => bytes)).subarray(0, headBytes);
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
    this.#senders = format.anonymous && chunks[0].sender !== null ? new Senders() : null;
    for (const delivery of chunks) this.#admit(delivery);
  }

  #admit(delivery: Delivery): void {
    if (this.#senders === null) this.#read(delivery);
    else for (const each of this.#senders.take(delivery)) this.#read(each);
  }

  #read({ bytes, arrival }: Delivery): void {
    this.#context.arrival = this.isRecording ? null : arrival;
    this.#barrenBytes += bytes.length;
    this.#reader?.push(bytes);
  }

  /** Arrival places epochs and samples in time. Other records may overtake an open epoch, and get none. */
  #emit(record: InputRecord, { emit, reject }: ReaderContext): void {
    this.#barrenBytes = 0;
    const { arrival } = this.#context;
    if (arrival !== null && (record.epoch !== null || record.sample !== null || record.control !== null)) {
      record.monotonicS ??= arrival.monotonicS;
      record.receivedAtMs ??= arrival.receivedAtMs;
    }
    emit(record);
    const { device, epoch, monotonicS, receivedAtMs } = record;
    const senders = this.#senders;
    if (!senders?.dropped || epoch === null || monotonicS === null || monotonicS < this.#clashAtS + clashEveryS) return;
    reject('second sender on one port', senders.dropped);
    senders.dropped = 0;
    this.#clashAtS = monotonicS;
    emit(newInputRecord({ device, control: 'clash', monotonicS, receivedAtMs }));
  }
}
