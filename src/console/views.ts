import type { Clock } from '../domain/event-time.ts';
import type { Alert, Aspect, AspectTrust, Cause, DeviceKind, Status } from '../domain/records.ts';
import type { Case } from '../sinks/alert-tracker.ts';
import type { HistoryView } from '../sinks/history.ts';
import type { Sky, Spectra } from '../sinks/snapshots.ts';
import type { Wander } from '../site/wander.ts';

// What the server and the report hand to the browser.

/** Turns a device's timeline into the clock of its alert lines. */
export interface TimeAxis {
  clock: Clock;
  /** What to add to the timeline from each time on. It changes where the clock was set or restarted. */
  offsets: [fromS: number, offsetS: number][];
}

export interface CaseView extends Case {
  /** Of an open alert of one device: what its last status says. */
  now?: {
    lastedS: number;
    /** Null while its data is current. */
    silentForS: number | null;
    /** The aspects whose error this feed could show. */
    measurable: Aspect[];
  };
}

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

export interface MapSettings {
  /** With {z}, {x} and {y}. */
  tiles?: string;
  credit?: string;
}

export interface FleetView {
  nowMs: number;
  /** Why this view may be incomplete. */
  warnings: string[];
  map: MapSettings;
  /** Most trouble first. */
  devices: DeviceRow[];
  /**
   * Those that match the search: open ones first, most urgent on top, and then the alarms and the others that ended
   * last. An open incident stands for its members that share its cause.
   */
  cases: CaseView[];
  /** Open ones that match, beyond those listed. */
  unlistedCases: number;
  /** The one that was asked for. */
  incident: CaseView | null;
}

/** A device's plots. The snapshots are from before the onset and from after it, where there are both. */
export interface Plotted {
  axis: TimeAxis;
  history: HistoryView;
  timeToleranceS: number | null;
  /** How wrong a receiver's time can be. */
  timeBound: string | null;
  /** Of the alert that the page is about, on the timeline. */
  onsetS: number | null;
  skies: [title: string, sky: Sky][];
  spectra: [title: string, spectra: Spectra][];
}

export interface DeviceView extends Plotted {
  nowMs: number;
  status: Status;
  trust: AspectTrust;
  stale: boolean;
  ageS: number;
  /** Its own alerts and the incidents that it is in, open ones first. */
  cases: CaseView[];
}

/** How one check fared. */
export interface CheckSummary {
  /** Its vote with the highest ratio, or its last abstention if it never judged. */
  vote: Status['votes'][number];
  /** The part of the time that it judged, from 0 to 1. */
  judgedShare: number;
}

export interface ReportedDevice extends Plotted {
  device: string;
  site: string | null;
  /** Latitude and longitude: surveyed, or else the first trusted one. */
  at: [number, number] | null;
  /** Null where the data has no date. */
  startMs: number | null;
  /** Without data, between its first and its last record. */
  uncheckedS: number;
  lines: Alert[];
  unlistedLines: number;
  /** The gravest few, gravest first. */
  cases: CaseView[];
  checks: CheckSummary[];
  clocks: { reference: string; wander: Wander[] }[];
}

export interface Tally {
  alarms: number;
  /** Alerts that never became an alarm. */
  warnings: number;
  alarmCauses: Cause[];
  warningCauses: Cause[];
  critical: boolean;
}

export interface ReportedFile extends Tally {
  file: string;
  format: string | null;
  problem: string | null;
  partlyRead: boolean;
  epochs: number;
  durationS: number;
  notes: string[];
  /** Most trouble first. */
  devices: ReportedDevice[];
  unlistedDevices: number;
}

export interface ReportView {
  version: string;
  files: ReportedFile[];
}
