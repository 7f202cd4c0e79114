// False alarms on simulated healthy receivers: [DEVICE_DAYS] [FIRST_SEED].
import { Random } from '../src/domain/random.ts';
import { table } from '../src/domain/table.ts';
import { secondsPerDay } from '../src/domain/time.ts';
import { replay } from '../src/evaluation/replay.ts';
import { alarmSpans, poissonUpperBound } from '../src/evaluation/scoring.ts';
import { type ProfileName, profiles } from '../src/simulation/receiver/profiles.ts';
import { simulateReceiver } from '../src/simulation/receiver/receiver.ts';
import { compileTopology } from '../src/topology/pipeline.ts';
import { loadTopology } from '../src/topology/topology.ts';

/** Each rate's share of the days, and the length of one device's run. Fast feeds cost the most to simulate. */
const feeds = [
  { stepS: 30, share: 0.7, runDays: 1 },
  { stepS: 5, share: 0.2, runDays: 1 },
  { stepS: 1, share: 0.098, runDays: 0.5 },
  { stepS: 0.1, share: 0.002, runDays: 0.03 },
];

export async function run([days = '300', firstSeed = '1']: string[]): Promise<void> {
  const newPipeline = await compileTopology(loadTopology());
  const names = Object.keys(profiles) as ProfileName[];
  const rows: (string | number)[][] = [];
  let seed = Number(firstSeed);
  let [allDays, allAlarms] = [0, 0];
  for (const { stepS, share, runDays } of feeds) {
    const runs = Math.ceil((share * Number(days)) / runDays);
    let alarms = 0;
    for (let index = 0; index < runs; index++, seed++) {
      const random = new Random(seed);
      const profile = names[seed % names.length];
      const fixed = random.uniform() < 0.75;
      const records = simulateReceiver({
        seed,
        profile,
        rateHz: 1 / stepS,
        durationS: runDays * secondsPerDay,
        speedMps: fixed ? 0 : random.uniform(1, 25),
        position: { latitudeDeg: random.uniform(-65, 75), longitudeDeg: random.uniform(-180, 180), altitudeM: 200 },
        startMs: Date.UTC(2026, 0, 1 + random.integer(300), random.integer(24)),
        ephemerides: random.uniform() < 0.5,
      });
      for (const { fromS, lines } of alarmSpans(replay(newPipeline(), records, { fixed }))) {
        alarms++;
        console.log(`seed ${seed}, ${profile}, every ${stepS} s, at ${fromS.toFixed(0)} s: ${lines[0].summary}`);
      }
    }
    rows.push([`${stepS} s`, runs, (runs * runDays).toFixed(1), alarms]);
    allDays += runs * runDays;
    allAlarms += alarms;
  }
  console.log(table(['epoch every', 'devices', 'device-days', 'false alarms'], rows));
  const bound = (poissonUpperBound(allAlarms) / allDays).toFixed(4);
  console.log(
    `${allAlarms} false alarms in ${allDays.toFixed(0)} device-days: below ${bound} per device-day with 95% confidence.`,
  );
}
