import { isAlarm } from '../domain/alerts.ts';
import type { Alert } from '../domain/records.ts';
import { headlines } from '../fusion/summary.ts';
import type { ReportedFile } from './views.ts';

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

/** A file that could not be judged is never called clean. */
export function verdictOf(files: ReportedFile[]): { tone: Tone; text: string } {
  const alarms = files.reduce((sum, file) => sum + file.alarms, 0);
  const unjudged = files.filter((file) => file.problem !== null).length;
  const gap = files.length === 1 ? 'The file could not be judged' : `${counted(unjudged, 'file')} could not be judged`;
  if (alarms === 0) return unjudged > 0 ? { tone: 'unknown', text: gap } : { tone: 'good', text: 'No alarm' };
  const lines = files.flatMap(({ devices }) => devices.flatMap((device) => device.lines));
  const causes = new Set(
    lines.filter((line) => toneOf(line) === 'alarm').map((line) => headlines[line.cause].toLowerCase()),
  );
  return {
    tone: 'alarm',
    text: `${counted(alarms, 'alarm')}: ${[...causes].join(', ')}${unjudged > 0 ? `. ${gap}` : ''}`,
  };
}
