// Each command on a small recording, a large one, and that repeated: [COMMAND_PATTERN].
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { table } from '../src/domain/table.ts';
import { recordToJson } from '../src/formats/jsonl/write.ts';
import { readAll } from '../src/sources/recording.ts';
import { jammertest, unpacked, withFolder } from './support/files.ts';
import { catchUp, type Topics, withKafka } from './support/kafka.ts';
import { fixwatch, type Spent, timeCommand } from './support/process.ts';

interface Input {
  folder: string;
  /** How many simulated devices `train` learns from. */
  devices: number;
  newTopics(): Promise<Topics>;
}

const small = 'receivers/F9T-L2-5min.ubx.gz';
/** Epochs that come again are read and not judged, so the copies show only whether memory grows. */
const sizes: [name: string, file: string, copies: number, devices: number][] = [
  ['small', small, 1, 3],
  ['large', jammertest, 1, 6],
  ['repeated', jammertest, 4, 60],
];

const timed = ({ folder }: Input, line: string, ...more: string[]): Spent =>
  timeCommand([...fixwatch, ...line.split(' '), ...more], { cwd: folder });

async function ingested(input: Input): Promise<{ topics: Topics; spent: Spent }> {
  const topics = await input.newTopics();
  return { topics, spent: timed(input, 'ingest input.ubx', ...topics.options) };
}

async function worked(input: Input, ...args: string[]): Promise<Spent> {
  return catchUp((await ingested(input)).topics, 'kill', ...args);
}

const commands: Record<string, (input: Input) => Spent | Promise<Spent>> = {
  scan: (input) => timed(input, 'scan input.ubx'),
  'scan of JSON Lines': (input) => timed(input, 'scan input.jsonl'),
  'scan --report': (input) => timed(input, 'scan --report report.html input.ubx'),
  'scan --track': (input) => timed(input, 'scan --track track.csv input.ubx'),
  'scan in bulk': (input) => timed(input, 'scan --flights rows.csv --tracks tracks.gpx --map map.kml input.ubx'),
  doctor: (input) => timed(input, 'doctor input.ubx'),
  residuals: (input) => timed(input, 'residuals input.ubx'),
  decode: (input) => timed(input, 'decode input.ubx'),
  inject: (input) => timed(input, 'inject --attack jamming input.ubx'),
  watch: (input) => timed(input, 'watch input.ubx'),
  evaluate: (input) => timed(input, 'evaluate list.json'),
  ingest: async (input) => (await ingested(input)).spent,
  run: (input) => worked(input),
  'run --staged': (input) => worked(input, '--staged'),
  replay: async (input) => timed(input, 'replay --from 2000-01-01', ...(await ingested(input)).topics.options),
  'train c-svm': (input) =>
    timed(input, `train c-svm --features observables --folds 2 --simulate ${input.devices} --out svm`),
  'train cnn-lstm': (input) =>
    timed(input, `train cnn-lstm --features receiver --folds 2 --epochs 2 --simulate ${input.devices} --out net`),
};

async function writeInput(folder: string, file: string, copies: number): Promise<string> {
  const bytes = unpacked(file);
  const path = join(folder, 'input.ubx');
  writeFileSync(path, bytes);
  const records = await readAll(path);
  const lines = Buffer.from(records.map((record) => `${recordToJson(record)}\n`).join(''));
  writeFileSync(path, Buffer.concat(new Array(copies).fill(bytes)));
  writeFileSync(join(folder, 'input.jsonl'), Buffer.concat(new Array(copies).fill(lines)));
  writeFileSync(join(folder, 'list.json'), JSON.stringify([{ file: 'input.ubx', kind: 'clean' }]));
  const epochs = copies * records.filter(({ epoch }) => epoch !== null).length;
  return `${((copies * bytes.length) / 1e6).toFixed(1)} MB, ${epochs} epochs`;
}

export async function run([pattern = '']: string[]): Promise<void> {
  const rows = Object.keys(commands).flatMap((name) => (name.match(pattern) ? [[name]] : []));
  const header = ['CPU s, peak MB'];
  await withKafka(async (newTopics) => {
    for (const [size, file, copies, devices] of sizes) {
      await withFolder(async (folder) => {
        header.push(`${size}: ${await writeInput(folder, file, copies)}`);
        for (const row of rows) {
          const { cpuS, peakMb } = await commands[row[0]]({ folder, devices, newTopics });
          row.push(`${cpuS.toFixed(1)}, ${peakMb.toFixed(0)}`);
        }
      });
    }
  });
  console.log(table(header, rows));
}
