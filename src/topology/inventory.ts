import * as z from 'zod';
import { wellFormed } from '../domain/names.ts';
import { newPosition, newSite, type Site } from '../domain/records.ts';
import { readYaml, typedName } from '../domain/yaml-file.ts';
import type { Topology } from './topology.ts';

const entry = z.strictObject({
  site: typedName.optional(),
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
});

const inventoryFile = z.strictObject({
  defaults: entry.default({}),
  devices: z.record(z.string(), entry.nullable()).default({}),
});

export interface Inventory {
  /** The devices that the file names. */
  devices: string[];
  siteOf(device: string): Site;
}

export interface SiteOptions {
  inventory?: string;
  fixed?: boolean;
}

/** Options from the command line win over the topology, and a device's own entry over both. */
export function loadInventory(topology: Pick<Topology, 'inventory' | 'fixed'>, options: SiteOptions = {}): Inventory {
  const file = options.inventory ?? topology.inventory;
  const { defaults, devices } = file === undefined ? inventoryFile.parse({}) : readYaml(file, inventoryFile);
  const entries = new Map(Object.entries(devices).map(([device, own]) => [wellFormed(device), own]));
  return {
    devices: [...entries.keys()],
    siteOf(device: string): Site {
      const own = entries.get(device) ?? {};
      const { site, surveyed, timeToleranceS, positionToleranceM, cableDelayS, holdoverS } = { ...defaults, ...own };
      return newSite({
        name: site,
        fixed: own.fixed ?? (surveyed !== undefined || (options.fixed ?? defaults.fixed ?? topology.fixed)),
        surveyed: surveyed && newPosition(surveyed),
        timeToleranceS,
        timeToleranceStated: timeToleranceS !== undefined,
        cableDelayS,
        holdoverS,
        positionToleranceM,
        labels: { ...defaults.labels, ...own.labels },
      });
    },
  };
}
