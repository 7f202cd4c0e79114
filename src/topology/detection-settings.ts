import { createHash } from 'node:crypto';
import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { packageVersion } from '../domain/package-files.ts';
import type { DetectorEntry, Topology } from './topology.ts';

/** A user's model or module. A small file is held whole, since it may be edited before anyone exports an alert. */
export interface NamedPath {
  detector: string;
  setting: string;
  path: string;
  digest: string | null;
  base64: string | null;
}

/** All that decides which alerts some records give. It has nothing of sources, sinks or secrets. */
export interface DetectionSettings {
  versions: { fixwatch: string; node: string };
  topology: { detectors: Record<string, Record<string, unknown>>; only: string[]; fusion: object };
  paths: NamedPath[];
}

const maxHeldBytes = 2 ** 16;

/** Relative to the folder, with forward slashes. */
export function filesUnder(folder: string): string[] {
  return readdirSync(folder, { recursive: true, encoding: 'utf8' })
    .filter((name) => statSync(join(folder, name), { throwIfNoEntry: false })?.isFile())
    .map((name) => name.replaceAll('\\', '/'))
    .sort();
}

/** Of a file or a folder; null where there is none. */
export function digestOfPath(path: string): string | null {
  if (!existsSync(path)) return null;
  const hash = createHash('sha256');
  for (const name of statSync(path).isDirectory() ? filesUnder(path) : [''])
    hash.update(`${name}\0`).update(readFileSync(join(path, name)));
  return hash.digest('hex');
}

function namedPath(detector: string, setting: string, path: string): NamedPath {
  const stats = statSync(path, { throwIfNoEntry: false });
  const held = stats?.isFile() && stats.size <= maxHeldBytes;
  return { detector, setting, path, digest: digestOfPath(path), base64: held ? readFileSync(path, 'base64') : null };
}

export function detectionSettingsOf({ detectors, fusion }: Topology): DetectionSettings {
  const paths: NamedPath[] = [];
  function entryOf({ name, definition, settings, shadow, module }: DetectorEntry): [string, Record<string, unknown>] {
    const entry: Record<string, unknown> = { ...(module === null && { type: definition.name }), ...settings, shadow };
    if (module !== null) paths.push(namedPath(name, 'module', module));
    for (const [setting, parameter] of Object.entries(definition.parameters)) {
      if (!('path' in parameter)) continue;
      delete entry[setting];
      if (settings[setting] !== parameter.default) paths.push(namedPath(name, setting, String(settings[setting])));
    }
    return [name, entry];
  }
  return {
    versions: { fixwatch: packageVersion(), node: process.versions.node },
    topology: {
      detectors: Object.fromEntries(detectors.map(entryOf)),
      only: detectors.map(({ name }) => name),
      fusion,
    },
    paths,
  };
}
