// The state topic is compacted, and so forgets what a device's baselines were before an alarm. Checkpoints last as
// long as the input, and say from which offset it replays.
import { crc32 } from 'node:zlib';
import type { Entry } from '../avro/entries.ts';
import type { InputRecord } from '../domain/records.ts';
import type { FramingState } from '../features/framing.ts';
import { elapsedOf, type Timeline } from '../features/timeline.ts';
import { maxMessageBytes } from '../kafka/topics.ts';
import { leadInS } from '../store/evidence/kept.ts';
import { type StatefulStage, snapshotOf } from '../store/saved-state.ts';
import type { Out } from './task.ts';

/** After a rebalance, the first checkpoints are spread over this long. */
const takeOverS = 20;

/** Above 0 and up to 1, so that the snapshots of a fleet do not all fall due at once. */
export function shareOf(device: string): number {
  return ((Math.imul(crc32(device), 0x9e3779b1) >>> 22) + 1) / 1024;
}

/** The first stage is that of framing. */
function timelineIn([framing]: StatefulStage[], device: string): Timeline | undefined {
  return (framing.states.get(device) as FramingState | undefined)?.timeline;
}

export function elapsedIn(stages: StatefulStage[], device: string): number {
  const timeline = timelineIn(stages, device);
  return timeline ? elapsedOf(timeline) : 0;
}

/** Gives a function that must see each batch before the stages do. `settings` is a `DetectionSettings` as JSON. */
export function checkpointWriter(
  stages: StatefulStage[],
  settings: string,
  out: Out,
): (entries: Entry<InputRecord>[]) => void {
  const turns = new Map<string, { dueS: number; count: number }>();
  return (entries) => {
    if (out.replaying) return;
    for (const { key: device, offset, record } of entries) {
      if (record.peer || record.contradiction) continue;
      const elapsedS = elapsedIn(stages, device);
      let turn = turns.get(device);
      // A retired device starts a new timeline.
      if (turn === undefined || elapsedS < turn.dueS - 2 * leadInS) {
        turn = { dueS: elapsedS === 0 ? 0 : elapsedS + shareOf(device) * takeOverS, count: 0 };
        turns.set(device, turn);
      }
      if (elapsedS < turn.dueS) continue;
      const follows = turn.count++ > 0;
      turn.dueS = elapsedS + (follows ? 1 : shareOf(device)) * leadInS;
      const snapshot = snapshotOf(stages, device);
      if ((snapshot?.length ?? 0) > maxMessageBytes) continue;
      const timeS = timelineIn(stages, device)?.timeS ?? 0;
      out.emit('checkpoints', device, {
        device,
        kind: record.kind,
        offset,
        timeS,
        follows,
        snapshot,
        settings,
      });
    }
  };
}
