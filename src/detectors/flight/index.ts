import type { DetectorDefinition } from '../detector.ts';

export const flightDetectors: DetectorDefinition[] = [];
