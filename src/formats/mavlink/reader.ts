import type { Reader, ReaderContext } from '../format.ts';
import { badChecksum, needsMore } from '../framer.ts';
import { newCursor } from '../vehicle/fields.ts';
import { messageReader } from '../vehicle/message-stream.ts';
import { type MessageName, measureFrame, nameOf, payloadOffset, sequenceOffset, stampBytes } from './frames.ts';
import { isAutopilot, storeMissionItem } from './messages.ts';
import { type Message, Vehicle } from './vehicle.ts';

/** The longest message that is read, HIGHRES_IMU, has 63 bytes. */
const payloadBytes = 64;
const leapMs = 1000;
const groundStationId = 255;

/** Sorts messages by system id, of which one byte allows 255 on a link. */
class Link {
  readonly #context: ReaderContext;
  readonly #vehicles = new Map<number, Vehicle>();
  /** By system and component id: what its heartbeat says, 1 for an autopilot and -1 for anything else. */
  readonly #roles = new Map<number, Int8Array>();
  #hasGps = false;

  constructor(context: ReaderContext) {
    this.#context = context;
  }

  take(message: Message, system: number, component: number): void {
    const { name, payload } = message;
    if (name === 'HEARTBEAT') {
      const roles = this.#roles.get(system) ?? new Int8Array(256);
      roles[component] = isAutopilot(payload) ? 1 : -1;
      this.#roles.set(system, roles);
    }
    const role = this.#roles.get(system)?.[component] ?? 0;
    const fromVehicle = role === 0 ? component <= 1 && system !== groundStationId : role === 1;
    if (name === 'MISSION_ITEM' || name === 'MISSION_ITEM_INT') {
      const vehicle = this.#vehicle(fromVehicle ? system : payload.getUint8(32));
      storeMissionItem(payload, name === 'MISSION_ITEM_INT', vehicle.state);
    } else if (fromVehicle || (name === 'GPS_RAW_INT' && role === 0 && !this.#roles.get(system)?.includes(1))) {
      this.#context.saw(name);
      this.#hasGps ||= name === 'GPS_RAW_INT' || name === 'GPS2_RAW';
      this.#vehicle(system).take(message);
    }
  }

  end(): void {
    for (const vehicle of this.#vehicles.values()) vehicle.end();
    if (!this.#hasGps) this.#context.warn('there is no GNSS data: no vehicle sent GPS_RAW_INT');
  }

  #vehicle(system: number): Vehicle {
    const vehicle = this.#vehicles.get(system) ?? new Vehicle(this.#context, system);
    this.#vehicles.set(system, vehicle);
    return vehicle;
  }
}

/** `stamped` is true for a .tlog. */
export function mavlinkReader(context: ReaderContext, stamped: boolean): Reader {
  const link = new Link(context);
  const cursor = newCursor();
  const padded = new Uint8Array(payloadBytes);
  const payload = new DataView(padded.buffer);
  const lead = stamped ? stampBytes : 0;
  let inStep = true;
  let cut = false;
  let receivedAtMs: number | null = null;

  function stampMs(at: number): number | null {
    const timeMs = (cursor.view.getUint32(at) * 2 ** 32 + cursor.view.getUint32(at + 4)) / 1000;
    return timeMs > 0 && timeMs < Date.UTC(2200, 0) ? timeMs : null;
  }

  function isLeap(timeMs: number | null): boolean {
    return receivedAtMs !== null && !(timeMs !== null && Math.abs(timeMs - receivedAtMs) < leapMs);
  }

  /** No checksum covers a stamp, so a leap counts only if the next stamp does not take it back. False to wait for it. */
  function takeStamp(at: number, nextAt: number, last: boolean): boolean {
    const timeMs = stampMs(at);
    const hasNext = nextAt + stampBytes <= cursor.view.byteLength;
    if (isLeap(timeMs) && !hasNext && !last) return false;
    if (!isLeap(timeMs) || !hasNext || isLeap(stampMs(nextAt))) receivedAtMs = timeMs ?? receivedAtMs;
    return true;
  }

  function deliver(name: MessageName, bytes: Buffer, start: number): void {
    const [from, ids] = [start + payloadOffset(bytes, start), start + sequenceOffset(bytes, start)];
    for (let index = 0; index < payloadBytes; index++)
      padded[index] = index < bytes[start + 1] ? bytes[from + index] : 0;
    const timeS = receivedAtMs === null ? (context.arrival?.monotonicS ?? null) : receivedAtMs / 1000;
    link.take({ name, payload, receivedAtMs, timeS, sequence: bytes[ids] }, bytes[ids + 1], bytes[ids + 2]);
  }

  function take(bytes: Buffer, at: number, last: boolean): number {
    const start = at + lead;
    const length = start < bytes.length ? measureFrame(bytes, start) : needsMore;
    if (length === needsMore && !last) return 0;
    if (length <= 0) {
      if (length === needsMore) cut ||= inStep;
      else if (length === badChecksum || inStep) context.reject('corrupt MAVLink frame');
      inStep = false;
      return 1;
    }
    if (stamped && !takeStamp(at, start + length, last)) return 0;
    inStep = true;
    cut = false;
    const name = nameOf(bytes, start);
    if (name !== undefined) deliver(name, bytes, start);
    return lead + length;
  }

  return messageReader(cursor, {
    take,
    end(): void {
      link.end();
      if (cut) context.warn('the data is truncated in its last frame');
    },
  });
}
