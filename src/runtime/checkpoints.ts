// The state topic is compacted, and so forgets what a device's baselines were before an alarm. Checkpoints last as
// long as the input, and say from which offset it replays.
import type { Entry } from '../avro/entries.ts';
import type { InputRecord } from '../domain/records.ts';
import type { FramingState } from '../features/framing.ts';
import { elapsedOf, type Timeline } from '../features/timeline.ts';
import { maxMessageBytes } from '../kafka/topics.ts';
import { leadInS } from '../store/evidence/kept.ts';
import { type StatefulStage, snapshotOf } from '../store/saved-state.ts';
import type { Out } from './task.ts';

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
  const writtenAtS = new Map<string, number>();
  return (entries) => {
    if (out.replaying) return;
    for (const { key: device, offset, record } of entries) {
      const elapsedS = elapsedIn(stages, device);
      const lastS = writtenAtS.get(device);
      if (record.peer || record.contradiction || (lastS !== undefined && Math.abs(elapsedS - lastS) < leadInS))
        continue;
      writtenAtS.set(device, elapsedS);
      const snapshot = snapshotOf(stages, device);
      if ((snapshot?.length ?? 0) > maxMessageBytes) continue;
      const timeS = timelineIn(stages, device)?.timeS ?? 0;
      out.emit('checkpoints', device, {
        device,
        kind: record.kind,
        offset,
        timeS,
        follows: lastS !== undefined,
        snapshot,
        settings,
      });
    }
  };
}
