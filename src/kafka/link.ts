import { setTimeout as sleep } from 'node:timers/promises';
import kafkajs, { type Cluster, type Kafka } from 'kafkajs';
import { FixwatchError, messageOf } from '../domain/errors.ts';
import { clusterOf, newKafka } from './internals.ts';
import type { KafkaSettings } from './settings.ts';

export type Notify = (text: string) => void;

const requestTimeoutMs = 15_000;
const longestPauseMs = 2000;
/** A topic takes a moment to reach every broker. */
const newTopicS = 5;

/** `turn` rotates the brokers, since a client that does not retry asks only the first. */
function newClient({ brokers, ssl, sasl }: KafkaSettings, turn: number): Kafka {
  return newKafka({
    clientId: 'fixwatch',
    brokers: [brokers[turn % brokers.length]],
    ssl,
    sasl,
    connectionTimeout: 10_000,
    requestTimeout: requestTimeoutMs,
    retry: { retries: 0 },
    logLevel: kafkajs.logLevel.NOTHING,
  });
}

/** The protocol's name for the error, such as `UNKNOWN_MEMBER_ID`. */
export function errorType(error: unknown): string | undefined {
  const { type, cause } = (error ?? {}) as { type?: string; cause?: unknown };
  return type ?? (cause === undefined ? undefined : errorType(cause));
}

/** What to mend, where the error says that trying again will not help. */
function remedyFor(error: unknown, failingS: number): string | null {
  const type = errorType(error) ?? '';
  const message = messageOf(error);
  if (type === 'UNKNOWN_TOPIC_OR_PARTITION')
    return failingS > newTopicS ? 'create the topics with `fixwatch topics`, or check the prefix' : null;
  if (type === 'INVALID_SESSION_TIMEOUT') return "set kafka.sessionTimeoutS within the broker's limits";
  if (/AUTHORIZATION_FAILED/.test(type)) return 'give this user access to the topics and groups under the prefix';
  if (/TOO_LARGE/.test(type)) return 'raise max.message.bytes of the topics to what `fixwatch topics` sets';
  if (/INVALID_REPLICATION_FACTOR|POLICY_VIOLATION/.test(type)) return 'check --replicas and --partitions';
  if (/SASL/.test(type + message)) return 'check kafka.sasl';
  return /certificate|PEM/i.test(message) ? 'check kafka.tls' : null;
}

/**
 * One retry policy for every request: after any failure the connections and metadata are thrown away.
 * It takes the place of the retries nested in kafkajs's own producer and consumer.
 */
export class Link {
  problem: string | null = null;
  readonly settings: KafkaSettings;
  readonly #notify: Notify;
  readonly #signal: AbortSignal;
  readonly #patienceS: number;
  #cluster: Cluster | null = null;
  #turn = 0;
  #hasWorked = false;

  constructor(settings: KafkaSettings, notify: Notify, signal: AbortSignal, patienceS = Number.POSITIVE_INFINITY) {
    this.settings = settings;
    this.#notify = notify;
    this.#signal = signal;
    this.#patienceS = patienceS;
  }

  client(): Kafka {
    return newClient(this.settings, this.#turn++);
  }

  async once<Result>(request: (cluster: Cluster) => Promise<Result>): Promise<Result> {
    this.#signal.throwIfAborted();
    this.#cluster ??= clusterOf(this.client());
    const cluster = this.#cluster;
    try {
      if (!cluster.isConnected()) await cluster.connect();
      await cluster.refreshMetadataIfNecessary();
      return await request(cluster);
    } catch (error) {
      if (this.#cluster === cluster) void this.close();
      throw error;
    }
  }

  async retrying<Result>(request: (cluster: Cluster) => Promise<Result>): Promise<Result> {
    const startMs = performance.now();
    for (let pauseMs = 100; ; pauseMs = Math.min(2 * pauseMs, longestPauseMs)) {
      try {
        const result = await this.once(request);
        if (this.problem !== null) this.#notify('Kafka answers again');
        this.problem = null;
        this.#hasWorked = true;
        return result;
      } catch (error) {
        this.#signal.throwIfAborted();
        this.#complain(error, (performance.now() - startMs) / 1000);
      }
      await sleep(pauseMs, undefined, { signal: this.#signal });
    }
  }

  async close(): Promise<void> {
    const cluster = this.#cluster;
    this.#cluster = null;
    await cluster?.disconnect().catch(() => {});
  }

  /** Wrong settings end a start. Once the link has worked, an operator may be mending the cluster, so it waits. */
  #complain(error: unknown, failingS: number): void {
    const problem = `Kafka at ${this.settings.brokers.join()}: ${messageOf(error)}`;
    const remedy = remedyFor(error, failingS);
    const [refused, overdue] = [remedy !== null, failingS > this.#patienceS];
    if (this.#hasWorked ? refused && overdue : refused || overdue) {
      throw new FixwatchError(
        'unavailable',
        `${problem}; ${remedy ?? 'check that it runs, and whether it needs kafka.tls and kafka.sasl'}`,
      );
    }
    // A leader that moves is no news.
    if (failingS < 1) return;
    if (this.problem === null) this.#notify(`${problem}; ${remedy ?? 'trying again'}`);
    this.problem = problem;
  }
}
