import { type Fix, type Navigation, newInputRecord } from '../../domain/records.ts';
import { reorderS } from '../../domain/time.ts';
import type { ReaderContext } from '../format.ts';
import { ReceiverClock, type TimeScale } from './clock.ts';
import { type Draft, type FixDraft, newDraft } from './draft.ts';
import { TimeMode } from './fixes.ts';
import { apartS, MessageClocks, rank } from './message-clocks.ts';
import { SignalMerger } from './signals.ts';

/** Far above any real epoch. It bounds the memory of a feed whose time stands still. */
const maxMessagesPerEpoch = 512;
const longestBurstS = 0.9;
/** A feed whose messages were out of order within this many epochs is expected to stay so. */
const disorderEpochs = 10;
/** Epochs stop waiting for late messages once this many have needed none. */
const lagEpochs = 100;

/**
 * Gathers the messages of one epoch, in any mix of protocols, into one record.
 * A mapping asks for the draft that its message belongs to, and writes into it.
 */
export class EpochAssembler {
  readonly context: ReaderContext;
  readonly device: string;
  readonly clock: ReceiverClock;
  readonly timeMode = new TimeMode();
  readonly #clocks = new MessageClocks();
  readonly #merger = new SignalMerger();
  /** The one that the last message went into. */
  #draft = newDraft();
  /** The open epochs in the order of time: several only while some messages come `#lagS` after the others. */
  #open = [this.#draft];
  #lagS = 0;
  /** The newest epoch with a time, open or not. */
  #latest: Draft | null = null;
  #emitted: Draft | null = null;
  #epochs = 0;
  #lateAt = 0;
  /** A feed may show its disorder from its first few epochs on. */
  #wentBackAt = 3 - disorderEpochs;
  #geoidSeparationM: number | null = null;
  #timeS = 0;
  /** The last epoch was closed because the link went quiet. */
  #closedEarly = false;
  #quietMeansComplete = true;
  #restarted = false;
  /** The feed has raw measurements in the receiver's own protocol. */
  hasNativeMeasurements = false;
  /** Sees each epoch with its fix, before its signals are merged. */
  onClose: ((draft: Draft) => void) | null = null;

  constructor(context: ReaderContext, device = context.device) {
    this.device = device;
    this.context = context;
    this.clock = new ReceiverClock(context.nearTimeMs);
  }

  /** For a message that carries a time. Another time begins the next epoch. */
  at(message: string, scale: TimeScale, givenS: number, ownRank: number = rank.fix): Draft {
    const givenUtcS = this.clock.asUtcS(scale, givenS);
    const { offsetS, wentBack } = this.#clocks.read(message, givenUtcS, ownRank, this.#latest);
    if (offsetS !== 0 || this.#latest?.stray)
      this.context.warn('its messages tell different times; one clock is followed, and the others are set by it');
    if (offsetS !== 0 && ownRank === rank.withoutFix) return this.#leaveOut('message on another clock, without a fix');
    if (this.#latest?.stray) this.close();
    const [timeS, utcS] = [givenS - offsetS, givenUtcS - offsetS];
    if (this.#followsItsEpoch(message, scale, timeS)) {
      this.#quietMeansComplete = false;
      return this.#leaveOut('message after the end of its epoch');
    }
    this.#closedEarly = false;
    const belongs = this.clock.matches(this.#draft.time, scale, timeS) ?? this.count(message) === 0;
    if (!belongs && !this.#turnTo(scale, timeS, utcS, wentBack))
      return this.#leaveOut('message after the end of its epoch');
    const draft = this.join(message);
    draft.time[scale] ??= timeS;
    draft.utcS ??= utcS;
    this.#latest = this.#open[this.#open.length - 1];
    // What such a message says of the date must not reach the epoch.
    return offsetS === 0 ? draft : { ...draft, time: { ...draft.time } };
  }

  /** For a message without a time. Where nothing has one, a message that comes again begins the next epoch. */
  current(message: string): Draft {
    if (this.#draft.utcS === null && this.count(message) > 0) this.close();
    return this.join(message);
  }

  /** The time since the open epoch's first message arrived. Zero in a file. */
  get openForS(): number {
    return (this.context.arrival?.monotonicS ?? 0) - (this.#draft.arrival?.monotonicS ?? 0);
  }

  /** Whether a message has come again with no other timed one so far. */
  isSoleClock(message: string): boolean {
    return this.#clocks.isSole(message);
  }

  /** How often the open epoch has had this message. */
  count(message: string): number {
    let count = 0;
    for (const each of this.#draft.messages) if (each === message) count++;
    return count;
  }

  /** For a message with all of an epoch's raw measurements, which replace any from RTCM. */
  beginNativeMeasurements(draft: Draft, message: string): void {
    this.hasNativeMeasurements = true;
    draft.reports.set(message, true);
    draft.measured.length = 0;
  }

  corrupt(): void {
    this.#draft.corruptFrames++;
  }

  /** The receiver says that it has started anew. */
  restart(): void {
    if (this.#draft.utcS !== null) this.close();
    this.#clocks.forget();
    this.#latest = null;
    this.#restarted = this.#epochs > 0 || this.context.arrival !== null;
  }

  locate(satellite: string, elevationDeg: number | null, azimuthDeg: number | null): void {
    this.#merger.locate(satellite, elevationDeg, azimuthDeg, this.#timeS);
  }

  emit(navigation: Navigation): void {
    this.context.emit(newInputRecord({ device: this.device, navigation }));
  }

  /** A pause can also fall inside an epoch, so it closes one only after the message that usually comes last. */
  idle(): void {
    const last = this.#draft.messages.at(-1);
    if (!this.#quietMeansComplete || this.#lagS > 0 || !last || last !== this.#emitted?.messages.at(-1)) return;
    this.close();
    this.#closedEarly = true;
  }

  close(): void {
    for (const draft of this.#open) this.#finish(draft);
    this.#draft = newDraft();
    this.#open = [this.#draft];
  }

  /** For a message that belongs to the open epoch, whatever that already holds. */
  join(message: string): Draft {
    if (this.#draft.messages.length >= maxMessagesPerEpoch) this.close();
    if (this.#draft.messages.push(message) === 1) this.#draft.arrival = this.context.arrival;
    return this.#draft;
  }

  #leaveOut(reason: string): Draft {
    this.context.reject(reason);
    return newDraft();
  }

  /** Makes the epoch of that time the one at hand. False if the message is late, and its epoch has been emitted. */
  #turnTo(scale: TimeScale, timeS: number, utcS: number, wentBack: boolean): boolean {
    const open = this.#open;
    const behindS = apartS(open[open.length - 1].utcS ?? utcS, utcS);
    let late = behindS > 0 && behindS <= reorderS;
    if (late && wentBack) {
      // Once, it may be a clock that is set back, which is for the timeline to tell.
      late = this.#epochs - this.#wentBackAt < disorderEpochs;
      this.#wentBackAt = this.#epochs;
    } else if (late) {
      this.#lagS = Math.max(this.#lagS, behindS);
      this.#lateAt = this.#epochs;
    }
    this.#clocks.agreeOn(utcS);
    if (!late && this.#lagS === 0) {
      this.close();
      return true;
    }
    const same = late || behindS <= 0 ? open.find(({ time }) => this.clock.matches(time, scale, timeS)) : undefined;
    if (same === undefined && late && apartS(utcS, this.#emitted?.utcS ?? utcS - 1) < 0.03) return false;
    this.#draft = same ?? newDraft();
    if (same !== undefined) return true;
    if (this.#epochs - this.#lateAt > lagEpochs) this.#lagS = 0;
    const isDue = ({ utcS: openS }: Draft): boolean =>
      openS === null || behindS > 0 || this.#lagS === 0 || apartS(utcS, openS) > this.#lagS + 0.03;
    while (!late && open.length > 0 && isDue(open[0])) this.#finish(open.shift() as Draft);
    open.splice(open.findLastIndex(({ utcS: openS }) => apartS(utcS, openS ?? utcS) >= 0) + 1, 0, this.#draft);
    if (open.length > maxMessagesPerEpoch && open[0] !== this.#draft) this.#finish(open.shift() as Draft);
    return true;
  }

  #finish(draft: Draft): void {
    if (draft.messages.length === 0) return;
    if (draft.stray) {
      this.#latest = this.#emitted;
      this.context.reject('epoch on another clock');
      return;
    }
    const { epoch, arrival } = draft;
    this.#emitted = draft;
    this.#epochs++;
    const valid = draft.binaryFix.valid ?? draft.textFix.valid;
    epoch.fixLost = valid === false;
    epoch.fix = valid === false ? null : this.#mergeFixes(draft.binaryFix, draft.textFix);
    epoch.restarted = this.#restarted;
    this.#restarted = false;
    this.onClose?.(draft);

    if (arrival !== null && !this.clock.dated) this.clock.nearMs = arrival.receivedAtMs;
    const gnssTimeMs = this.clock.resolve(draft.time, epoch);
    this.#timeS = gnssTimeMs === null ? (epoch.timeOfDayS ?? this.#timeS) : gnssTimeMs / 1000;
    this.#merger.merge(draft, this.#timeS);
    this.context.emit(newInputRecord({ device: this.device, gnssTimeMs, epoch, ...arrival }));
  }

  /** A message that the closed epoch already had, and that comes a second later, is from a clock that stands still. */
  #followsItsEpoch(message: string, scale: TimeScale, timeS: number): boolean {
    const closed = this.#emitted;
    if (!this.#closedEarly || closed === null || !this.clock.matches(closed.time, scale, timeS)) return false;
    const sinceS = (this.context.arrival?.monotonicS ?? 0) - (closed.arrival?.monotonicS ?? 0);
    return !closed.messages.includes(message) || sinceS < longestBurstS;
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
