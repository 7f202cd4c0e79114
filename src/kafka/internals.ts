// All that fixwatch needs of kafkajs 2.2.4 beyond its documented interface. test/kafka/internals.test.ts holds the
// library to it. Only our own instances are changed.
import { createRequire } from 'node:module';
import kafkajs, { type Broker, type Cluster, type Kafka, type KafkaConfig } from 'kafkajs';

export interface Joined {
  generationId: number;
  leaderId: string;
  memberId: string;
  members: { memberId: string; memberMetadata: Buffer }[];
}

/** The requests that kafkajs's own types leave out. */
export interface Coordinator extends Broker {
  findGroupCoordinator(request: object): Promise<{ coordinator: { nodeId: number } }>;
  joinGroup(request: object): Promise<Joined>;
  syncGroup(request: object): Promise<{ memberAssignment: Buffer }>;
  heartbeat(request: object): Promise<unknown>;
  leaveGroup(request: object): Promise<unknown>;
}

export interface Encoder {
  writeInt16(value: number): Encoder;
  writeInt32(value: number): Encoder;
  writeString(value: string): Encoder;
  writeBuffer(value: Buffer): Encoder;
}

interface Request {
  apiKey: number;
  apiVersion: number;
  apiName: string;
  encode(): Encoder | Promise<Encoder>;
}

/** `parse` throws the errors that an answer holds. */
interface Response<Answer> {
  decode(bytes: Buffer): Answer | Promise<Answer>;
  parse(answer: Answer): Promise<Answer>;
}

const load = (path: string) => createRequire(import.meta.url)(`kafkajs/src/protocol/${path}`);

export const protocol: {
  Encoder: new (expectedBytes: number) => Encoder;
  fetchRequest(fields: object): Request;
  throwFetchErrors<Answer>(answer: Answer): Promise<Answer>;
  produceResponse: Response<{ topics: { partitions: { baseOffset: string }[] }[] }>;
} = {
  Encoder: load('encoder'),
  fetchRequest: load('requests/fetch/v10/request'),
  throwFetchErrors: load('requests/fetch/v10/response').parse,
  produceResponse: load('requests/produce/v7/response'),
};

export function send<Answer>(broker: Broker, request: Request, response: Response<Answer>): Promise<Answer> {
  return (broker as Broker & { connectionPool: { send(exchange: object): Promise<Answer> } }).connectionPool.send({
    request,
    response,
  });
}

export function hasNamed(cluster: Cluster, topic: string): boolean {
  return (cluster as Cluster & { targetTopics: Set<string> }).targetTopics.has(topic);
}

interface RequestQueue {
  pending: unknown[];
  push(request: { sendRequest(): void }): void;
  scheduleCheckPendingRequests(): void;
}

interface Connection {
  requestQueue: RequestQueue;
  chunks: Buffer[];
  bytesBuffered: number;
  processData(bytes: Buffer): void;
}

interface ClusterParts extends Cluster {
  connectionPoolBuilder: { build(broker?: object): Promise<{ pool: Connection[] }> };
}

type ClusterFactories = Record<symbol, (options: object) => ClusterParts>;

function factoryKeyOf(client: Kafka): symbol {
  return Object.getOwnPropertySymbols(client).find(
    ({ description }) => description === 'private:Kafka:createCluster',
  ) as symbol;
}

/** With nothing pending, each connection would set a timer with a negative delay, every millisecond, for ever. */
function stopIdleTimers({ requestQueue: queue }: Connection): void {
  const schedule = queue.scheduleCheckPendingRequests;
  queue.scheduleCheckPendingRequests = () => {
    if (queue.pending.length > 0) schedule.call(queue);
  };
}

/** An empty rest of each answer would keep all of it until the next. V8 collects the whole heap for every 64 MB of those. */
function dropAnswers(connection: Connection): void {
  const { processData } = connection;
  connection.processData = (bytes) => {
    processData.call(connection, bytes);
    if (connection.bytesBuffered === 0) connection.chunks = [];
  };
}

/** A request would keep its bytes until the answer, which is often long enough for them to count as old too. */
function dropRequests({ requestQueue: queue }: Connection): void {
  const { push } = queue;
  queue.push = (request) => {
    const unsent = [request.sendRequest];
    request.sendRequest = () => unsent.pop()?.();
    push.call(queue, request);
  };
}

function mended(cluster: ClusterParts): ClusterParts {
  const { build } = cluster.connectionPoolBuilder;
  cluster.connectionPoolBuilder.build = async (broker) => {
    const connections = await build(broker);
    connections.pool.forEach(stopIdleTimers);
    connections.pool.forEach(dropAnswers);
    connections.pool.forEach(dropRequests);
    return connections;
  };
  return cluster;
}

export function newKafka(config: KafkaConfig): Kafka {
  const client = new kafkajs.Kafka(config);
  const factories = client as Kafka & ClusterFactories;
  const create = factories[factoryKeyOf(client)];
  factories[factoryKeyOf(client)] = (options) => mended(create(options));
  return client;
}

/** The connection layer beneath kafkajs's producer and consumer. It reads uncommitted. */
export function clusterOf(client: Kafka): Cluster {
  return (client as Kafka & ClusterFactories)[factoryKeyOf(client)]({
    allowAutoTopicCreation: false,
    isolationLevel: 0,
    metadataMaxAge: 300_000,
  });
}
