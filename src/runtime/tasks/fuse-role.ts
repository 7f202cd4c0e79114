import type { Judged } from '../../domain/outputs.ts';
import type { DeviceKind } from '../../domain/records.ts';
import { driver, fusionRulesOf } from '../../topology/pipeline.ts';
import { fuseStage } from '../../topology/stages.ts';
import type { Topology } from '../../topology/topology.ts';
import type { Out, Role } from '../task.ts';
import {
  absentees,
  addBallot,
  addFrame,
  type BallotBox,
  type Electorate,
  overdueBallot,
  startBallotBox,
} from './ballot-box.ts';
import { recoverDeviceAlerts } from './recovery.ts';
import { emitVerdicts, verdictTopics } from './verdicts.ts';

/** A recording or a backlog arrives far faster than detectors judge it, and a few seconds no longer matter to it. */
const backlogPatience = 12;
/** A replay rebuilds a longer queue more cheaply than snapshots would carry it. */
const swollenFrames = 100;
/** Marks a frame whose time-out is on its way, and lets it be asked for again should that be lost. */
const askedS = -30;

function askForOverdue(box: BallotBox, elapsedS: number, waitS: number, electorate: Electorate, out: Out): void {
  const [head] = box.waiting;
  const backlogS = backlogPatience * waitS;
  for (const entry of box.waiting) {
    const { frame } = entry;
    entry.live ??= frame.receivedAtMs !== null && Date.now() - frame.receivedAtMs < 1000 * backlogS;
    if (entry.live !== head.live) continue;
    // A recording has no arrival to be late for, so it waits for as long as its votes keep coming.
    if (frame.receivedAtMs !== null || entry === head) entry.waitedS += elapsedS;
  }
  const overdue = box.waiting.filter(({ frame, live, waitedS }) =>
    frame.receivedAtMs === null ? head.waitedS > backlogS : waitedS > (live ? waitS : backlogS),
  );
  for (const entry of overdue) {
    entry.waitedS = askedS;
    for (const detector of absentees(box, entry.frame, electorate)) {
      out.emit('votes', entry.frame.device, { frame: null, ballot: overdueBallot(entry.frame, detector) });
    }
  }
}

/** Joins each frame with its ballots, waiting a bounded time for them. */
export function fuseRole(topology: Topology): Role<'votes'> {
  const rules = fusionRulesOf(topology);
  const votersOn = (kind: DeviceKind): string[] =>
    topology.detectors.filter(({ definition }) => definition.kinds.includes(kind)).map(({ name }) => name);
  const electorate = { receiver: votersOn('receiver'), vehicle: votersOn('vehicle') };
  return {
    group: 'fuse',
    reads: ['votes'],
    writes: ['votes', ...verdictTopics],
    retiresIn: ['status', 'sightings'],
    start(_place, out) {
      const stage = fuseStage(rules);
      const fuse = driver(stage.operator);
      const boxes = new Map<string, BallotBox>();
      return {
        stages: [stage, { name: 'ballot box', fingerprint: '1', states: boxes }],
        process(entries) {
          const judged: Judged[] = [];
          for (const { key, record } of entries) {
            const box = boxes.get(key) ?? startBallotBox();
            boxes.set(key, box);
            if (record.frame !== null) addFrame(box, record.frame, electorate, judged);
            if (record.ballot !== null) addBallot(box, record.ballot, electorate, rules.supportS, judged);
          }
          emitVerdicts(fuse(judged), out);
        },
        tick(elapsedS) {
          for (const box of boxes.values()) askForOverdue(box, elapsedS, topology.kafka.voteWaitS, electorate, out);
        },
        recover: (written) => recoverDeviceAlerts([stage], written, out),
        isSwollen: (device) => (boxes.get(device)?.waiting.length ?? 0) > swollenFrames,
      };
    },
  };
}
