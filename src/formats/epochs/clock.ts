import type { Epoch } from '../../domain/records.ts';
import { gpsSToUtcMs, leapSecondsAt, secondsPerDay, secondsPerWeek, unwrap, utcMsToGpsS } from '../../domain/time.ts';
import type { TimeTags } from './draft.ts';

export type TimeScale = 'measuredTowS' | 'solvedTowS' | 'utcOfDayS';

const scales: readonly TimeScale[] = ['measuredTowS', 'solvedTowS', 'utcOfDayS'];
const msPerDay = 1000 * secondsPerDay;
/** Under the step of a 100 Hz feed, and over the rounding of a time written with two decimals. */
const sameScaleS = 0.009;
/** A receiver's clock, and with it the raw measurements, may be some milliseconds from its solution. */
const acrossScalesS = 0.03;

/** Null for what is no date, such as the zeros of a receiver that has none yet. */
export function midnightMs(year: number, month: number, day: number): number | null {
  const valid = year >= 1980 && year <= 9999 && month >= 1 && month <= 12 && day >= 1 && day <= 31;
  return valid ? Date.UTC(year, month - 1, day) : null;
}

/** A receiver's time as its messages tell it: which of them belong together, and on which date. */
export class ReceiverClock {
  /** A UTC time near the current epoch. It supplies the day or week that a message leaves out. */
  nearMs: number | null;
  /** The feed has given a date of its own. */
  dated = false;
  /** The leap seconds behind the receiver's UTC, which are a firmware default until `#leapSecondsKnown`. */
  #leapSeconds: number | null = null;
  #leapSecondsKnown = false;
  #timed = false;
  #epochsHaveDates = false;
  #measuredAheadMs: number | null = null;

  constructor(nearMs: number | null) {
    // A bare date stands for that whole day.
    this.nearMs = nearMs !== null && nearMs % msPerDay === 0 ? nearMs + msPerDay / 2 : nearMs;
  }

  get leapSeconds(): number {
    return this.#leapSeconds ?? leapSecondsAt(this.nearMs ?? Number.POSITIVE_INFINITY);
  }

  /** Epochs have had a time, and none a date. */
  get undated(): boolean {
    return this.#timed && this.nearMs === null;
  }

  get nearGpsS(): number | null {
    return this.nearMs === null ? null : utcMsToGpsS(this.nearMs);
  }

  /** For a message that has the date, and whose time need not be that of an epoch. It gives way to the epochs' own. */
  setDate(utcMs: number): void {
    if (this.#epochsHaveDates) return;
    this.nearMs = utcMs;
    this.dated = true;
  }

  /** `known` is null where the message does not say. */
  setLeapSeconds(leapSeconds: number, known: boolean | null): void {
    this.#leapSeconds = leapSeconds;
    this.#leapSecondsKnown = known ?? this.#leapSecondsKnown;
  }

  /** Whether a message with this time is of the epoch that has these tags. Null if the epoch has none. */
  matches(tags: TimeTags, scale: TimeScale, timeS: number): boolean | null {
    const own = tags[scale];
    if (own !== null) return Math.abs(unwrap(timeS - own, secondsPerDay, 0)) < sameScaleS;
    for (const other of scales) {
      const otherS = tags[other];
      if (otherS === null) continue;
      const apartS = this.asUtcS(scale, timeS) - this.asUtcS(other, otherS);
      return Math.abs(unwrap(apartS, secondsPerDay, 0)) < acrossScalesS;
    }
    return null;
  }

  /** The epoch's UTC time, or null without a date. Sets the epoch's leap seconds or time of day. */
  resolve(tags: TimeTags, epoch: Epoch): number | null {
    this.#epochsHaveDates ||= tags.week !== null || tags.utcMidnightMs !== null;
    this.dated ||= this.#epochsHaveDates;
    epoch.leapSeconds = this.#leapSecondsKnown ? this.#leapSeconds : null;
    const solvedMs = this.#solvedMs(tags);
    this.nearMs = solvedMs ?? this.nearMs;
    let timeMs = this.#fromTow(tags.measuredTowS, tags.week, epoch.leapSeconds);
    if (timeMs !== null && solvedMs !== null) this.#measuredAheadMs = timeMs - solvedMs;
    // An epoch without raw measurements stays on the time scale of those that have them.
    if (solvedMs !== null)
      timeMs ??= this.#measuredAheadMs === null ? solvedMs : Math.round(solvedMs + this.#measuredAheadMs);
    this.nearMs = timeMs ?? this.nearMs;
    if (timeMs === null) epoch.timeOfDayS = this.#timeOfDayS(tags);
    this.#timed ||= epoch.timeOfDayS !== null;
    return timeMs;
  }

  asUtcS(scale: TimeScale, timeS: number): number {
    return scale === 'utcOfDayS' ? timeS : timeS - this.leapSeconds;
  }

  #solvedMs({ solvedTowS, week, utcOfDayS, utcMidnightMs }: TimeTags): number | null {
    if (utcOfDayS === null) return this.#fromTow(solvedTowS, week, this.#leapSeconds);
    const ofDayMs = Math.round(utcOfDayS * 1e6) / 1000;
    if (utcMidnightMs !== null) return utcMidnightMs + ofDayMs;
    const nearMs = this.#fromTow(solvedTowS, week, this.#leapSeconds) ?? this.nearMs;
    return nearMs === null ? null : unwrap(ofDayMs, msPerDay, nearMs);
  }

  #fromTow(towS: number | null, week: number | null, leapSeconds: number | null): number | null {
    if (towS === null) return null;
    if (week !== null) return gpsSToUtcMs(week * secondsPerWeek + towS, leapSeconds);
    const nearS = this.nearGpsS;
    return nearS === null ? null : gpsSToUtcMs(unwrap(towS, secondsPerWeek, nearS), leapSeconds);
  }

  #timeOfDayS(tags: TimeTags): number | null {
    const scale = scales.find((each) => tags[each] !== null);
    if (scale === undefined) return null;
    const utcS = unwrap(this.asUtcS(scale, tags[scale] as number), secondsPerDay, secondsPerDay / 2 - 1e-7);
    return Math.round(utcS * 1e6) / 1e6;
  }
}
