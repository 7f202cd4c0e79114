import { spawnSync } from 'node:child_process';
import { type LocalCluster, type LocalOptions, startLocal } from './local.ts';
import { missingForJars } from './maven.ts';

export type Brokers = Pick<LocalCluster, 'brokers' | 'stop'> & Partial<LocalCluster>;

/** Confluent Platform 8 is Apache Kafka 4. */
const image = 'confluentinc/cp-kafka:8.0.0';
const named: string[] | undefined = process.env.FIXWATCH_TEST_BROKERS?.split(',');

function dockerAnswers(): boolean {
  return spawnSync('docker', ['info'], { timeout: 10_000 }).status === 0;
}

/** What this machine lacks for `startBrokers`, or null. */
export function missingForBrokers(): string | null {
  if (named || dockerAnswers()) return null;
  const missing = missingForJars();
  return missing && `Kafka (${missing}, or Docker, or FIXWATCH_TEST_BROKERS)`;
}

/** Brokers named in the environment, else a container where Docker answers, else the jars. */
export async function startBrokers(forJars?: LocalOptions): Promise<Brokers> {
  if (named) return { brokers: named, stop: async () => {} };
  if (!dockerAnswers()) return startLocal(forJars);
  const { KafkaContainer } = await import('@testcontainers/kafka');
  const container = await new KafkaContainer(image).withKraft().start();
  return {
    brokers: [`${container.getHost()}:${container.getMappedPort(9093)}`],
    stop: async () => void (await container.stop()),
  };
}
