import { alertJson } from '../domain/alerts.ts';
import { FixwatchError } from '../domain/errors.ts';
import { table } from '../domain/table.ts';
import { causeName } from '../domain/votes.ts';
import { type Evaluation, type RecordingResult, RecordingScorer, summarizeEvaluation } from '../evaluation/evaluate.ts';
import { type LabelledRecording, readLabelledSet } from '../sources/labelled-set.ts';
import { sortFiles } from '../sources/navigation-files.ts';
import { loadInventory } from '../topology/inventory.ts';
import { compileTopology } from '../topology/pipeline.ts';
import { loadTopology, type Topology } from '../topology/topology.ts';
import { scanFile } from './scan/file.ts';
import { describeAlert, print, printable, printProblem } from './terminal.ts';

export interface EvaluateOptions {
  topology: string;
  against?: string;
  inventory?: string;
  fixed?: boolean;
  only?: string[];
  json?: boolean;
}

function seconds(value: number | null): string | null {
  return value === null ? null : `${value.toFixed(1)} s`;
}

function describe(evaluation: Evaluation): string {
  const { recordings, falseAlarmsPerDay: perDay } = evaluation;
  const attackRows = recordings.flatMap(({ name, weakLabels, attacks }) =>
    attacks.map((attack) => [
      printable(weakLabels ? `${name} (weak labels)` : name),
      attack.cause,
      seconds(attack.delayS) ?? 'missed',
      attack.namedCause && causeName(attack.namedCause),
      attack.errorAtAlarm,
      attack.held ? 'yes' : 'no',
      seconds(attack.recoveryS),
      attack.raisedBy.join(', '),
    ]),
  );
  const rate = perDay
    ? `: ${Number(perDay.rate.toPrecision(3))} per device-day, below ${Number(perDay.upperBound.toPrecision(3))} with 95% confidence`
    : '';
  return [
    table(
      ['recording', 'attack', 'alarm after', 'named', 'estimated error', 'held', 'resolved after', 'raised by'],
      attackRows,
    ),
    '',
    table(
      ['detector', 'attacks seen', 'in the first alarm', 'seen by it alone', 'false alarms'],
      evaluation.contributions.map(({ detector, seen, raised, alone, falseAlarms }) => [
        detector,
        seen,
        raised,
        alone,
        falseAlarms,
      ]),
    ),
    '',
    ...recordings.flatMap(({ falseAlarms }) => falseAlarms.map((line) => `False alarm: ${describeAlert(line)}`)),
    `Detected ${evaluation.detected} of ${evaluation.attacks} attacks; median time to alarm ${seconds(evaluation.medianDelayS) ?? 'unknown'}.`,
    `${evaluation.falseAlarms} false alarms in ${evaluation.cleanDays.toFixed(2)} clean device-days${rate}.`,
  ].join('\n');
}

function toJson(evaluation: Evaluation): object {
  const recordings = evaluation.recordings.map((recording) => ({
    ...recording,
    attacks: recording.attacks.map((attack) => ({
      ...attack,
      namedCause: attack.namedCause && causeName(attack.namedCause),
    })),
    falseAlarms: recording.falseAlarms.map(alertJson),
  }));
  return { ...evaluation, recordings };
}

function compare(names: string[], evaluations: Evaluation[]): string {
  const ofEach = (cell: (evaluation: Evaluation) => string | number | null) => evaluations.map(cell);
  const scored = new Map(evaluations.flatMap(({ recordings }) => recordings).map((result) => [result.name, result]));
  const rows = [...scored.values()].flatMap(({ name, attacks }) => {
    const own = evaluations.map(({ recordings }) => recordings.find((result) => result.name === name));
    const delays = attacks.map(({ cause }, index) => [
      printable(name),
      `${cause}: alarm after`,
      ...own.map((result) => {
        if (result === undefined) return 'not scored';
        const { delayS, held } = result.attacks[index];
        return delayS === null ? 'missed' : `${seconds(delayS)}${held ? '' : ', not held'}`;
      }),
    ]);
    const counts = own.map((result) => result?.falseAlarms.length ?? null);
    return counts.some(Boolean) ? [...delays, [printable(name), 'false alarms', ...counts]] : delays;
  });
  return table(
    ['recording', 'measure', ...names.map(printable)],
    [
      ...rows,
      ['all', 'detected', ...ofEach(({ detected, attacks }) => `${detected} of ${attacks}`)],
      ['all', 'median time to alarm', ...ofEach(({ medianDelayS }) => seconds(medianDelayS))],
      [
        'all',
        'false alarms',
        ...ofEach(({ falseAlarms, cleanDays }) => `${falseAlarms} in ${cleanDays.toFixed(2)} device-days`),
      ],
    ],
  );
}

/** Of the recordings that it could score. */
async function resultsOf(
  topology: Topology,
  recordings: LabelledRecording[],
  options: EvaluateOptions,
): Promise<RecordingResult[]> {
  const newPipeline = await compileTopology(topology);
  const results: RecordingResult[] = [];
  for (const recording of recordings) {
    const scorer = new RecordingScorer(recording);
    const { problem } = await scanFile(recording.file, {
      pipeline: newPipeline(),
      inventory: loadInventory(topology, { ...options, fixed: recording.fixed || options.fixed }),
      navigation: (await sortFiles([recording.file, ...recording.navigation])).navigation,
      options: {},
      observe: (outputs) => scorer.observe(outputs),
    });
    const result = scorer.result();
    const unmet = recording.attacks.length > 0 && result.attacks.length === 0;
    if (problem === null && !unmet) results.push(result);
    else
      printProblem(
        recording.name,
        `not scored: ${problem ?? 'no record lies in its attack intervals; check their clock'}`,
      );
  }
  return results;
}

/** Gives the exit status: 2 if a recording could not be scored. */
export async function evaluate(listFile: string, options: EvaluateOptions): Promise<number> {
  const names = options.against === undefined ? [options.topology] : [options.topology, options.against];
  const topologies = names.map((name) => loadTopology(name));
  const recordings = readLabelledSet(listFile)
    .filter(({ kind, attacks }) => kind === 'clean' || attacks.length > 0)
    .filter(({ name }) => options.only?.some((part) => name.includes(part)) ?? true);
  if (recordings.length === 0)
    throw new FixwatchError('bad-argument', `${listFile}: no clean or attacked recording to score`);
  const results: RecordingResult[][] = [];
  for (const topology of topologies) results.push(await resultsOf(topology, recordings, options));
  const evaluations = topologies.map(({ detectors }, index) =>
    summarizeEvaluation(
      results[index],
      detectors.map(({ name }) => name),
    ),
  );
  const [first, second] = evaluations;
  if (options.json) await print(`${JSON.stringify({ ...toJson(first), against: second && toJson(second) })}\n`);
  else await print(`${second ? compare(names, evaluations) : describe(first)}\n`);
  return results.some(({ length }) => length < recordings.length) ? 2 : 0;
}
