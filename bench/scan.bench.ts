// How long `scan` takes to start, over one recording, and over many.
import { readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { table } from '../src/domain/table.ts';
import { recordToJson } from '../src/formats/jsonl/write.ts';
import { simulateReceiver } from '../src/simulation/receiver/receiver.ts';
import { jammertest, recordingPath, withFolder } from './support/files.ts';
import { fixwatch, spentCells, spentHeader, timeCommand } from './support/process.ts';

export async function run(): Promise<void> {
  await withFolder(async (folder) => {
    const brief = join(folder, 'brief.jsonl');
    const records = [...simulateReceiver({ profile: 'nmea', durationS: 10 })];
    writeFileSync(brief, records.map((record) => `${recordToJson(record)}\n`).join(''));
    const many = readdirSync(recordingPath('receivers')).map((file) => recordingPath(`receivers/${file}`));
    const cases: [name: string, command: string[], runs: number][] = [
      ['Node.js alone', [process.execPath, '-e', ''], 9],
      ['10 epochs', [...fixwatch, 'scan', brief], 9],
      ['Jammertest', [...fixwatch, 'scan', recordingPath(jammertest)], 5],
      [`${many.length} receiver recordings`, [...fixwatch, 'scan', ...many], 1],
      ['the same, held to one core', ['taskset', '-c', '0', ...fixwatch, 'scan', ...many], 1],
    ];
    const rows = cases.map(([name, command, runs]) => [name, ...spentCells(timeCommand(command, { runs }))]);
    console.log(table(['input', ...spentHeader], rows));
  });
}
