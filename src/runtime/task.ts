import type { Entry } from '../avro/entries.ts';
import type { Outputs } from '../domain/outputs.ts';
import type { AvroTopic, TopicRecords } from '../kafka/topics.ts';
import type { Place } from '../kafka/transport.ts';
import type { StatefulStage } from '../store/saved-state.ts';

/** Sees what a worker has worked out, but not what it works out again after a restart. */
export type Observe = (outputs: Partial<Pick<Outputs, 'judged' | 'alerts'>>) => void;

export type Written = <T extends AvroTopic>(topic: T) => AsyncIterable<Entry<TopicRecords[T] | null>>;

/** What a task has of its partition. */
export interface Out {
  /** The outputs of these entries were written before a restart; they only rebuild the state. */
  readonly replaying: boolean;
  /** Aborts when the partition goes to another worker. */
  readonly lost: AbortSignal;
  /** To the partition of its own number, or else to that of the key. */
  emit<T extends AvroTopic>(topic: T, key: string, record: TopicRecords[T] | null, byKey?: boolean): void;
  /** False for a topic that the cluster lacks. What is emitted to it is dropped. */
  hasTopic(topic: AvroTopic): boolean;
  observe: Observe;
  /** The key's state has changed with no input. */
  noteChange(key: string): void;
}

/** The work on one partition. Its state and outputs follow from the entries alone, however they are batched. */
export interface Task<Value = unknown> {
  stages: StatefulStage[];
  /** Drops entries, or gives a null record in the place of one, which retires its device. */
  admit?(entries: Entry<Value>[]): Iterable<Entry<Value | null>>;
  process(entries: Entry<Value>[]): void | Promise<void>;
  /** Time passes, with the partition read to its end. A time-out is emitted into it, and acts when it is read back. */
  tick?(elapsedS: number): void;
  /** Some snapshots were lost. `written` gives the records so far in a topic's partition of this number. */
  recover?(written: Written): Promise<void>;
  /** True while a key's state is too large to be worth saving. */
  isSwollen?(key: string): boolean;
  /** For an outward task with a backlog: sees each waiting entry once, and may act on some out of turn. */
  overtake?(waiting: Entry<Value>[]): Promise<boolean>;
}

/** What one consumer group does. */
export interface Role<T extends AvroTopic = AvroTopic> {
  group: string;
  reads: T[];
  writes: AvroTopic[];
  /** The topics in which it passes a device's retirement on. */
  retiresIn?: AvroTopic[];
  /** Its state belongs to the whole partition, and not to each key. */
  fleetWide?: boolean;
  /** How much input it takes before the process's other work has its turn. */
  sliceBytes?: number;
  /** It is one of many on its topic, with little state. It shares its reads with them, and saves in larger parts. */
  oneOfMany?: boolean;
  /** It acts outside Kafka: it commits after this many entries, and a new group leaves old ones alone. */
  outward?: { entriesPerCommit: number };
  start(place: Place<T>, out: Out): Task<TopicRecords[T]>;
}
