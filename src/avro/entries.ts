import { dropImpossibleValues } from '../domain/bounds.ts';
import { messageOf } from '../domain/errors.ts';
import { plannedWorkProblem } from '../domain/planned-work.ts';
import type { InputRecord, Position } from '../domain/records.ts';
import { textOf } from '../kafka/tap.ts';
import { type AvroTopic, type InputTopic, kindIn, type TopicRecords } from '../kafka/topics.ts';
import type { Message } from '../kafka/transport.ts';
import type { Wire } from './wire.ts';

/** A decoded message. */
export interface Entry<Value> {
  key: string;
  offset: number;
  /** When the broker received it. */
  timestampMs: number;
  record: Value;
}

/** Small enough that heartbeats get their turn, and that decoded records die young. */
const usualSliceBytes = 2 ** 17;
const maxNameLength = 256;
/** Every constellation on every band gives under 400. */
const maxSignals = 1024;

function isOffEarth(position: Position | null | undefined): boolean {
  return !!position && (Math.abs(position.latitudeDeg) > 90 || Math.abs(position.longitudeDeg) > 360);
}

/** What Avro cannot say about a record from outside. */
export function inputProblem(record: InputRecord): string | null {
  const { device, session, sequence, epoch, site, peer } = record;
  if (device === '' || device.length > maxNameLength) return `device must have 1 to ${maxNameLength} characters`;
  if (session.length > maxNameLength) return `session must have at most ${maxNameLength} characters`;
  if (sequence < 0) return 'sequence must not be negative';
  if (Math.max(epoch?.signals.length ?? 0, peer?.signals.length ?? 0) > maxSignals)
    return `an epoch must have at most ${maxSignals} signals`;
  if (isOffEarth(epoch?.fix) || isOffEarth(site?.surveyed)) return 'a latitude or longitude is out of range';
  if (site !== null && (site.timeToleranceS <= 0 || (site.positionToleranceM ?? 1) <= 0))
    return 'a tolerance must be above 0';
  return plannedWorkProblem(record);
}

function inputOf(wire: Wire, topic: InputTopic, key: string, value: Buffer | null): InputRecord {
  if (value === null) throw new Error('the message has no value');
  const record = wire.decode(topic, value);
  // The key keeps a device's records in one partition, and so in order.
  const problem =
    inputProblem(record) ?? (record.device === key ? null : "the message's key must be the record's device");
  if (problem !== null) throw new Error(problem);
  dropImpossibleValues(record);
  record.kind = kindIn(topic);
  return record;
}

export function slicesOf(messages: Message[], sliceBytes = usualSliceBytes): Message[][] {
  const slices: Message[][] = [];
  let bytes = sliceBytes;
  for (const message of messages) {
    if (bytes >= sliceBytes) {
      slices.push([]);
      bytes = 0;
    }
    slices[slices.length - 1].push(message);
    bytes += message.value?.length ?? 0;
  }
  return slices;
}

/** A null record says that the device of that key has been retired. */
export async function entriesOf<T extends AvroTopic>(
  wire: Wire,
  topic: T,
  messages: Message[],
  reject: (message: Message, reason: string) => void,
): Promise<Entry<TopicRecords[T] | null>[]> {
  await wire.learn(topic, messages);
  const entries: Entry<TopicRecords[T] | null>[] = [];
  for (const message of messages) {
    const { offset, timestampMs, value } = message;
    const key = message.key ? textOf(message.key) : '';
    try {
      const record =
        topic === 'observables' || topic === 'telemetry'
          ? inputOf(wire, topic, key, value)
          : (message.record ?? (value && wire.decode(topic, value)));
      if (topic === 'features') message.record = record;
      entries.push({ key, offset, timestampMs, record: record as TopicRecords[T] | null });
    } catch (error) {
      reject(message, messageOf(error));
    }
  }
  return entries;
}
