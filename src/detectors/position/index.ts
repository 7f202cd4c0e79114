import type { DetectorDefinition } from '../detector.ts';
import { motion } from './motion.ts';
import { site } from './site.ts';
import { solution } from './solution.ts';

export const positionDetectors: DetectorDefinition[] = [site, motion, solution];
