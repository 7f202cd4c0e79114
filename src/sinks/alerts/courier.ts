import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf } from '../../domain/errors.ts';
import type { Alert } from '../../domain/records.ts';
import { Refusal, type Reminders, type Sink } from './sink.ts';
import type { Undelivered } from './undelivered.ts';

const sendTimeoutMs = 10_000;
const firstRetryMs = 250;
const longestRetryMs = 15_000;
const remindEveryMs = 500;

type Outcome = 'taken' | 'refused' | 'failed';

function reasonOf(error: unknown): string {
  // `fetch` keeps the reason in the cause.
  return (error instanceof Error && error.cause instanceof Error && error.cause.message) || messageOf(error);
}

/** Brings lines to one sink, one attempt at a time, and retries for as long as it takes. */
export class Courier {
  readonly name: string;
  readonly sink: Sink;
  readonly log: (message: string) => void;
  readonly undelivered: Undelivered;
  readonly counts = { delivered: 0, failures: 0 };
  /** Why something is waiting for the sink; null when nothing is. */
  problem: string | null = null;
  readonly #closing = new AbortController();
  #turn: Promise<unknown> = Promise.resolve();
  /** Aborted when the caller of `deliver` stops serving this sink. */
  #serving: AbortSignal | null = null;

  constructor(name: string, sink: Sink, undelivered: Undelivered, log: (message: string) => void) {
    this.name = name;
    this.sink = sink;
    this.undelivered = undelivered;
    this.log = log;
    // Closing is all that ends these loops.
    if (sink.reminders) this.#keepReminding(sink.reminders).catch(() => {});
    this.#keepOffering().catch(() => {});
  }

  /** Why some line has not reached the sink; null when all have. */
  get trouble(): string | null {
    const { length } = this.undelivered.lines;
    return this.problem ?? (length > 0 ? `it refuses ${length} of the lines` : null);
  }

  /** Rejects only when `signal` aborts. */
  async deliver(lines: Alert[], signal: AbortSignal): Promise<void> {
    if (this.#serving?.aborted) this.undelivered.leave();
    this.#serving = signal;
    try {
      if ((await this.#insist((attempt) => this.#send(lines, attempt), signal)) === 'taken') return;
      // A line that may never be taken must not hold up those behind it.
      this.log(`it refused a line with ${this.problem}; check its address and what it expects. The line is kept`);
      await this.undelivered.keep(lines);
    } finally {
      this.problem = null;
    }
  }

  async close(): Promise<void> {
    this.#closing.abort();
    await this.#turn;
    this.undelivered.leave();
  }

  async #send(lines: Alert[], attempt: AbortSignal): Promise<void> {
    await this.sink.send(lines, attempt);
    this.counts.delivered += lines.length;
    this.undelivered.noteTaken(lines);
  }

  async #keepOffering(): Promise<void> {
    const { signal } = this.#closing;
    for (let waitMs = firstRetryMs; ; ) {
      await sleep(waitMs, undefined, { signal, ref: false });
      const offer = this.#turn.then(() => this.#offerOne(signal));
      this.#turn = offer;
      const outcome = await offer;
      if (outcome === 'none') waitMs = remindEveryMs;
      else waitMs = outcome === 'taken' ? 0 : Math.min(2 * waitMs + firstRetryMs, longestRetryMs);
    }
  }

  async #offerOne(signal: AbortSignal): Promise<Outcome | 'none'> {
    if (this.#serving?.aborted) this.undelivered.leave();
    const line = this.undelivered.next();
    if (line === undefined) return 'none';
    const outcome = await this.#attempt((attempt) => this.#send([line], attempt), signal);
    if (outcome === 'refused') this.problem = null;
    return outcome;
  }

  async #keepReminding(reminders: Reminders): Promise<void> {
    const { signal } = this.#closing;
    for (;;) {
      await sleep(this.problem === null ? remindEveryMs : longestRetryMs, undefined, { signal });
      if (reminders.due()) await this.#insist((attempt) => reminders.send(attempt), signal);
    }
  }

  async #insist(work: (attempt: AbortSignal) => Promise<void>, signal: AbortSignal): Promise<Outcome> {
    for (let retryMs = firstRetryMs; ; retryMs = Math.min(2 * retryMs, longestRetryMs)) {
      const attempt = this.#turn.then(() => this.#attempt(work, signal));
      this.#turn = attempt;
      const outcome = await attempt;
      if (outcome !== 'failed') return outcome;
      await sleep(retryMs, undefined, { signal });
    }
  }

  async #attempt(work: (attempt: AbortSignal) => Promise<void>, signal: AbortSignal): Promise<Outcome> {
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
