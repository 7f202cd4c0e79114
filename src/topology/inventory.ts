import * as z from 'zod';
import { wellFormed } from '../domain/names.ts';
import { maxWindows, windowProblem } from '../domain/planned-work.ts';
import { newMaintenanceWindow, newPosition, newSite, type Site } from '../domain/records.ts';
import { parseTime } from '../domain/time.ts';
import { readYaml, typedName } from '../domain/yaml-file.ts';
import type { Topology } from './topology.ts';

const time = z
  .string({ error: 'write it as 2026-01-31T12:00:00Z' })
  .transform(parseTime)
  .refine(Number.isFinite, { error: 'write it as 2026-01-31T12:00:00Z', abort: true });

const maintenanceWindow = z
  .strictObject({ from: time, to: time, by: typedName.optional(), reason: typedName.optional() })
  .transform(({ from, to, by, reason }) => newMaintenanceWindow({ fromMs: from, toMs: to, by, reason }))
  .superRefine((window, context) => {
    const problem = windowProblem(window);
    if (problem !== null) context.addIssue(problem);
  });

const entry = z.strictObject({
  site: typedName.optional(),
  antenna: typedName.optional(),
  fixed: z.boolean().optional(),
  surveyed: z
    .strictObject({
      latitudeDeg: z.number().min(-90).max(90),
      longitudeDeg: z.number().min(-180).max(180),
      altitudeM: z.number().optional(),
    })
    .optional(),
  timeToleranceS: z.number().positive().optional(),
  cableDelayS: z.number().min(-1e-3).max(1e-3).optional(),
  holdoverS: z.number().positive().optional(),
  positionToleranceM: z.number().positive().optional(),
  labels: z.record(z.string().regex(/^[a-zA-Z][a-zA-Z0-9_]*$/), typedName).optional(),
  maintenance: z
    .array(maintenanceWindow, { error: 'give a list of windows' })
    .max(maxWindows / 2)
    .nullish(),
});

const inventoryFile = z.strictObject({
  defaults: entry.default({}),
  devices: z.record(z.string(), entry.nullable()).default({}),
});

export interface Inventory {
  /** The devices that the file names. */
  devices: string[];
  siteOf(device: string): Site;
  antennaOf(device: string): string | null;
  /** The receivers of its site that are sent its epochs. */
  peersOf(device: string): string[];
}

export interface SiteOptions {
  inventory?: string;
  fixed?: boolean;
}

/** Each peer gets a copy of every epoch. */
const mostPeers = 3;

/** A large site whose antennas have no names may be a whole region. Those with other antennas come first. */
function peersIn(members: Map<string, Site>): [string, string[]][] {
  const small = members.size <= mostPeers + 1;
  const compared = [...members].filter(([, { antenna, fixed }]) => antenna !== null || (small && fixed));
  return compared.map(([device, { antenna }], place) => {
    const others = [...compared.slice(place + 1), ...compared.slice(0, place)];
    others.sort(([, one], [, other]) => Number(one.antenna === antenna) - Number(other.antenna === antenna));
    return [device, others.slice(0, mostPeers).map(([name]) => name)];
  });
}

function peersByDevice(devices: string[], siteOf: Inventory['siteOf']): Map<string, string[]> {
  const sites = new Map<string, Map<string, Site>>();
  for (const device of devices) {
    const site = siteOf(device);
    if (site.name !== null) sites.set(site.name, (sites.get(site.name) ?? new Map()).set(device, site));
  }
  return new Map([...sites.values()].flatMap(peersIn));
}

/** Options from the command line win over the topology, and a device's own entry over both. */
export function loadInventory(topology: Pick<Topology, 'inventory' | 'fixed'>, options: SiteOptions = {}): Inventory {
  const file = options.inventory ?? topology.inventory;
  const { defaults, devices } = file === undefined ? inventoryFile.parse({}) : readYaml(file, inventoryFile);
  const entries = new Map(Object.entries(devices).map(([device, own]) => [wellFormed(device), own]));
  function siteOf(device: string): Site {
    const own = entries.get(device) ?? {};
    const { site, antenna, surveyed, timeToleranceS, positionToleranceM, cableDelayS, holdoverS } = {
      ...defaults,
      ...own,
    };
    return newSite({
      name: site,
      antenna,
      fixed: own.fixed ?? (surveyed !== undefined || (options.fixed ?? defaults.fixed ?? topology.fixed)),
      surveyed: surveyed && newPosition(surveyed),
      timeToleranceS,
      timeToleranceStated: timeToleranceS !== undefined,
      cableDelayS,
      holdoverS,
      positionToleranceM,
      labels: { ...defaults.labels, ...own.labels },
      maintenance: [...(defaults.maintenance ?? []), ...(own.maintenance ?? [])],
    });
  }
  const peers = peersByDevice([...entries.keys()], siteOf);
  const none: string[] = [];
  return {
    devices: [...entries.keys()],
    siteOf,
    antennaOf: (device) => siteOf(device).antenna,
    peersOf: (device) => peers.get(device) ?? none,
  };
}
