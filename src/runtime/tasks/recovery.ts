// What the topics still tell of the open alerts, for a task that has lost snapshots.
import type { Alert, DeviceKind } from '../../domain/records.ts';
import type { StatefulStage } from '../../store/saved-state.ts';
import { holdAlert, stillFiring } from '../open-alerts.ts';
import type { Out, Written } from '../task.ts';

/** A status holds its device's open alert, and unlike the alert's line it lies in the device's own partition. */
export async function recoverDeviceAlerts(
  stages: StatefulStage[],
  written: Written,
  out: Out,
  isOwn: (kind: DeviceKind) => boolean = () => true,
): Promise<void> {
  const open = new Map<string, Alert | null>();
  for await (const { key, record } of written('status'))
    open.set(key, record && isOwn(record.kind) ? record.alert : null);
  for (const [device, line] of open) if (line !== null && holdAlert(stages, line)) out.noteChange(device);
}

export async function firingLines(written: Written): Promise<Alert[]> {
  const lines: Alert[] = [];
  for await (const { record } of written('alerts')) if (record !== null) lines.push(record);
  return stillFiring(lines);
}
