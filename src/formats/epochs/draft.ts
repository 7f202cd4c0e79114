import { type Epoch, type Fix, type Health, newEpoch, newFix, newHealth, type Signal } from '../../domain/records.ts';
import type { Arrival } from '../format.ts';

/** A fix that is being filled in. Its latitude is NaN until a message gives one. */
export interface FixDraft {
  fix: Fix;
  /** The receiver's word on whether it has a fix. */
  valid: boolean | null;
  ellipsoidalHeightM: number | null;
}

/** What the messages of one epoch say about its time. */
export interface TimeTags {
  /** The receiver clock's reading at its raw measurements, as GPS time of week. */
  measuredTowS: number | null;
  /** GPS time of week of the solution. */
  solvedTowS: number | null;
  week: number | null;
  utcOfDayS: number | null;
  utcMidnightMs: number | null;
}

/** The messages of one epoch so far. */
export interface Draft {
  /** The fields that need no merging are written here directly. */
  epoch: Epoch;
  messages: string[];
  /** Of its first message. */
  arrival: Arrival | null;
  /** The UTC time of day of its first timed message. */
  utcS: number | null;
  /** Its messages are on another clock than the one that sets the time. */
  stray: boolean;
  time: TimeTags;
  binaryFix: FixDraft;
  textFix: FixDraft;
  /** Descriptions of the same signals, best first: raw measurements, channel status, GSV, one entry per satellite. */
  measured: Signal[];
  channels: Signal[];
  inView: Signal[];
  satellites: Signal[];
  /** The messages that reported signals, each true if it covers all that the receiver tracks. */
  reports: Map<string, boolean>;
  /** The satellites of the solution, where they come as a list. */
  used: Set<string> | null;
  /** GSV series that were begun or continued, and not finished. */
  brokenSeries: number;
  corruptFrames: number;
}

function newFixDraft(): FixDraft {
  return { fix: newFix({ latitudeDeg: Number.NaN, longitudeDeg: Number.NaN }), valid: null, ellipsoidalHeightM: null };
}

export function newDraft(): Draft {
  return {
    epoch: newEpoch({}),
    messages: [],
    arrival: null,
    utcS: null,
    stray: false,
    time: { measuredTowS: null, solvedTowS: null, week: null, utcOfDayS: null, utcMidnightMs: null },
    binaryFix: newFixDraft(),
    textFix: newFixDraft(),
    measured: [],
    channels: [],
    inView: [],
    satellites: [],
    reports: new Map(),
    used: null,
    brokenSeries: 0,
    corruptFrames: 0,
  };
}

export function healthOf({ epoch }: Draft): Health {
  epoch.health ??= newHealth({});
  return epoch.health;
}
