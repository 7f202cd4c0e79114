import type { Cluster } from 'kafkajs';
import type { FetchedPartition } from './internals.ts';
import { errorType } from './link.ts';
import { layouts, type Topic } from './topics.ts';
import type { Cursor, Fetched, Message, Place } from './transport.ts';

/** The back-pressure: no more than this, compressed, is read from a broker before it has been dealt with. */
const fetchBytes = 4 * 2 ** 20;
const partitionBytes = 2 ** 20;

/** The partitions as Kafka's requests want them. */
export function byTopic<Item extends Place, Entry>(
  prefix: string,
  items: Item[],
  entry: (item: Item) => Entry,
): { topic: string; partitions: Entry[] }[] {
  return [...new Set(items.map(({ topic }) => topic))].map((topic) => ({
    topic: prefix + topic,
    partitions: items.filter((item) => item.topic === topic).map(entry),
  }));
}

export async function leadersOf(cluster: Cluster, topic: string): Promise<number[]> {
  if (cluster.findTopicPartitionMetadata(topic).length === 0) await cluster.addTargetTopic(topic);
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
    moved.push({ ...cursor, messages: [], next: Math.min(end, Math.max(start, cursor.offset)), end });
  }
  return moved;
}

function fetchedOf<T extends Topic>(cursor: Cursor<T>, raw: FetchedPartition, leading: boolean): Fetched<T> {
  const end = Number(raw.highWatermark);
  const messages: Message[] = [];
  let next = cursor.offset;
  for (const { offset, timestamp, key, value, isControlRecord } of raw.messages) {
    // A batch comes whole, also when the cursor is inside it.
    if (Number(offset) < next) continue;
    next = Number(offset) + 1;
    if (!isControlRecord) messages.push({ offset: next - 1, timestampMs: Number(timestamp), key, value });
  }
  // The first partition with data always gets a whole batch, so this is one that compaction has emptied.
  if (next === cursor.offset && next < end && leading && layouts[cursor.topic].keepDays === null) next++;
  return { ...cursor, messages, next, end };
}

export async function fetchFrom<T extends Topic>(
  cluster: Cluster,
  prefix: string,
  nodeId: string,
  cursors: Cursor<T>[],
  maxWaitTime: number,
): Promise<Fetched<T>[]> {
  const broker = await cluster.findBroker({ nodeId });
  const maxBytes = cursors.length === 1 ? fetchBytes : partitionBytes;
  const topics = byTopic(prefix, cursors, ({ partition, offset }) => ({
    partition,
    fetchOffset: String(offset),
    maxBytes,
  }));
  let responses: { topicName: string; partitions: FetchedPartition[] }[];
  try {
    ({ responses } = await broker.fetch({ isolationLevel: 0, maxWaitTime, maxBytes: fetchBytes, topics }));
  } catch (error) {
    const outOfRange =
      errorType(error) === 'OFFSET_OUT_OF_RANGE' || (error as Error).name === 'KafkaJSOffsetOutOfRange';
    if (outOfRange) return clamped(cluster, prefix, cursors);
    throw error;
  }
  let leading = true;
  return responses.flatMap(({ topicName, partitions }) =>
    partitions.map((raw) => {
      const cursor = cursors.find(
        ({ topic, partition }) => partition === raw.partition && prefix + topic === topicName,
      ) as Cursor<T>;
      const fetched = fetchedOf(cursor, raw, leading);
      leading &&= cursor.offset >= fetched.end;
      return fetched;
    }),
  );
}
