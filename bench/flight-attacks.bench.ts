// The default topology on real flights: as recorded, and with attacks injected all along the clean ones.

import { trainingFlights } from '../scripts/training-recordings.ts';
import { isAlarm } from '../src/domain/alerts.ts';
import { Random } from '../src/domain/random.ts';
import { median } from '../src/domain/statistics.ts';
import { table } from '../src/domain/table.ts';
import { causeName, ratioOf } from '../src/domain/votes.ts';
import { replay } from '../src/evaluation/replay.ts';
import { type Aimed, drift, type FlightAttack, positionStep, pull } from '../src/simulation/flight/attacks.ts';
import { driftFamilies } from '../src/simulation/flight/drift-generator.ts';
import { readLabelledSet } from '../src/sources/labelled-set.ts';
import { readAll } from '../src/sources/recording.ts';
import { compileTopology, type Pipeline } from '../src/topology/pipeline.ts';
import { loadTopology } from '../src/topology/topology.ts';
import { trainedFamilies } from '../src/training/sources/flight-takes.ts';
import { branches, familyOf, imuHzOf, isMultirotor, pipelines } from './flights/branches.ts';
import { cleanFlights } from './flights/frames.ts';
import { recordingPath } from './support/files.ts';

interface Attack {
  title: string;
  withinS: number;
  make(aim: Aimed): FlightAttack;
}

const listed: Attack[] = [
  { title: '30 m step in 2 s', withinS: 2, make: positionStep },
  { title: 'sudden drift in 5 s', withinS: 5, make: drift },
  { title: 'eased drift in 8 s', withinS: 8, make: (aim) => drift({ ...aim, easeS: 2 }) },
  { title: 'pull in 16 s', withinS: 16, make: pull },
];

const random = new Random(1);
const heldOut: Attack[] = Object.entries(driftFamilies)
  .filter(([family]) => !trainedFamilies.includes(family))
  .map(([family, make]) => ({ title: `${family} in 20 s`, withinS: 20, make: (aim) => make(aim, random) }));
const withTwiceTheTime = listed.map(({ title, withinS, make }) => ({
  title: title.replace(/\d+ s$/, `${2 * withinS} s`),
  withinS: 2 * withinS,
  make,
}));
const isUnseen = (name: string): boolean => !trainingFlights.some((part) => name.includes(part));

async function asRecorded(make: () => Pipeline): Promise<void> {
  const set = readLabelledSet(recordingPath('index.json'));
  const rows: (string | number)[][] = [];
  for (const { name, file, kind } of set.filter((entry) => entry.name.startsWith('flights/'))) {
    let closest = 0;
    const alerts = replay(make(), await readAll(file), {}, ({ judged }) => {
      for (const { detector, votes } of judged.flatMap(({ ballots }) => ballots)) {
        if (detector === 'inertial') closest = Math.max(closest, ...votes.map((vote) => ratioOf(vote) ?? 0));
      }
    });
    const said = alerts
      .filter(({ state }) => state === 'firing')
      .map(({ severity, cause }) => `${severity} ${causeName(cause)}`);
    rows.push([name, kind, alerts.filter(isAlarm).length, closest.toFixed(2), [...new Set(said)].join(', ')]);
  }
  console.log(table(['recording', 'kind', 'alarm lines', 'highest inertial evidence (1 alarms)', 'alerts'], rows));
}

async function injected(make: () => Pipeline, attacks: Attack[], wanted = (_: string) => true): Promise<void> {
  // Per group, the delays of each trial's attacks; infinite where missed.
  const groups = new Map<string, number[][]>();
  const totals = new Map<string, number[][]>();
  const spanS = Math.max(...attacks.map(({ withinS }) => withinS)) + 0.5;
  for await (const { name, records } of cleanFlights()) {
    if (!wanted(name)) continue;
    const fast = imuHzOf(records) >= 25;
    const hovers = isMultirotor(name);
    const trials = Array.from(branches(make, records, spanS), ({ startS, run }, index) =>
      attacks.map(({ withinS, make: makeAttack }) => {
        const attack = makeAttack({ startS: startS + 0.01, bearingDeg: 137.5 * index });
        const alarm = run(attack, withinS + 0.01).alerts.find(isAlarm);
        return (alarm?.uptimeS ?? Number.POSITIVE_INFINITY) - startS;
      }),
    );
    const add = (map: typeof groups, key: string): unknown => map.set(key, [...(map.get(key) ?? []), ...trials]);
    add(groups, familyOf(name));
    add(totals, 'all');
    if (fast) add(totals, 'IMU at 25 Hz or more');
    if (hovers) add(totals, fast ? 'multirotors, IMU at 25 Hz or more' : 'multirotors, slower links');
  }
  function cell(delaysS: number[]): string {
    const caughtS = delaysS.filter(Number.isFinite);
    return caughtS.length === 0
      ? '0%'
      : `${((100 * caughtS.length) / delaysS.length).toFixed(0)}%, ${median(caughtS).toFixed(1)} s`;
  }
  const rows = [...groups, ...totals]
    .filter(([, trials]) => trials.length > 0)
    .map(([group, trials]) => [
      group,
      trials.length,
      ...attacks.map((_, column) => cell(trials.map((delaysS) => delaysS[column]))),
    ]);
  console.log(table(['flights', 'trials', ...attacks.map(({ title }) => title)], rows));
}

/** The arguments choose among `recorded` and `injected`, and on flights that the models never saw, `papers` and `held-out`. */
export async function run(parts: string[]): Promise<void> {
  const [make, papers] = [await pipelines(), await compileTopology(loadTopology('papers'))];
  const wants = (part: string): boolean => parts.length === 0 || parts.includes(part);
  if (wants('recorded')) await asRecorded(make);
  if (wants('injected')) await injected(make, listed);
  if (wants('papers')) await injected(papers, withTwiceTheTime, isUnseen);
  if (wants('held-out')) await injected(papers, heldOut, isUnseen);
}
