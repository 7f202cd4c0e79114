import { setTimeout as sleep } from 'node:timers/promises';
import { alertJson } from '../../domain/alerts.ts';
import { messageOf } from '../../domain/errors.ts';
import type { Alert } from '../../domain/records.ts';
import { Refusal, type Reminders, type Sink } from './sink.ts';

const sendTimeoutMs = 10_000;
const firstRetryMs = 250;
const longestRetryMs = 15_000;
const remindEveryMs = 500;

function reasonOf(error: unknown): string {
  // `fetch` keeps the reason in the cause.
  return (error instanceof Error && error.cause instanceof Error && error.cause.message) || messageOf(error);
}

/** Brings lines to one sink, one attempt at a time, and retries for as long as it takes. */
export class Courier {
  readonly name: string;
  readonly sink: Sink;
  readonly log: (message: string) => void;
  readonly counts = { delivered: 0, failures: 0, dropped: 0 };
  /** Why something is waiting for the sink; null when nothing is. */
  problem: string | null = null;
  readonly #closing = new AbortController();
  #turn: Promise<unknown> = Promise.resolve();

  constructor(name: string, sink: Sink, log: (message: string) => void) {
    this.name = name;
    this.sink = sink;
    this.log = log;
    // Closing is all that ends the loop.
    if (sink.reminders) this.#keepReminding(sink.reminders).catch(() => {});
  }

  /** Rejects only when `signal` aborts. */
  async deliver(lines: Alert[], signal: AbortSignal): Promise<void> {
    try {
      const outcome = await this.#insist((attempt) => this.sink.send(lines, attempt), signal);
      // A line that will never be taken must not hold up those behind it.
      if (outcome === 'refused') this.giveUp(lines, `refused with ${this.problem}`);
      else this.counts.delivered += lines.length;
    } finally {
      this.problem = null;
    }
  }

  /** The log is the last place where such lines can be kept. */
  giveUp(lines: Alert[], reason: string): void {
    for (const line of lines) this.log(`not delivered (${reason}): ${JSON.stringify(alertJson(line))}`);
    this.counts.dropped += lines.length;
  }

  async close(): Promise<void> {
    this.#closing.abort();
    await this.#turn;
  }

  async #keepReminding(reminders: Reminders): Promise<void> {
    const { signal } = this.#closing;
    for (;;) {
      await sleep(this.problem === null ? remindEveryMs : longestRetryMs, undefined, { signal });
      if (reminders.due()) await this.#insist((attempt) => reminders.send(attempt), signal);
    }
  }

  async #insist(work: (attempt: AbortSignal) => Promise<void>, signal: AbortSignal): Promise<'taken' | 'refused'> {
    for (let retryMs = firstRetryMs; ; retryMs = Math.min(2 * retryMs, longestRetryMs)) {
      const attempt = this.#turn.then(() => this.#attempt(work, signal));
      this.#turn = attempt;
      const outcome = await attempt;
      if (outcome !== 'failed') return outcome;
      await sleep(retryMs, undefined, { signal });
    }
  }

  async #attempt(
    work: (attempt: AbortSignal) => Promise<void>,
    signal: AbortSignal,
  ): Promise<'taken' | 'refused' | 'failed'> {
    const attempt = new AbortController();
    const abort = (): void => attempt.abort(new Error('no answer in time'));
    const timeout = setTimeout(abort, sendTimeoutMs);
    signal.addEventListener('abort', abort);
    try {
      signal.throwIfAborted();
      await work(attempt.signal);
      if (this.problem !== null) this.log('working again');
      this.problem = null;
      return 'taken';
    } catch (error) {
      if (signal.aborted) return 'failed';
      const refused = error instanceof Refusal;
      if (this.problem === null && !refused) this.log(`${reasonOf(error)}; alert lines wait until it works again`);
      this.problem = reasonOf(error);
      this.counts.failures++;
      return refused ? 'refused' : 'failed';
    } finally {
      clearTimeout(timeout);
      signal.removeEventListener('abort', abort);
    }
  }
}
