// False alarms on simulated healthy receivers that meet innocent events. --help lists the options.
import { Command } from 'commander';
import { numberIn, wholeNumberIn } from '../src/cli/options.ts';
import { Random } from '../src/domain/random.ts';
import { poissonUpperBound } from '../src/domain/statistics.ts';
import { table } from '../src/domain/table.ts';
import { secondsPerDay } from '../src/domain/time.ts';
import { replay } from '../src/evaluation/replay.ts';
import { alarmSpans } from '../src/evaluation/scoring.ts';
import { distortAll } from '../src/simulation/attacks/distorter.ts';
import { describeEvent, drawEvents, eventsScript } from '../src/simulation/events/event-generator.ts';
import { type ProfileName, profiles } from '../src/simulation/receiver/profiles.ts';
import { simulateReceiver } from '../src/simulation/receiver/receiver.ts';
import { compileTopology } from '../src/topology/pipeline.ts';
import { loadTopology } from '../src/topology/topology.ts';
import { lineText } from './detection/trial.ts';

/** Each rate's days in a full run, and the length of one device's run. Fast feeds cost the most to simulate. */
const feeds = [
  { stepS: 30, days: 170, runDays: 1 },
  { stepS: 5, days: 30, runDays: 1 },
  { stepS: 1, days: 100, runDays: 0.5 },
  { stepS: 0.1, days: 0.3, runDays: 0.03 },
];
const meanGapS = 2 * 3600;
/** An alarm is put down to an event that ended no longer ago than this. */
const aftermathS = 300;

const command = new Command('npm run bench -- quiet')
  .option('--share <part>', 'of the 300 device-days', numberIn(0.001, 100), 1)
  .option('--seed <first>', 'of the devices', wholeNumberIn(0, 1e9), 1)
  .option('--parts <count>', 'processes that the devices are split over', wholeNumberIn(1, 64), 1)
  .option('--part <number>', 'which of them this is', wholeNumberIn(1, 64), 1)
  .option('--step <s>', 'only the feed with this time between epochs: 30, 5, 1 or 0.1', numberIn(0.1, 30))
  .option('--replay <seed>', 'only this device, with its events and all alert lines', wholeNumberIn(0, 2e9))
  .option('--no-events', 'a sky in which nothing happens')
  .option('--topology <name|file>', 'of the detectors', 'default');

/** A device's seed names its feed too, so that it is the same device in a run of any size. */
function deviceOf(seed: number, withEvents: boolean) {
  const { stepS, runDays } = feeds[seed % feeds.length];
  const names = Object.keys(profiles) as ProfileName[];
  const profile = names[Math.floor(seed / feeds.length) % names.length];
  const random = new Random(seed);
  const fixed = random.chance(0.75);
  const durationS = runDays * secondsPerDay;
  const healthy = simulateReceiver({
    seed,
    profile,
    rateHz: 1 / stepS,
    durationS,
    speedMps: fixed ? 0 : random.uniform(1, 25),
    position: { latitudeDeg: random.uniform(-65, 75), longitudeDeg: random.uniform(-180, 180), altitudeM: 200 },
    startMs: Date.UTC(2026, 0, 1 + random.integer(300), random.integer(24)),
    ephemerides: random.chance(0.5),
  });
  const crystal = profiles[profile].oscillator !== 'steered';
  const events = withEvents ? drawEvents(seed, { fixed, crystal }, durationS, Math.min(meanGapS, durationS / 4)) : [];
  const name = `seed ${seed}, ${fixed ? 'fixed' : 'moving'} ${profile}, every ${stepS} s`;
  return { name, fixed, events, records: distortAll(healthy, eventsScript(events)) };
}

export async function run(args: string[]): Promise<void> {
  const options = command.parse(args, { from: 'user' }).opts();
  if (options.part > options.parts) command.error('--part must not be above --parts');
  const newPipeline = await compileTopology(loadTopology(options.topology));
  if (options.replay !== undefined) {
    const { name, fixed, events, records } = deviceOf(options.replay, options.events);
    const lines = replay(newPipeline(), records, { fixed });
    console.log([name, ...events.map(describeEvent), ...lines.map(lineText)].join('\n  '));
    return;
  }
  const rows: (string | number)[][] = [];
  const byKind = new Map<string, { events: number; alarms: number }>();
  function count(kind: string, what: 'events' | 'alarms'): void {
    const counts = byKind.get(kind) ?? { events: 0, alarms: 0 };
    counts[what]++;
    byKind.set(kind, counts);
  }
  let [allDays, allAlarms] = [0, 0];
  for (const [feed, { stepS, days, runDays }] of feeds.entries()) {
    if (options.step !== undefined && options.step !== stepS) continue;
    let [runs, alarms] = [0, 0];
    for (let index = options.part - 1; index < (options.share * days) / runDays - 1e-6; index += options.parts) {
      const { name, fixed, events, records } = deviceOf((options.seed + index) * feeds.length + feed, options.events);
      runs++;
      for (const { kind } of events) count(kind, 'events');
      for (const { fromS, lines } of alarmSpans(replay(newPipeline(), records, { fixed }))) {
        const event = events.findLast(({ startS, endS }) => startS <= fromS && fromS <= endS + aftermathS);
        alarms++;
        count(event?.kind ?? 'no event', 'alarms');
        console.log(`${name}, ${event ? describeEvent(event) : 'no event'} => ${lineText(lines[0])}`);
      }
    }
    rows.push([`${stepS} s`, runs, (runs * runDays).toFixed(1), alarms]);
    allDays += runs * runDays;
    allAlarms += alarms;
  }
  const kinds = [...byKind].map(([kind, { events, alarms }]) => [kind, events, alarms]);
  console.log(`\n${table(['event', 'times', 'false alarms'], kinds.sort())}\n`);
  console.log(table(['epoch every', 'devices', 'device-days', 'false alarms'], rows));
  const bound = (poissonUpperBound(allAlarms) / allDays).toFixed(4);
  console.log(
    `${allAlarms} false alarms in ${allDays.toFixed(1)} device-days: below ${bound} per device-day with 95% confidence.`,
  );
}
