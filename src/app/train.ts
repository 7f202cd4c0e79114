import { basename, resolve } from 'node:path';
import { cSvmMethod } from '../detectors/learned/c-svm.ts';
import { cnnLstmMethod } from '../detectors/learned/cnn-lstm.ts';
import { FixwatchError } from '../domain/errors.ts';
import type { FeatureSet } from '../features/feature-set.ts';
import { requireReplaceable, writeModel } from '../inference/model-folder.ts';
import { readLabelledSet } from '../sources/labelled-set.ts';
import { cardFiles, scoreTable } from '../training/card/card.ts';
import type { Dataset } from '../training/dataset.ts';
import { type MethodName, type TrainingSettings, withDefaults } from '../training/settings.ts';
import { chooseSet, fileSource, type RecordingSource, readRecordings } from '../training/sources/recordings.ts';
import { simulatedSources } from '../training/sources/simulated.ts';
import { readTables, type TableOptions } from '../training/sources/tables.ts';
import { requireTensorflow } from '../training/tensorflow.ts';
import { type Reporter, train } from '../training/train.ts';
import { print, printable, printProblem } from './terminal.ts';

export interface TrainOptions extends Partial<Omit<TrainingSettings, 'method'>>, Partial<TableOptions> {
  out: string;
  validate?: string[];
  only?: string[];
  features?: string;
  fixed?: boolean;
  inject?: boolean;
  simulate?: number;
}

type Option = keyof TrainOptions;
const tableOptions: Option[] = ['attackLabels', 'group', 'drop'];
const recordingOptions: Option[] = ['only', 'features', 'fixed', 'inject', 'simulate'];
const foreignOptions: Record<MethodName, Option[]> = {
  'c-svm': ['window', 'epochs', 'batch', 'backend'],
  'cnn-lstm': ['cost', 'gamma', 'maxVectors'],
};

/** Its training time grows with the square of the rows. */
const maxSvmRows = 10_000;

export function refuse(options: TrainOptions, names: Option[], reason: string): void {
  const name = names.find((candidate) => options[candidate] !== undefined);
  if (name)
    throw new FixwatchError(
      'bad-argument',
      `--${name.replace(/[A-Z]/, (letter) => `-${letter.toLowerCase()}`)} ${reason}`,
    );
}

/** A terminal gets one line that keeps changing, and a log gets one line for each stage. */
export function openReporter(): Reporter & { warnings: string[]; clear(): void } {
  const { stderr } = process;
  const warnings: string[] = [];
  const clear = (): void => void (stderr.isTTY && stderr.write('\r\x1b[K'));
  let lastStage = '';
  return {
    warnings,
    clear,
    progress(stage, step) {
      clear();
      if (stderr.isTTY) stderr.write(printable(`${stage}: ${step}`).slice(0, stderr.columns - 1));
      else if (stage !== lastStage) stderr.write(`${stage}\n`);
      lastStage = stage;
    },
    warn(message) {
      clear();
      warnings.push(message);
      printProblem('warning', message);
    },
  };
}

/** A path is a list of labelled recordings, or one clean recording. */
export function sourcesAt(paths: string[], only: string[] | undefined, fixed = false): RecordingSource[] {
  return paths.flatMap((path) => {
    if (!/\.(json|ya?ml)$/i.test(path)) return [fileSource({ file: path, name: path, attacks: [], fixed })];
    return readLabelledSet(path)
      .filter(
        ({ kind, attacks, weakLabels }) =>
          !weakLabels && (attacks.length > 0 || kind === 'clean' || kind === 'natural-fault'),
      )
      .filter(({ name }) => only?.some((part) => name.includes(part)) ?? true)
      .map((entry) => fileSource({ ...entry, fixed: fixed || entry.fixed }));
  });
}

export function featureSetNamed(
  name: string | undefined,
  sets = [...cSvmMethod.sets, ...cnnLstmMethod.sets],
): FeatureSet {
  const named = sets.find((set) => set.name === name);
  if (named) return named;
  throw new FixwatchError('bad-argument', `--features: give one of ${sets.map((set) => set.name).join(', ')}`);
}

async function featureSetOf(
  method: MethodName,
  name: string | undefined,
  sources: RecordingSource[],
): Promise<FeatureSet> {
  const { sets } = method === 'c-svm' ? cSvmMethod : cnnLstmMethod;
  return name === undefined && sources.length > 0 ? chooseSet(sources, sets) : featureSetNamed(name, [...sets]);
}

async function recordingDatasets(
  lists: string[][],
  options: TrainOptions,
  settings: TrainingSettings,
  reporter: Reporter,
): Promise<Dataset[]> {
  const { simulate = 0 } = options;
  const [sources, ...others] = lists.map((paths, index) =>
    sourcesAt(paths, index === 0 ? options.only : undefined, options.fixed),
  );
  if (sources.length + simulate === 0)
    throw new FixwatchError(
      'bad-argument',
      'nothing to train on; give recordings, a list of them, or a table with --label',
    );
  const causes = new Set(sources.flatMap(({ attacks }) => attacks.map(({ cause }) => cause)));
  if (options.cause === undefined && causes.size === 1 && causes.has('jamming')) settings.cause = 'jamming';
  const set = await featureSetOf(settings.method, options.features, [...sources, ...others.flat()]);
  if (settings.cause === 'either' && set.kind !== 'receiver')
    throw new FixwatchError('bad-argument', '--cause either applies to receivers; give spoofing or jamming');
  const datasets: Dataset[] = [];
  for (const list of [[...sources, ...simulatedSources(set, simulate, settings.seed)], ...others]) {
    const inject =
      (options.inject === true && datasets.length === 0) || list.every(({ attacks }) => attacks.length === 0);
    datasets.push(await readRecordings(list, set, { ...settings, inject }, reporter));
  }
  return datasets;
}

export async function trainModel(method: MethodName, paths: string[], options: TrainOptions): Promise<void> {
  const { out, label, validate } = options;
  refuse(options, foreignOptions[method], `does not apply to ${method}`);
  if (label === undefined) refuse(options, tableOptions, 'applies to tables; name their label column with --label');
  else refuse(options, recordingOptions, 'applies to recordings, and --label says that the sources are tables');
  const lists = validate ? [paths, validate] : [paths];
  const twice = lists
    .flat()
    .find((path, index, all) => all.findIndex((other) => resolve(other) === resolve(path)) < index);
  if (twice)
    throw new FixwatchError(
      'bad-argument',
      `${basename(twice)} is given twice, so the model would be scored on what it learned`,
    );
  const settings = withDefaults({ ...options, method }, label !== undefined);
  if (label !== undefined && settings.budget >= 1)
    throw new FixwatchError('bad-argument', '--budget: for a table give a share of the clean rows, below 1');
  if (method === 'c-svm' && settings.maxRows > maxSvmRows) {
    throw new FixwatchError('limit-exceeded', `--max-rows: c-svm learns from ${maxSvmRows} rows at most`);
  }
  requireReplaceable(out);
  if (method !== 'c-svm') requireTensorflow();

  const reporter = openReporter();
  try {
    const [dataset, others = null] = await (label === undefined
      ? recordingDatasets(lists, options, settings, reporter)
      : readTables(lists, { ...options, label }, reporter.warn));
    const trained = await train(dataset, others, settings, reporter);
    const version = writeModel(out, trained.description, {
      ...trained.fitted.files,
      ...cardFiles(trained, reporter.warnings),
    });
    reporter.clear();
    await print(
      `${scoreTable(trained)}\n\nWrote version ${version} to ${printable(out)}. Its README.md is the model card.\n`,
    );
  } finally {
    reporter.clear();
  }
}
