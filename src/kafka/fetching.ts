import type { Cluster } from 'kafkajs';
import type { Arena } from './arena.ts';
import { hasNamed } from './internals.ts';
import { errorType } from './link.ts';
import { decodeBatches } from './record-batch.ts';
import { type FetchedPartition, fetchBatches, type TopicPart } from './requests.ts';
import { layouts, type Topic } from './topics.ts';
import type { Cursor, Fetched, Place } from './transport.ts';

/** The back-pressure: no more than this, compressed, is read from a broker before it has been dealt with. */
const fetchBytes = 4 * 2 ** 20;
const partitionBytes = 2 ** 20;
/** Little enough to die young, also as frames that wait for every detector, or as statuses, which unpack to much more. */
const smallBytes = 2 ** 18;

/** The partitions as Kafka's requests want them. */
export function byTopic<Item extends Place, Entry>(
  prefix: string,
  items: Item[],
  entry: (item: Item) => Entry,
): TopicPart<Entry>[] {
  return [...new Set(items.map(({ topic }) => topic))].map((topic) => ({
    topic: prefix + topic,
    partitions: items.filter((item) => item.topic === topic).map(entry),
  }));
}

export async function leadersOf(cluster: Cluster, topic: string): Promise<number[]> {
  const isUnknown = (): boolean => cluster.findTopicPartitionMetadata(topic).length === 0;
  // A client that has named no topic asks about all of the cluster's, each time.
  if (!hasNamed(cluster, topic) || isUnknown()) await cluster.addTargetTopic(topic);
  // kafkajs gives the answer of a request that was already under way, and so did not name this topic.
  if (isUnknown()) await cluster.refreshMetadata();
  const leaders: number[] = [];
  for (const { partitionId, leader } of cluster.findTopicPartitionMetadata(topic)) leaders[partitionId] = leader;
  if (leaders.length === 0) throw new Error(`the topic ${topic} has no partitions yet`);
  return leaders;
}

export async function byLeader<Item extends Place>(
  cluster: Cluster,
  prefix: string,
  items: Item[],
): Promise<Map<string, Item[]>> {
  const nodes = new Map<string, Item[]>();
  for (const topic of new Set(items.map((item) => item.topic))) {
    const leaders = await leadersOf(cluster, prefix + topic);
    for (const item of items.filter((each) => each.topic === topic)) {
      const nodeId = String(leaders[item.partition]);
      nodes.set(nodeId, [...(nodes.get(nodeId) ?? []), item]);
    }
  }
  return nodes;
}

export async function listOffset(
  cluster: Cluster,
  prefix: string,
  place: Place,
  at: 'start' | 'end' | number,
): Promise<number> {
  const topic = prefix + place.topic;
  await leadersOf(cluster, topic);
  const when = typeof at === 'number' ? { fromTimestamp: at } : { fromBeginning: at === 'start' };
  const [{ partitions }] = await cluster.fetchTopicsOffset([
    { topic, partitions: [{ partition: place.partition }], ...when },
  ]);
  const offset = Number(partitions[0].offset);
  return offset < 0 && at !== 'end' ? listOffset(cluster, prefix, place, 'end') : offset;
}

/** A cursor that retention has overtaken, or that a lost log has left ahead, moves to the nearest message. */
async function clamped<T extends Topic>(cluster: Cluster, prefix: string, cursors: Cursor<T>[]): Promise<Fetched<T>[]> {
  const moved: Fetched<T>[] = [];
  for (const cursor of cursors) {
    const start = await listOffset(cluster, prefix, cursor, 'start');
    const end = await listOffset(cluster, prefix, cursor, 'end');
    moved.push({ ...cursor, messages: [], storedBytes: 0, next: Math.min(end, Math.max(start, cursor.offset)), end });
  }
  return moved;
}

async function fetchedOf<T extends Topic>(
  cursor: Cursor<T>,
  { batches, end }: FetchedPartition,
  leading: boolean,
  arena?: Arena,
): Promise<Fetched<T>> {
  const { messages, storedBytes, next } = await decodeBatches(batches, cursor.offset, arena);
  // The first partition with data always gets a whole batch, so this is one that compaction has emptied.
  const emptied = next === cursor.offset && next < end && leading && layouts[cursor.topic].keepDays === null;
  return { ...cursor, messages, storedBytes, next: next + Number(emptied), end };
}

/** Decodes a broker's answer. */
export type Answer<T extends Topic = Topic> = (arena?: Arena) => Promise<Fetched<T>[]>;

export async function fetchFrom<T extends Topic>(
  cluster: Cluster,
  prefix: string,
  nodeId: string,
  cursors: Cursor<T>[],
  maxWaitTime: number,
  inSmallParts = false,
): Promise<Answer<T>> {
  const broker = await cluster.findBroker({ nodeId });
  const maxBytes = cursors.length === 1 ? fetchBytes : partitionBytes;
  const small = inSmallParts || cursors[0].topic === 'features' || cursors[0].topic === 'status';
  const topics = byTopic(prefix, cursors, ({ partition, offset }) => ({
    partition,
    fetchOffset: String(offset),
    maxBytes,
  }));
  let responses: { topicName: string; partitions: FetchedPartition[] }[];
  try {
    responses = await fetchBatches(broker, topics, {
      maxWaitTime,
      maxBytes: small ? smallBytes : fetchBytes,
    });
  } catch (error) {
    const outOfRange =
      errorType(error) === 'OFFSET_OUT_OF_RANGE' || (error as Error).name === 'KafkaJSOffsetOutOfRange';
    if (outOfRange) return () => clamped(cluster, prefix, cursors);
    throw error;
  }
  return async (arena) => {
    let leading = true;
    const all: Fetched<T>[] = [];
    for (const { topicName, partitions } of responses) {
      for (const raw of partitions) {
        const cursor = cursors.find(
          ({ topic, partition }) => partition === raw.partition && prefix + topic === topicName,
        ) as Cursor<T>;
        all.push(await fetchedOf(cursor, raw, leading, arena));
        leading &&= cursor.offset >= raw.end;
      }
    }
    return all;
  };
}
