import { android } from './android/format.ts';
import { chrony } from './chrony/format.ts';
import { csv } from './csv/format.ts';
import { dataflash } from './dataflash/format.ts';
import type { Format } from './format.ts';
import { gpsd } from './gpsd/format.ts';
import { jsonl } from './jsonl/format.ts';
import { linuxptp } from './linuxptp/format.ts';
import { mavlink } from './mavlink/format.ts';
import { receiverStream } from './receiver-stream/format.ts';
import { rinex } from './rinex/format.ts';
import { ulog } from './ulog/format.ts';

export const formats: readonly Format[] = [
  ulog,
  dataflash,
  rinex,
  jsonl,
  gpsd,
  chrony,
  linuxptp,
  android,
  receiverStream,
  mavlink,
  csv,
];

export const headBytes = 65_536;

/** The format that is surest of the data, or null. */
export function recognizeFormat(head: Buffer): Format | null {
  let best: Format | null = null;
  let bestScore = 0;
  for (const format of formats) {
    const score = format.recognize(head);
    if (score >= 1) return format;
    if (score > bestScore) [best, bestScore] = [format, score];
  }
  return best;
}
