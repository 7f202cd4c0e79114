// All that fixwatch asks of Kafka. Only this folder knows the client library.
import type { Topic } from './topics.ts';

export interface Place<T extends Topic = Topic> {
  topic: T;
  partition: number;
}

export const nameOf = ({ topic, partition }: Place): string => `${topic}-${partition}`;

export interface Cursor<T extends Topic = Topic> extends Place<T> {
  offset: number;
}

export interface Message {
  offset: number;
  timestampMs: number;
  key: Buffer | null;
  value: Buffer | null;
  /** Its record, once one of the detectors that share it has decoded it. */
  record?: unknown;
}

/** The messages from a cursor on. */
export interface Fetched<T extends Topic = Topic> extends Cursor<T> {
  messages: Message[];
  /** Of their batches, as the broker keeps them. */
  storedBytes: number;
  /** Where to go on. */
  next: number;
  /** The end of the partition at the time. */
  end: number;
}

export interface Outgoing {
  topic: Topic;
  /** Taken modulo the topic's partitions. Without it, the key decides as in the Java client. */
  partition?: number;
  key: string;
  value: Buffer | null;
}

export interface PollOptions {
  /** Otherwise the bytes last only until the next poll. */
  kept?: boolean;
  /** It does not wait for messages to arrive. */
  atOnce?: boolean;
}

/** One set of connections. Every call tries again until it succeeds, its patience ends or its signal aborts. */
export interface Channel {
  /** Why calls are failing now, or null. */
  readonly problem: string | null;
  exists(topic: Topic): Promise<boolean>;
  /** As they are now. */
  places<T extends Topic>(topic: T): Promise<Place<T>[]>;
  /** `at` is a time in UTC milliseconds, or one of the partition's ends. */
  offsetOf(place: Place, at: 'start' | 'end' | number): Promise<number>;
  /** From the cursor up to `end`, which is the present end unless given. */
  read(from: Cursor, end?: number): AsyncIterable<Message[]>;
  /** What has arrived at any of the cursors. Waits less than a second for it. */
  poll<T extends Topic>(cursors: Cursor<T>[], options?: PollOptions): Promise<Fetched<T>[]>;
  /** In order per partition, at least once, on all in-sync replicas. Gives an offset at or before the first message. */
  write(messages: Outgoing[]): Promise<number>;
  close(): Promise<void>;
}

export interface Commit extends Cursor {
  note: string;
}

export interface Assignment {
  places: Place[];
  /** False when another member may have held any of the places since the last assignment. */
  unbroken: boolean;
}

export interface GroupListener {
  assigned(assignment: Assignment): void;
  /** The last chance to commit before the partitions are assigned again. */
  handOver(): Promise<void>;
  failed(error: unknown): void;
}

export interface Membership {
  /** False during a rebalance, and once the group may have given up on this member. */
  holds(): boolean;
  committed(place: Place): Promise<Commit | null>;
  /** Tries once. The group refuses a member that has been replaced. */
  commit(commits: Commit[]): Promise<boolean>;
  leave(): Promise<void>;
}

export interface Transport {
  /** As other clients must spell a topic or group. */
  fullName(name: string): string;
  open(signal: AbortSignal, patienceS?: number): Channel;
  join(group: string, topics: Topic[], listener: GroupListener): Membership;
  /** On how many of the topic's partitions the group has committed. */
  committedPartitions(group: string, topic: Topic): Promise<number>;
  /** Gives those that did not exist yet. */
  createTopics(partitions: number, replicas?: number): Promise<Topic[]>;
}
