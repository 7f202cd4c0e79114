import { isAlarm } from '../domain/alerts.ts';
import type { Alert } from '../domain/records.ts';
import { isDated } from '../domain/time.ts';
import type { CorrelatorState } from '../fusion/correlation/correlator.ts';
import type { FuserState } from '../fusion/fuser.ts';
import { fuserHolding } from '../fusion/lost-state.ts';
import type { StatefulStage } from '../store/saved-state.ts';

function fusersOf(stages: StatefulStage[]): Map<string, FuserState> | undefined {
  return stages.find(({ name }) => name === 'fuse')?.states as Map<string, FuserState> | undefined;
}

export function openAlertOf(stages: StatefulStage[], device: string): Alert | null {
  return fusersOf(stages)?.get(device)?.alerting.open ?? null;
}

export function isAlarmed(stages: StatefulStage[], device: string): boolean {
  const open = openAlertOf(stages, device);
  return open !== null && isAlarm(open);
}

export function heardAtMsOf(stages: StatefulStage[], device: string): number {
  return fusersOf(stages)?.get(device)?.heardAtMs ?? Number.NEGATIVE_INFINITY;
}

/** The UTC of the device's latest status, or null. */
export function lastStatusMsOf(stages: StatefulStage[], device: string): number | null {
  const atMs = fusersOf(stages)?.get(device)?.segments?.open?.toMs ?? null;
  return isDated(atMs) ? atMs : null;
}

export function closedWithoutRecovery(open: Alert, reason: string): Alert {
  const summary = `${reason}, so its alert is closed without evidence of recovery.`;
  return { ...open, revision: open.revision + 1, state: 'resolved', summary };
}

/** Gives the alert back to its device, if the device's state is lost. */
export function holdAlert(stages: StatefulStage[], open: Alert): boolean {
  const fusers = fusersOf(stages);
  if (open.scope !== 'device' || fusers?.has(open.devices[0]) !== false) return false;
  fusers.set(open.devices[0], fuserHolding(open));
  return true;
}

export function closedAsLost(open: Alert): Alert {
  const subject = open.scope === 'device' ? open.devices[0] : 'the fleet';
  return closedWithoutRecovery(open, `The saved state of ${subject} does not hold this event`);
}

export function stillFiring(lines: Alert[]): Alert[] {
  const latest = new Map<string, Alert>();
  for (const line of lines) if (line.revision > (latest.get(line.id)?.revision ?? -1)) latest.set(line.id, line);
  return [...latest.values()].filter(({ state }) => state === 'firing');
}

/**
 * Brings the restored stages and the log into line, as they are unless one of them was damaged. Gives the open alerts,
 * and the lines that close those which no stage would ever close.
 */
export function reconcile(
  stages: StatefulStage[],
  { incidents }: CorrelatorState,
  logged: Alert[],
): { open: Alert[]; closing: Alert[] } {
  const firing = stillFiring(logged);
  // Of several for one device, the latest is its own.
  for (const line of firing.toReversed()) holdAlert(stages, line);
  const open = [
    ...[...(fusersOf(stages)?.values() ?? [])].flatMap(({ alerting }) => alerting.open ?? []),
    ...incidents.map(({ line }) => line),
  ];
  const ids = new Set(open.map(({ id }) => id));
  return { open, closing: firing.filter(({ id }) => !ids.has(id)).map(closedAsLost) };
}
