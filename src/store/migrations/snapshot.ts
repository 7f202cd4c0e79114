// Saved state 1 kept all that was learned with the detectors. It now lies with the estimators.
import { builtInDetectors } from '../../detectors/registry.ts';
import { newAlert, newVote, type Vote } from '../../domain/records.ts';
import { type Held, standsAlone, startEvidence } from '../../fusion/evidence.ts';
import { type FuserState, startFuser } from '../../fusion/fuser.ts';
import { withoutBaseline } from '../../fusion/lost-state.ts';
import { migrateReceiverState } from './receiver-states.ts';

type Held1 = Pick<Held, 'vote' | 'onsetS' | 'crossedAtS' | 'clearForS'>;
type Fuser1 = Omit<FuserState, 'alerting'> & {
  alerting: Pick<FuserState['alerting'], 'open' | 'attack' | 'attackAtS'> & { evidence: Held1[] };
};

const renamedChecks: Record<string, string> = {
  frequency: 'ranges',
  'reported-bias': 'ranges',
  'code-doppler': 'code-carrier',
};

/** Whether the check can still tell when what it showed is over. */
function seesEnd({ detector, cause }: Vote, migrated: Set<string>): boolean {
  const stateVersion = builtInDetectors.find(({ name }) => name === detector)?.stateVersion ?? 1;
  return stateVersion === 1 || migrated.has(detector) || detector === 'signal-pattern' || cause === 'signal_loss';
}

function fuserOf(old: Fuser1, migrated: Set<string>): FuserState {
  const { open, evidence } = old.alerting;
  const held = evidence.map((each): Held => {
    const vote = newVote({ ...each.vote, peakError: each.vote.error });
    if (vote.detector === 'clock') vote.check = renamedChecks[vote.check] ?? vote.check;
    const counts = standsAlone(vote);
    const lost = counts && each.clearForS === 0 && !seesEnd(vote, migrated);
    const times = { votedAtS: each.crossedAtS, highAtS: each.crossedAtS };
    return {
      ...each,
      ...times,
      vote: lost ? withoutBaseline(vote) : vote,
      counts,
      critical: open?.severity === 'critical',
      latched: lost,
    };
  });
  const line = open && newAlert({ ...open, evidence: open.evidence.map(newVote) });
  // Checks that have become one hold one place.
  const once = held.filter(
    ({ vote }, place) =>
      held.findIndex((other) => other.vote.detector === vote.detector && other.vote.check === vote.check) === place,
  );
  return {
    ...startFuser(),
    ...old,
    alerting: { ...startFuser().alerting, ...old.alerting, open: line, evidence: { ...startEvidence(), held: once } },
  };
}

export type SavedStage = [name: string, fingerprint: string, state: unknown];

/** The stages as today's code keeps them. One that is current stays as it is. */
export function migrateStages(stages: SavedStage[]): SavedStage[] {
  const estimators = new Map<string, unknown>();
  const migrated = new Set<string>();
  for (const [name, fingerprint, state] of stages) {
    const [type, stateVersion] = fingerprint.startsWith('[') ? JSON.parse(fingerprint) : [];
    if (stateVersion === 1 && migrateReceiverState(estimators, type, name, (state as { own: unknown }).own))
      migrated.add(name);
  }
  return [
    ...stages.map(
      (stage): SavedStage =>
        stage[0] === 'fuse' && stage[1] === '1' ? ['fuse', '2', fuserOf(stage[2] as Fuser1, migrated)] : stage,
    ),
    ...[...estimators].map(([name, state]): SavedStage => [`estimate ${name}`, '1', state]),
  ];
}
