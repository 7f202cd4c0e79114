import { FixwatchError } from '../domain/errors.ts';
import type { InputRecord } from '../domain/records.ts';
import { recordToJson } from '../formats/jsonl/write.ts';
import { deviceOfFile, type ReadOptions, readRecording } from '../sources/recording.ts';
import { readingOneFile } from './one-file.ts';
import { print } from './terminal.ts';

type Alter = (batch: InputRecord[]) => InputRecord[];

export async function decode(file: string, options: ReadOptions, alter: Alter = (batch) => batch): Promise<void> {
  const device = deviceOfFile(file);
  let usable = false;
  await readingOneFile(file, async (notes) => {
    for await (const batch of readRecording(file, options, notes)) {
      usable ||= batch.some(
        (record) => record.epoch !== null || record.navigation !== null || record.clockOffset !== null,
      );
      await print(
        alter(batch)
          .map((record) => `${recordToJson(record, device)}\n`)
          .join(''),
      );
    }
    if (!usable)
      throw new FixwatchError(
        'bad-input',
        `no GNSS data in this ${notes.format} file; \`fixwatch doctor\` says what it holds`,
      );
  });
}
