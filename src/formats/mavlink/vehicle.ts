import { type InputRecord, newInputRecord } from '../../domain/records.ts';
import type { ReaderContext } from '../format.ts';
import { OtherReceiver } from '../vehicle/other-receiver.ts';
import type { MessageName } from './frames.ts';
import { gpsEpoch, newVehicleState, sampleMessages } from './messages.ts';
import { type Arrival, Sender } from './sender.ts';

/** A `time_usec` past September 2001 counts from 1970; no vehicle stays up that long. */
const unixFromS = 1e9;
/** A receiver is gone when the other has sent this many messages alone. */
const quietAfter = 15;

export interface Message extends Arrival {
  name: MessageName;
  /** Filled up with the zeros that MAVLink 2 cuts off. */
  payload: DataView;
  receivedAtMs: number | null;
}

function timeUsecS(payload: DataView): number {
  return (payload.getUint32(4, true) * 2 ** 32 + payload.getUint32(0, true)) / 1e6;
}

/** Turns the messages of one system id into records. */
export class Vehicle {
  readonly state = newVehicleState();
  readonly #device: string;
  readonly #sender: Sender;
  #hasBootClock = false;
  readonly #other = new OtherReceiver();
  /** Of each receiver. */
  readonly #lastFixes = [0, 1].map(() => ({ timeS: 0, latitude: 0, longitude: 0, fixed: false }));
  /** Messages of each receiver since the other's last. */
  #unanswered = [0, 0];

  constructor(context: ReaderContext, systemId: number) {
    this.#device = `${context.device}/${systemId}`;
    this.#sender = new Sender(
      (record) => context.emit(record),
      (count) => context.reject('second sender under one system id', count),
    );
  }

  take(message: Message): void {
    const { name, payload } = message;
    const record = newInputRecord({ device: this.#device, kind: 'vehicle', receivedAtMs: message.receivedAtMs });
    if (name === 'GPS_RAW_INT' || name === 'GPS2_RAW') this.#gps(record, message, Number(name === 'GPS2_RAW'));
    else if (name === 'SYSTEM_TIME') this.#atBootMs(record, payload.getUint32(8, true), message);
    else {
      const reading = sampleMessages[name];
      record.sample = reading?.read(payload, this.state) ?? null;
      if (reading?.time === 'bootMs') this.#atBootMs(record, payload.getUint32(0, true), message);
      else if (record.sample !== null) this.#at(record, reading?.time === 'us' ? timeUsecS(payload) : 0, message);
    }
  }

  end(): void {
    this.#sender.end();
  }

  /** No message says which receiver is in use. An autopilot turns to the second when the first has no fix. */
  #inUse(): number {
    const [first, second] = this.#lastFixes.map(
      ({ fixed }, receiver) => fixed && this.#unanswered[1 - receiver] < quietAfter,
    );
    return Number(second && !first);
  }

  #gps(record: InputRecord, message: Message, receiver: number): void {
    const { payload } = message;
    const [timeS, latitude, longitude] = [timeUsecS(payload), payload.getInt32(8, true), payload.getInt32(12, true)];
    const last = this.#lastFixes[receiver];
    this.#unanswered = this.#unanswered.map((count, index) => (index === receiver ? count + 1 : 0));
    // A stream that is faster than the receiver repeats its fix.
    const repeated = timeS > 0 && timeS === last.timeS && latitude === last.latitude && longitude === last.longitude;
    const epoch = gpsEpoch(payload, this.state, receiver);
    this.#lastFixes[receiver] = { timeS, latitude, longitude, fixed: !epoch.fixLost };
    if (repeated && !epoch.fixLost) {
      this.state.healths[receiver] = epoch.health;
      return;
    }
    const nowS = this.#sender.uptimeAt(message) ?? message.timeS ?? 0;
    if (receiver !== this.#inUse()) {
      this.#other.offer(nowS, epoch);
      return;
    }
    this.#other.attach(nowS, epoch);
    record.epoch = epoch;
    if (timeS >= unixFromS && !repeated) record.gnssTimeMs = Math.round(timeS * 1e6) / 1000;
    // Without a fix, ArduPilot leaves the time at that of the last one.
    const stale = timeS === last.timeS || (record.epoch.fixLost && this.#hasBootClock);
    // After a pause, having no fix may be a reboot, which only the boot clock can tell.
    if (record.epoch.fixLost && this.#hasBootClock && this.#sender.hasPaused(message)) return;
    this.#at(record, stale ? 0 : timeS, message);
  }

  #atBootMs(record: InputRecord, timeMs: number, message: Message): void {
    if (timeMs > 0 && !this.#hasBootClock) {
      this.#sender.forgetClock();
      this.#hasBootClock = true;
    }
    record.uptimeS = timeMs > 0 ? timeMs / 1000 : this.#sender.uptimeAt(message);
    this.#sender.offer(record, timeMs > 0, message);
  }

  /** Old firmware lets `time_usec` wrap or drift, so it counts only where it agrees with `time_boot_ms`. */
  #at(record: InputRecord, timeS: number, message: Message): void {
    const mayHaveRebooted = record.epoch !== null && this.#sender.hasPaused(message);
    const agrees = !this.#hasBootClock || mayHaveRebooted || this.#sender.isBootTime(timeS, message);
    const timed = agrees && timeS > 0 && timeS < unixFromS;
    record.uptimeS = timed ? timeS : this.#sender.uptimeAt(message);
    this.#sender.offer(record, timed, message);
  }
}
