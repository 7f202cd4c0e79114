import { readFileSync } from 'node:fs';
import { FixwatchError, messageOf } from '../../domain/errors.ts';
import type { Feed } from '../../sources/live/feed.ts';
import { resolveSources } from '../../sources/live/source.ts';
import { loadInventory, type SiteOptions } from '../../topology/inventory.ts';
import { loadTopology, type Topology } from '../../topology/topology.ts';
import { onHangUp } from '../stop-signal.ts';
import { printProblem } from '../terminal.ts';

const reloaded: readonly string[] = ['sources', 'inventory', 'fixed'];

function needingRestart(running: Topology, read: Topology): string[] {
  return (Object.keys(read) as (keyof Topology)[]).filter(
    (key) => !reloaded.includes(key) && JSON.stringify(running[key]) !== JSON.stringify(read[key]),
  );
}

function reload(feed: Feed, running: Topology, given: string[], options: SiteOptions): string {
  const topology = loadTopology(running.file);
  const inventory = loadInventory(topology, options);
  const file = options.inventory ?? topology.inventory;
  // It may have been caught in the middle of being written.
  if (file !== undefined && readFileSync(file, 'utf8').trim() === '')
    throw new FixwatchError('bad-config', `${file} is empty; write \`devices: {}\` if you mean that`);
  const { started, stopped } = feed.update(given.length > 0 ? null : resolveSources(given, topology), inventory);
  const later = needingRestart(running, topology);
  return [
    `reloaded: ${inventory.devices.length} devices in the inventory, ${started} sources started, ${stopped} stopped`,
    ...(later.length > 0 ? [`restart to apply the changes to: ${later.join(', ')}`] : []),
  ].join('; ');
}

/** On SIGHUP, reads the inventory and the topology's sources again. All is checked before anything changes. */
export function reloadOnHangUp(
  feed: Feed,
  running: Topology,
  given: string[],
  options: SiteOptions,
  countReject: (source: string, reason: string, count: number) => void,
): void {
  onHangUp(() => {
    try {
      printProblem('SIGHUP', reload(feed, running, given, options));
    } catch (error) {
      countReject('settings', 'reload refused', 1);
      printProblem('SIGHUP', `nothing has changed: ${messageOf(error)}`);
    }
  });
}
