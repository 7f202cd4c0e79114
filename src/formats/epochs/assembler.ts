import { type Fix, type Navigation, newInputRecord, type Position } from '../../domain/records.ts';
import type { Arrival, ReaderContext } from '../format.ts';
import { ReceiverClock, type TimeScale } from './clock.ts';
import { type Draft, type FixDraft, newDraft, type TimeTags } from './draft.ts';
import { TimeMode } from './fixes.ts';
import { SignalMerger } from './signals.ts';

/** Far above any real epoch. It bounds the memory of a feed whose time stands still. */
const maxMessagesPerEpoch = 512;
const longestBurstS = 0.9;

/**
 * Gathers the messages of one epoch, in any mix of protocols, into one record.
 * A mapping asks for the draft that its message belongs to, and writes into it.
 */
export class EpochAssembler {
  readonly context: ReaderContext;
  readonly device: string;
  readonly clock: ReceiverClock;
  readonly timeMode = new TimeMode();
  readonly #merger = new SignalMerger();
  #draft = newDraft();
  #messages: string[] = [];
  #arrival: Arrival | null = null;
  #geoidSeparationM: number | null = null;
  #timeS = 0;
  /** The message that ended the last epoch. */
  #usualLast: string | null = null;
  /** An epoch that was closed because the link went quiet. */
  #closedEarly: { time: TimeTags; messages: string[]; beganAtS: number } | null = null;
  #quietMeansComplete = true;
  /** The feed has raw measurements in the receiver's own protocol. */
  hasNativeMeasurements = false;
  /** Sent with the next epoch. */
  stationPosition: Position | null = null;

  constructor(context: ReaderContext, device = context.device) {
    this.device = device;
    this.context = context;
    this.clock = new ReceiverClock(context.nearTimeMs);
  }

  /** For a message that carries a time. Another time begins the next epoch. */
  at(message: string, scale: TimeScale, timeS: number): Draft {
    if (this.#isLate(message, scale, timeS)) {
      this.#quietMeansComplete = false;
      this.context.reject('message after the end of its epoch');
      return newDraft();
    }
    this.#closedEarly = null;
    const belongs = this.clock.matches(this.#draft.time, scale, timeS) ?? this.count(message) === 0;
    if (!belongs) this.close();
    const draft = this.join(message);
    draft.time[scale] ??= timeS;
    return draft;
  }

  /** For a message without a time. Where nothing has one, a message that comes again begins the next epoch. */
  current(message: string): Draft {
    const { measuredTowS, solvedTowS, utcOfDayS } = this.#draft.time;
    if ((measuredTowS ?? solvedTowS ?? utcOfDayS) === null && this.count(message) > 0) this.close();
    return this.join(message);
  }

  /** The time since the open epoch's first message arrived. Zero in a file. */
  get openForS(): number {
    return (this.context.arrival?.monotonicS ?? 0) - (this.#arrival?.monotonicS ?? 0);
  }

  /** How often the open epoch has had this message. */
  count(message: string): number {
    let count = 0;
    for (const each of this.#messages) if (each === message) count++;
    return count;
  }

  /** For a message with all of an epoch's raw measurements, which replace any from RTCM. */
  beginNativeMeasurements(draft: Draft, message: string): void {
    this.hasNativeMeasurements = true;
    draft.reports.set(message, true);
    draft.measured = [];
  }

  corrupt(): void {
    this.#draft.corruptFrames++;
  }

  locate(satellite: string, elevationDeg: number | null, azimuthDeg: number | null): void {
    this.#merger.locate(satellite, elevationDeg, azimuthDeg, this.#timeS);
  }

  emit(navigation: Navigation): void {
    this.context.emit(newInputRecord({ device: this.device, navigation }));
  }

  /** A pause can also fall inside an epoch, so it closes one only after the message that usually comes last. */
  idle(): void {
    if (!this.#quietMeansComplete || this.#messages.at(-1) !== this.#usualLast) return;
    this.#closedEarly = { time: this.#draft.time, messages: this.#messages, beganAtS: this.#arrival?.monotonicS ?? 0 };
    this.close();
  }

  close(): void {
    if (this.#messages.length === 0) return;
    const draft = this.#draft;
    const { epoch } = draft;
    this.#usualLast = this.#messages[this.#messages.length - 1];
    this.#draft = newDraft();
    this.#messages = [];

    if (this.#arrival !== null && !this.clock.dated) this.clock.nearMs = this.#arrival.receivedAtMs;
    const gnssTimeMs = this.clock.resolve(draft.time, epoch);
    const timeS = gnssTimeMs === null ? (epoch.timeOfDayS ?? this.#timeS) : gnssTimeMs / 1000;
    this.#timeS = timeS;
    this.#merger.merge(draft, timeS);
    const valid = draft.binaryFix.valid ?? draft.textFix.valid;
    epoch.fixLost = valid === false;
    epoch.fix = valid === false ? null : this.#mergeFixes(draft.binaryFix, draft.textFix);
    epoch.stationPosition = this.stationPosition;
    this.stationPosition = null;
    this.context.emit(newInputRecord({ device: this.device, gnssTimeMs, epoch, ...this.#arrival }));
  }

  /** For a message that belongs to the open epoch, whatever that already holds. */
  join(message: string): Draft {
    if (this.#messages.length >= maxMessagesPerEpoch) this.close();
    if (this.#messages.length === 0) this.#arrival = this.context.arrival;
    this.#messages.push(message);
    return this.#draft;
  }

  /** A message that the closed epoch already had, and that comes a second later, is from a clock that stands still. */
  #isLate(message: string, scale: TimeScale, timeS: number): boolean {
    const closed = this.#closedEarly;
    if (closed === null || !this.clock.matches(closed.time, scale, timeS)) return false;
    return (
      !closed.messages.includes(message) || (this.context.arrival?.monotonicS ?? 0) - closed.beganAtS < longestBurstS
    );
  }

  /** Binary messages have more digits; NMEA fills in what they leave out. */
  #mergeFixes(binary: FixDraft, text: FixDraft): Fix | null {
    const [best, other] = Number.isNaN(binary.fix.latitudeDeg) ? [text, binary] : [binary, text];
    const { fix } = best;
    if (!(Math.abs(fix.latitudeDeg) <= 90 && Math.abs(fix.longitudeDeg) <= 180)) return null;
    if (fix.latitudeDeg === 0 && fix.longitudeDeg === 0) return null;
    fix.mode = (binary.valid === null ? text : binary).fix.mode;
    fix.altitudeM ??= other.fix.altitudeM;
    fix.geoidSeparationM ??= other.fix.geoidSeparationM;
    fix.velNorthMps ??= other.fix.velNorthMps;
    fix.velEastMps ??= other.fix.velEastMps;
    fix.velDownMps ??= other.fix.velDownMps;
    fix.satellites ??= other.fix.satellites;
    fix.hdop ??= other.fix.hdop;
    fix.horizontalAccuracyM ??= other.fix.horizontalAccuracyM;
    fix.verticalAccuracyM ??= other.fix.verticalAccuracyM;
    fix.speedAccuracyMps ??= other.fix.speedAccuracyMps;
    if (binary.valid === null && this.timeMode.holds(fix)) fix.mode = 'held';
    this.#geoidSeparationM = fix.geoidSeparationM ?? this.#geoidSeparationM;
    if (fix.altitudeM === null && best.ellipsoidalHeightM !== null) {
      fix.geoidSeparationM = this.#geoidSeparationM;
      fix.altitudeM = best.ellipsoidalHeightM - (this.#geoidSeparationM ?? 0);
    }
    return fix;
  }
}
