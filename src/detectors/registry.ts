import type { DetectorDefinition } from './detector.ts';
import { fleetNavigation } from './fleet-navigation.ts';
import { flightDetectors } from './flight/index.ts';
import { learnedDetectors } from './learned/index.ts';
import { link } from './link.ts';
import { positionDetectors } from './position/index.ts';
import { signalDetectors } from './signal/index.ts';
import { siteReceivers } from './site-receivers.ts';
import { timingDetectors } from './timing/index.ts';

export const builtInDetectors: readonly DetectorDefinition[] = [
  link,
  ...signalDetectors,
  ...timingDetectors,
  ...positionDetectors,
  siteReceivers,
  fleetNavigation,
  ...flightDetectors,
  ...learnedDetectors,
];
