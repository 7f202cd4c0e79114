import type { Alert, AspectTrust, DeviceKind, Epoch, Status } from '../domain/records.ts';
import type { Case } from '../sinks/alert-book.ts';
import type { HistoryView } from '../sinks/history.ts';
import type { Wander } from '../site/wander.ts';

// What the server and the report hand to the browser.

export interface DeviceRow {
  device: string;
  kind: DeviceKind;
  site: string | null;
  trust: AspectTrust;
  alert: Pick<Alert, 'cause' | 'severity'> | null;
  stale: boolean;
  /** Latitude and longitude: surveyed, or else the last trusted one. */
  at: [number, number] | null;
}

export interface FleetView {
  nowMs: number;
  /** Why this view may be incomplete. */
  warnings: string[];
  /** Most trouble first. */
  devices: DeviceRow[];
  /** Open ones first, most urgent on top. An open incident stands for its members that share its cause. */
  cases: Case[];
  unlistedCases: number;
}

export interface DeviceView {
  nowMs: number;
  status: Status;
  trust: AspectTrust;
  stale: boolean;
  ageS: number;
  /** How wrong a receiver's time can be. */
  timeBound: string | null;
  history: HistoryView;
  /** Its own alerts and the incidents that it is in, open ones first. */
  cases: Case[];
}

/** How one check fared. */
export interface CheckSummary {
  /** Its vote with the highest ratio, or its last abstention if it never judged. */
  vote: Status['votes'][number];
  /** The part of the frames that it judged, from 0 to 1. */
  judgedShare: number;
}

export interface Sky {
  timeS: number;
  signals: Epoch['signals'];
}

export interface ReportedDevice {
  device: string;
  kind: DeviceKind;
  /** The clocks at the start of its timeline. */
  start: { gnssTimeMs: number | null; uptimeS: number | null };
  history: HistoryView;
  lines: Alert[];
  unlistedLines: number;
  checks: CheckSummary[];
  /** How wrong a receiver's time can be at the end. */
  timeBound: string | null;
  clocks: { reference: string; wander: Wander[] }[];
  /** From before the first alarm, or from the end if there was none. */
  usualSky: Sky | null;
  alarmSky: Sky | null;
}

export interface ReportedFile {
  file: string;
  format: string | null;
  problem: string | null;
  alarms: number;
  epochs: number;
  durationS: number;
  notes: string[];
  devices: ReportedDevice[];
  unlistedDevices: number;
}

export interface ReportView {
  version: string;
  files: ReportedFile[];
}
