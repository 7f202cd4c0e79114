import type { Alert } from '../../domain/records.ts';

/** Past these, the fault is the line's own, and a sink that is up should no longer read as down. */
const maxLines = 1000;
const patienceMs = 86_400_000;

/** The lines that a sink found fault with. It may yet be mended, so they are kept to be offered again. */
export class Refused {
  /** When each was refused, oldest first. */
  readonly lines = new Map<Alert, number>();
  readonly #giveUp: (lines: Alert[], reason: string) => void;
  #turn = 0;

  constructor(giveUp: (lines: Alert[], reason: string) => void) {
    this.#giveUp = giveUp;
  }

  keep(lines: Alert[]): void {
    for (const line of lines) this.lines.set(line, performance.now());
    const excess = this.lines.size - maxLines;
    this.#giveUp(
      this.remove((_, index) => index < excess),
      'too many were refused',
    );
  }

  /** A line must never follow a later one of its alert. */
  noteTaken(taken: Alert[]): void {
    if (this.lines.size === 0) return;
    const revisions = new Map(taken.map(({ id, revision }) => [id, revision]));
    const passed = this.remove(({ id, revision }) => revision <= (revisions.get(id) ?? -1));
    this.#giveUp(
      passed.filter((line) => !taken.includes(line)),
      'refused, and a later line of its alert was taken',
    );
  }

  /** The alerts take turns, each with its oldest line. */
  next(): Alert | undefined {
    const hopeless = this.remove((line) => performance.now() - (this.lines.get(line) as number) > patienceMs);
    this.#giveUp(hopeless, 'refused for a day');
    const lines = [...this.lines.keys()];
    const ids = [...new Set(lines.map(({ id }) => id))];
    const id = ids[this.#turn++ % ids.length];
    return lines.find((line) => line.id === id);
  }

  remove(matches: (line: Alert, index: number) => boolean): Alert[] {
    const removed = [...this.lines.keys()].filter(matches);
    for (const line of removed) this.lines.delete(line);
    return removed;
  }
}
