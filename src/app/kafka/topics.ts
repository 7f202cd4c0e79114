import { schemaOf } from '../../avro/schemas.ts';
import { FixwatchError } from '../../domain/errors.ts';
import { partitionGuard, recordPartitionCounts } from '../../kafka/partition-counts.ts';
import { type AvroTopic, allTopics, avroTopics, inputTopics, layouts } from '../../kafka/topics.ts';
import { loadTopology } from '../../topology/topology.ts';
import { commandPatienceS, connect, type KafkaOptions } from '../connect.ts';
import { print } from '../terminal.ts';

export interface TopicsOptions extends KafkaOptions {
  partitions: number;
  replicas?: number;
  schema?: string;
}

async function printSchema(topic: string): Promise<void> {
  if (!avroTopics.includes(topic as AvroTopic)) {
    throw new FixwatchError('bad-argument', `no schema for "${topic}"; give one of: ${avroTopics.join(', ')}`);
  }
  await print(`${JSON.stringify(schemaOf(topic as AvroTopic), null, 2)}\n`);
}

/** Creates the topics that are missing, and publishes this release's schemas. It changes no existing topic. */
export async function topics(options: TopicsOptions): Promise<void> {
  if (options.schema !== undefined) return printSchema(options.schema);
  const { transport, channel, wire } = await connect(loadTopology(options.topology), options, commandPatienceS);
  const created = await transport.createTopics(options.partitions, options.replicas);
  if (inputTopics.every((topic) => created.includes(topic))) await recordPartitionCounts(transport, channel);
  for (const topic of allTopics) {
    const { length } = await channel.places(topic);
    const { keepDays } = layouts[topic];
    const state = created.includes(topic)
      ? `created, ${keepDays === null ? 'compacted' : `kept ${keepDays} d`}`
      : 'exists';
    await print(`${transport.fullName(topic).padEnd(32)} ${String(length).padStart(4)} partitions  ${state}\n`);
  }
  await partitionGuard(transport, channel)(inputTopics);
  await wire.publish(avroTopics);
}
