import { utcOfLine } from '../../domain/alerts.ts';
import type { Alert } from '../../domain/records.ts';
import { formatTime } from '../../domain/time.ts';
import { printable, terminalLevelOf } from '../terminal.ts';

export function describePastLine(line: Alert): string {
  const when = formatTime(utcOfLine(line))?.replace('T', ' ').slice(0, 19) ?? 'no date';
  return printable(`${when.padEnd(19)}  ${terminalLevelOf(line)}  ${line.summary}`);
}
