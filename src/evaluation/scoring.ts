import { isAlarm } from '../domain/alerts.ts';
import type { Alert } from '../domain/records.ts';

/** On the device's timeline. */
export interface Span {
  fromS: number;
  toS: number;
}

/** An unbroken time in alarm. `toS` is infinite if it is still open. */
export interface AlarmSpan extends Span {
  lines: Alert[];
}

export interface AttackScore {
  /** From the attack's start to the first alarm; null if missed. */
  delayS: number | null;
  /** The line that raised it. */
  first: Alert | null;
  /** It did not lapse before the attack ended. */
  held: boolean;
  /** From the attack's end to the end of the last alarm that it raised; null if missed or still open. */
  recoveryS: number | null;
}

/** Of one device's alert lines. */
export function alarmSpans(alerts: Alert[]): AlarmSpan[] {
  const spans: AlarmSpan[] = [];
  let open: AlarmSpan | null = null;
  for (const line of alerts) {
    if (isAlarm(line)) {
      if (open === null) {
        open = { fromS: line.timeS, toS: Number.POSITIVE_INFINITY, lines: [] };
        spans.push(open);
      }
      open.lines.push(line);
    } else if (open !== null) {
      open.toS = line.timeS;
      open = null;
    }
  }
  return spans;
}

function raisedBy(alarm: Span, attack: Span): boolean {
  // Timelines are sums of steps, and so differ from a label's time by rounding.
  return alarm.fromS >= attack.fromS - 1e-3 && alarm.fromS <= attack.toS;
}

/** An alarm that was already open when the attack began earns nothing. */
export function scoreAttack(alerts: Alert[], attack: Span): AttackScore {
  const raised = alarmSpans(alerts).filter((alarm) => raisedBy(alarm, attack));
  if (raised.length === 0) return { delayS: null, first: null, held: false, recoveryS: null };
  const endS = raised[raised.length - 1].toS;
  return {
    delayS: Math.max(0, raised[0].fromS - attack.fromS),
    first: raised[0].lines[0],
    held: raised[0].toS >= attack.toS,
    recoveryS: Number.isFinite(endS) ? Math.max(0, endS - attack.toS) : null,
  };
}

/** Receivers need a while to reacquire, so an alarm just after an attack is not held against the monitor. */
const aftermathS = 120;

export function falseAlarms(alerts: Alert[], attacks: Span[]): AlarmSpan[] {
  const withAftermath = attacks.map(({ fromS, toS }) => ({ fromS, toS: toS + aftermathS }));
  return alarmSpans(alerts).filter((alarm) => !withAftermath.some((attack) => raisedBy(alarm, attack)));
}
