import type { Frame, InputRecord, Signal } from '../../domain/records.ts';
import type { FeatureSet } from '../../features/feature-set.ts';
import { frameRecord, startFraming } from '../../features/framing.ts';
import { inOrder } from '../../topology/stages.ts';
import { attack, type Series, unscored } from '../dataset.ts';

/** One device's records, as recorded or with something injected, and the truth about them. */
export interface Take {
  records: Iterable<InputRecord>;
  labelAt(frame: Frame): number;
  /** Which signals an attack forges; all when left out. */
  forges?(signal: Signal): boolean;
}

/** Runs the records through framing and the feature set, exactly as a detector would. */
export function seriesOf(
  set: FeatureSet,
  { records, labelAt, forges }: Take,
  recording: string,
  injected: boolean,
): Series {
  const framing = startFraming();
  const state = set.start();
  const estimators = inOrder(set.estimators ?? []).map((estimator) => ({ estimator, own: estimator.start() }));
  const chunks: number[][] = [];
  const labels: number[] = [];
  const timesS: number[] = [];
  for (const record of records) {
    const frame = frameRecord(framing, record.session === '' ? record : { ...record, session: '' });
    if (frame === null || frame.kind !== set.kind || !set.carried(frame)) continue;
    for (const { estimator, own } of estimators) estimator.estimate(own, frame);
    const rows = set.rows(state, frame);
    if (rows === null) continue;
    const label = labelAt(frame);
    const count = rows.length / set.features.length;
    const tracked =
      count > 1 && forges ? frame.epoch?.signals.filter(({ cn0DbHz }) => cn0DbHz !== null && cn0DbHz > 0) : undefined;
    for (let row = 0; row < count; row++) {
      labels.push(label === attack && tracked && !forges?.(tracked[row]) ? unscored : label);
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
  return { recording, injected, values, labels: Int8Array.from(labels), timesS: Float64Array.from(timesS) };
}
