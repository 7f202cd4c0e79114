// CPU time to decode flight logs from memory, beside the Python decoders asked for the same messages.
import { execFileSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { table } from '../src/domain/table.ts';
import type { Format } from '../src/formats/format.ts';
import { headBytes, recognizeFormat } from '../src/formats/registry.ts';
import { topics } from '../src/formats/ulog/topics.ts';
import { newReadNotes, readerContext } from '../src/sources/recording.ts';

const pymavlink = (types: string): string[] => [
  'pymavlink',
  'from pymavlink import mavutil',
  `log = mavutil.mavlink_connection(path)\n  while log.recv_match(type="${types}".split()): pass`,
];

/** The other decoder's name, its imports, and what is timed. */
const rivals: Record<string, string[]> = {
  'attacks/px4-hover-spoofed.ulg.gz': [
    'pyulog',
    'from pyulog import ULog',
    `ULog(path, ${JSON.stringify([...topics.keys()])})`,
  ],
  'flights/dronekit-la-testdata_log171.bin.gz': pymavlink('GPS UBX1 IMU MAG BARO CTUN ATT EV CMD MSG'),
  'flights/dronekit-python_flight.tlog.gz': pymavlink(
    'HEARTBEAT SYSTEM_TIME GPS_RAW_INT RAW_IMU SCALED_PRESSURE ATTITUDE GLOBAL_POSITION_INT MISSION_CURRENT VFR_HUD',
  ),
  'flights/inertialnav-quad106.csv.gz': [
    'csv',
    'import csv',
    'rows = csv.reader(open(path)); next(rows)\n  for row in rows: [float(cell) for cell in row if cell]',
  ],
};

async function ourSeconds(bytes: Buffer): Promise<number> {
  const head = bytes.subarray(0, headBytes);
  const context = readerContext('log', {}, newReadNotes(), () => {});
  const reader = await (recognizeFormat(head) as Format).open(context, head);
  const before = process.cpuUsage();
  for (let at = 0; at < bytes.length; at += headBytes) reader.push(bytes.subarray(at, at + headBytes));
  reader.end();
  const { user, system } = process.cpuUsage(before);
  return (user + system) / 1e6;
}

function theirSeconds(path: string, imports: string, timed: string): number {
  const script = `import sys, time\n${imports}\npath = sys.argv[1]\ndef once():\n  start = time.process_time()\n  ${timed}\n  return time.process_time() - start\nprint(min(once(), once()))`;
  return Number(execFileSync(process.env.FIXWATCH_PYTHON ?? 'python3', ['-c', script, path], { encoding: 'utf8' }));
}

export async function run(): Promise<void> {
  const folder = mkdtempSync(join(tmpdir(), 'fixwatch-'));
  const rows: string[][] = [];
  for (const [file, [rival, imports, timed]] of Object.entries(rivals)) {
    const bytes = gunzipSync(readFileSync(join(process.env.FIXWATCH_RECORDINGS ?? '.', file)));
    const path = join(folder, basename(file, '.gz'));
    writeFileSync(path, bytes);
    const passes: number[] = [];
    for (let pass = 0; pass < 12; pass++) passes.push(await ourSeconds(bytes));
    const [warmS, theirS] = [Math.min(...passes), theirSeconds(path, imports, timed)];
    const rates = [passes[0], warmS, theirS].map((seconds) => (bytes.length / 1e6 / seconds).toFixed(1));
    rows.push([basename(path), rates[0], rates[1], `${rates[2]} (${rival})`, (theirS / warmS).toFixed(1)]);
  }
  rmSync(folder, { recursive: true });
  console.log(table(['log', 'MB per CPU-second, first pass', 'once compiled', 'Python', 'times as fast'], rows));
}
