import type { DetectorDefinition } from './detector.ts';
import { fleetNavigation } from './fleet-navigation.ts';
import { link } from './link.ts';
import { navigationData } from './position/navigation-data.ts';
import { site } from './position/site.ts';
import { solution } from './position/solution.ts';
import { signalLoss } from './signal/signal-loss.ts';
import { siteReceivers } from './site-receivers.ts';
import { timingDetectors } from './timing/index.ts';

const outlasting: DetectorDefinition[] = [
  link,
  signalLoss,
  ...timingDetectors,
  site,
  solution,
  navigationData,
  siteReceivers,
  fleetNavigation,
];

/**
 * Whether a detector keeps its baselines and evidence through a maintenance window. Work changes how a device
 * receives, but neither the time nor the place, and relearning those would adopt a spoofer that came meanwhile.
 */
export function outlastsMaintenance(definition: DetectorDefinition): boolean {
  return outlasting.includes(definition);
}
