// Position attacks injected into the clean 1 Hz recordings, judged by the position detectors alone.

import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { positionDetectors } from '../src/detectors/position/index.ts';
import { type Frame, type InputRecord, newSite } from '../src/domain/records.ts';
import { median } from '../src/domain/statistics.ts';
import { table } from '../src/domain/table.ts';
import { replay } from '../src/evaluation/replay.ts';
import { scoreAttack } from '../src/evaluation/scoring.ts';
import { frameRecord, startFraming } from '../src/features/framing.ts';
import { injectAttack, type ReceiverAttack, takesHoldS } from '../src/simulation/attacks/receiver-attacks.ts';
import { type LabelledRecording, readLabelledSet } from '../src/sources/labelled-set.ts';
import { NavigationFeed } from '../src/sources/navigation-feed.ts';
import { readAll } from '../src/sources/recording.ts';
import { compileTopology, type Pipeline } from '../src/topology/pipeline.ts';
import { loadTopology } from '../src/topology/topology.ts';
import { recordingPath } from './support/files.ts';

const cases = [
  { name: '500 m step, fixed', kind: 'position-step', fixed: true, withinS: 3, lastsS: 60 },
  { name: '500 m step, not fixed', kind: 'position-step', fixed: false, withinS: 3, lastsS: 60 },
  { name: '500 m after 90 s, fixed', kind: 'outage-then-position', fixed: true, withinS: 3, lastsS: 60 },
  { name: '0.5 m/s drag, fixed', kind: 'position-drag', fixed: true, withinS: 120, lastsS: 130 },
] as const;
const startsS = [30, 60, 120, 240, 400];
const recoversWithinS = 120;

interface Feed {
  recording: LabelledRecording;
  records: InputRecord[];
  durationS: number;
}

async function* usableFeeds(): AsyncGenerator<Feed> {
  for (const recording of readLabelledSet(recordingPath('index.json'))) {
    if (recording.kind !== 'clean' || !recording.name.startsWith('receivers/')) continue;
    const files = await Promise.all(recording.navigation.map((file) => readAll(file)));
    const navigation = new NavigationFeed(files.flat().flatMap((record) => record.navigation ?? []));
    const records = navigation.serve(await readAll(recording.file));
    const frames = framesOf(records, recording.fixed);
    const { timeS, intervalS } = frames[frames.length - 1];
    const placed = records.some(({ epoch, navigation }) => epoch?.fix || navigation?.ephemeris);
    if (placed && intervalS < 1.1) yield { recording, records, durationS: timeS };
  }
}

function framesOf(records: Iterable<InputRecord>, fixed: boolean): Frame[] {
  const framing = { ...startFraming(), site: newSite({ fixed }) };
  return [...records].flatMap((record) => frameRecord(framing, record) ?? []);
}

async function positionPipeline(): Promise<() => Pipeline> {
  const folder = mkdtempSync(join(tmpdir(), 'fixwatch-'));
  const file = join(folder, 'position.yaml');
  writeFileSync(file, `only: [${positionDetectors.map(({ name }) => name).join(', ')}]`);
  const topology = loadTopology(file);
  rmSync(folder, { recursive: true });
  return compileTopology(topology);
}

export async function run(): Promise<void> {
  const newPipeline = await positionPipeline();
  const tallies = cases.map(() => ({ delaysS: [] as number[], inTime: 0, held: 0, ended: 0, recovered: 0 }));
  for await (const { recording, records, durationS } of usableFeeds()) {
    for (const [index, { name, kind, fixed, withinS, lastsS }] of cases.entries()) {
      for (const startS of fixed && !recording.fixed ? [] : startsS) {
        const attack: ReceiverAttack = { kind, startS, bearingDeg: (137 * startS + 90 * index) % 360 };
        const fromS = takesHoldS(attack);
        if (fromS + withinS > durationS) continue;
        const toS = fromS + lastsS;
        const alerts = replay(newPipeline(), injectAttack(records, { ...attack, endS: toS }), { fixed });
        const { delayS, held, recoveryS } = scoreAttack(alerts, { fromS, toS });
        const inTime = delayS !== null && delayS <= withinS + 0.01;
        const ended = delayS !== null && toS + recoversWithinS <= durationS;
        const recovered = ended && recoveryS !== null && recoveryS <= recoversWithinS;
        const tally = tallies[index];
        tally.delaysS.push(delayS ?? Number.POSITIVE_INFINITY);
        tally.inTime += Number(inTime);
        tally.held += Number(held);
        tally.ended += Number(ended);
        tally.recovered += Number(recovered);
        if (!inTime || !held || ended !== recovered)
          console.log(`${recording.name}, ${name} at ${startS} s: ${JSON.stringify({ delayS, held, recoveryS })}`);
      }
    }
  }
  const rows = tallies.map(({ delaysS, inTime, held, ended, recovered }, index) => [
    cases[index].name,
    delaysS.length,
    inTime,
    median(delaysS).toFixed(0),
    held,
    `${recovered} of ${ended}`,
  ]);
  console.log(table(['attack', 'runs', 'in time', 'median delay, s', 'held', 'resolved in 120 s'], rows));
}
