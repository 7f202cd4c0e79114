import { once } from 'node:events';
import type { Alert } from '../domain/records.ts';
import { formatTime } from '../domain/time.ts';
import type { ReadNotes } from '../sources/recording.ts';

/** Names and messages come from the data, and must not steer the terminal. */
export function printable(text: string): string {
  return text.replace(/\p{Cc}/gu, '\uFFFD');
}

/** Waits while the reader of standard output is behind. */
export async function print(text: string): Promise<void> {
  if (!process.stdout.write(text)) await once(process.stdout, 'drain');
}

export function printProblem(subject: string, message: string): void {
  console.error(printable(`fixwatch: ${subject}: ${message}`));
}

export function printNotes(subject: string, { warnings, rejects }: ReadNotes): void {
  for (const warning of warnings) printProblem(subject, `warning: ${warning}`);
  const counts = [...rejects].map(([reason, count]) => `${reason} (${count})`);
  if (counts.length > 0) printProblem(subject, `skipped: ${counts.join(', ')}`);
}

export function describeAlert(alert: Alert): string {
  const claimed = formatTime(alert.gnssTimeMs)?.replace('T', ' ').slice(0, 19);
  const when =
    alert.uptimeS === null ? (claimed ?? `+${alert.timeS.toFixed(0)} s`) : `uptime ${alert.uptimeS.toFixed(1)} s`;
  const level = alert.state === 'resolved' ? 'resolved' : alert.severity.toUpperCase();
  return printable(`${when.padEnd(19)}  ${level.padEnd(8)}  ${alert.summary}`);
}
