import { spawnSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, it } from 'vitest';

export const python = process.env.FIXWATCH_PYTHON ?? 'python3';
const recordingsFolder = process.env.FIXWATCH_RECORDINGS ?? '';

export const recording = (file) => join(recordingsFolder, file);
export const recordingIndex = () => JSON.parse(readFileSync(recording('index.json'), 'utf8'));

// Each need gives null when it is met, or else what is missing.
export const recordings = () =>
  recordingsFolder && existsSync(recording('index.json')) ? null : 'the recordings (set FIXWATCH_RECORDINGS)';

export const programPath = (name) =>
  [...process.env.PATH.split(':'), '/usr/sbin'].map((folder) => join(folder, name)).find(existsSync);

export const program = (name) => () => (programPath(name) ? null : `the program ${name}`);

export const pythonModules =
  (...modules) =>
  () => {
    const probe = 'import importlib.util as u, sys; sys.exit(not all(map(u.find_spec, sys.argv[1:])))';
    const found = spawnSync(python, ['-c', probe, ...modules]).status === 0;
    return found ? null : `Python with ${modules.join(', ')} (set FIXWATCH_PYTHON)`;
  };

/** A suite that is skipped, with the reason, when something is missing, and that fails for it when CI=true. */
export function describeWith(needs, name, body) {
  const missing = needs.map((need) => need()).filter(Boolean);
  if (missing.length === 0) return describe(name, body);
  const reason = `needs ${missing.join(' and ')}`;
  return it(`${name}: ${reason}`, (context) => {
    if (process.env.CI === 'true') throw new Error(reason);
    process.stderr.write(`Skipped "${name}": ${reason}\n`);
    context.skip(reason);
  });
}
