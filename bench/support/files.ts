import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';

export const jammertest = 'attacks/jammertest-2024-drive.ubx.gz';

export function recordingPath(file: string): string {
  const folder = process.env.FIXWATCH_RECORDINGS;
  if (!folder) throw new Error('set FIXWATCH_RECORDINGS to the folder of the recordings');
  return join(folder, file);
}

export function unpacked(file: string): Buffer {
  return gunzipSync(readFileSync(recordingPath(file)));
}

/** Gives the work a temporary folder. */
export async function withFolder(work: (folder: string) => Promise<void>): Promise<void> {
  const folder = mkdtempSync(join(tmpdir(), 'fixwatch-'));
  await work(folder).finally(() => rmSync(folder, { recursive: true }));
}
