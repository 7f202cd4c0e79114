import type { Entry } from '../avro/entries.ts';
import { isAlarm } from '../domain/alerts.ts';
import type { Alert } from '../domain/records.ts';
import { fleetKey, type StatefulStage } from '../store/saved-state.ts';
import { closedWithoutRecovery, holdAlert, lastStatusMsOf, openAlertOf } from './open-alerts.ts';

export interface Run<Value> {
  entries: Entry<Value>[];
  /** The device to retire once they are processed. */
  retired: string | null;
}

/** Cuts a stream at each null record, which retires the device of its key. It reads on only when it is asked to. */
export function* runsOf<Value>(stream: Iterable<Entry<Value | null>>): Generator<Run<Value>> {
  let entries: Entry<Value>[] = [];
  for (const entry of stream) {
    if (entry.record !== null) entries.push(entry as Entry<Value>);
    else if (entry.key !== fleetKey) {
      yield { entries, retired: entry.key };
      entries = [];
    }
  }
  yield { entries, retired: null };
}

/**
 * Drops all state of a device, and gives the lines that close its alert and any incident that rested on it.
 * An alarm stays, without its baselines: a `prepare` stage retires a device without knowing of one.
 */
export function retire(stages: StatefulStage[], device: string): Alert[] {
  const open = openAlertOf(stages, device);
  const utcMs = lastStatusMsOf(stages, device) ?? open?.utcMs ?? null;
  for (const { states } of stages) states.delete(device);
  if (open !== null && isAlarm(open) && holdAlert(stages, open)) return [];
  const own = open ? [closedWithoutRecovery({ ...open, utcMs }, `${device} is no longer expected here`)] : [];
  return [...own, ...stages.flatMap((stage) => stage.forget?.(device) ?? [])];
}
