import type { DetectorDefinition } from '../detector.ts';
import { motion } from './motion.ts';
import { navigationData } from './navigation-data.ts';
import { site } from './site.ts';
import { solution } from './solution.ts';
import { standstill } from './standstill.ts';

export const positionDetectors: DetectorDefinition[] = [site, motion, standstill, solution, navigationData];
