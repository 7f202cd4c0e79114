import kafkajs, { type Cluster, type PartitionMetadata } from 'kafkajs';
import { Arena } from './arena.ts';
import { compressionOf } from './codecs.ts';
import { type Answer, byLeader, byTopic, fetchFrom, leadersOf, listOffset } from './fetching.ts';
import type { Link } from './link.ts';
import { encodeBatch } from './record-batch.ts';
import { produce } from './requests.ts';
import type { Topic } from './topics.ts';
import {
  type Channel,
  type Cursor,
  type Fetched,
  type Message,
  nameOf,
  type Outgoing,
  type Place,
  type PollOptions,
} from './transport.ts';

/** What one request carries for one partition. */
interface Load extends Place {
  messages: { key: string; value: Buffer | null }[];
  bytes: number;
}

const pollWaitMs = 400;
/** Below the 1 MB that brokers and other teams' consumers take by default. */
const loadBytes = 500_000;
const partitioner = kafkajs.Partitioners.DefaultPartitioner();

export class KafkaChannel implements Channel {
  readonly #link: Link;
  readonly #prefix: string;
  readonly #counts = new Map<Topic, number>();
  readonly #partitionOfKey = new Map<string, number>();
  /** By broker. A fetch outlives a poll, so that an idle broker does not hold up a busy one. */
  #fetches = new Map<string, { settled: boolean; result: Promise<Answer> }>();
  readonly #arena = new Arena();
  /** By partition: when it last gave messages, as a count of such answers. */
  readonly #servedAt = new Map<string, number>();
  #served = 0;
  #fetchingOn: Cluster | null = null;
  #wake = (): void => {};

  constructor(link: Link) {
    this.#link = link;
    this.#prefix = link.settings.prefix;
  }

  get problem(): string | null {
    return this.#link.problem;
  }

  async exists(topic: Topic): Promise<boolean> {
    const { topicMetadata } = await this.#link.retrying((cluster) => cluster.metadata());
    return topicMetadata.some((each) => each.topic === this.#prefix + topic);
  }

  async places<T extends Topic>(topic: T): Promise<Place<T>[]> {
    const leaders = await this.#link.retrying(async (cluster) => {
      if (this.#counts.has(topic)) await cluster.refreshMetadata();
      return leadersOf(cluster, this.#prefix + topic);
    });
    this.#counts.set(topic, leaders.length);
    return leaders.map((_, partition) => ({ topic, partition }));
  }

  offsetOf(place: Place, at: 'start' | 'end' | number): Promise<number> {
    return this.#link.retrying((cluster) => listOffset(cluster, this.#prefix, place, at));
  }

  async *read(from: Cursor, end?: number): AsyncIterable<Message[]> {
    const last = end ?? (await this.offsetOf(from, 'end'));
    for (let { offset } = from; offset < last; ) {
      const [fetched] = await this.#link.retrying(async (cluster) => {
        const [[nodeId, cursors]] = await byLeader(cluster, this.#prefix, [{ ...from, offset }]);
        return (await fetchFrom(cluster, this.#prefix, nodeId, cursors, pollWaitMs, true))();
      });
      // A broker that enforces a quota answers with nothing.
      if (fetched === undefined) continue;
      offset = fetched.next;
      yield fetched.messages.filter((message) => message.offset < last);
    }
  }

  async poll<T extends Topic>(cursors: Cursor<T>[], { kept, atOnce }: PollOptions = {}): Promise<Fetched<T>[]> {
    // A broker fills its answer in the order asked, so the partitions that have waited longest come first.
    const servedAt = (place: Place): number => this.#servedAt.get(nameOf(place)) ?? 0;
    const inTurn = cursors.toSorted((one, other) => servedAt(one) - servedAt(other));
    const arrived = await this.#link.retrying(async (cluster) => {
      if (cluster !== this.#fetchingOn) this.#fetches = new Map();
      this.#fetchingOn = cluster;
      for (const [nodeId, own] of await byLeader(cluster, this.#prefix, inTurn)) {
        if (!this.#fetches.has(nodeId))
          this.#startFetch(nodeId, fetchFrom(cluster, this.#prefix, nodeId, own, atOnce ? 0 : pollWaitMs));
      }
      // Without an answer from any broker this must not succeed, or an outage would pass for a quiet fleet.
      const settled = () => [...this.#fetches].filter(([, fetch]) => fetch.settled);
      while (this.#fetches.size > 0 && settled().length === 0)
        await new Promise<void>((resolve) => (this.#wake = resolve));
      const results = settled().map(([nodeId, { result }]) => {
        this.#fetches.delete(nodeId);
        return result;
      });
      this.#arena.reset();
      const all: Fetched[] = [];
      for (const answer of await Promise.all(results)) all.push(...(await answer(kept ? undefined : this.#arena)));
      return all as Fetched<T>[];
    });
    for (const fetched of arrived) if (fetched.messages.length > 0) this.#servedAt.set(nameOf(fetched), ++this.#served);
    return arrived.filter((fetched) =>
      cursors.some(
        ({ topic, partition, offset }) =>
          topic === fetched.topic && partition === fetched.partition && offset === fetched.offset,
      ),
    );
  }

  async write(messages: Outgoing[]): Promise<number> {
    const queues = new Map<Topic, Load[][]>();
    for (const { topic, partition: given, key, value } of messages) {
      const count = this.#counts.get(topic) ?? (await this.places(topic)).length;
      const partition = given === undefined ? this.#partitionOf(topic, key, count) : given % count;
      if (!queues.has(topic))
        queues.set(
          topic,
          Array.from({ length: count }, () => []),
        );
      const queue = (queues.get(topic) as Load[][])[partition];
      const bytes = key.length + (value?.length ?? 0) + 16;
      let load = queue.at(-1);
      if (load === undefined || load.bytes + bytes > loadBytes) {
        load = { topic, partition, messages: [], bytes: 0 };
        queue.push(load);
      }
      load.messages.push({ key, value });
      load.bytes += bytes;
    }
    // One load per partition is in flight, so a retry can repeat messages but never reorder them.
    let first = Number.POSITIVE_INFINITY;
    for (let rest = [...queues.values()].flat(); ; ) {
      rest = rest.filter((queue) => queue.length > 0);
      if (rest.length === 0) return first;
      first = Math.min(first, await this.#produce(rest.map((queue) => queue.shift() as Load)));
    }
  }

  close(): Promise<void> {
    return this.#link.close();
  }

  #startFetch(nodeId: string, result: Promise<Answer>): void {
    const fetch = { settled: false, result };
    const settle = (): void => {
      fetch.settled = true;
      this.#wake();
    };
    result.then(settle, settle);
    this.#fetches.set(nodeId, fetch);
  }

  #partitionOf(topic: Topic, key: string, count: number): number {
    const name = `${count} ${key}`;
    let partition = this.#partitionOfKey.get(name);
    if (partition === undefined) {
      const partitionMetadata = Array.from(
        { length: count },
        (_, partitionId) => ({ partitionId }) as PartitionMetadata,
      );
      partition = partitioner({ topic, partitionMetadata, message: { key, value: null } });
      this.#partitionOfKey.set(name, partition);
    }
    return partition;
  }

  /** Gives the lowest offset written. A retry leaves out what a broker has already taken. */
  async #produce(loads: Load[]): Promise<number> {
    const compression = compressionOf(this.#link.settings.compression);
    const encoding = loads.map(async (load) => ({ ...load, batch: await encodeBatch(load.messages, compression) }));
    const unsent = new Set(await Promise.all(encoding));
    const offsets: number[] = [];
    await this.#link.retrying(async (cluster) => {
      const sends = [...(await byLeader(cluster, this.#prefix, [...unsent]))].map(async ([nodeId, own]) => {
        const broker = await cluster.findBroker({ nodeId });
        offsets.push(
          ...(await produce(
            broker,
            byTopic(this.#prefix, own, (load) => load),
          )),
        );
        for (const load of own) unsent.delete(load);
      });
      await Promise.allSettled(sends);
      await Promise.all(sends);
    });
    return Math.min(...offsets);
  }
}
