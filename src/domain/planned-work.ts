import { randomUUID } from 'node:crypto';
import { type DeviceKind, type InputRecord, type MaintenanceWindow, type Note, newInputRecord } from './records.ts';
import { formatTime, secondsPerWeek } from './time.ts';

/** What an operator asks of a running monitor. It goes into the device's own stream. */
export type Request = Pick<InputRecord, 'device' | 'control' | 'note' | 'maintenance'>;

/** It has a session of its own, so that it acts once however often it is sent. */
export function recordOf(request: Request, kind: DeviceKind | undefined): InputRecord {
  return newInputRecord({ ...request, kind, session: randomUUID(), receivedAtMs: Date.now() });
}

export const maxWindows = 100;
const maxNoteLength = 500;

function noteProblem({ by, reason }: Note): string | null {
  const fits = Math.max(by?.length ?? 0, reason?.length ?? 0) <= maxNoteLength;
  return fits ? null : `a name or a reason may have at most ${maxNoteLength} characters`;
}

export function windowProblem(window: MaintenanceWindow): string | null {
  const lastsS = (window.toMs - window.fromMs) / 1000;
  if (!(lastsS > 0) || formatTime(window.toMs) === null) return 'a maintenance window must end after it begins';
  // A mistyped year would mute a device for good.
  return lastsS > secondsPerWeek ? 'a maintenance window may last at most 7 days' : noteProblem(window);
}

export function plannedWorkProblem({ note, maintenance, site }: InputRecord): string | null {
  if (!note && !maintenance && !site?.maintenance?.length) return null;
  const windows = [...(maintenance ? [maintenance] : []), ...(site?.maintenance ?? [])];
  if (windows.length > maxWindows) return `a device may have at most ${maxWindows} maintenance windows`;
  return windows.map(windowProblem).find(Boolean) ?? (note && noteProblem(note));
}
