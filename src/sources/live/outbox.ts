import type { InputRecord } from '../../domain/records.ts';

export type Consumer = (records: InputRecord[]) => Promise<void> | void;

/** Some tens of megabytes of the largest epochs. */
const maxWaiting = 5000;

/** Gathers the records of all sources, and hands them to the consumer one batch at a time. */
export class Outbox {
  readonly #consume: Consumer;
  readonly #onFailure: (error: unknown) => void;
  #waiting: InputRecord[] = [];
  #sending: Promise<void> | null = null;
  #held: (() => void)[] = [];
  #failed = false;

  constructor(consume: Consumer, onFailure: (error: unknown) => void) {
    this.#consume = consume;
    this.#onFailure = onFailure;
  }

  get full(): boolean {
    return this.#waiting.length >= maxWaiting;
  }

  add(record: InputRecord): void {
    if (this.#failed) return;
    this.#waiting.push(record);
    this.#sending ??= this.#send();
  }

  /** Sources wait here before they read on. */
  async room(most = maxWaiting): Promise<void> {
    while (this.#waiting.length >= most) await new Promise<void>((resolve) => this.#held.push(resolve));
  }

  async drained(): Promise<void> {
    await this.#sending;
  }

  async #send(): Promise<void> {
    while (this.#waiting.length > 0) {
      // All that arrives in one turn of the event loop goes in one batch.
      await new Promise(setImmediate);
      const batch = this.#waiting;
      this.#waiting = [];
      try {
        await this.#consume(batch);
      } catch (error) {
        this.#failed = true;
        this.#waiting = [];
        this.#onFailure(error);
      }
      for (const release of this.#held.splice(0)) release();
    }
    this.#sending = null;
  }
}
