import type { Admin, ITopicConfig } from 'kafkajs';
import { KafkaChannel } from './channel.ts';
import { Link, type Notify } from './link.ts';
import { KafkaMembership } from './membership.ts';
import type { KafkaSettings } from './settings.ts';
import { allTopics, layouts, maxMessageBytes, type Topic } from './topics.ts';
import type { Transport } from './transport.ts';

/** How long a command that a person waits for tries to reach Kafka. */
export const commandPatienceS = 15;

const minuteMs = 60_000;

function configOf(topic: Topic, replicas: number): ITopicConfig['configEntries'] {
  const { keepDays } = layouts[topic];
  const cleaning =
    keepDays === null
      ? {
          'cleanup.policy': 'compact',
          // Small segments keep the part that a reader must wade through short.
          'segment.bytes': 2 ** 25,
          // A restore can then tell a late snapshot of a replaced worker from the newer one before it.
          'min.compaction.lag.ms': topic === 'state' ? 5 * minuteMs : 0,
        }
      : { 'cleanup.policy': 'delete', 'retention.ms': keepDays * 1440 * minuteMs };
  return Object.entries({
    ...cleaning,
    // A producer's clock may follow a spoofed receiver, and retention acts on these times.
    'message.timestamp.type': 'LogAppendTime',
    'min.insync.replicas': replicas >= 3 ? 2 : 1,
    'max.message.bytes': maxMessageBytes + 2 ** 20,
  }).map(([name, value]) => ({ name, value: String(value) }));
}

async function createMissing(admin: Admin, prefix: string, partitions: number, given?: number): Promise<Topic[]> {
  const existing = await admin.listTopics();
  const missing = allTopics.filter((topic) => !existing.includes(prefix + topic));
  const replicas = given ?? Math.min(3, (await admin.describeCluster()).brokers.length);
  const topics = missing.map((topic) => ({
    topic: prefix + topic,
    numPartitions: layouts[topic].single ? 1 : partitions,
    replicationFactor: replicas,
    configEntries: configOf(topic, replicas),
  }));
  // kafkajs reports the broker's reasons as a list.
  if (topics.length > 0)
    await admin
      .createTopics({ topics, waitForLeaders: false })
      .catch((error) => Promise.reject(error.cause?.errors?.[0] ?? error.errors?.[0] ?? error));
  return missing;
}

export function kafkaTransport(settings: KafkaSettings, notify: Notify): Transport {
  const { prefix } = settings;
  async function asAdmin<Result>(request: (admin: Admin) => Promise<Result>): Promise<Result> {
    const link = new Link(settings, notify, new AbortController().signal, commandPatienceS);
    try {
      return await link.retrying(() => {
        const admin = link.client().admin();
        return admin
          .connect()
          .then(() => request(admin))
          .finally(() => admin.disconnect());
      });
    } finally {
      await link.close();
    }
  }
  return {
    fullName: (name) => prefix + name,
    open: (signal, patienceS) => new KafkaChannel(new Link(settings, notify, signal, patienceS)),
    join: (group, topics, listener) => new KafkaMembership(settings, notify, group, topics, listener),
    async committedPartitions(group, topic) {
      const topics = [prefix + topic];
      const [{ partitions }] = await asAdmin(async (admin) => {
        // kafkajs looks for the group's coordinator only among the brokers that it has heard of.
        await admin.fetchTopicMetadata({ topics });
        return admin.fetchOffsets({ groupId: prefix + group, topics });
      });
      return partitions.filter(({ offset }) => Number(offset) >= 0).length;
    },
    createTopics: (partitions, replicas) => asAdmin((admin) => createMissing(admin, prefix, partitions, replicas)),
  };
}
