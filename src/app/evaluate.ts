import { alertJson } from '../domain/alerts.ts';
import { FixwatchError } from '../domain/errors.ts';
import { table } from '../domain/table.ts';
import { causeName } from '../domain/votes.ts';
import { type Evaluation, type RecordingResult, RecordingScorer, summarizeEvaluation } from '../evaluation/evaluate.ts';
import { readLabelledSet } from '../sources/labelled-set.ts';
import { sortFiles } from '../sources/navigation-files.ts';
import { loadInventory } from '../topology/inventory.ts';
import { compileTopology } from '../topology/pipeline.ts';
import { loadTopology } from '../topology/topology.ts';
import { scanFile } from './scan/file.ts';
import { describeAlert, print, printable, printProblem } from './terminal.ts';

export interface EvaluateOptions {
  topology: string;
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
    ? `: ${perDay.rate.toFixed(3)} per device-day, below ${perDay.upperBound.toFixed(3)} with 95% confidence`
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

function toJson(evaluation: Evaluation): string {
  const recordings = evaluation.recordings.map((recording) => ({
    ...recording,
    attacks: recording.attacks.map((attack) => ({
      ...attack,
      namedCause: attack.namedCause && causeName(attack.namedCause),
    })),
    falseAlarms: recording.falseAlarms.map(alertJson),
  }));
  return JSON.stringify({ ...evaluation, recordings });
}

/** Gives the exit status: 2 if a recording could not be scored. */
export async function evaluate(listFile: string, options: EvaluateOptions): Promise<number> {
  const topology = loadTopology(options.topology);
  const recordings = readLabelledSet(listFile)
    .filter(({ kind, attacks }) => kind === 'clean' || attacks.length > 0)
    .filter(({ name }) => options.only?.some((part) => name.includes(part)) ?? true);
  if (recordings.length === 0)
    throw new FixwatchError('bad-argument', `${listFile}: no clean or attacked recording to score`);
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
  const evaluation = summarizeEvaluation(
    results,
    topology.detectors.map(({ name }) => name),
  );
  await print(`${options.json ? toJson(evaluation) : describe(evaluation)}\n`);
  return results.length < recordings.length ? 2 : 0;
}
