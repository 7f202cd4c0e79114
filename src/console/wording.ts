import { spellSpan } from '../detectors/wording.ts';
import { isAlarm } from '../domain/alerts.ts';
import { areNotable } from '../domain/gaps.ts';
import type { Alert, Cause } from '../domain/records.ts';
import { headlines } from '../fusion/summary.ts';
import type { ReportedDevice, ReportedFile } from './views.ts';

/** Decides the colour. */
export type Tone = 'alarm' | 'warning' | 'unknown' | 'good';

export function toneOf({ severity, cause }: Pick<Alert, 'severity' | 'cause'>): Tone {
  if (severity === 'info') return 'unknown';
  return isAlarm({ state: 'firing', severity, cause }) ? 'alarm' : 'warning';
}

/** A `warning` of an attack is an alarm, and is called so. */
export function levelOf(alert: Alert): string {
  if (alert.state === 'resolved') return 'resolved';
  return alert.severity === 'warning' && toneOf(alert) === 'alarm' ? 'alarm' : alert.severity;
}

export function counted(count: number, noun: string): string {
  return `${count.toLocaleString('en')} ${noun}${count === 1 ? '' : 's'}`;
}

/** Those that are there, each with its title. */
export function titled<Part>(parts: Record<string, Part | null>): [string, Part][] {
  return Object.entries(parts).filter((entry): entry is [string, Part] => entry[1] !== null);
}

export function hasNotableGaps({ uncheckedS, history }: ReportedDevice): boolean {
  return areNotable(uncheckedS, history.endS - (history.timeS[0] ?? 0));
}

function named(count: number, noun: string, causes: Cause[]): string {
  return `${counted(count, noun)}: ${[...new Set(causes)].map((cause) => headlines[cause].toLowerCase()).join(', ')}`;
}

/** Why the files are not wholly checked. */
function reservationsOf(files: ReportedFile[]): string[] {
  const judged = files.filter(({ problem }) => problem === null);
  const unjudged = files.length - judged.length;
  const partly = judged.filter(({ partlyRead }) => partlyRead).length;
  const gapsS = judged.flatMap(({ devices }) => devices.filter(hasNotableGaps).map(({ uncheckedS }) => uncheckedS));
  const some = (count: number): string => (files.length === 1 ? 'The file' : counted(count, 'file'));
  return [
    unjudged > 0 && `${some(unjudged)} could not be judged`,
    partly > 0 && (files.length === 1 ? 'Partly read' : `${some(partly)} partly read`),
    gapsS.length > 0 && `${spellSpan(gapsS.reduce((sum, gapS) => sum + gapS))} not checked`,
  ].filter((reservation) => reservation !== false);
}

/** Only what was read whole and raised nothing is called good. `trouble` is for sorting. */
export function verdictOf(files: ReportedFile[]): { tone: Tone; text: string; trouble: number } {
  const total = (of: 'alarms' | 'warnings'): number => files.reduce((sum, file) => sum + file[of], 0);
  const causes = (of: 'alarmCauses' | 'warningCauses'): Cause[] => files.flatMap((file) => file[of]);
  const [alarms, warnings, reservations] = [total('alarms'), total('warnings'), reservationsOf(files)];
  const unjudged = files.some(({ problem }) => problem !== null);
  const text = [
    alarms > 0 ? named(alarms, 'alarm', causes('alarmCauses')) : !unjudged && 'No alarm',
    warnings > 0 && named(warnings, 'warning', causes('warningCauses')),
    ...reservations,
  ]
    .filter(Boolean)
    .join('. ');
  if (alarms > 0) return { tone: 'alarm', text, trouble: 4 + Number(files.some(({ critical }) => critical)) };
  if (warnings > 0) return { tone: 'warning', text, trouble: 3 };
  if (reservations.length > 0) return { tone: 'unknown', text, trouble: 1 + Number(unjudged) };
  return { tone: 'good', text, trouble: 0 };
}
