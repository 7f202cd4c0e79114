import { driver } from '../../topology/pipeline.ts';
import type { DetectorStage } from '../../topology/stages.ts';
import type { Role } from '../task.ts';
import { type FrameOrder, placeFrame, startFrameOrder } from './frame-order.ts';

export function detectorRole(name: string, newStage: () => DetectorStage): Role<'features'> {
  return {
    group: `detector.${name}`,
    reads: ['features'],
    writes: ['votes'],
    oneOfMany: true,
    start(_place, out) {
      const stage = newStage();
      const ballotsOf = driver(stage.operator);
      const orders = new Map<string, FrameOrder>();
      return {
        stages: [stage, { name: 'frame order', fingerprint: '1', states: orders }],
        process(entries) {
          const fresh = entries.filter(({ key, record }) => {
            if (!orders.has(key)) orders.set(key, startFrameOrder());
            return placeFrame(orders.get(key) as FrameOrder, record) !== 'repeat';
          });
          for (const ballot of ballotsOf(fresh.map(({ record }) => record)))
            if (ballot !== null) out.emit('votes', ballot.device, { frame: null, ballot });
        },
      };
    },
  };
}
