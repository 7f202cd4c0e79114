import type { Alert } from '../../domain/records.ts';
import { Journal } from './journal.ts';

type Mark = Pick<Alert, 'id' | 'revision' | 'state'>;
type Entry = { added: Alert } | { removed: [start: number, count: number] } | { known: Mark };

/** Repeats follow a restart or a rebalance, so they are of recent alerts. */
const maxKnown = 50_000;
const compactAfterEntries = 10_000;

/** The lines that one sink has not taken yet, oldest first, and the latest line of each recent alert. */
export class AlertQueue {
  readonly lines: Alert[] = [];
  readonly #known = new Map<string, Mark>();
  readonly #journal: Journal<Entry> | null;
  /** A write failed, so the journal lacks something until it is replaced. */
  #incomplete = false;

  /** With no `path`, the queue is in memory only. */
  constructor(path: string | null) {
    this.#journal = path === null ? null : new Journal(path);
    for (const entry of this.#journal?.read() ?? []) this.#apply(entry);
    this.#compact();
  }

  get onDisk(): boolean {
    return this.#journal !== null;
  }

  hasEnded(id: string): boolean {
    return this.#known.get(id)?.state === 'resolved';
  }

  /** False for a repeat. */
  add(line: Alert): boolean {
    if (line.revision <= (this.#known.get(line.id)?.revision ?? -1)) return false;
    this.#record({ added: line });
    return true;
  }

  remove(start: number, count: number): Alert[] {
    const lines = this.lines.slice(start, start + count);
    this.#record({ removed: [start, count] });
    return lines;
  }

  /** Rejects when the queue cannot be stored. */
  async flush(): Promise<void> {
    if (this.#journal === null) return;
    if (this.#incomplete || this.#journal.appended > compactAfterEntries + this.lines.length) this.#compact();
    await this.#journal.flush();
  }

  #record(entry: Entry): void {
    this.#apply(entry);
    try {
      if (!this.#incomplete) this.#journal?.append(entry);
    } catch {
      // A full disk must not stop alerts from going out. `flush` tries again, and reports it.
      this.#incomplete = true;
    }
  }

  #apply(entry: Entry): void {
    if ('removed' in entry) {
      this.lines.splice(...entry.removed);
      return;
    }
    if ('added' in entry) this.lines.push(entry.added);
    const { id, revision, state } = 'added' in entry ? entry.added : entry.known;
    this.#known.delete(id);
    this.#known.set(id, { id, revision, state });
    if (this.#known.size > maxKnown) this.#known.delete(this.#known.keys().next().value as string);
  }

  #compact(): void {
    this.#journal?.replace([
      ...this.lines.map((added) => ({ added })),
      ...[...this.#known.values()].map((known) => ({ known })),
    ]);
    this.#incomplete = false;
  }
}
