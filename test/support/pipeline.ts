import { spawnSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { packageFile } from '../../src/domain/package-files.ts';
import { replay } from '../../src/evaluation/replay.ts';
import { compileTopology } from '../../src/topology/pipeline.ts';
import { loadTopology } from '../../src/topology/topology.ts';

export const bin = packageFile('dist/fixwatch.js');

/** Runs the built command to its end. */
export const fixwatch = (args, options = {}) =>
  spawnSync(process.execPath, [bin, ...args], { encoding: 'utf8', maxBuffer: 2 ** 30, ...options });

export const jsonLines = (text) =>
  text
    .split('\n')
    .filter(Boolean)
    .map((line) => JSON.parse(line));

/** A folder that is removed after the running test. */
export function scratchFolder() {
  const folder = mkdtempSync(join(tmpdir(), 'fixwatch-'));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

let compiled;

/** The alert lines of the default topology. */
export async function alertsOf(records, site = {}, observe = undefined) {
  compiled ??= compileTopology(loadTopology());
  return replay((await compiled)(), records, site, observe);
}
