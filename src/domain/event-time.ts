// The one time that the terminal, the report and the console give for an event.
import { utcOfLine } from './alerts.ts';
import type { Alert, DeviceKind } from './records.ts';

/** `arrival` and `recorded` are UTC, by the host or by the receiver. Neither follows a forged jump of time. */
export type Clock = 'arrival' | 'recorded' | 'uptime' | 'elapsed';

/** Seconds since 1970, since the device booted, or since its first record. */
export interface Instant {
  clock: Clock;
  atS: number;
}

type Clocks = Pick<Alert, 'timeS' | 'uptimeS' | 'receivedAtMs' | 'utcMs' | 'gnssTimeMs'> & { kind: DeviceKind | null };

const clockLabels: Record<Clock, string> = {
  arrival: 'UTC',
  recorded: 'UTC (recorded)',
  uptime: 'uptime',
  elapsed: 'from the start',
};

export function isUtc({ clock }: Instant): boolean {
  return clock === 'arrival' || clock === 'recorded';
}

/** Of a line or a status. A flight log goes by uptime, as the tools for it do. */
export function instantOf(clocks: Clocks): Instant {
  const { kind, timeS, uptimeS, receivedAtMs } = clocks;
  const utcMs = utcOfLine(clocks);
  if (receivedAtMs !== null && utcMs !== null) return { clock: 'arrival', atS: utcMs / 1000 };
  if (uptimeS !== null && (kind === 'vehicle' || utcMs === null)) return { clock: 'uptime', atS: uptimeS };
  return utcMs === null ? { clock: 'elapsed', atS: timeS } : { clock: 'recorded', atS: utcMs / 1000 };
}

function later({ clock, atS }: Instant, byS: number): Instant {
  return { clock, atS: atS + byS };
}

export function onsetOf(line: Alert): Instant {
  return later(instantOf(line), line.onsetS - line.timeS);
}

/** Epochs lie a hair to either side of the whole second. */
const hairS = 0.01;

/** The date and the time of day; null where the clock is not UTC, or no calendar holds it. */
export function calendarOf(instant: Instant): [date: string, time: string] | null {
  const text = isUtc(instant) ? new Date(1000 * (instant.atS + hairS)).toJSON() : null;
  return text ? [text.slice(0, -14), text.slice(-13, -5)] : null;
}

/** Without date and label, for a place that states them once. */
export function spellTimeOfDay(instant: Instant): string {
  return calendarOf(instant)?.[1] ?? `${instant.atS.toFixed(1)} s`;
}

export function spellInstant(instant: Instant): string {
  const time = calendarOf(instant)?.join(' ') ?? spellTimeOfDay(instant);
  return instant.clock === 'uptime' ? `uptime ${time}` : `${time} ${clockLabels[instant.clock]}`;
}

/** The label stands once, and so does a date that both share. */
export function spellStretch(from: Instant, to: Instant): string {
  const [start, end] = [calendarOf(from), calendarOf(to)];
  if (from.clock !== to.clock) return `${spellInstant(from)} to ${spellInstant(to)}`;
  if (from.clock === 'uptime') return `${spellInstant(from)} to ${spellTimeOfDay(to)}`;
  const last = start && start[0] === end?.[0] ? `${end[1]} ${clockLabels[to.clock]}` : spellInstant(to);
  return `${start?.join(' ') ?? spellTimeOfDay(from)} to ${last}`;
}
