import { concatMap, filter, from, map, type OperatorFunction, reduce } from 'rxjs';
import type { Detector, DetectorDefinition, Passage } from '../detectors/detector.ts';
import { outlastsMaintenance } from '../detectors/outlasting.ts';
import { messageOf } from '../domain/errors.ts';
import { type Judged, noOutputs, type Outputs } from '../domain/outputs.ts';
import type { Ballot, Frame, InputRecord, Vote } from '../domain/records.ts';
import type { Estimator } from '../estimation/estimator.ts';
import { frameRecord, startFraming } from '../features/framing.ts';
import { fuse, startFuser } from '../fusion/fuser.ts';
import type { FusionRules } from '../fusion/rules.ts';
import { StateTable } from './state-table.ts';

/** One step of the topology. Its operator carries batches, and answers each with exactly one. */
export interface Stage<In = never, Out = unknown> {
  name: string;
  /** Saved state fits a stage with the same name and fingerprint. */
  fingerprint: string;
  /** Plain data, by device. */
  states: Map<string, unknown>;
  operator: OperatorFunction<In, Out>;
}

/** Null where the detector does not apply to that frame's kind of device. */
export type DetectorStage = Stage<Frame[], (Ballot | null)[]>;

const noVotes: Vote[] = [];

function stateOf<State>(states: Map<string, State>, device: string, start: () => State): State {
  let state = states.get(device);
  if (state === undefined) {
    state = start();
    states.set(device, state);
  }
  return state;
}

export function prepareStage(): Stage<InputRecord[], Frame[]> {
  const states = new Map<string, ReturnType<typeof startFraming>>();
  const operator = map((records: InputRecord[]): Frame[] => {
    const frames: Frame[] = [];
    for (const record of records) {
      const frame = frameRecord(stateOf(states, record.device, startFraming), record);
      if (frame !== null) frames.push(frame);
    }
    return frames;
  });
  return { name: 'prepare', fingerprint: '1', states, operator };
}

function relearns({ control, afterMaintenance }: Frame, outlasting: boolean): boolean {
  return control === 'accept' || (afterMaintenance && !outlasting);
}

export function estimatorStage(
  estimator: Estimator,
  outlasting = false,
  table = new StateTable(),
): Stage<Frame[], Frame[]> {
  const { name, kinds, stateVersion, start } = estimator;
  const [forReceivers, forVehicles] = [kinds.includes('receiver'), kinds.includes('vehicle')];
  const states = table.addColumn();
  const operator = map((frames: Frame[]): Frame[] => {
    for (let place = 0; place < frames.length; place++) {
      const frame = frames[place];
      if (!(frame.kind === 'receiver' ? forReceivers : forVehicles)) continue;
      try {
        estimator.estimate(states.of(frames, place, start, relearns(frame, outlasting)), frame);
      } catch (error) {
        frame.failures = { ...frame.failures, [name]: messageOf(error) };
      }
    }
    return frames;
  });
  return { name: `estimate ${name}`, fingerprint: String(stateVersion), states, operator };
}

/** The estimators, each once and after those that it reads. */
export function inOrder(estimators: readonly Estimator[]): Estimator[] {
  const all = estimators.flatMap((estimator) => [...inOrder(estimator.after ?? []), estimator]);
  return all.filter(({ name }, index) => all.findIndex((other) => other.name === name) === index);
}

export function detectorStage(
  name: string,
  definition: DetectorDefinition,
  detector: Detector,
  fingerprint: string,
  table = new StateTable(),
): DetectorStage {
  const states = table.addColumn<{ own: unknown }>();
  const start = (): { own: unknown } => ({ own: detector.start() });

  const [forReceivers, forVehicles] = [definition.kinds.includes('receiver'), definition.kinds.includes('vehicle')];

  const needed = inOrder(detector.estimators ?? []);
  const outlasting = outlastsMaintenance(definition);

  function failureOf({ failures }: Frame): string | null {
    const failed = failures && needed.find((estimator) => estimator.name in failures);
    return failed ? `${failed.name}: ${failures[failed.name]}` : null;
  }

  function enter(batch: Frame[], place: number): Passage | null {
    const frame = batch[place];
    if (!(frame.kind === 'receiver' ? forReceivers : forVehicles)) return null;
    const { own } = states.of(batch, place, start, relearns(frame, outlasting));
    return { device: frame.device, frame, place, state: own, values: null, failure: failureOf(frame) };
  }

  function vote(passage: Passage | null): Ballot | null {
    if (passage === null) return null;
    const { frame, state, values, failure } = passage;
    const ballot: Ballot = { device: frame.device, frameIndex: frame.index, detector: name, votes: noVotes, failure };
    if (failure !== null) return ballot;
    try {
      const votes = detector.judge(state, frame, values);
      const unknown = votes.find(({ statistic, threshold }) => !Number.isFinite(statistic / threshold));
      if (unknown) throw new Error(`the statistic of ${unknown.check} is not finite`);
      ballot.votes = name === definition.name ? votes : votes.map((cast) => ({ ...cast, detector: name }));
    } catch (error) {
      ballot.failure = messageOf(error);
    }
    return ballot;
  }

  const { features } = detector;
  const operator: DetectorStage['operator'] =
    features === undefined
      ? map((batch) => batch.map((_, place) => vote(enter(batch, place))))
      : concatMap((batch) =>
          from(batch).pipe(
            map((_, place) => enter(batch, place)),
            filter((passage) => passage !== null),
            features,
            reduce(
              (ballots, passage) => ballots.fill(vote(passage), passage.place, passage.place + 1),
              batch.map((): Ballot | null => null),
            ),
          ),
        );

  return { name, fingerprint, states, operator };
}

export function fuseStage(rules: FusionRules): Stage<Judged[], Outputs> {
  const states = new Map<string, ReturnType<typeof startFuser>>();
  const operator = map((batch: Judged[]): Outputs => {
    const outputs = noOutputs();
    outputs.judged = batch;
    for (const judged of batch) fuse(stateOf(states, judged.frame.device, startFuser), judged, rules, outputs);
    return outputs;
  });
  return { name: 'fuse', fingerprint: '2', states, operator };
}
