// The table of docs/performance.md, beside the last release: [ROW...] [own]. `own` leaves the release out.
import { quantile } from '../src/domain/statistics.ts';
import { table } from '../src/domain/table.ts';
import { backlogCostUs, recoveryS } from './speed/backlog.ts';
import { type FleetName, fleetOf } from './speed/fleets.ts';
import { decodingFloorsUs, modelCostsUs } from './speed/floors.ts';
import { type LiveFigures, liveFleet } from './speed/live-fleet.ts';
import { scanAgainstConvbin } from './speed/scan.ts';
import { wholeFleet } from './speed/whole-fleet.ts';
import { totalOf } from './speed/written.ts';
import { type NewTopics, withKafka } from './support/kafka.ts';
import { fleetLoad } from './support/load.ts';
import { fixwatch, released } from './support/process.ts';

type Figures = Record<string, string>;
type Row = (program: string[], newTopics: NewTopics) => Promise<Figures>;

/** One period of the snapshots. */
const quietS = 20;
const whole = (figure: number): string => Math.round(figure).toLocaleString('en');
const spread = (timesMs: number[]): string => [0.5, 0.99].map((share) => whole(quantile(timesMs, share))).join(' / ');

async function live(name: FleetName, devices: number, ...[program, newTopics]: Parameters<Row>): Promise<LiveFigures> {
  const { load, phases } = await fleetOf(name, devices, quietS);
  return liveFleet(await newTopics(program), load, phases);
}

const rows: Record<string, Row> = {
  // First, so that a missing rival shows at once.
  async floors(program, newTopics) {
    if (program === released) return {};
    const topics = await newTopics();
    const ownUs = await backlogCostUs(topics);
    const against = (own: number, other: number): string =>
      `${own.toFixed(1)} / ${other.toFixed(1)} = ${(own / other).toFixed(2)}`;
    return Object.fromEntries([
      ...Object.entries(decodingFloorsUs(topics)).map(([name, floorUs]) => [
        `us per epoch: all stages / ${name} only decoding`,
        against(ownUs, floorUs),
      ]),
      ...(await modelCostsUs()).map(({ name, ownUs, onnxUs }) => [
        `us per score of ${name}: own / ONNX Runtime`,
        against(ownUs, onnxUs),
      ]),
    ]);
  },
  async receivers(...given) {
    const { devicesPerCore, residentMb, alertsMs, sendsMs, written, behindS } = await live('simulated', 3000, ...given);
    const bytes = (plain: number, stored: number): string => `${whole(plain)} / ${whole(stored)}`;
    return {
      'simulated receivers per core': whole(devicesPerCore),
      'resident MB with 3,000 receivers': whole(residentMb),
      'record to alert while 1,000 alarm, ms: median / 99%': spread(alertsMs),
      '- until the broker has the record': spread(sendsMs),
      'seconds behind at the end': behindS.toFixed(1),
      'bytes per receiver-second: plain / compressed': bytes(totalOf(written, 'plain'), totalOf(written, 'stored')),
      ...Object.fromEntries([...written].map(([topic, { plain, stored }]) => [`- ${topic}`, bytes(plain, stored)])),
    };
  },
  recorded: async (...given) => ({
    'recorded two-band receivers per core': whole((await live('recorded', 1500, ...given)).devicesPerCore),
  }),
  async drones(...given) {
    const { devicesPerCore, written } = await live('drones', 500, ...given);
    return {
      'drones per core': whole(devicesPerCore),
      'bytes per drone-second, compressed': whole(totalOf(written, 'stored')),
    };
  },
  async staged(program, newTopics) {
    async function perCore(...args: string[]): Promise<number> {
      const phases = { warmS: 15, quietS: quietS / 2, alarmS: 0 };
      return (await liveFleet(await newTopics(program), fleetLoad('receiver', 600), phases, ...args)).devicesPerCore;
    }
    const [chained, staged] = [await perCore(), await perCore('--staged')];
    return {
      'per core with 600 receivers: chained / staged': `${whole(chained)} / ${whole(staged)}`,
      'staged against chained': (chained / staged).toFixed(1),
    };
  },
  async recovery(program, newTopics) {
    const seconds = await recoveryS(await newTopics(program), 5000);
    return { 'recovery of 5,000, s: after a stop / a crash': seconds.map((each) => each.toFixed(1)).join(' / ') };
  },
  async scan(program) {
    const { scanS, convbinS } = await scanAgainstConvbin(program);
    return {
      'Jammertest, CPU s: scan / convbin': `${scanS.toFixed(2)} / ${convbinS.toFixed(2)}`,
      'scan against convbin': (scanS / convbinS).toFixed(1),
    };
  },
  fleet: async (program, newTopics) => (program === released ? {} : wholeFleet(await newTopics(), 100_000)),
};

export async function run(args: string[]): Promise<void> {
  const named = args.filter((name) => name !== 'own');
  const unknown = named.find((name) => !(name in rows));
  if (unknown !== undefined) throw new Error(`no row "${unknown}"; use any of: ${Object.keys(rows).join(', ')}`);
  const programs = args.includes('own') ? [fixwatch] : [fixwatch, released];
  const lines: (string | null)[][] = [];
  await withKafka(async (newTopics) => {
    for (const name of named.length > 0 ? named : Object.keys(rows)) {
      const columns: Figures[] = [];
      for (const program of programs) columns.push(await rows[name](program, newTopics));
      console.error(`${name}, at ${whole(process.uptime())} s:`, ...columns);
      for (const label of Object.keys(columns[0])) lines.push([label, ...columns.map((each) => each[label] ?? null)]);
    }
  });
  console.log(table(['', 'this build', 'release'].slice(0, 1 + programs.length), lines));
}
