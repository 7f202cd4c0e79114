import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf } from '../../domain/errors.ts';
import type { Alert } from '../../domain/records.ts';
import type { Courier } from './courier.ts';
import type { AlertQueue } from './queue.ts';

const maxQueuedLines = 50_000;
const closeWaitMs = 5000;

/** One sink's queue, emptied in order through its courier. */
export class Outbox {
  readonly courier: Courier;
  readonly #queue: AlertQueue;
  readonly #closing = new AbortController();
  #draining: Promise<void> | null = null;
  /** The number of lines at the head of the queue that the courier holds. */
  #underWay = 0;

  constructor(courier: Courier, queue: AlertQueue) {
    this.courier = courier;
    this.#queue = queue;
    this.#drain();
  }

  get queued(): number {
    return this.#queue.lines.length;
  }

  push(line: Alert): void {
    if (!this.#queue.add(line)) this.resume(line);
    if (this.queued > maxQueuedLines) this.#makeRoom();
    this.#drain();
  }

  resume(line: Alert): void {
    // Saved state can be older than what has been sent.
    if (line.state === 'resolved' || !this.#queue.hasEnded(line.id)) this.courier.sink.reminders?.resume(line);
  }

  /** Resolves once the lines pushed so far are on disk, or else taken by the sink. */
  async secured(): Promise<void> {
    if (this.queued > 0 && !(await this.#store())) await this.#draining;
  }

  /** Gives a working sink a few seconds to take what is left. */
  async close(): Promise<void> {
    if (this.courier.problem === null) await Promise.race([this.#draining, sleep(closeWaitMs, null, { ref: false })]);
    this.#closing.abort();
    await this.#draining;
    if (!(await this.#store()))
      this.courier.undelivered.giveUp(this.#queue.lines, 'stopping with no state folder to keep it');
  }

  /** An alert that is still open is the last to lose a line. */
  #makeRoom(): void {
    const queue = this.#queue;
    const ended = queue.lines.findIndex(({ id }, index) => index >= this.#underWay && queue.hasEnded(id));
    this.courier.undelivered.giveUp(queue.remove(Math.max(ended, this.#underWay), 1), 'the queue is full');
  }

  #drain(): void {
    if (this.queued > 0) this.#draining ??= this.#deliverAll();
  }

  async #deliverAll(): Promise<void> {
    try {
      do {
        await this.#store();
        const lines = this.#queue.lines.slice(0, this.courier.sink.batchSize);
        this.#underWay = lines.length;
        await this.courier.deliver(lines, this.#closing.signal);
        this.#queue.remove(0, lines.length);
      } while (this.queued > 0);
    } catch (error) {
      if (!this.#closing.signal.aborted) throw error;
    } finally {
      this.#draining = null;
    }
  }

  /** Whether the queue is now safe on disk. */
  async #store(): Promise<boolean> {
    try {
      await this.#queue.flush();
      return this.#queue.onDisk;
    } catch (error) {
      this.courier.counts.failures++;
      this.courier.log(`its queue cannot be stored: ${messageOf(error)}`);
      return false;
    }
  }
}
