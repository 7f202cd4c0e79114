import type { Aspect, DeviceKind, Frame } from '../domain/records.ts';
import type { Estimator } from '../estimation/estimator.ts';

export type Trace = 'none' | 'faint' | 'telling';

/** Makes the rows of one family of models. Rows hold no position, date, range or identity. */
export interface FeatureSet<State = unknown> {
  name: string;
  kind: DeviceKind;
  aspect: Aspect;
  features: readonly string[];
  /** Those whose residuals the rows are made of. */
  estimators?: readonly Estimator[];
  /** Why a detector abstains when it gets no rows. */
  needs: string;
  /** Whether the frame's feed has what these rows need. */
  carried(frame: Frame): boolean;
  /** Sets of one kind and method share their state, since a feed may gain or lose fields. */
  start(): State;
  /** Takes every frame, and gives rows at most once a second; an empty list while it rests, since all is calm. */
  rows(state: State, frame: Frame): readonly number[] | null;
  /** What the frame holds of an attack. Training labels only a telling trace as one, and no trace as clean. */
  trace?(frame: Frame): Trace;
  /** Whether what a model voted for at `votedAtS` must still be there, though the rows no longer show it. */
  stands?(state: State, votedAtS: number, timeS: number): boolean;
}

/** A little under a second, so that a 1 Hz feed with jitter gives a row each time. */
export const rowIntervalS = 0.9;

/** Linear near zero and logarithmic beyond, up to `limit`, so that no value lies far from all that a model has seen. */
export function compress(value: number, limit: number): number {
  return value < 0 ? -Math.log(1 + Math.min(-value, limit)) : Math.log(1 + Math.min(value, limit));
}

const blank: number[] = Array.from({ length: 1024 }, () => Number.NaN);

/** A list to be filled with fractions. One that grows, or begins with integers, is allocated several times over. */
export function blankValues(count: number): number[] {
  while (blank.length < count) blank.push(Number.NaN);
  return blank.slice(0, count);
}
