import { type Frame, type InputRecord, newSite, type Signal } from '../../domain/records.ts';
import type { FeatureSet } from '../../features/feature-set.ts';
import { frameRecord, startFraming } from '../../features/framing.ts';
import { inOrder } from '../../topology/stages.ts';
import { attack, type Series, unscored } from '../dataset.ts';

/** One device's records, as recorded or with something injected, and the truth about them. */
export interface Take {
  records: Iterable<InputRecord>;
  labelAt(frame: Frame): number;
  fixed?: boolean;
  /** What was injected. */
  about?: string;
  attacked?: boolean;
  /** Which signals an attack forges, for sets with a row for every signal; all when left out. */
  forges?(signal: Signal): boolean;
}

/** What a device's rows depend on, so that a long recording can be read in parts. */
export function startDevice(set: FeatureSet, fixed = false) {
  const estimators = inOrder(set.estimators ?? []).map((estimator) => ({ estimator, own: estimator.start() }));
  return { framing: { ...startFraming(), site: newSite({ fixed }) }, estimators, state: set.start() };
}

/** Runs the records through framing, the estimators and the feature set, exactly as a detector would. */
export function seriesOf(
  set: FeatureSet,
  { records, labelAt, forges, fixed, about, attacked }: Take,
  recording: string,
  injected: boolean,
  { framing, estimators, state } = startDevice(set, fixed),
): Series {
  const chunks: (readonly number[])[] = [];
  const labels: number[] = [];
  const timesS: number[] = [];
  for (const record of records) {
    const frame = frameRecord(framing, record.session === '' ? record : { ...record, session: '' });
    if (frame === null || frame.kind !== set.kind) continue;
    for (const { estimator, own } of estimators) estimator.estimate(own, frame);
    const rows = set.rows(state, frame);
    if (rows === null || !set.carried(frame)) continue;
    const label = labelAt(frame);
    const count = rows.length / set.features.length;
    const tracked =
      count > 1 && forges ? frame.epoch?.signals.filter(({ cn0DbHz }) => cn0DbHz !== null && cn0DbHz > 0) : undefined;
    for (let row = 0; row < count; row++) {
      labels.push(label === attack && tracked?.length === count && !forges?.(tracked[row]) ? unscored : label);
      timesS.push(frame.timeS);
    }
    chunks.push(rows);
  }
  const values = new Float32Array(labels.length * set.features.length);
  let next = 0;
  for (const chunk of chunks) {
    values.set(chunk, next);
    next += chunk.length;
  }
  return {
    recording,
    injected,
    about,
    attacked,
    values,
    labels: Int8Array.from(labels),
    timesS: Float64Array.from(timesS),
  };
}
