import { alertJson } from '../../domain/alerts.ts';
import type { Alert } from '../../domain/records.ts';
import { certaintyOf, firstStepOf } from '../advice.ts';
import { type LinkBases, linksOf } from '../links.ts';

/** One destination of alert lines. Its queue and its retries are the job of `Outbox` and `Delivery`. */
export interface Sink {
  /** The most lines that one `send` takes. */
  batchSize: number;
  /** Rejects to be given the same lines again. */
  send(lines: Alert[], signal: AbortSignal): Promise<void>;
  /** For a destination that forgets an alert unless it is sent again. */
  reminders?: Reminders;
}

export interface Reminders {
  /** Works on these states, by alert id, from now on. An `urgent` change must be saved before its line is settled. */
  keepIn(states: Map<string, unknown>, noteChange: (id: string, urgent: boolean) => void): void;
  /** Takes a line that another process sent `ageS` ago. */
  resume(line: Alert, ageS: number): void;
  due(): boolean;
  send(signal: AbortSignal): Promise<void>;
}

/** The destination works, and finds fault with these lines. */
export class Refusal extends Error {}

/** An alert line with what a person needs to act on it. */
export function notificationJson(alert: Alert, bases: LinkBases): Record<string, unknown> {
  return { ...alertJson(alert), certainty: certaintyOf(alert), action: firstStepOf(alert), ...linksOf(alert, bases) };
}
