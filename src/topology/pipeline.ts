import { connect, map, type Observable, type OperatorFunction, Subject, zip } from 'rxjs';
import { outlastsMaintenance } from '../detectors/outlasting.ts';
import type { Judged, Outputs } from '../domain/outputs.ts';
import type { Ballot, DeviceKind, Frame, InputRecord } from '../domain/records.ts';
import type { Estimator } from '../estimation/estimator.ts';
import type { FusionRules } from '../fusion/rules.ts';
import {
  type DetectorStage,
  detectorStage,
  estimatorStage,
  fuseStage,
  inOrder,
  prepareStage,
  type Stage,
} from './stages.ts';
import { StateTable } from './state-table.ts';
import type { DetectorEntry, Topology } from './topology.ts';

/** All stages of a topology in one graph, with no device seen yet. */
export interface Pipeline {
  stages: Stage[];
  process(records: InputRecord[]): Outputs;
}

/** Calls an operator like a function. RxJS has no back-pressure, so each batch drains before the next is taken. */
export function driver<In, Out>(operator: OperatorFunction<In, Out>): (batch: In) => Out {
  const input = new Subject<In>();
  let output: Out | undefined;
  let failure: { error: unknown } | undefined;
  input.pipe(operator).subscribe({
    next: (value) => {
      output = value;
    },
    error: (error) => {
      failure = { error };
    },
  });
  return (batch) => {
    input.next(batch);
    if (failure) throw failure.error;
    const value = output as Out;
    // The garbage collector would have to move a batch that is held until the next.
    output = undefined;
    return value;
  };
}

function inParallel(detectors: DetectorStage[]): OperatorFunction<Frame[], Judged[]> {
  function join([frames, ...columns]: [Frame[], ...(Ballot | null)[][]]): Judged[] {
    return frames.map((frame, index) => {
      const ballots: Ballot[] = [];
      for (const column of columns) {
        const ballot = column[index];
        if (ballot !== null) ballots.push(ballot);
      }
      return { frame, ballots };
    });
  }
  return connect((frames: Observable<Frame[]>) =>
    zip(frames, ...detectors.map((stage) => frames.pipe(stage.operator))).pipe(map(join)),
  );
}

export function fusionRulesOf({ fusion, detectors }: Topology): FusionRules {
  const names = (wanted: (entry: DetectorEntry) => boolean): Set<string> =>
    new Set(detectors.filter(wanted).map((entry) => entry.name));
  return {
    ...fusion,
    learned: names((entry) => entry.definition.learned === true),
    shadow: names((entry) => entry.shadow),
    outlasting: names((entry) => outlastsMaintenance(entry.definition)),
  };
}

export interface CompiledDetector {
  kinds: readonly DeviceKind[];
  estimators: readonly Estimator[];
  outlasting: boolean;
  /** Gives a stage with no device seen yet. */
  newStage(table?: StateTable): DetectorStage;
}

/** Loads the detector's model, if it has one. */
export async function compileDetector({ name, definition, settings }: DetectorEntry): Promise<CompiledDetector> {
  const detector = await definition.create(settings, name);
  const fingerprint = JSON.stringify([definition.name, definition.stateVersion, detector.fingerprint ?? null]);
  return {
    kinds: definition.kinds,
    estimators: detector.estimators ?? [],
    outlasting: outlastsMaintenance(definition),
    newStage: (table) => detectorStage(name, definition, detector, fingerprint, table),
  };
}

/** All that comes before the fan-out: framing, and then the estimators that the detectors need. */
export interface Preparation {
  stages: Stage[];
  operator: OperatorFunction<InputRecord[], Frame[]>;
}

/** Where all devices are of one `kind`, the stages for the other are left out: each costs time for every batch. */
const servesKind =
  (kind?: DeviceKind) =>
  ({ kinds }: { kinds: readonly DeviceKind[] }): boolean =>
    kind === undefined || kinds.includes(kind);

export function newPreparation(
  detectors: Pick<CompiledDetector, 'estimators' | 'outlasting'>[],
  table = new StateTable(),
  kind?: DeviceKind,
): Preparation {
  const prepare = prepareStage();
  const neededBy = (some: typeof detectors): Estimator[] => inOrder(some.flatMap((detector) => detector.estimators));
  const kept = new Set(neededBy(detectors.filter(({ outlasting }) => outlasting)).map(({ name }) => name));
  const estimators = neededBy(detectors)
    .filter(servesKind(kind))
    .map((estimator) => estimatorStage(estimator, kept.has(estimator.name), table));
  return {
    stages: [prepare, ...estimators],
    operator: (records) =>
      estimators.reduce((frames, stage) => frames.pipe(stage.operator), records.pipe(prepare.operator)),
  };
}

/** Loads the models once. Each call of the result gives a new pipeline, for devices of any kind or of one. */
export async function compileTopology(topology: Topology): Promise<(kind?: DeviceKind) => Pipeline> {
  const compiled = await Promise.all(topology.detectors.map(compileDetector));
  const rules = fusionRulesOf(topology);
  return (kind) => {
    const table = new StateTable();
    const prepare = newPreparation(compiled, table, kind);
    const detectors = compiled.filter(servesKind(kind)).map(({ newStage }) => newStage(table));
    const fuse = fuseStage(rules);
    return {
      stages: [...prepare.stages, ...detectors, fuse],
      process: driver((records: Observable<InputRecord[]>) =>
        records.pipe(prepare.operator, inParallel(detectors), fuse.operator),
      ),
    };
  };
}
