import { setTimeout as sleep } from 'node:timers/promises';
import type { Alert } from '../../domain/records.ts';
import { Backlog } from './backlog.ts';
import type { Delivery } from './delivery.ts';

const maxQueuedLines = 50_000;
const closeWaitMs = 5000;

/** Empties one sink's backlog through its delivery. */
export class Outbox {
  readonly delivery: Delivery;
  readonly #backlog = new Backlog();
  /** The alerts whose end is in the backlog. */
  readonly #ended = new Set<string>();
  readonly #closing = new AbortController();
  #draining: Promise<void> | null = null;
  #underWay: Alert[] = [];

  constructor(delivery: Delivery) {
    this.delivery = delivery;
    delivery.serve(this.#closing.signal);
  }

  get queued(): number {
    return this.#backlog.lines.size;
  }

  push(line: Alert): void {
    this.#backlog.add(line);
    if (line.state === 'resolved') this.#ended.add(line.id);
    if (this.queued > maxQueuedLines) this.#makeRoom();
    this.#draining ??= this.#deliverAll();
  }

  /** Gives a working sink a few seconds to take what is left. */
  async close(): Promise<void> {
    if (this.delivery.problem === null) await Promise.race([this.#draining, sleep(closeWaitMs, null, { ref: false })]);
    this.#closing.abort();
    await this.#draining;
    await this.delivery.stopped();
    this.delivery.leave([...this.#backlog.lines]);
  }

  #remove(lines: Alert[]): void {
    this.#backlog.remove(lines);
    for (const { id, state } of lines) if (state === 'resolved') this.#ended.delete(id);
  }

  /** Alerts that have ended lose their lines first, and alarms last. */
  #makeRoom(): void {
    const { lines, urgent } = this.#backlog;
    const best = this.#ended.size > 0 ? 0 : 1;
    let least = { line: null as Alert | null, worth: Number.POSITIVE_INFINITY };
    for (const line of lines) {
      const worth = 2 * Number(urgent.has(line)) + Number(!this.#ended.has(line.id));
      if (worth < least.worth && !this.#underWay.includes(line)) least = { line, worth };
      if (least.worth === best) break;
    }
    this.#remove([least.line as Alert]);
    this.delivery.giveUp([least.line as Alert], 'the queue is full');
  }

  async #deliverAll(): Promise<void> {
    const next = (): Alert[] => (this.#underWay = this.#backlog.next(this.delivery.sink.batchSize));
    try {
      do this.#remove(await this.delivery.deliver(next, this.#closing.signal));
      while (this.queued > 0);
    } catch (error) {
      if (!this.#closing.signal.aborted) throw error;
    } finally {
      this.#draining = null;
    }
  }
}
