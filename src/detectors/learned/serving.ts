import { existsSync, readdirSync, statSync } from 'node:fs';
import { isAbsolute, join } from 'node:path';
import { FixwatchError } from '../../domain/errors.ts';
import { packageFile } from '../../domain/package-files.ts';
import type { Frame, Vote } from '../../domain/records.ts';
import type { FeatureSet } from '../../features/feature-set.ts';
import type { ModelChoice, StepModel } from '../../features/preprocessing.ts';
import type { FeatureStep, Rows } from '../../features/step.ts';
import { isModelFolder, type Model, type Preprocessing, readModel } from '../../inference/model-folder.ts';
import { type Check, defineCheck } from '../check.ts';
import type { Detector } from '../detector.ts';
import { sustain } from './decision.ts';

/** What tells one learned detector from another. */
export interface Method {
  name: string;
  /** In order of preference. */
  sets: readonly FeatureSet[];
  /** The operators between the rows and the model. */
  steps: ((modelOf: ModelChoice) => FeatureStep)[];
  /** Gives the function from an epoch's prepared rows to its score. */
  load(model: Model): (rows: ArrayLike<number>) => number;
  /** How many rows may go unscored after a score far below the threshold. */
  restingRows(set: FeatureSet): number;
  finding(set: FeatureSet): string;
}

interface Served extends StepModel {
  set: FeatureSet;
  version: string;
  threshold: number;
  check: Check;
  score(rows: ArrayLike<number>): number;
}

interface State {
  /** The index of the model that gave the recent scores; -1 before the first. */
  model: number;
  recent: number[];
  level: number;
  rowAtS: number;
  resting: number;
  onsetS: number | null;
}

const farBelow = 2;

function modelFolders(path: string): string[] {
  if (isModelFolder(path)) return [path];
  const names = existsSync(path) && statSync(path).isDirectory() ? readdirSync(path) : [];
  const folders = names
    .filter((name) => !name.startsWith('.'))
    .map((name) => join(path, name))
    .filter(isModelFolder);
  if (folders.length > 0) return folders;
  throw new FixwatchError(
    'bad-model',
    `no model in ${path}; name a folder that \`fixwatch train\` wrote, or one that holds such folders`,
  );
}

function openModels(method: Method, path: string): Served[] {
  const featureSets = Object.fromEntries(method.sets.map(({ name, features }) => [name, features]));
  const models = modelFolders(path).map((folder) => readModel(folder, method.name, featureSets));
  return method.sets.flatMap((set): Served[] => {
    const [model, rival] = models.filter(({ featureSet }) => featureSet === set.name);
    if (model === undefined) return [];
    if (rival)
      throw new FixwatchError('bad-model', `${model.folder} and ${rival.folder} judge the same features; keep one`);
    const { features, version, settings } = model;
    const vote = model.vote as Pick<Vote, 'cause' | 'weight'>;
    const check = defineCheck({ detector: method.name, check: 'score', aspect: set.aspect, unit: 'score', ...vote });
    const preprocessing = model.preprocessing as Preprocessing;
    const { window, threshold } = settings;
    return [{ set, features, version, preprocessing, window, threshold, check, score: method.load(model) }];
  });
}

/** Votes need a threshold above zero, so scores are shown from 0 to 1. */
function logistic(score: number): number {
  return 1 / (1 + Math.exp(-score));
}

/** A detector from the models at `path`, which is relative to the package unless it is absolute. */
export function serve(method: Method, path: string): Detector<State> {
  const models = openModels(method, isAbsolute(path) ? path : packageFile(path));
  const choose = (frame: Frame): Served | undefined =>
    models.find(({ set }) => set.kind === frame.kind && set.carried(frame));
  const modelOf = choose as (frame: Frame) => Served;

  const rowsStep: FeatureStep<{ own: unknown }> = {
    name: 'rows',
    start: () => ({ own: null }),
    apply(state, _, frame) {
      const set = choose(frame)?.set;
      if (set === undefined) return null;
      state.own ??= set.start();
      return set.rows(state.own, frame);
    },
  };

  function takeRows(state: State, frame: Frame, rows: ArrayLike<number>): void {
    const model = modelOf(frame);
    state.model = models.indexOf(model);
    state.rowAtS = frame.timeS;
    if (state.resting-- > 0) return;
    const score = model.score(rows);
    state.resting = score < model.threshold - farBelow && frame.intervalS < 2 ? method.restingRows(model.set) : 0;
    state.onsetS = score >= model.threshold ? (state.onsetS ?? frame.timeS) : null;
    state.level = sustain(state.recent, score);
  }

  function judge(state: State, frame: Frame, rows: Rows): Vote[] {
    if (rows !== null) takeRows(state, frame, rows);
    const model = models[state.model] ?? models.find(({ set }) => set.kind === frame.kind);
    if (model === undefined) return [models[0].check.abstain('no model for this kind of device')];
    if (state.model < 0 || frame.timeS - state.rowAtS > 1 + 2 * frame.intervalS) {
      return [model.check.abstain(model.set.needs)];
    }
    const vote = model.check.vote(logistic(state.level), logistic(model.threshold));
    if (vote.statistic >= vote.threshold) {
      vote.finding = method.finding(model.set);
      vote.onsetS = state.onsetS;
    }
    return [vote];
  }

  return {
    estimators: models.flatMap(({ set }) => set.estimators ?? []),
    features: [rowsStep, ...method.steps.map((step) => step(modelOf))],
    fingerprint: models.map(({ version }) => version).join(),
    start: () => ({ model: -1, recent: [], level: 0, rowAtS: 0, resting: 0, onsetS: null }),
    judge,
  };
}
