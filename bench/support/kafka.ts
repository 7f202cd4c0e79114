import { execFileSync } from 'node:child_process';
import { setTimeout as sleep } from 'node:timers/promises';
import { startBrokers } from '../../scripts/broker/start.ts';
import { connect } from '../../src/app/connect.ts';
import { inputWriter } from '../../src/app/kafka/input-writer.ts';
import { entriesOf } from '../../src/avro/entries.ts';
import { singleObjectHeader, typeOf } from '../../src/avro/schemas.ts';
import type { Wire } from '../../src/avro/wire.ts';
import { type AvroTopic, inputTopicOf, type TopicRecords } from '../../src/kafka/topics.ts';
import type { Channel, Message } from '../../src/kafka/transport.ts';
import type { Send } from '../../src/store/buffered-sender.ts';
import { loadTopology } from '../../src/topology/topology.ts';
import { fixwatch, type Service, type Spent, since, startService } from './process.ts';

/** A new set of topics. */
export interface Topics {
  /** The build of fixwatch that they are made for. */
  program: string[];
  brokers: string;
  /** With its dot. */
  prefix: string;
  /** The options that point a command at them. */
  options: string[];
  channel: Channel;
  /** A poll holds up its channel, so each poller needs its own. */
  openChannel(): Channel;
  send: Send;
  wire: Wire;
  decode<T extends AvroTopic>(topic: T, messages: Message[]): Promise<TopicRecords[T][]>;
}

const partitions = 12;

export type NewTopics = (program?: string[]) => Promise<Topics>;

/** Another build makes its own topics, and gets its input as its own `ingest` writes it. */
function senderFor([node, bin]: string[], options: string[], channel: Channel): Send {
  const topics = (...args: string[]): string =>
    execFileSync(node, [bin, 'topics', ...args], { encoding: 'utf8', stdio: 'pipe' });
  topics(...options, '--partitions', String(partitions));
  const type = typeOf(JSON.parse(topics('--schema', 'observables')));
  const header = singleObjectHeader(type);
  return async (records) => {
    await channel.write(
      records.map((record) => ({
        topic: inputTopicOf(record.kind),
        key: record.device,
        value: Buffer.concat([header, type.toBuffer(record)]),
      })),
    );
  };
}

/** Starts a broker for as long as the work takes. */
export async function withKafka(work: (newTopics: NewTopics) => Promise<void>): Promise<void> {
  const cluster = await startBrokers();
  const brokers = cluster.brokers.join();
  const channels: Channel[] = [];
  async function newTopics(program = fixwatch): Promise<Topics> {
    const prefix = `bench-${Date.now()}`;
    const connection = await connect(loadTopology(), { brokers, prefix });
    const { channel, transport, wire } = connection;
    channels.push(channel);
    const options = ['--brokers', brokers, '--prefix', prefix];
    if (program === fixwatch) await transport.createTopics(partitions);
    return {
      program,
      brokers,
      prefix: transport.fullName(''),
      options,
      channel,
      openChannel() {
        channels.unshift(transport.open(new AbortController().signal));
        return channels[0];
      },
      wire,
      send: program === fixwatch ? inputWriter(connection, console.error) : senderFor(program, options, channel),
      decode: async (topic, messages) =>
        (await entriesOf(wire, topic, messages, (_, reason) => console.error(reason))).flatMap(
          ({ record }) => record ?? [],
        ),
    };
  }
  try {
    await work(newTopics);
  } finally {
    await Promise.all(channels.map((channel) => channel.close()));
    await cluster.stop();
  }
}

/** `fixwatch run`, once it has been dealt its partitions. */
export async function startWorker(topics: Topics, ...args: string[]): Promise<Service & { url: string }> {
  const worker = startService([...topics.program, 'run', '--port', '0', ...topics.options, ...args]);
  await worker.said(/holds/);
  return { ...worker, url: await worker.said(/http:\S+/) };
}

export async function untilReady(url: string): Promise<void> {
  while (!(await fetch(`${url}/readyz`)).ok) await sleep(100);
}

/** What a worker spends from being dealt its partitions until it is current. It then ends; a `stop` saves its state. */
export async function catchUp(topics: Topics, end: 'stop' | 'kill', ...args: string[]): Promise<Spent> {
  const worker = await startWorker(topics, ...args);
  const start = worker.spent();
  await untilReady(worker.url);
  const spent = since(start, worker.spent());
  await worker[end]();
  return spent;
}
