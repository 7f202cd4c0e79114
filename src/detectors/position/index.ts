import type { DetectorDefinition } from '../detector.ts';

export const positionDetectors: DetectorDefinition[] = [];
