// Attacks written into the clean 1 Hz recordings: [ATTACK_PATTERN] [FILE_PATTERN].

import type { InputRecord } from '../src/domain/records.ts';
import { median } from '../src/domain/statistics.ts';
import { table } from '../src/domain/table.ts';
import { replay } from '../src/evaluation/replay.ts';
import { scoreAttack } from '../src/evaluation/scoring.ts';
import { advance, startTimeline } from '../src/features/timeline.ts';
import {
  injectAttack,
  type ReceiverAttack,
  type ReceiverAttackKind,
  receiverAttacks,
  takesHoldS,
} from '../src/simulation/attacks/receiver-attacks.ts';
import { type LabelledRecording, readLabelledSet } from '../src/sources/labelled-set.ts';
import { NavigationFeed } from '../src/sources/navigation-feed.ts';
import { readAll } from '../src/sources/recording.ts';
import { compileTopology, type Pipeline } from '../src/topology/pipeline.ts';
import { loadTopology } from '../src/topology/topology.ts';
import { recordingPath } from './support/files.ts';

interface Target {
  kind: ReceiverAttackKind;
  name: string;
  /** From when the attack takes hold. */
  withinS: number;
  applies?(recording: LabelledRecording): boolean;
}

interface Clip {
  recording: LabelledRecording;
  records: InputRecord[];
  durationS: number;
}

interface Trial {
  delayS: number | null;
  inTime: boolean;
  held: boolean;
  /** Null when the recording ends too soon to tell. */
  resolved: boolean | null;
}

const isFixed = ({ fixed }: LabelledRecording): boolean => fixed;
const isPhone = ({ name, device = '' }: LabelledRecording): boolean =>
  /samsung|xiaomi|gnsslogger|phone|_log_/i.test(name + device);

const targets: Target[] = [
  { kind: 'code-push', name: '4 ns/s code push, before 100 ns', withinS: 24.5, applies: (one) => !isPhone(one) },
  { kind: 'time-pull', name: '100 ns/s pull, within 10 s', withinS: 10 },
  { kind: 'meaconing', name: '1 us meaconing, within 5 s of return', withinS: 5 },
  { kind: 'time-set-back', name: 'time set back 3 h, within 3 s', withinS: 3 },
  { kind: 'jamming', name: '12 dB jamming, within 5 s', withinS: 5, applies: isFixed },
  { kind: 'position-step', name: '500 m step, within 3 s', withinS: 3 },
  { kind: 'outage-then-position', name: '500 m after a 90 s outage, within 10 s', withinS: 10 },
  { kind: 'position-drag', name: '0.5 m/s drag, before 60 m', withinS: 119.5, applies: isFixed },
];

/** Each attack ends once by snapping back, and once after an outage. */
const recoveriesS = [0, 8];
const resolveWithinS = 120;
const longestClipS = 560;
const longestGapS = 10;

/** The start of a 1 Hz recording, up to its first gap. */
async function clipOf(recording: LabelledRecording): Promise<Clip | null> {
  const navigation = await Promise.all(recording.navigation.map((file) => readAll(file)));
  const feed = new NavigationFeed(navigation.flat().flatMap((record) => record.navigation ?? []));
  const line = startTimeline();
  const records: InputRecord[] = [];
  let durationS = 0;
  for (const record of await readAll(recording.file)) {
    advance(line, record);
    if (line.timeS > longestClipS || line.timeS - durationS > longestGapS) break;
    durationS = line.timeS;
    records.push(record);
  }
  return durationS > 0 && Math.abs(line.intervalS - 1) < 0.2
    ? { recording, records: feed.serve(records), durationS }
    : null;
}

function schedule(
  { kind, withinS }: Target,
  { durationS }: Clip,
  recoveryS: number,
): Required<Pick<ReceiverAttack, 'kind' | 'startS' | 'endS' | 'recoveryS'>> {
  // Between two epochs, as a real attack would begin.
  const startS = Math.min(150, Math.max(30, Math.round(0.35 * durationS))) - 0.5;
  const soonestS = Math.ceil(takesHoldS({ kind, startS }) + withinS) + 5.5;
  const endS = Math.max(soonestS, Math.min(startS + 240, Math.floor(durationS) - resolveWithinS - 15.5));
  return { kind, startS, endS, recoveryS };
}

function runTrial(pipeline: Pipeline, target: Target, clip: Clip, recoveryS: number): Trial | null {
  const attack = schedule(target, clip, recoveryS);
  const { needs } = receiverAttacks[target.kind];
  if (attack.endS > clip.durationS || target.applies?.(clip.recording) === false || !clip.records.some(needs.isMet))
    return null;
  const alerts = replay(pipeline, injectAttack(clip.records, attack), { fixed: clip.recording.fixed });
  // An alarm for the jamming that opens an attack counts only if it is still open when the error appears.
  const holdS = takesHoldS(attack);
  const whole = scoreAttack(alerts, { fromS: attack.startS, toS: attack.endS });
  const score = whole.held ? whole : scoreAttack(alerts, { fromS: holdS, toS: attack.endS });
  const delayS = score.first === null ? null : Math.max(0, score.first.timeS - holdS);
  const resolved = score.recoveryS !== null && score.recoveryS <= resolveWithinS + recoveryS;
  const told = resolved || clip.durationS >= attack.endS + recoveryS + resolveWithinS;
  return {
    delayS,
    inTime: delayS !== null && delayS <= target.withinS,
    held: score.held,
    resolved: delayS !== null && told ? resolved : null,
  };
}

function shortfallOf({ delayS, inTime, held, resolved }: Trial): string {
  if (delayS === null) return 'missed';
  return [inTime ? '' : `late (${delayS.toFixed(0)} s)`, held ? '' : 'lapsed', resolved === false ? 'unresolved' : '']
    .filter(Boolean)
    .join(', ');
}

function share(outcomes: boolean[]): string {
  return `${outcomes.filter(Boolean).length} of ${outcomes.length}`;
}

function rowOf({ name }: Target, trials: Trial[]): string[] {
  const caught = trials.filter(({ delayS }) => delayS !== null);
  return [
    name,
    share(trials.map(({ inTime }) => inTime)),
    median(caught.flatMap(({ delayS }) => delayS ?? [])).toFixed(1),
    share(caught.map(({ held }) => held)),
    share(caught.flatMap(({ resolved }) => resolved ?? [])),
  ];
}

export async function run([attackPattern = '', filePattern = '']: string[]): Promise<void> {
  const newPipeline = await compileTopology(loadTopology());
  const results = new Map(
    targets.filter(({ kind }) => kind.match(attackPattern)).map((target) => [target, [] as Trial[]]),
  );
  for (const recording of readLabelledSet(recordingPath('index.json'))) {
    const { kind, name } = recording;
    const clip =
      kind === 'clean' && name.startsWith('receivers/') && name.match(filePattern) ? await clipOf(recording) : null;
    if (clip === null) continue;
    for (const [target, trials] of results) {
      for (const recoveryS of recoveriesS) {
        const trial = runTrial(newPipeline(), target, clip, recoveryS);
        if (trial === null) continue;
        trials.push(trial);
        const ending = recoveryS > 0 ? 'outage' : 'snap';
        if (shortfallOf(trial) !== '')
          console.log(`${target.kind}, ending in ${ending}, ${name}: ${shortfallOf(trial)}`);
      }
    }
  }
  const header = ['attack', 'caught in time', 'median delay, s', 'open while it lasts', 'resolved within 120 s'];
  console.log(
    table(
      header,
      [...results].map(([target, trials]) => rowOf(target, trials)),
    ),
  );
}
