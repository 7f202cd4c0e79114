import type { Alert, InputRecord, Status } from '../domain/records.ts';
import { type CorrelatorState, correlate, forgetDevice, startCorrelator } from '../fusion/correlation/correlator.ts';
import type { CorrelationRules } from '../fusion/correlation/rules.ts';
import type { FuserState } from '../fusion/fuser.ts';
import type { StatefulStage } from '../store/saved-state.ts';

/** The key of state that belongs to no one device. No device has an empty id. */
export const fleetKey = '';

export interface CorrelateStage extends StatefulStage {
  process(statuses: Status[]): Alert[];
  forget(device: string): Alert[];
  openIncidents(): Alert[];
}

export function correlateStage(rules: CorrelationRules): CorrelateStage {
  const states = new Map([[fleetKey, startCorrelator()]]);
  const state = (): CorrelatorState => states.get(fleetKey) as CorrelatorState;
  return {
    name: 'correlate',
    fingerprint: '1',
    states,
    process: (statuses) => statuses.flatMap((status) => correlate(state(), status, rules)),
    forget: (device) => forgetDevice(state(), device),
    openIncidents: () => state().incidents.map(({ line }) => line),
  };
}

/** Ingest goes on reporting the silence of a retired device. Only that of one which never came opens its stream. */
export function mournsRetired({ control, sequence }: InputRecord, known: boolean): boolean {
  return control === 'silence' && sequence > 0 && !known;
}

/** Drops all state of a device, and gives the line that closes its alert, if it has one. */
export function retire(stages: StatefulStage[], device: string): Alert[] {
  const fuser = stages.find(({ name }) => name === 'fuse')?.states.get(device) as FuserState | undefined;
  const open = fuser?.alerting.open ?? null;
  for (const { states } of stages) states.delete(device);
  if (open === null) return [];
  const summary = `${device} is no longer expected here, so its alert is closed without evidence of recovery.`;
  return [{ ...open, revision: open.revision + 1, state: 'resolved', summary }];
}
