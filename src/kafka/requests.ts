// The two requests that carry records, with fixwatch's own batches. Their versions are those of Kafka 2.1, the first with zstd.
import type { Broker } from 'kafkajs';
import { type Encoder, protocol, send } from './internals.ts';
import { int64At } from './record-batch.ts';

export interface TopicPart<Entry> {
  topic: string;
  partitions: Entry[];
}

export interface FetchedPartition {
  partition: number;
  errorCode: number;
  end: number;
  batches: Buffer;
}

const produceTimeoutMs = 10_000;

const bytesOf = (parts: Buffer[]): number => parts.reduce((sum, { length }) => sum + length, 0);

type Batches = TopicPart<{ partition: number; batch: Buffer[] }>[];

function produceBody(topics: Batches): Encoder {
  const parts = topics.flatMap(({ partitions }) => partitions.flatMap(({ batch }) => batch));
  // No transaction, and all replicas.
  const body = new protocol.Encoder(bytesOf(parts)).writeInt16(-1).writeInt16(-1).writeInt32(produceTimeoutMs);
  body.writeInt32(topics.length);
  for (const { topic, partitions } of topics) {
    body.writeString(topic).writeInt32(partitions.length);
    for (const { partition, batch } of partitions) {
      body.writeInt32(partition).writeInt32(bytesOf(batch));
      for (const part of batch) body.writeBuffer(part);
    }
  }
  return body;
}

/** Writes on all in-sync replicas, and gives each batch's first offset. */
export async function produce(broker: Broker, topics: Batches): Promise<number[]> {
  const request = { apiKey: 0, apiVersion: 7, apiName: 'Produce', encode: () => produceBody(topics) };
  const response = await send(broker, request, protocol.produceResponse);
  return response.topics.flatMap(({ partitions }) => partitions.map(({ baseOffset }) => Number(baseOffset)));
}

interface FetchResponse {
  clientSideThrottleTime: number;
  responses: { topicName: string; partitions: FetchedPartition[] }[];
}

function decodeFetch(bytes: Buffer): FetchResponse {
  let at = 10;
  const skip = (length: number): number => {
    at += length;
    return at - length;
  };
  const count = (): number => Math.max(0, bytes.readInt32BE(skip(4)));
  const part = (length: number): Buffer => bytes.subarray(skip(length), at);
  const responses = Array.from({ length: count() }, () => ({
    topicName: part(bytes.readInt16BE(skip(2))).toString(),
    partitions: Array.from({ length: count() }, () => {
      const [partition, errorCode] = [bytes.readInt32BE(skip(4)), bytes.readInt16BE(skip(2))];
      // The last stable and the first offset follow, and then the aborted transactions.
      const end = int64At(bytes, skip(24));
      skip(16 * count());
      return { partition, errorCode, end, batches: part(count()) };
    }),
  }));
  return { clientSideThrottleTime: bytes.readInt32BE(0), responses };
}

/** Reads uncommitted. */
export async function fetchBatches(
  broker: Broker,
  topics: TopicPart<{ partition: number; fetchOffset: string; maxBytes: number }>[],
  limits: { maxWaitTime: number; maxBytes: number },
): Promise<FetchResponse['responses']> {
  const request = protocol.fetchRequest({ ...limits, topics, replicaId: -1, minBytes: 1, isolationLevel: 0 });
  return (await send(broker, request, { decode: decodeFetch, parse: protocol.throwFetchErrors })).responses;
}
