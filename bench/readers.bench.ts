// Each reader against decoders in C and Python, in MB per CPU-second: [FORMAT_PATTERN].
import { execFileSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { table } from '../src/domain/table.ts';
import type { Format } from '../src/formats/format.ts';
import { headBytes, recognizeFormat } from '../src/formats/registry.ts';
import { topics } from '../src/formats/ulog/topics.ts';
import { newReadNotes, readerContext } from '../src/sources/recording.ts';
import { jammertest, unpacked, withFolder } from './support/files.ts';
import { cpuSecondsOf, python, timeCommand } from './support/process.ts';

interface Case {
  name: string;
  file: string;
  /** A shell command that reads `input`. */
  inC?: string;
  /** The module, and the statement that reads `input`. Importing is not timed. */
  inPython: [module: string, reading: string];
}

const convbin = (options: string): string => `convbin ${options} -od -os -o output input`;
/** These take minutes over a large file, at a steady rate, so they get only its start. */
const semuconsulting = (module: string, reader: string): Case['inPython'] => [
  module,
  `head = io.BytesIO(open('input', 'rb').read(10**6)); size = len(head.getvalue())
for _ in ${module}.${reader}(head, quitonerror=0): pass`,
];
const pymavlink = (opener: string, types: string): Case['inPython'] => [
  'pymavlink.mavutil, pymavlink.DFReader',
  `log = pymavlink.${opener}('input')\nwhile log.recv_match(type='${types}'.split()): pass`,
];

const cases: Case[] = [
  {
    name: 'NMEA',
    file: 'receivers/MTV.Local1.ublox-F9K.20200206-181434.nmea.gz',
    inC: 'gpsdecode < input',
    inPython: semuconsulting('pynmeagps', 'NMEAReader'),
  },
  {
    name: 'UBX',
    file: 'receivers/16dBatt_no_interference_coldstart.ubx.gz',
    inC: 'gpsdecode < input',
    inPython: semuconsulting('pyubx2', 'UBXReader'),
  },
  { name: 'UBX with NMEA', file: jammertest, inC: convbin('-r ubx'), inPython: semuconsulting('pyubx2', 'UBXReader') },
  {
    name: 'RTCM 3',
    file: 'receivers/week-rollover-STR17.rtcm3.gz',
    inC: convbin('-r rtcm3 -tr 2018/07/14 12:00:00'),
    inPython: semuconsulting('pyrtcm', 'RTCMReader'),
  },
  {
    name: 'SBF',
    file: 'formats/sbf/log_0000.sbf.gz',
    inC: convbin('-r sbf'),
    inPython: semuconsulting('pysbf2', 'SBFReader'),
  },
  {
    name: 'RINEX 3',
    file: 'receivers/GEOP092I.24o.gz',
    inC: convbin('-r rinex'),
    inPython: ['georinex', "georinex.rinexobs(io.StringIO(open('input').read()))"],
  },
  {
    name: 'ULog',
    file: 'attacks/px4-hover-spoofed.ulg.gz',
    inPython: ['pyulog', `pyulog.ULog('input', ${JSON.stringify([...topics.keys()])})`],
  },
  {
    name: 'DataFlash',
    file: 'flights/dronekit-la-testdata_log171.bin.gz',
    inPython: pymavlink('DFReader.DFReader_binary', 'GPS UBX1 IMU MAG BARO CTUN ATT EV CMD MSG'),
  },
  {
    name: 'MAVLink',
    file: 'flights/dronekit-python_flight.tlog.gz',
    inPython: pymavlink(
      'mavutil.mavlink_connection',
      'HEARTBEAT SYSTEM_TIME GPS_RAW_INT RAW_IMU SCALED_PRESSURE ATTITUDE GLOBAL_POSITION_INT MISSION_CURRENT VFR_HUD',
    ),
  },
  {
    name: 'CSV',
    file: 'flights/inertialnav-quad106.csv.gz',
    inPython: ['csv', "rows = csv.reader(open('input')); next(rows)\nfor row in rows: [float(x) for x in row if x]"],
  },
];

/** A file is read again and again, until as much has been read as a large one holds. */
const largeBytes = 100e6;
/** The C programs get at least this much, so that starting them does not count. */
const leastBytesInC = 10e6;

async function decode(format: Format, bytes: Buffer): Promise<void> {
  const head = bytes.subarray(0, headBytes);
  const context = readerContext('log', {}, newReadNotes(), () => {});
  const reader = await format.open(context, head);
  for (let at = 0; at < bytes.length; at += headBytes) reader.push(bytes.subarray(at, at + headBytes));
  reader.end();
}

/** Compiling the reader is included. */
async function ourRate(bytes: Buffer): Promise<number> {
  const format = recognizeFormat(bytes.subarray(0, headBytes)) as Format;
  const passes = Math.ceil(largeBytes / bytes.length);
  const cpuS = await cpuSecondsOf(async () => {
    for (let pass = 0; pass < passes; pass++) await decode(format, bytes);
  });
  return (passes * bytes.length) / 1e6 / cpuS;
}

function rateInC(command: string, bytes: Buffer, cwd: string): number {
  const input = Buffer.concat(new Array(Math.ceil(leastBytesInC / bytes.length)).fill(bytes));
  writeFileSync(join(cwd, 'input'), input);
  return input.length / 1e6 / timeCommand(['sh', '-c', command], { cwd }).cpuS;
}

function rateInPython([module, reading]: Case['inPython'], bytes: Buffer, cwd: string): number {
  writeFileSync(join(cwd, 'input'), bytes);
  const script = `import io, time, ${module}
size, start = ${bytes.length}, time.process_time()
${reading}
print(size / 1e6 / (time.process_time() - start))`;
  return Number(execFileSync(python, ['-W', 'ignore', '-c', script], { cwd, encoding: 'utf8' }));
}

export async function run([pattern = '']: string[]): Promise<void> {
  const rows: (string | null)[][] = [];
  await withFolder(async (folder) => {
    for (const { name, file, inC, inPython } of cases.filter((each) => each.name.match(pattern))) {
      const bytes = unpacked(file);
      const ours = await ourRate(bytes);
      const against = (rival: string, rate: number): string[] => [
        `${Number(rate.toPrecision(2))} (${rival.split(/[ .]/)[0]})`,
        (ours / rate).toFixed(1),
      ];
      rows.push([
        name,
        ours.toFixed(0),
        ...(inC ? against(inC, rateInC(inC, bytes, folder)) : [null, null]),
        ...against(inPython[0], rateInPython(inPython, bytes, folder)),
      ]);
    }
  });
  console.log(table(['format', 'fixwatch', 'C', 'ratio', 'Python', 'ratio'], rows));
}
