import { isAlarm } from '../../domain/alerts.ts';
import type { Alert } from '../../domain/records.ts';

/** A device's lines stay in order, also across its alerts, so that the end of one never follows the start of the next. */
const subjectOf = ({ scope, devices, id }: Alert): string => (scope === 'device' ? `device ${devices[0]}` : id);

function first(lines: Iterable<Alert>, count: number): Alert[] {
  const found: Alert[] = [];
  for (const line of lines) if (found.push(line) === count) break;
  return found;
}

/** The lines that one sink has yet to take. Those of alarms overtake the others. */
export class Backlog {
  /** Oldest first. */
  readonly lines = new Set<Alert>();
  /** The lines of alarms, each behind the earlier ones of its subject. */
  readonly urgent = new Set<Alert>();
  /** The other lines. */
  readonly #bySubject = new Map<string, Set<Alert>>();

  add(line: Alert): void {
    const subject = subjectOf(line);
    const own = (this.#bySubject.get(subject) ?? new Set()).add(line);
    this.#bySubject.set(subject, own);
    this.lines.add(line);
    if (!isAlarm({ ...line, state: 'firing' })) return;
    for (const each of own) this.urgent.add(each);
    this.#bySubject.delete(subject);
  }

  /** What to send next, at most `count` lines. */
  next(count: number): Alert[] {
    return first(this.lines.size > count && this.urgent.size > 0 ? this.urgent : this.lines, count);
  }

  remove(lines: Alert[]): void {
    for (const line of lines) {
      const own = this.#bySubject.get(subjectOf(line));
      for (const set of [this.lines, this.urgent, own]) set?.delete(line);
      if (own?.size === 0) this.#bySubject.delete(subjectOf(line));
    }
  }
}
