import { isAbsolute } from 'node:path';
import { map, type Observable } from 'rxjs';
import { FixwatchError, messageOf } from '../../domain/errors.ts';
import { packageFile } from '../../domain/package-files.ts';
import type { Frame, Summary, Vote } from '../../domain/records.ts';
import { crossed } from '../../domain/votes.ts';
import { slowFeedS } from '../../estimation/estimator.ts';
import { alarmNats, gateSigmas } from '../../estimation/sequential-test.ts';
import type { FeatureSet, Trace } from '../../features/feature-set.ts';
import { normalize, pca, type Scaling, window } from '../../features/preprocessing.ts';
import { type Model, modelFolders, type Preprocessing, readModel } from '../../inference/model-folder.ts';
import { type Check, defineCheck } from '../check.ts';
import type { Detector, Passage } from '../detector.ts';
import { evidenceNats, sustain } from './decision.ts';

/** What tells one learned detector from another. */
export interface Method {
  name: string;
  /** In order of preference. */
  sets: readonly FeatureSet[];
  /** Gives the function from an epoch's prepared rows to its score. */
  load(model: Model): (rows: ArrayLike<number>) => number;
  /** What looks like an attack. */
  subject(set: FeatureSet): string;
}

type Served = Model & { set: FeatureSet; scaling: Scaling; check: Check; score: ReturnType<Method['load']> };

/** `model` is the index of the one that gave the last rows, and `history` is its feature set's state. */
type State = typeof unseen & { history: unknown; window: number[]; recent: number[] };
const unseen = {
  model: -1,
  nats: 0,
  rowAtS: Number.NEGATIVE_INFINITY,
  votedAtS: 0,
  onsetS: 0,
  captured: false,
  returned: false,
};
const start = (): State => ({ history: null, window: [], recent: [], ...unseen });

/** A false latch stays until someone accepts it, and chance votes are shorter than this. */
const latchAfterS = 15;

function openModels(method: Method, path: string): Served[] {
  const featureSets = Object.fromEntries(method.sets.map(({ name, features }) => [name, features]));
  const models = modelFolders(path).map((folder) => readModel(folder, method.name, featureSets));
  return method.sets.flatMap((set): Served[] => {
    const [model, rival] = models.filter(({ featureSet }) => featureSet === set.name);
    if (model === undefined) return [];
    if (rival)
      throw new FixwatchError('bad-model', `${model.folder} and ${rival.folder} judge the same features; keep one`);
    const { cause, weight } = model.vote as NonNullable<Model['vote']>;
    const declared = { detector: method.name, check: 'score', aspect: set.aspect, unit: 'nats', weight };
    const check = defineCheck({ ...declared, cause: cause === 'either' ? 'spoofing' : cause });
    const scaling = { ...(model.preprocessing as Preprocessing), width: set.features.length };
    return [{ ...model, set, scaling, check, score: method.load(model) }];
  });
}

/** The index of the first model whose inputs the frame carries, or -1. */
function modelFor(models: Served[], frame: Frame): number {
  for (let index = 0; index < models.length; index++)
    if (models[index].set.kind === frame.kind && models[index].set.carried(frame)) return index;
  return -1;
}

/** Without a trace a high score is the model's own error. A faint one can keep up a vote, but chance gives those too. */
function mostNats(trace: Trace, voting: boolean): number {
  if (trace === 'none') return 0;
  return trace === 'faint' && !voting ? 0.99 * alarmNats : Number.POSITIVE_INFINITY;
}

/** Names the cause from the residuals, and latches a lasting vote that came with the signs of a capture. */
function qualify(vote: Vote, state: State, summary: Summary, either: boolean, frame: Frame): void {
  const { jamming, capture, pattern } = summary;
  // Noise makes ranges scatter and weak signals look alike, and a spoofer raises the noise floor too.
  if (either && !state.captured && Math.max(capture, pattern) < Math.min(jamming, gateSigmas + 2))
    vote.cause = 'jamming';
  const lasts = vote.weight === 'sufficient' && crossed(vote) && frame.timeS - state.onsetS >= latchAfterS;
  if (lasts && vote.cause === 'spoofing' && capture > gateSigmas) [state.captured, state.returned] = [true, false];
  vote.latches = state.captured;
}

/** A detector from the models at `path`, which is relative to the package unless it is absolute. */
export function serve(method: Method, path: string, name: string): Detector<State> {
  const models = openModels(method, isAbsolute(path) ? path : packageFile(path));
  const modelOf = ({ state }: Passage<State>): Served => models[state.model];
  const rowsInWindow = (passage: Passage<State>): number => modelOf(passage).settings.window;

  const rows = map((passage: Passage<State>) => {
    const { frame, state } = passage;
    const model = modelFor(models, frame);
    if (model >= 0) state.model = model;
    try {
      const set = models[state.model]?.set;
      state.history ??= set?.start() ?? null;
      const values = set?.rows(state.history, frame);
      if (model >= 0) passage.values = values;
    } catch (error) {
      passage.failure = `rows: ${messageOf(error)}`;
    }
    return passage;
  });

  function take(state: State, frame: Frame, values: ArrayLike<number>): void {
    const { timeS } = frame;
    const { score, settings, set } = models[state.model];
    state.rowAtS = timeS;
    if (values.length === 0) return;
    const latest = score(values);
    const held = state.nats >= alarmNats && set.stands?.(state.history, state.votedAtS, timeS);
    if (!held && (latest < settings.threshold || !(state.recent[state.recent.length - 1] >= settings.threshold)))
      state.onsetS = timeS;
    let nats = evidenceNats(sustain(state.recent, latest), settings);
    if (nats > 0 && set.trace) nats = Math.min(nats, mostNats(set.trace(frame), state.nats >= alarmNats));
    if (nats >= alarmNats) state.votedAtS = timeS;
    state.nats = held ? Math.max(nats, alarmNats) : nats;
  }

  function judge(state: State, frame: Frame, values: ArrayLike<number> | null): Vote[] {
    if (values !== null) take(state, frame, values);
    if (state.captured && frame.residuals.some(({ explanation }) => explanation === 'returned'))
      Object.assign(state, { captured: false, returned: true, onsetS: frame.timeS });
    const model = models[state.model] ?? models.find(({ set }) => set.kind === frame.kind);
    if (model === undefined) return [models[0].check.abstain('no model for this kind of device')];
    const { check, set } = model;
    if (state.model < 0 || frame.timeS - state.rowAtS > 1 + 2 * frame.intervalS) return [check.abstain(set.needs)];
    if (set.kind === 'receiver' && frame.intervalS > slowFeedS)
      return [check.abstain(`needs an epoch every ${slowFeedS} s`)];
    const vote = check.vote(state.nats, alarmNats);
    vote.returned = state.returned;
    if (state.nats === 0) return [vote];
    const finding = `${method.subject(set)} look like the attacks that ${name} learned`;
    // A model that falls quiet shows no return of the true signals to other checks.
    Object.assign(vote, { finding, onsetS: state.onsetS, explained: true });
    if (frame.summary) qualify(vote, state, frame.summary, model.vote?.cause === 'either', frame);
    return [vote];
  }

  const features = (frames: Observable<Passage<State>>): Observable<Passage<State>> =>
    frames.pipe(
      rows,
      normalize((passage) => modelOf(passage).scaling),
      pca((passage) => modelOf(passage).preprocessing?.axes ?? null),
      window(rowsInWindow, ({ state }) => state.window),
    );
  const estimators = models.flatMap(({ set }) => set.estimators ?? []);
  return { estimators, features, fingerprint: models.map(({ version }) => version).join(), start, judge };
}
