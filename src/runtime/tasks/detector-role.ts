import type { Frame } from '../../domain/records.ts';
import { driver } from '../../topology/pipeline.ts';
import type { DetectorStage } from '../../topology/stages.ts';
import { retire } from '../fleet-stages.ts';
import type { Out, Role } from '../task.ts';
import { type FrameOrder, placeFrame, startFrameOrder } from './frame-order.ts';

export function detectorRole(name: string, newStage: () => DetectorStage): Role<'features'> {
  return {
    group: `detector.${name}`,
    reads: ['features'],
    writes: ['votes'],
    start() {
      const stage = newStage();
      const ballotsOf = driver(stage.operator);
      const orders = new Map<string, FrameOrder>();
      const stages = [stage, { name: 'frame order', fingerprint: '1', states: orders }];

      function vote(frames: Frame[], out: Out): void {
        for (const ballot of ballotsOf(frames))
          if (ballot !== null) out.emit('votes', ballot.device, { frame: null, ballot });
      }

      return {
        stages,
        process(entries, out) {
          const frames: Frame[] = [];
          for (const { key, record } of entries) {
            if (record === null) {
              vote(frames.splice(0), out);
              retire(stages, key);
              continue;
            }
            if (!orders.has(key)) orders.set(key, startFrameOrder());
            if (placeFrame(orders.get(key) as FrameOrder, record) !== 'repeat') frames.push(record);
          }
          vote(frames, out);
        },
      };
    },
  };
}
