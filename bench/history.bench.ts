// The history's size for a quiet day, and its answers on a month of 200 devices. A FOLDER keeps that month for the next run.
import { existsSync, mkdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { wholeHistory } from '../src/app/history/open.ts';
import { table } from '../src/domain/table.ts';
import { HistoryStore } from '../src/history/history-store.ts';
import { dayMs, historyFileOf } from '../src/history/tables.ts';
import type { Outgoing } from '../src/kafka/transport.ts';
import { simulateReceiver } from '../src/simulation/receiver/receiver.ts';
import { layMonth, startMs, type Taker, takeOf } from './history/month.ts';
import { withFolder } from './support/files.ts';
import { withKafka } from './support/kafka.ts';
import { cpuSecondsOf, fixwatch, spentCells, spentHeader, startService, timeCommand } from './support/process.ts';

const [devices, days] = [200, 30];
const megabytesOf = (folder: string): number => statSync(historyFileOf(folder)).size / 1e6;

async function write(folder: string, fill: (store: HistoryStore) => unknown): Promise<void> {
  mkdirSync(folder, { recursive: true });
  const store = new HistoryStore({ ...wholeHistory, folder });
  await fill(store);
  store.finish();
  store.close();
}

/** A whole day through the detectors, written as `watch` does: the segments of ten devices in turn. */
async function quietDays(folder: string): Promise<void> {
  const day = { startMs, durationS: 86_400 };
  const rows = [];
  for (const [name, options, fixed] of [
    ['timing receiver with a second clock', { referenceClock: true }, true],
    ['car that never stops, at 25 m/s', { profile: 'nmea', speedMps: 25 }, false],
  ] as const) {
    const { segments, lines } = await takeOf(simulateReceiver({ ...day, ...options }), { fixed });
    const own = join(folder, name);
    await write(own, (store) => {
      for (const segment of segments) {
        for (let number = 0; number < 10; number++) store.addSegment({ ...segment, device: `device-${number}` });
        store.commit();
      }
    });
    rows.push([name, segments.length, lines.length, (megabytesOf(own) / 10).toFixed(2)]);
  }
  console.log(`${table(['quiet day', 'segments', 'alert lines', 'MB'], rows)}\n`);
}

const month = 'from=2026-01-01&to=2026-01-31';
const paths = [
  ...['', '/alerts', '/trust'].flatMap((path) =>
    ['', '&device=receiver-7', '&device=drone-3', '&site=field', '&cause=jamming', '&bbox=20,51,22,53'].map(
      (filter) => `/api/history${path}?${month}${filter}`,
    ),
  ),
  `/api/history?${month}&limit=10000`,
  ...['receiver-7', 'drone-3'].map((device) => `/api/history/series?${month}&device=${device}`),
  '/api/history/series?from=2026-01-10&to=2026-01-11&device=receiver-7',
  ...['', '&cell=0.1', '&cause=jamming', '&bbox=20.9,51.9,21.1,52.1', '&format=geojson', '&format=kml'].map(
    (filter) => `/api/interference?${month}${filter}`,
  ),
  ...['', '&format=csv', '&site=site-3'].map((filter) => `/api/history/report?${month}${filter}`),
  '/api/history/report?from=2026-01-02T12:30:00Z&to=2026-01-29T12:30:00Z',
];

async function overHttp(folder: string): Promise<void> {
  const watch = startService([...fixwatch, 'watch', '--state', folder, '--port', '0', 'udp://127.0.0.1:39477']);
  const url = await watch.said(/http:\/\/[\d.:]+/);
  const rows = [];
  for (const path of paths) {
    const before = watch.spent();
    const response = await fetch(url + path);
    const { byteLength } = await response.arrayBuffer();
    const { wallS, cpuS } = watch.spent();
    if (!response.ok) throw new Error(`${path}: ${response.status}`);
    const spent = [wallS - before.wallS, cpuS - before.cpuS, byteLength / 1e6];
    rows.push([path.replace(month, 'MONTH'), ...spent.map((figure) => figure.toFixed(2))]);
  }
  await watch.stop();
  console.log(`${table(['first request', 'wall s', 'CPU s', 'MB'], rows)}\n`);
}

function byCommand(folder: string, cwd: string): void {
  const rows = [
    '--json',
    '--json --device receiver-7',
    '--json --cause jamming --from 2026-01-10 --to 2026-01-17',
    '--trust',
    '--trust --json',
    '--series --device receiver-7',
    '--map map.geojson',
    '--map map.kml',
    '--report report.html',
    '--report report.csv',
  ].map((options) => [
    options,
    ...spentCells(timeCommand([...fixwatch, 'history', '--state', folder, ...options.split(' ')], { cwd, runs: 3 })),
  ]);
  console.log(table(['fixwatch history', ...spentHeader], rows));
}

/** The topics hold the month's lines, and the segments of its last day. */
async function fromTopics(): Promise<void> {
  await withKafka(async (newTopics) => {
    const { channel, wire, options } = await newTopics();
    await wire.publish(['alerts', 'history']);
    const messages: Outgoing[] = [];
    const taker: Taker = {
      addSegment(segment) {
        if (segment.fromMs < startMs + (days - 1) * dayMs) return;
        messages.push({ topic: 'history', key: segment.device, value: wire.encode('history', segment) });
      },
      addLines(lines) {
        for (const line of lines) messages.push({ topic: 'alerts', key: line.id, value: wire.encode('alerts', line) });
      },
      commitIfFull() {},
    };
    await layMonth(taker, devices, days);
    await channel.write(messages);
    const rows = ['--json', '--json --device receiver-7', '--trust', '--trust --device receiver-7'].map((given) => [
      given,
      ...spentCells(timeCommand([...fixwatch, 'history', ...options, ...given.split(' ')], { runs: 3 })),
    ]);
    console.log(`\n${table(['with --brokers: lines of a month, trust of a day', ...spentHeader], rows)}`);
  });
}

export async function run([kept]: string[]): Promise<void> {
  await withFolder(async (scratch) => {
    const folder = kept ?? join(scratch, 'month');
    if (!existsSync(historyFileOf(folder))) {
      await quietDays(scratch);
      const cpuS = await cpuSecondsOf(() => write(folder, (store) => layMonth(store, devices, days)));
      console.log(`The month took ${cpuS.toFixed(0)} s of CPU to write.`);
    }
    console.log(`${days} days of ${devices} devices take ${megabytesOf(folder).toFixed(0)} MB.\n`);
    await overHttp(folder);
    byCommand(folder, scratch);
    await fromTopics();
  });
}
