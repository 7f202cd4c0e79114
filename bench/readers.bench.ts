// The receiver readers against decoders written in C, in CPU time. Needs FIXWATCH_RECORDINGS, convbin and gpsdecode.
import { execFileSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { table } from '../src/domain/table.ts';
import { readRecording } from '../src/sources/recording.ts';

/** A recording, how often it is repeated to make some megabytes, and the other decoder's command. */
const cases: [name: string, file: string, copies: number, command: string][] = [
  ['NMEA', 'receivers/MTV.Local1.ublox-F9K.20200206-181434.nmea.gz', 3, 'gpsdecode < input'],
  ['UBX and NMEA', 'attacks/jammertest-2024-static.ubx.gz', 1, 'convbin -r ubx -od -os input'],
  ['UBX', 'receivers/F9T-L2-5min.ubx.gz', 6, 'gpsdecode < input'],
  ['RTCM 3', 'receivers/week-rollover-STR17.rtcm3.gz', 2, 'convbin -r rtcm3 -tr 2018/07/14 12:00:00 -od -os input'],
  ['SBF', 'formats/sbf/log_0000.sbf.gz', 80, 'convbin -r sbf -od -os input'],
];

function cpuSecondsOf(command: string, folder: string): number {
  const script = `TIMEFORMAT='%U %S'; { time ${command} > /dev/null 2>&1; } 2>&1`;
  const [userS, systemS] = execFileSync('bash', ['-c', script], { cwd: folder, encoding: 'utf8' }).split(' ');
  return Number(userS) + Number(systemS);
}

export async function run(): Promise<void> {
  const folder = mkdtempSync(join(tmpdir(), 'fixwatch-'));
  const path = join(folder, 'input');
  const rows = [];
  try {
    for (const [name, file, copies, command] of cases) {
      const once = gunzipSync(readFileSync(join(process.env.FIXWATCH_RECORDINGS ?? '', file)));
      writeFileSync(path, Buffer.concat(new Array(copies).fill(once)));
      const megabytes = (copies * once.length) / 1e6;
      const start = process.cpuUsage();
      let epochs = 0;
      for await (const batch of readRecording(path)) epochs += batch.filter(({ epoch }) => epoch !== null).length;
      const { user, system } = process.cpuUsage(start);
      const oursS = (user + system) / 1e6;
      const theirs = `${command.split(' ')[0]}: ${(megabytes / cpuSecondsOf(command, folder)).toFixed(1)}`;
      rows.push([name, megabytes.toFixed(1), Math.round(epochs / oursS), (megabytes / oursS).toFixed(1), theirs]);
    }
  } finally {
    rmSync(folder, { recursive: true });
  }
  console.log(table(['format', 'MB', 'epochs per CPU-s', 'MB per CPU-s', 'in C, MB per CPU-s'], rows));
}
