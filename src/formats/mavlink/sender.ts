import { distanceM } from '../../domain/geodesy.ts';
import { type Fix, type InputRecord, newInputRecord } from '../../domain/records.ts';

/** Messages of one vehicle are stamped and delivered out of order by less than this. */
const sameClockS = 3;
/** A sender at 1 Hz has spoken again within this time, if it is still there. */
const takeOverS = 1.5;
const maxHeld = 512;
/** Further than a fix scatters, or than two vehicles that start together need to be told apart. */
const elsewhereM = 50;
/** The senders must take turns this often, with pauses no longer than this. */
const turnsForClash = 3;
const turnPauseS = 10;
const reportEveryS = 2;

/** When and in which place of its sender's count a message came. */
export interface Arrival {
  /** Null for a file of bare frames. */
  timeS: number | null;
  sequence: number;
}

interface Clock {
  uptimeS: number;
  arrivalS: number | null;
}

function elapsedS(clock: Clock, { timeS }: Arrival): number {
  return timeS === null || clock.arrivalS === null ? 0 : Math.max(0, timeS - clock.arrivalS);
}

function fits(clock: Clock | null, uptimeS: number, arrival: Arrival): boolean {
  if (clock === null) return false;
  const stepS = uptimeS - clock.uptimeS;
  return stepS > -sameClockS && stepS < elapsedS(clock, arrival) + sameClockS;
}

/**
 * Follows one sender under a system id. Records on another boot clock, or fixes from elsewhere that are out of
 * sequence, are held back: they are a reboot or a jump if the sender stays quiet, and a second vehicle's if it goes on.
 */
export class Sender {
  readonly #emit: (record: InputRecord) => void;
  readonly #discard: (count: number) => void;
  #clock: Clock | null = null;
  #otherClock: Clock | null = null;
  #last: { fix: Fix; uptimeS: number; sequence: number; sequenceStep: number } | null = null;
  #offClock: InputRecord[] = [];
  #offTrack: InputRecord[] = [];
  #turns = 0;
  #turnAtS = 0;
  #reportAtS = 0;

  constructor(emit: (record: InputRecord) => void, discard: (count: number) => void) {
    this.#emit = emit;
    this.#discard = discard;
  }

  /** For a message that has no boot time of its own. */
  uptimeAt(arrival: Arrival): number | null {
    const clock = this.#offClock.length > 0 && !this.#isClashing() ? this.#otherClock : this.#clock;
    return clock === null ? null : clock.uptimeS + elapsedS(clock, arrival);
  }

  /** Whether a time that may count from anything is on a boot clock that has been seen. */
  isBootTime(timeS: number, arrival: Arrival): boolean {
    return fits(this.#clock, timeS, arrival) || fits(this.#otherClock, timeS, arrival);
  }

  /** Whether the vehicle has been quiet for long enough to have rebooted. */
  hasPaused(arrival: Arrival): boolean {
    return this.#clock !== null && elapsedS(this.#clock, arrival) > sameClockS;
  }

  /** For when the clock so far turns out not to have been the boot clock. */
  forgetClock(): void {
    this.#clock = null;
    this.#otherClock = null;
  }

  /** `timed` says that the record's uptime was read from its message. A record with no content only moves the clock. */
  offer(record: InputRecord, timed: boolean, arrival: Arrival): void {
    const { uptimeS } = record;
    if (uptimeS === null) this.#release(record);
    else if (this.#clock === null || fits(this.#clock, uptimeS, arrival)) {
      if (timed) this.#follow(record, { uptimeS, arrivalS: arrival.timeS });
      this.#checkPlace(record, uptimeS, arrival);
    } else this.#holdOffClock(record, uptimeS, timed, arrival);
  }

  end(): void {
    for (const record of this.#isClashing() ? [] : [...this.#offTrack, ...this.#offClock]) this.#release(record);
  }

  #isClashing(): boolean {
    return this.#turns >= turnsForClash && Math.abs((this.#clock?.uptimeS ?? 0) - this.#turnAtS) < turnPauseS;
  }

  #release(record: InputRecord): void {
    if (record.epoch !== null || record.sample !== null) this.#emit(record);
  }

  #follow(record: InputRecord, reading: Clock): void {
    if (this.#clock === null || reading.uptimeS > this.#clock.uptimeS) this.#clock = reading;
    this.#dropRival(this.#offClock, record, reading.uptimeS);
  }

  #holdOffClock(record: InputRecord, uptimeS: number, timed: boolean, arrival: Arrival): void {
    const held = this.#offClock;
    if (timed) this.#otherClock = { uptimeS, arrivalS: arrival.timeS };
    held.push(record);
    const quietS = Math.max(elapsedS(this.#clock as Clock, arrival), uptimeS - (held[0].uptimeS as number));
    if (held.length < maxHeld && quietS < (this.#isClashing() ? turnPauseS : takeOverS)) return;
    this.#clock = this.#otherClock;
    this.#otherClock = null;
    this.#last = null;
    this.#turns = 0;
    for (const each of [...this.#offTrack.splice(0), ...held.splice(0)]) this.#release(each);
  }

  #checkPlace(record: InputRecord, uptimeS: number, { sequence }: Arrival): void {
    const [fix, last, held] = [record.epoch?.fix, this.#last, this.#offTrack];
    if (!fix) {
      this.#release(record);
      return;
    }
    const sequenceStep = last === null ? Number.NaN : (sequence - last.sequence) & 255;
    const speedMps = Math.hypot(fix.velNorthMps ?? 0, fix.velEastMps ?? 0);
    if (last === null || distanceM(last.fix, fix) < elsewhereM + speedMps * Math.abs(uptimeS - last.uptimeS)) {
      this.#dropRival(held, record, uptimeS);
    } else {
      const inSequence = Math.abs(sequenceStep - last.sequenceStep) <= last.sequenceStep / 3 && !this.#isClashing();
      if (!inSequence && uptimeS - last.uptimeS < takeOverS && held.length < maxHeld) {
        held.push(record);
        return;
      }
      for (const each of held.splice(0)) this.#release(each);
    }
    this.#last = { fix, uptimeS, sequence, sequenceStep };
    this.#release(record);
  }

  /** The sender went on, so what was held came from another. */
  #dropRival(held: InputRecord[], { device, receivedAtMs }: InputRecord, uptimeS: number): void {
    if (held.length === 0) return;
    this.#discard(held.splice(0).length);
    this.#turns = Math.abs(uptimeS - this.#turnAtS) < turnPauseS ? this.#turns + 1 : 1;
    this.#turnAtS = uptimeS;
    if (this.#turns < turnsForClash || (this.#turns > turnsForClash && uptimeS < this.#reportAtS)) return;
    this.#reportAtS = uptimeS + reportEveryS;
    this.#emit(newInputRecord({ device, kind: 'vehicle', uptimeS, receivedAtMs, control: 'clash' }));
  }
}
