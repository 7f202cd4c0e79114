import type { Judged } from '../../domain/outputs.ts';
import type { DeviceKind } from '../../domain/records.ts';
import { driver, fusionRulesOf } from '../../topology/pipeline.ts';
import { fuseStage } from '../../topology/stages.ts';
import type { Topology } from '../../topology/topology.ts';
import type { Out, Role } from '../task.ts';
import { recoverDeviceAlerts } from './recovery.ts';
import { emitVerdicts, verdictTopics } from './verdicts.ts';
import {
  addBallot,
  addFrame,
  type DetectorsByKind,
  missingVoters,
  overdueBallot,
  startVoteJoin,
  type VoteJoin,
} from './vote-join.ts';

/** A recording or a backlog arrives far faster than detectors judge it, and a few seconds no longer matter to it. */
const backlogPatience = 12;
/** A replay rebuilds a longer queue more cheaply than snapshots would carry it. */
const swollenFrames = 100;
/** Marks a frame whose time-out is on its way, and lets it be asked for again should that be lost. */
const askedS = -30;

function askForOverdue(join: VoteJoin, elapsedS: number, waitS: number, byKind: DetectorsByKind, out: Out): void {
  const [head] = join.waiting;
  const backlogS = backlogPatience * waitS;
  for (const entry of join.waiting) {
    const { frame } = entry;
    entry.live ??= frame.receivedAtMs !== null && Date.now() - frame.receivedAtMs < 1000 * backlogS;
    if (entry.live !== head.live) continue;
    // A recording has no arrival to be late for, so it waits for as long as its votes keep coming.
    if (frame.receivedAtMs !== null || entry === head) entry.waitedS += elapsedS;
  }
  const overdue = join.waiting.filter(({ frame, live, waitedS }) =>
    frame.receivedAtMs === null ? head.waitedS > backlogS : waitedS > (live ? waitS : backlogS),
  );
  for (const entry of overdue) {
    entry.waitedS = askedS;
    for (const detector of missingVoters(join, entry.frame, byKind)) {
      out.emit('votes', entry.frame.device, { frame: null, ballot: overdueBallot(entry.frame, detector) });
    }
  }
}

/** Joins each frame with its ballots, waiting a bounded time for them. */
export function fuseRole(topology: Topology): Role<'votes'> {
  const rules = fusionRulesOf(topology);
  const votersOn = (kind: DeviceKind): string[] =>
    topology.detectors.filter(({ definition }) => definition.kinds.includes(kind)).map(({ name }) => name);
  const byKind = { receiver: votersOn('receiver'), vehicle: votersOn('vehicle') };
  return {
    group: 'fuse',
    reads: ['votes'],
    writes: ['votes', ...verdictTopics],
    retiresIn: ['status', 'sightings'],
    start(_place, out) {
      const stage = fuseStage(rules);
      const fuse = driver(stage.operator);
      const joins = new Map<string, VoteJoin>();
      return {
        stages: [stage, { name: 'ballot box', fingerprint: '1', states: joins }],
        process(entries) {
          const judged: Judged[] = [];
          for (const { key, record } of entries) {
            const join = joins.get(key) ?? startVoteJoin();
            joins.set(key, join);
            if (record.frame !== null) addFrame(join, record.frame, byKind, judged);
            if (record.ballot !== null) addBallot(join, record.ballot, byKind, rules.supportS, judged);
          }
          emitVerdicts(fuse(judged), out);
        },
        tick(elapsedS) {
          for (const join of joins.values()) askForOverdue(join, elapsedS, topology.kafka.voteWaitS, byKind, out);
        },
        recover: (written) => recoverDeviceAlerts([stage], written, out),
        isSwollen: (device) => (joins.get(device)?.waiting.length ?? 0) > swollenFrames,
      };
    },
  };
}
