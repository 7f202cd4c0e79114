import { gravityOf, isAlarm, utcOfLine } from '../domain/alerts.ts';
import type { Alert } from '../domain/records.ts';

/** An alert through all of its lines. */
export interface Case {
  /** The estimated start in UTC; null where the data has no date. */
  onsetAtMs: number | null;
  /** With its figures as the device's last status gave them. */
  latest: Alert;
  /** Its gravest firing line, which says what was found once it has ended. */
  worst: Alert;
}

/** Of alarms, and as many of the others. */
const maxResolved = 250;

export function wasAlarm({ worst }: Case): boolean {
  return isAlarm({ ...worst, state: 'firing' });
}

export function caseAfter(known: Case | undefined, line: Alert): Case {
  const utcMs = utcOfLine(line);
  const onsetAtMs = utcMs && utcMs - 1000 * (line.timeS - line.onsetS);
  if (known === undefined) return { onsetAtMs, latest: line, worst: line };
  // An incident's lines stand on the timelines of different devices.
  const moved = line.scope === 'device' && line.onsetS !== known.latest.onsetS;
  return {
    onsetAtMs: moved ? onsetAtMs : known.onsetAtMs,
    latest: line,
    worst: line.state === 'firing' && gravityOf(line) >= gravityOf(known.worst) ? line : known.worst,
  };
}

/** The open alerts, and those that ended last. */
export class AlertTracker {
  readonly open = new Map<string, Case>();
  /** Oldest first. */
  readonly resolved = new Map<string, Case>();
  /** Apart, so that an outage of many feeds does not push the attacks out. */
  readonly #endedAlarms: string[] = [];
  readonly #endedOthers: string[] = [];

  /** Ignores a line that is no newer than the one in the tracker. */
  take(line: Alert): void {
    const known = this.open.get(line.id) ?? this.resolved.get(line.id);
    if (known && known.latest.revision >= line.revision) return;
    const taken = caseAfter(known, line);
    this.open.delete(line.id);
    (line.state === 'firing' ? this.open : this.resolved).set(line.id, taken);
    if (line.state === 'firing') return;
    const ended = wasAlarm(taken) ? this.#endedAlarms : this.#endedOthers;
    if (ended.push(line.id) > maxResolved) this.resolved.delete(ended.shift() as string);
  }

  /** Takes a status's copy of an open alert, which repeats its last line with the figures of now. */
  refresh(line: Alert): void {
    this.take(line);
    const known = this.open.get(line.id);
    if (known?.latest.revision === line.revision) known.latest = line;
  }
}
