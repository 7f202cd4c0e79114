import type { DetectorDefinition } from '../detector.ts';
import { inertial } from './inertial.ts';

export const inertialDetectors: DetectorDefinition[] = [inertial];
