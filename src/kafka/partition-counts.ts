// A device's state lies with the partition of its records. New partitions would take the records and leave the state,
// and a spoofed device would be learned anew, as trusted.
import { FixwatchError } from '../domain/errors.ts';
import { type InputTopic, inputTopics } from './topics.ts';
import type { Channel, Transport } from './transport.ts';

type Counts = Partial<Record<InputTopic, number>>;

/** In the `schemas` topic, which every process may read. */
const key = 'partitions';
const checkEveryMs = 2000;

async function recordedCounts(channel: Channel): Promise<Counts | null> {
  for await (const messages of channel.read({ topic: 'schemas', partition: 0, offset: 0 })) {
    const entry = messages.find((message) => String(message.key) === key && message.value !== null);
    if (entry) return JSON.parse(String(entry.value)).partitions;
  }
  return null;
}

/** Version 0.1.0 recorded none. Its topics were made alike, and its workers committed on every partition. */
async function countInUse(transport: Transport, channel: Channel, topic: InputTopic): Promise<number> {
  const [{ length: now }, { length: ofState }] = [await channel.places(topic), await channel.places('state')];
  if (now <= ofState) return now;
  const committed = await Promise.all(
    ['chained', 'prepare'].map((group) => transport.committedPartitions(group, topic)),
  );
  return Math.max(...committed) === ofState ? ofState : now;
}

/** Records how many partitions the input topics have, unless that has been done. */
export async function recordPartitionCounts(transport: Transport, channel: Channel): Promise<void> {
  if ((await recordedCounts(channel)) !== null) return;
  const partitions: Counts = {};
  for (const topic of inputTopics) partitions[topic] = await countInUse(transport, channel, topic);
  // A valid schema, for readers that parse every entry.
  const entry = { type: 'record', name: 'fixwatch.Partitions', fields: [], partitions };
  await channel.write([{ topic: 'schemas', partition: 0, key, value: Buffer.from(JSON.stringify(entry)) }]);
}

/** The result throws once a topic has other partitions than at first. It asks Kafka only every few seconds. */
export function partitionGuard(transport: Transport, channel: Channel): (topics: InputTopic[]) => Promise<void> {
  let counts: Counts | undefined;
  const checkedMs = new Map<InputTopic, number>();
  return async (topics) => {
    counts ??= (await recordedCounts(channel)) ?? {};
    for (const topic of topics) {
      if (performance.now() - (checkedMs.get(topic) ?? Number.NEGATIVE_INFINITY) < checkEveryMs) continue;
      const { length } = await channel.places(topic);
      counts[topic] ??= length;
      if (length !== counts[topic]) {
        throw new FixwatchError(
          'bad-state',
          `${transport.fullName(topic)} has ${length} partitions and was set up with ${counts[topic]}, so devices would part from their state and alerts; ` +
            'note the open alerts, then move to a new prefix with `fixwatch topics --prefix NAME --partitions N`',
        );
      }
      checkedMs.set(topic, performance.now());
    }
  };
}
