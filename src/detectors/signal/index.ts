import type { DetectorDefinition } from '../detector.ts';

export const signalDetectors: DetectorDefinition[] = [];
