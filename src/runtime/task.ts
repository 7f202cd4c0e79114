import type { Entry } from '../avro/entries.ts';
import type { AvroTopic, TopicRecords } from '../kafka/topics.ts';
import type { Place } from '../kafka/transport.ts';
import type { StatefulStage } from '../store/saved-state.ts';

/** Takes a task's records for the partition of its own number in each topic. */
export interface Out {
  /** The outputs of these entries were written before a restart; they only rebuild the state. */
  readonly replaying: boolean;
  emit<T extends AvroTopic>(topic: T, key: string, record: TopicRecords[T] | null): void;
}

/** The work on one partition. Its state and outputs follow from the entries alone, however they are batched. */
export interface Task<Value = unknown> {
  stages: StatefulStage[];
  process(entries: Entry<Value>[], out: Out): void | Promise<void>;
  /** Time passes, with the partition read to its end. A time-out is emitted into it, and acts when it is read back. */
  tick?(elapsedS: number, out: Out): void;
  /** True while a key's state is too large to be worth saving. */
  isSwollen?(key: string): boolean;
}

/** What one consumer group does. */
export interface Role<T extends AvroTopic = AvroTopic> {
  group: string;
  reads: T[];
  writes: AvroTopic[];
  /** Its state belongs to the whole partition, and not to each key. */
  fleetWide?: boolean;
  /** It acts outside Kafka: each entry is committed before the next, and a new group leaves old ones alone. */
  outward?: boolean;
  /** `lost` aborts when the partition goes to another worker. */
  start(place: Place<T>, lost: AbortSignal): Task<TopicRecords[T]>;
}
