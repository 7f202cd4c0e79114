import { existsSync, readdirSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import * as z from 'zod';
import type { DetectorDefinition } from '../detectors/detector.ts';
import { builtInDetectors } from '../detectors/registry.ts';
import { FixwatchError } from '../domain/errors.ts';
import { packageFile } from '../domain/package-files.ts';
import type { Parameters, Settings } from '../domain/parameters.ts';
import { readYaml, shapeOf, validate } from '../domain/yaml-file.ts';
import { fusionParameters } from '../fusion/rules.ts';
import { loadOwnDetector } from './own-detector.ts';
import { fleetSection } from './sections/fleet.ts';
import { historySection } from './sections/history.ts';
import { kafkaSection } from './sections/kafka.ts';
import { sinksSection } from './sections/sinks.ts';
import { sourcesSection } from './sections/sources.ts';

const detectorSettings = z.union([z.record(z.string(), z.unknown()), z.boolean(), z.null()], {
  error: ({ path }) =>
    path?.at(-1) === 'only'
      ? 'put `only` beside `detectors`, not under it'
      : 'give its settings, or false to switch it off',
});

const topologyFile = z.strictObject({
  fixed: z.boolean().default(false),
  inventory: z.string().optional(),
  sources: sourcesSection,
  detectors: z.record(z.string().regex(/^[a-z][a-z0-9-]*$/), detectorSettings).nullish(),
  only: z.array(z.string(), { error: 'give a list of detectors, such as [clock, site]' }).optional(),
  fusion: z.strictObject(shapeOf(fusionParameters)).prefault({}),
  fleet: fleetSection,
  history: historySection,
  sinks: sinksSection,
  kafka: kafkaSection,
});

export interface DetectorEntry {
  name: string;
  definition: DetectorDefinition;
  settings: Settings<Parameters>;
  shadow: boolean;
  /** The path of a user's own detector. */
  module: string | null;
}

export interface Topology extends Omit<z.output<typeof topologyFile>, 'detectors' | 'only'> {
  /** Paths in the topology are relative to this file. */
  file: string;
  detectors: DetectorEntry[];
}

/** Detectors are stages too, on Kafka and in saved state. */
const stageNames = ['prepare', 'fuse', 'chained', 'presence', 'known', 'consensus', 'correlate', 'notify', 'console'];

function findFile(nameOrPath: string): string {
  const shipped = readdirSync(packageFile('topologies')).map((file) => file.replace(/\.yaml$/, ''));
  if (shipped.includes(nameOrPath)) return packageFile('topologies', `${nameOrPath}.yaml`);
  if (existsSync(nameOrPath)) return nameOrPath;
  throw new FixwatchError(
    'bad-config',
    `no topology "${nameOrPath}"; give a YAML file or one of: ${shipped.join(', ')}`,
  );
}

function detectorEntry(
  file: string,
  name: string,
  given: Record<string, unknown>,
  known: readonly DetectorDefinition[],
  loadModule: typeof loadOwnDetector,
): DetectorEntry {
  const { module: path } = validate(file, given, z.looseObject({ module: z.string().optional() }), ['detectors', name]);
  const module = path === undefined ? null : resolve(dirname(file), path);
  if (stageNames.includes(name) || (module !== null && known.some((candidate) => candidate.name === name)))
    throw new FixwatchError('bad-config', `${file}: detectors.${name}: that name is taken; choose another`);
  const definition = module ? loadModule(module) : known.find((each) => each.name === (given.type ?? name));
  if (!definition) {
    const names = known.map((candidate) => candidate.name).join(', ');
    throw new FixwatchError(
      'bad-config',
      `${file}: detectors.${name}: no such detector; use one of: ${names}; or name its \`module\``,
    );
  }
  const common = { type: z.string().optional(), module: z.string().optional(), shadow: z.boolean().default(false) };
  const schema = z.strictObject({ ...shapeOf(definition.parameters), ...common });
  const { type: _, module: __, shadow, ...rest } = validate(file, given, schema, ['detectors', name]);
  const settings = rest as Record<string, string>;
  for (const [key, parameter] of Object.entries(definition.parameters)) {
    if ('path' in parameter && key in given) settings[key] = resolve(dirname(file), settings[key]);
  }
  return { name, definition, settings, shadow, module };
}

function runningDetectors(
  file: string,
  { detectors, only }: Pick<z.output<typeof topologyFile>, 'detectors' | 'only'>,
  known: readonly DetectorDefinition[],
  loadModule: typeof loadOwnDetector,
): DetectorEntry[] {
  const given = new Map(Object.entries(detectors ?? {}));
  const all = [...new Set([...known.map(({ name }) => name), ...given.keys()])].map((name) => {
    const settings = given.get(name);
    return detectorEntry(file, name, settings instanceof Object ? settings : {}, known, loadModule);
  });
  const names = all.map(({ name }) => name);
  const unknown = only?.find((name) => !names.includes(name));
  if (unknown !== undefined)
    throw new FixwatchError('bad-config', `${file}: only: no detector "${unknown}"; use any of: ${names.join(', ')}`);
  const running = all.filter(({ name }) => given.get(name) !== false && (only ?? names).includes(name));
  if (running.every(({ shadow, definition }) => shadow || definition.noticesOnly)) {
    const reasons = running.map(({ name, shadow }) => `${name} ${shadow ? 'runs in shadow' : 'gives notices only'}`);
    throw new FixwatchError(
      'bad-config',
      `${file}: this topology can raise no alarm (${reasons.join(', ') || 'no detector runs'}); let another detector run`,
    );
  }
  return running;
}

/** Reads a shipped topology by name, or a YAML file. Every detector runs, `own` ones too, unless the file says otherwise. */
export function loadTopology(
  nameOrPath = 'default',
  own: readonly DetectorDefinition[] = [],
  loadModule: typeof loadOwnDetector = loadOwnDetector,
): Topology {
  const file = findFile(nameOrPath);
  const { detectors, only, inventory, ...sections } = readYaml(file, topologyFile);
  return {
    ...sections,
    file,
    inventory: inventory && resolve(dirname(file), inventory),
    detectors: runningDetectors(file, { detectors, only }, [...builtInDetectors, ...own], loadModule),
  };
}
