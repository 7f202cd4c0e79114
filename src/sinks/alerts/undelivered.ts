import { alertJson } from '../../domain/alerts.ts';
import { messageOf } from '../../domain/errors.ts';
import type { Alert } from '../../domain/records.ts';
import type { Journal } from './journal.ts';
import type { AlertQueue } from './queue.ts';

/** Past these, the fault is the line's own, and a sink that is up should no longer read as down. */
const maxLines = 1000;
const patienceMs = 86_400_000;

/** The lines that a sink did not take. It may yet be mended, so they are kept to be offered again. */
export class Undelivered {
  dropped = 0;
  readonly #queue: AlertQueue;
  readonly #archive: Journal<unknown> | null;
  readonly #log: (message: string) => void;
  readonly #firstOfferedAtMs = new WeakMap<Alert, number>();
  #turn = 0;

  constructor(queue: AlertQueue, archive: Journal<unknown> | null, log: (message: string) => void) {
    this.#queue = queue;
    this.#archive = archive;
    this.#log = log;
  }

  get lines(): readonly Alert[] {
    return this.#queue.lines;
  }

  async keep(lines: Alert[]): Promise<void> {
    for (const line of lines) this.#queue.add(line);
    this.giveUp(
      this.#remove((_, index) => index < this.lines.length - maxLines),
      'too many were refused',
    );
    await this.#queue.flush().catch((error) => this.#log(`refused lines cannot be stored: ${messageOf(error)}`));
  }

  /** A line must never follow a later one of its alert. */
  noteTaken(taken: Alert[]): void {
    if (this.lines.length === 0) return;
    const revisions = new Map(taken.map(({ id, revision }) => [id, revision]));
    const passed = this.#remove(({ id, revision }) => revision <= (revisions.get(id) ?? -1));
    this.giveUp(
      passed.filter((line) => !taken.includes(line)),
      'refused, and a later line of its alert was taken',
    );
  }

  /** The alerts take turns, each with its oldest line. */
  next(): Alert | undefined {
    const nowMs = performance.now();
    for (const line of this.lines) this.#firstOfferedAtMs.set(line, this.#firstOfferedAtMs.get(line) ?? nowMs);
    const hopeless = this.#remove((line) => nowMs - (this.#firstOfferedAtMs.get(line) as number) > patienceMs);
    this.giveUp(hopeless, 'refused for a day');
    const ids = [...new Set(this.lines.map(({ id }) => id))];
    const id = ids[this.#turn++ % ids.length];
    return this.lines.find((line) => line.id === id);
  }

  /** When this process stops serving the sink. Lines on disk wait for the next one. */
  leave(): void {
    if (!this.#queue.onDisk)
      this.giveUp(
        this.#remove(() => true),
        'refused, with no state folder to keep it',
      );
  }

  /** Lines that will not be offered again go to the log, and to a file where there is a state folder. */
  giveUp(lines: Alert[], reason: string): void {
    this.dropped += lines.length;
    for (const line of lines.map(alertJson)) {
      this.#log(`not delivered (${reason}): ${JSON.stringify(line)}`);
      try {
        this.#archive?.append(line);
      } catch (error) {
        this.#log(`that line cannot be stored: ${messageOf(error)}`);
      }
    }
  }

  #remove(matches: (line: Alert, index: number) => boolean): Alert[] {
    const indices = this.lines.flatMap((line, index) => (matches(line, index) ? index : []));
    return indices.flatMap((index, removed) => this.#queue.remove(index - removed, 1));
  }
}
