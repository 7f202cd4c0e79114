import type { Observable } from 'rxjs';
import type { Parameters, Settings } from '../domain/parameters.ts';
import type { DeviceKind, Frame, Vote } from '../domain/records.ts';
import type { Estimator } from '../estimation/estimator.ts';
import type { Rows } from '../features/preprocessing.ts';

/** A frame on its way through one detector's operators, with the device's state. */
export interface Passage<State = unknown> extends Rows {
  frame: Frame;
  /** Of the frame in its batch. */
  place: number;
  state: State;
  failure: string | null;
}

/**
 * State plus a function from a frame to votes. It does no I/O, reads no clock and never changes the frame.
 * State is plain data (objects, arrays, Maps, typed arrays), and `judge` updates it in place.
 */
export interface Detector<State = unknown> {
  /** Those whose residuals it reads. They run once for all detectors, before the fan-out. */
  estimators?: readonly Estimator[];
  /** Synchronous operators in front of `judge`, which make its rows. */
  features?(frames: Observable<Passage<State>>): Observable<Passage<State>>;
  /** Names what gives the state its shape, such as the model. State saved under another fingerprint is dropped. */
  fingerprint?: string;
  start(): State;
  /**
   * One vote per check that applies to the device, abstentions included. A check stays crossed for as long as
   * it believes that the fault lasts: a clear vote is evidence of recovery, and an abstention is none.
   */
  judge(state: State, frame: Frame, rows: Rows['values']): Vote[];
}

export interface DetectorDefinition<P extends Parameters = Parameters> {
  name: string;
  doc: string;
  kinds: readonly DeviceKind[];
  /** Learned models never make an alert critical, and do not corroborate each other. */
  learned?: boolean;
  /** Its votes alone never make an alarm, so a topology needs some other detector. */
  noticesOnly?: boolean;
  /** Raise it when saved state can no longer be read. */
  stateVersion: number;
  parameters: P;
  /** Runs once at start-up, and may load a model. `name` is the one that the topology gives it. */
  create(settings: Settings<P>, name: string): Detector | Promise<Detector>;
}

export function defineDetector<P extends Parameters>(definition: DetectorDefinition<P>): DetectorDefinition<P> {
  return definition;
}
