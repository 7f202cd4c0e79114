import type { DetectorDefinition } from '../detector.ts';

export const timingDetectors: DetectorDefinition[] = [];
