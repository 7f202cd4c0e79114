import { spawnSync } from 'node:child_process';
import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { packageFile } from '../../src/domain/package-files.ts';
import { recordToJson } from '../../src/formats/jsonl/write.ts';
import { injectAttack } from '../../src/simulation/attacks/receiver-attacks.ts';
import { simulateReceiver } from '../../src/simulation/receiver/receiver.ts';

export const releaseFile = (...parts) => packageFile('.cache/release', ...parts);
export const releasedBin = releaseFile('dist/fixwatch.js');
export const release = () => (existsSync(releasedBin) ? null : 'the last release (run scripts/build-release.sh)');
export const released = (args) => spawnSync(process.execPath, [releasedBin, ...args], { encoding: 'utf8' });

/** Three files of one receiver: up to the middle of an attack, more of it, and its end. */
export function attackInParts(folder, kind) {
  const clean = simulateReceiver({ device: 'roof', profile: 'ublox', ephemerides: false, durationS: 560 });
  const lines = [...injectAttack(clean, { kind, startS: 120, endS: 400 })].map((record) => `${recordToJson(record)}\n`);
  return [0, 200, 380].map((fromS, part, starts) => {
    const file = join(folder, `part-${part}.jsonl`);
    writeFileSync(file, lines.slice(fromS, starts[part + 1]).join(''));
    return file;
  });
}
