import { EventEmitter, once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import type { InputRecord } from '../domain/records.ts';
import type { DiskBuffer } from './disk-buffer.ts';

/** Resolves when Kafka has the records, however long that takes. */
export type Send = (records: InputRecord[]) => Promise<void>;

/** Requests cost more than records, so this much gathers between two. */
const gatherMs = 25;
const spillMs = 500;
const maxInMemory = 20_000;

/** Sends records in order. They touch the disk only when Kafka does not answer, or has not caught up since. */
export class BufferedSender {
  readonly #buffer: DiskBuffer;
  readonly #send: Send;
  readonly #events = new EventEmitter();
  #fresh: InputRecord[] = [];
  /** Being sent from memory. They are older than anything that goes to disk meanwhile. */
  #flying: InputRecord[] = [];
  #flyingSinceMs: number | null = null;
  #ending = false;

  constructor(buffer: DiskBuffer, send: Send) {
    this.#buffer = buffer;
    this.#send = send;
  }

  /** Holds the caller back only when it is faster than both Kafka and the disk. */
  async add(records: InputRecord[]): Promise<void> {
    for (const record of records) this.#fresh.push(record);
    this.#events.emit('work');
    if (this.#fresh.length > maxInMemory) await once(this.#events, 'room');
  }

  /** No more records will come. */
  end(): void {
    this.#ending = true;
    this.#events.emit('work');
  }

  /** Until all is sent after `end`. When `send` gives up, this rejects. */
  async run(): Promise<void> {
    const timer = setInterval(() => {
      const held = this.#flyingSinceMs !== null && performance.now() - this.#flyingSinceMs > spillMs;
      if (held || !this.#buffer.isEmpty) this.spill();
    }, spillMs);
    try {
      // Wrong settings should end the start, and not wait for the first record.
      await this.#fly([]);
      while (!this.#ending || this.#fresh.length > 0 || !this.#buffer.isEmpty) await this.#sendNext();
    } finally {
      clearInterval(timer);
      this.#events.emit('room');
    }
  }

  /** Moves all that Kafka has not confirmed to the disk. Workers drop what is then sent twice. */
  spill(): void {
    this.#buffer.append([...this.#flying, ...this.#fresh]);
    this.#flying = [];
    this.#fresh = [];
    this.#events.emit('room');
  }

  async #fly(records: InputRecord[]): Promise<void> {
    const startMs = performance.now();
    this.#flying = records;
    this.#flyingSinceMs = startMs;
    this.#events.emit('room');
    await this.#send(records);
    this.#flying = [];
    this.#flyingSinceMs = null;
    await sleep(Math.max(0, startMs + gatherMs - performance.now()));
  }

  async #sendNext(): Promise<void> {
    const oldest = this.#buffer.oldest();
    if (oldest !== null) {
      await this.#send(oldest.records);
      this.#buffer.remove(oldest.segment);
    } else if (this.#fresh.length > 0) {
      await this.#fly(this.#fresh.splice(0));
    } else if (!this.#ending) await once(this.#events, 'work');
  }
}
