import type { Alert, Status } from '../domain/records.ts';
import { type CorrelatorState, correlate, forgetDevice, startCorrelator } from '../fusion/correlation/correlator.ts';
import type { CorrelationRules } from '../fusion/correlation/rules.ts';
import { fleetKey, type StatefulStage } from '../store/saved-state.ts';

export interface CorrelateStage extends StatefulStage {
  process(statuses: Status[]): Alert[];
  state(): CorrelatorState;
}

export function correlateStage(rules: CorrelationRules): CorrelateStage {
  const states = new Map([[fleetKey, startCorrelator()]]);
  const state = (): CorrelatorState => states.get(fleetKey) as CorrelatorState;
  return {
    name: 'correlate',
    fingerprint: '1',
    states,
    state,
    process: (statuses) => statuses.flatMap((status) => correlate(state(), status, rules)),
    forget: (device) => forgetDevice(state(), device),
  };
}
