import type { DetectorDefinition } from '../detector.ts';

export const inertialDetectors: DetectorDefinition[] = [];
