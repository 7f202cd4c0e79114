import type { Alert } from '../domain/records.ts';

/** An alert through all of its lines. */
export interface Case {
  /** The estimated start, on the wall clock. */
  onsetAtMs: number | null;
  latest: Alert;
}

const maxResolved = 500;

/** The open alerts, and those that ended last. */
export class AlertBook {
  readonly open = new Map<string, Case>();
  /** Oldest first. */
  readonly resolved = new Map<string, Case>();

  /** Ignores a line that is no newer than the one in the book. */
  take(line: Alert): void {
    const known = this.open.get(line.id) ?? this.resolved.get(line.id);
    if (known && known.latest.revision >= line.revision) return;
    const onsetMs = line.receivedAtMs && line.receivedAtMs - 1000 * (line.timeS - line.onsetS);
    this.open.delete(line.id);
    const shelf = line.state === 'firing' ? this.open : this.resolved;
    // A vendor's flag may have stood for hours before anything happened.
    const onsetAtMs = known && known.latest.severity !== 'info' ? known.onsetAtMs : onsetMs;
    shelf.set(line.id, { onsetAtMs, latest: line });
    if (this.resolved.size > maxResolved) this.resolved.delete(this.resolved.keys().next().value as string);
  }
}
