import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { jammertest, unpacked, withFolder } from '../support/files.ts';
import { timeCommand } from '../support/process.ts';

/** CPU seconds, of the median of five runs. RTKLIB's `convbin` only converts the file to RINEX. */
export async function scanAgainstConvbin(program: string[]): Promise<{ scanS: number; convbinS: number }> {
  const found = { scanS: 0, convbinS: 0 };
  await withFolder(async (cwd) => {
    writeFileSync(join(cwd, 'drive.ubx'), unpacked(jammertest));
    found.scanS = timeCommand([...program, 'scan', 'drive.ubx'], { cwd, runs: 5 }).cpuS;
    found.convbinS = timeCommand(['convbin', '-r', 'ubx', '-od', '-os', 'drive.ubx'], { cwd, runs: 5 }).cpuS;
  });
  return found;
}
