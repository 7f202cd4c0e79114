// What the history answers. Times are UTC milliseconds, and before 1990 or null where the data had no date.
import type { Aspect, AspectTrust, Cause, DeviceKind, Severity } from '../domain/records.ts';
import type { Case } from '../sinks/alert-tracker.ts';
import type { HistoryView } from '../sinks/history.ts';

export interface PastAlert extends Case {
  /** Null while it is open. */
  endAtMs: number | null;
  lines: number;
}

export interface AlertsView {
  /** Newest first. */
  alerts: PastAlert[];
  more: boolean;
}

/** `unchecked` is the rest of the period: no check could judge, or nothing was heard. */
export type TrustSeconds = Record<'trusted' | 'suspect' | 'untrusted' | 'unchecked', number>;

export interface DeviceTrust {
  device: string;
  kind: DeviceKind;
  /** The latest. */
  site: string | null;
  seconds: Record<Aspect, TrustSeconds>;
  /** For how many seconds each detector could judge it. */
  coverage: Record<string, number>;
}

export interface TrustSpan {
  fromMs: number;
  toMs: number;
  trust: AspectTrust;
  cause: Cause | null;
  severity: Severity | null;
}

export interface TrustView {
  /** The period that was asked for, up to now; by default that of the data. */
  fromMs: number | null;
  toMs: number | null;
  devices: DeviceTrust[];
  /** Only for one device. Between spans it was not monitored. */
  spans: TrustSpan[];
  more: boolean;
}

/** `timeS` counts from 1970. A row of nulls marks a gap. */
export type SeriesView = Omit<HistoryView, 'lastS' | 'moments' | 'gaps' | 'endS'>;

export type CellState = 'spoofing' | 'jamming' | 'clean' | 'inconclusive';

/** Seconds add up over the devices. Meaconing counts as spoofing. */
export interface Cell extends Record<`${CellState}S`, number> {
  southDeg: number;
  westDeg: number;
  state: CellState;
  devices: number;
  firstSeenMs: number | null;
  lastSeenMs: number | null;
  firstAttackMs: number | null;
  lastAttackMs: number | null;
}

export interface InterferenceView {
  cellDeg: number;
  /** Any other cell was never observed. */
  cells: Cell[];
}
