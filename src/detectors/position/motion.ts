import type { Frame, Vote } from '../../domain/records.ts';
import { defineCheck } from '../check.ts';
import { defineDetector } from '../detector.ts';
import { type MotionWatch, motionParameters, startMotionWatch, watchMotion } from './motion-watch.ts';
import { isFixed, readFix } from './reading.ts';

const check = defineCheck({
  detector: 'motion',
  check: 'displacement',
  aspect: 'position',
  unit: 'm',
  weight: 'decisive',
  cause: 'position_fault',
});
const voice = { check, subject: 'the fix' };

export const motion = defineDetector({
  name: 'motion',
  doc: 'The fix of a receiver that may move, against its velocity and what a vehicle can do.',
  kinds: ['receiver'],
  stateVersion: 1,
  parameters: motionParameters,
  create: (settings) => ({
    start: startMotionWatch,
    judge(watch: MotionWatch, frame: Frame): Vote[] {
      if (isFixed(frame.site) && watch.displacement === null) return [];
      const reading = readFix(frame);
      return [
        typeof reading === 'string' ? check.abstain(reading) : watchMotion(watch, frame, reading, voice, settings),
      ];
    },
  }),
});
