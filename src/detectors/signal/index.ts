import type { DetectorDefinition } from '../detector.ts';
import { frontEnd } from './front-end.ts';
import { signalLoss } from './signal-loss.ts';
import { signalPattern } from './signal-pattern.ts';
import { signalPower } from './signal-power.ts';
import { vendorFlags } from './vendor-flags.ts';

export const signalDetectors: DetectorDefinition[] = [signalPower, signalPattern, frontEnd, vendorFlags, signalLoss];
