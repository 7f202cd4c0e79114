import { maxWindows } from '../domain/planned-work.ts';
import type { InputRecord, MaintenanceWindow, Site } from '../domain/records.ts';

/** A device's maintenance windows. */
export interface Schedule {
  /** Those that a command has added. The site has the inventory's. */
  commanded: MaintenanceWindow[];
  /** Those that have ended. A clock that is set back does not bring them back. */
  spent: MaintenanceWindow[];
  current: MaintenanceWindow | null;
  /** When the current one is over by the device's timeline, whatever the host's clock or the receiver then claims. */
  endS: number;
}

export function isSameWindow(one: MaintenanceWindow, other: MaintenanceWindow): boolean {
  return one.fromMs === other.fromMs && one.toMs === other.toMs;
}

function isAmong(windows: MaintenanceWindow[], window: MaintenanceWindow): boolean {
  return windows.some((other) => isSameWindow(window, other));
}

function spend(schedule: Schedule, windows: MaintenanceWindow[]): void {
  schedule.spent = [...schedule.spent, ...windows].slice(-maxWindows);
  schedule.commanded = schedule.commanded.filter((window) => !isAmong(windows, window));
}

/** Gives the window that the record lies in: by its arrival, or in a file without one by the time that it claims. */
export function followSchedule(
  schedule: Schedule,
  { control, maintenance, receivedAtMs, gnssTimeMs }: InputRecord,
  site: Site,
  elapsedS: number,
): MaintenanceWindow | null {
  const nowMs = receivedAtMs ?? gnssTimeMs ?? Number.NaN;
  const isDue = (window: MaintenanceWindow): boolean =>
    window.fromMs <= nowMs && nowMs < window.toMs && !isAmong(schedule.spent, window);
  const { current } = schedule;
  const listed = site.maintenance ?? [];
  if (control === 'maintenance' && maintenance)
    schedule.commanded = [...schedule.commanded, maintenance].slice(-maxWindows);
  else if (control === 'maintenance')
    spend(schedule, [...schedule.commanded, ...listed.filter(isDue), ...(current ? [current] : [])]);
  if (current !== null) {
    if (nowMs >= current.toMs || elapsedS >= schedule.endS) spend(schedule, [current]);
    const stands = isAmong(schedule.commanded, current) || isAmong(listed, current);
    if (stands && !isAmong(schedule.spent, current)) return current;
  }
  schedule.current = schedule.commanded.find(isDue) ?? listed.find(isDue) ?? null;
  if (schedule.current !== null) schedule.endS = elapsedS + (schedule.current.toMs - nowMs) / 1000;
  return schedule.current;
}
