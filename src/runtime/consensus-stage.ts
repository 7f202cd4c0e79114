import type { InputRecord, Status } from '../domain/records.ts';
import type { CorrelationRules } from '../fusion/correlation/rules.ts';
import { type Consensus, checkNavigation, forgetReceiver, startConsensus } from '../site/consensus.ts';
import { fleetKey, type StatefulStage } from '../store/saved-state.ts';

export interface ConsensusStage extends StatefulStage {
  /** Gives records for the devices' own streams. */
  process(statuses: Status[]): InputRecord[];
}

export function consensusStage(rules: CorrelationRules): ConsensusStage {
  const states = new Map<string, Consensus>([[fleetKey, startConsensus()]]);
  const state = (): Consensus => states.get(fleetKey) as Consensus;
  return {
    name: 'consensus',
    fingerprint: '2',
    states,
    process: (statuses) => statuses.flatMap((status) => checkNavigation(state(), status, rules)),
    forget(device) {
      forgetReceiver(state(), device);
      return [];
    },
  };
}
