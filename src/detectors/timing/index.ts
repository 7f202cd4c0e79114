import type { DetectorDefinition } from '../detector.ts';
import { claimedTime } from './claimed-time.ts';
import { clock } from './clock.ts';
import { referenceClock } from './reference-clock.ts';
import { signalDivergence } from './signal-divergence.ts';
import { timeDrift } from './time-drift.ts';

export const timingDetectors: DetectorDefinition[] = [clock, signalDivergence, claimedTime, timeDrift, referenceClock];
