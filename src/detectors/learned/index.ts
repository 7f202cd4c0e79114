import type { DetectorDefinition } from '../detector.ts';

export const learnedDetectors: DetectorDefinition[] = [];
