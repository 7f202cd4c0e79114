import { setTimeout as sleep } from 'node:timers/promises';
import { alertJson } from '../../domain/alerts.ts';
import { messageOf } from '../../domain/errors.ts';
import type { Alert } from '../../domain/records.ts';
import { clamp } from '../../domain/statistics.ts';
import { Refused } from './refused.ts';
import { Refusal, type Reminders, type Sink } from './sink.ts';

/** Where a sink's lines outlast this process. */
export interface DeliveryLog {
  /** These need not be offered again. */
  settle(lines: Alert[]): void;
  /** Keeps lines that the sink will never get. It may throw. */
  archive(lines: Alert[]): void;
}

/** An attempt may take twice as long as the last, so that a slow sink is not sent the same line for ever. */
const timeoutsMs = { shortest: 20_000, longest: 160_000 };
const firstRetryMs = 250;
const longestRetryMs = 15_000;
const remindEveryMs = 500;

type Outcome = 'taken' | 'refused' | 'failed' | 'idle';
type Work = (attempt: AbortSignal) => Promise<void>;

function reasonOf(error: unknown): string {
  // `fetch` keeps the reason in the cause.
  return (error instanceof Error && error.cause instanceof Error && error.cause.message) || messageOf(error);
}

const longer = (waitMs: number): number => Math.min(2 * waitMs, longestRetryMs);

/** Brings lines to one sink, one attempt at a time, and retries for as long as it takes. */
export class Delivery {
  readonly name: string;
  readonly sink: Sink;
  readonly refused = new Refused((lines, reason) => this.giveUp(lines, reason));
  readonly counts = { delivered: 0, dropped: 0, failures: 0 };
  /** Why something is waiting for the sink; null when nothing is. */
  problem: string | null = null;
  readonly #log: DeliveryLog | null;
  readonly #warn: (message: string) => void;
  #turn: Promise<unknown> = Promise.resolve();
  #timeoutMs = timeoutsMs.shortest;

  constructor(name: string, sink: Sink, log: DeliveryLog | null, warn: (message: string) => void) {
    this.name = name;
    this.sink = sink;
    this.#log = log;
    this.#warn = warn;
  }

  /** Why some line has not reached the sink; null when all have. */
  get trouble(): string | null {
    const { size } = this.refused.lines;
    return this.problem ?? (size > 0 ? `it refuses ${size} of the lines` : null);
  }

  /** Sends reminders and offers refused lines again, until `signal` aborts. */
  serve(signal: AbortSignal): void {
    if (this.sink.reminders) this.#keepReminding(this.sink.reminders, signal).catch(() => {});
    this.#keepOffering(signal).catch(() => {});
  }

  /** Asks `next` before each attempt, and gives the lines that have been dealt with. Rejects only when `signal` aborts. */
  async deliver(next: () => Alert[], signal: AbortSignal): Promise<Alert[]> {
    try {
      for (let retryMs = firstRetryMs; ; retryMs = longer(retryMs)) {
        let lines: Alert[] = [];
        const outcome = await this.#inTurn(() => {
          lines = next();
          return (attempt) => this.#send(lines, attempt);
        }, signal);
        if (outcome === 'refused') {
          // A line that may never be taken must not hold up those behind it.
          this.#warn(`it refused a line with ${this.problem}; check its address and what it expects. The line is kept`);
          this.refused.keep(lines);
        }
        if (outcome !== 'failed') return lines;
        await sleep(retryMs, undefined, { signal });
      }
    } finally {
      this.problem = null;
    }
  }

  /** Lines that will not be offered again are printed, and archived where there is a state folder. */
  giveUp(lines: Alert[], reason: string): void {
    if (lines.length === 0) return;
    this.counts.dropped += lines.length;
    for (const line of lines) this.#warn(`not delivered (${reason}): ${JSON.stringify(alertJson(line))}`);
    try {
      this.#log?.archive(lines);
    } catch (error) {
      this.#warn(`that line cannot be stored: ${messageOf(error)}`);
    }
    this.#log?.settle(lines);
  }

  /** Resolves when no attempt is under way. */
  async stopped(): Promise<void> {
    await this.#turn;
  }

  /** When this process stops serving the sink. With a log, the lines wait for the next one. */
  leave(unsent: Alert[] = []): void {
    const lines = [...this.refused.remove(() => true), ...unsent];
    if (this.#log === null) this.giveUp(lines, 'stopping with no state folder to keep it');
  }

  async #send(lines: Alert[], attempt: AbortSignal): Promise<void> {
    await this.sink.send(lines, attempt);
    this.counts.delivered += lines.length;
    this.refused.noteTaken(lines);
    this.#log?.settle(lines);
  }

  async #keepOffering(signal: AbortSignal): Promise<void> {
    for (let waitMs = firstRetryMs; ; ) {
      await sleep(waitMs, undefined, { signal, ref: false });
      const outcome = await this.#inTurn(() => {
        const line = this.refused.next();
        return line === undefined ? null : (attempt) => this.#send([line], attempt);
      }, signal);
      if (outcome === 'refused') this.problem = null;
      if (outcome === 'idle') waitMs = remindEveryMs;
      else waitMs = outcome === 'taken' ? 0 : longer(waitMs + firstRetryMs);
    }
  }

  async #keepReminding(reminders: Reminders, signal: AbortSignal): Promise<void> {
    for (let waitMs = remindEveryMs; ; ) {
      await sleep(waitMs, undefined, { signal });
      const outcome = await this.#inTurn(() => (reminders.due() ? (attempt) => reminders.send(attempt) : null), signal);
      waitMs = outcome === 'failed' || outcome === 'refused' ? longer(waitMs) : remindEveryMs;
    }
  }

  /** `choose` runs when the attempts before it are over. */
  #inTurn(choose: () => Work | null, signal: AbortSignal): Promise<Outcome> {
    const outcome = this.#turn.then((): Outcome | Promise<Outcome> => {
      if (signal.aborted) return 'failed';
      const work = choose();
      return work === null ? 'idle' : this.#attempt(work, signal);
    });
    this.#turn = outcome;
    return outcome;
  }

  async #attempt(work: Work, signal: AbortSignal): Promise<Outcome> {
    const startMs = performance.now();
    const attempt = new AbortController();
    const abort = (): void => attempt.abort(new Error('no answer in time'));
    const timeout = setTimeout(abort, this.#timeoutMs);
    signal.addEventListener('abort', abort);
    try {
      await work(attempt.signal);
      if (this.problem !== null) this.#warn('working again');
      this.problem = null;
      return 'taken';
    } catch (error) {
      if (signal.aborted) return 'failed';
      const refused = error instanceof Refusal;
      if (this.problem === null && !refused) this.#warn(`${reasonOf(error)}; alert lines wait until it works again`);
      this.problem = reasonOf(error);
      this.counts.failures++;
      return refused ? 'refused' : 'failed';
    } finally {
      this.#timeoutMs = clamp(2 * (performance.now() - startMs), timeoutsMs.shortest, timeoutsMs.longest);
      clearTimeout(timeout);
      signal.removeEventListener('abort', abort);
    }
  }
}
