import type { DetectorDefinition } from '../detector.ts';
import { claimedTime } from './claimed-time.ts';
import { referenceClock } from './reference-clock.ts';
import { timeDrift } from './time-drift.ts';

export const timingDetectors: DetectorDefinition[] = [claimedTime, timeDrift, referenceClock];
