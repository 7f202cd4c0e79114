import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { recordToJson } from '../../src/formats/jsonl/write.ts';
import { scratchFolder } from './pipeline.ts';

/** The path of a new file that lasts for the running test. */
export function scratchFile(name, content) {
  const path = join(scratchFolder(), name);
  writeFileSync(path, content);
  return path;
}

/** As `decode` prints a file of one device. */
export const asJsonLines = (records) =>
  Array.from(records, (record) => `${recordToJson(record, record.device)}\n`).join('');
