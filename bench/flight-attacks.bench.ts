// The default topology on real flights: as recorded, and with attacks injected all along the clean ones.

import { isAlarm } from '../src/domain/alerts.ts';
import { median } from '../src/domain/statistics.ts';
import { table } from '../src/domain/table.ts';
import { causeName, ratioOf } from '../src/domain/votes.ts';
import { replay } from '../src/evaluation/replay.ts';
import { type Aimed, drift, type FlightAttack, positionStep, pull } from '../src/simulation/flight/attacks.ts';
import { readLabelledSet } from '../src/sources/labelled-set.ts';
import { readAll } from '../src/sources/recording.ts';
import type { Pipeline } from '../src/topology/pipeline.ts';
import { branches, familyOf, imuHzOf, isMultirotor, pipelines } from './flights/branches.ts';
import { cleanFlights } from './flights/frames.ts';
import { recordingPath } from './support/files.ts';

const attacks: { title: string; withinS: number; make(aim: Aimed): FlightAttack }[] = [
  { title: '30 m step in 2 s', withinS: 2, make: positionStep },
  { title: 'sudden drift in 5 s', withinS: 5, make: drift },
  { title: 'eased drift in 8 s', withinS: 8, make: (aim) => drift({ ...aim, easeS: 2 }) },
  { title: 'pull in 16 s', withinS: 16, make: pull },
];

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

async function injected(make: () => Pipeline): Promise<void> {
  // Per group, the delays of each trial's attacks; infinite where missed.
  const groups = new Map<string, number[][]>();
  const totals = new Map<string, number[][]>();
  for await (const { name, records } of cleanFlights()) {
    const fast = imuHzOf(records) >= 25;
    const hovers = isMultirotor(name);
    const trials = Array.from(branches(make, records, 16.5), ({ startS, run }, index) =>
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

/** `recorded` or `injected` runs only that part. */
export async function run([part]: string[]): Promise<void> {
  const make = await pipelines();
  if (part !== 'injected') await asRecorded(make);
  if (part !== 'recorded') await injected(make);
}
