import type { Alert, Ballot, Frame, Status, TrackPoint } from './records.ts';

/** A frame with what the detectors made of it. */
export interface Judged {
  frame: Frame;
  ballots: Ballot[];
}

/** What a batch of records gave. Each list is in order per device. */
export interface Outputs {
  judged: Judged[];
  alerts: Alert[];
  statuses: Status[];
  tracks: TrackPoint[];
}

export function noOutputs(): Outputs {
  return { judged: [], alerts: [], statuses: [], tracks: [] };
}
