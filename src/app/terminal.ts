import { once } from 'node:events';
import { levelOf } from '../console/wording.ts';
import { alertJson } from '../domain/alerts.ts';
import { instantOf, spellInstant } from '../domain/event-time.ts';
import { unicodeEscape } from '../domain/names.ts';
import type { Alert } from '../domain/records.ts';
import type { ReadNotes } from '../sources/recording.ts';

/** Controls, and what reverses or breaks a line. An escape shows which it was, and leaves JSON its value. */
const steering = /(?![\t\n])[\p{Cc}\p{Bidi_Control}\p{Zl}\p{Zp}]/gu;

/** Names and messages come from the data, and must not steer the terminal. */
export function printableLines(text: string): string {
  // Nearly all output is plain, and this test is several times faster.
  return /[^\n -~]/.test(text) ? text.replace(steering, unicodeEscape) : text;
}

/** On one line. */
export function printable(text: string): string {
  return printableLines(text).replace(/[\t\n]/g, unicodeEscape);
}

/** Waits while the reader of standard output is behind. The program's entry point deals with its errors. */
export async function print(text: string): Promise<void> {
  if (!process.stdout.write(printableLines(text))) await once(process.stdout, 'drain').catch(() => {});
}

export function printAlert(line: Alert, json = false): Promise<void> {
  return print(`${json ? JSON.stringify(alertJson(line)) : describeAlert(line)}\n`);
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
  const level = alert.state === 'resolved' ? 'resolved' : levelOf(alert).toUpperCase();
  return printable(`${spellInstant(instantOf(alert)).padEnd(23)}  ${level.padEnd(8)}  ${alert.summary}`);
}
