import type { Type } from 'avsc';
import { messageOf } from '../domain/errors.ts';
import { Tap } from '../kafka/tap.ts';
import { type AvroTopic, inputTopics, recordNames, type TopicRecords } from '../kafka/topics.ts';
import type { Message } from '../kafka/transport.ts';
import { Codec } from './codec.ts';
import type { Directory } from './directories.ts';
import { GuardedTap } from './guarded-tap.ts';
import { resolverOf, schemaOf, singleObjectHeader, typeOf } from './schemas.ts';

/** Reads the record that starts at a place, and says where it ended. */
type RecordReader = (value: Buffer, at: number) => { record: unknown; end: number; finite: boolean };

interface TopicWire {
  type: Type;
  codec: Codec<unknown>;
  header: Buffer | null;
  /** By header. A text says why that schema cannot be read. */
  readers: Map<string, RecordReader | string>;
}

const singleObjectBytes = 10;
const confluentBytes = 5;

/** Zero for a message in neither framing. */
function headerBytes(value: Buffer): number {
  if (value[0] === 0xc3 && value[1] === 0x01 && value.length >= singleObjectBytes) return singleObjectBytes;
  return value[0] === 0 && value.length >= confluentBytes ? confluentBytes : 0;
}

let lastHeader = '';

/** As text. Nearly every message has that of the one before, and comparing is cheaper than decoding. */
function headerOf(value: Buffer): string {
  const bytes = headerBytes(value);
  let same = bytes === lastHeader.length;
  for (let index = 0; same && index < bytes; index++) same = value[index] === lastHeader.charCodeAt(index);
  if (!same) lastHeader = value.toString('latin1', 0, bytes);
  return lastHeader;
}

/** Avro messages that name their schema: by registry id where there is a registry, or else by fingerprint. */
export class Wire {
  readonly #fingerprints: Directory;
  readonly #registry: Directory | null;
  readonly #fullName: (topic: string) => string;
  readonly #topics = new Map<AvroTopic, TopicWire>();

  constructor(fingerprints: Directory, registry: Directory | null, fullName: (topic: string) => string) {
    this.#fingerprints = fingerprints;
    this.#registry = registry;
    this.#fullName = fullName;
  }

  /** Must come before `encode`. */
  async publish(topics: AvroTopic[]): Promise<void> {
    for (const topic of topics) {
      const wire = this.#wire(topic);
      wire.header ??= await (this.#registry ?? this.#fingerprints).publish(
        `${this.#fullName(topic)}-value`,
        schemaOf(topic),
        wire.type,
      );
    }
  }

  encode<T extends AvroTopic>(topic: T, record: TopicRecords[T]): Buffer {
    const { codec, header } = this.#wire(topic);
    return codec.encode(record, header as Buffer);
  }

  /** Looks up the schemas that these messages name. Must come before `decode`. */
  async learn(topic: AvroTopic, messages: Message[]): Promise<void> {
    const wire = this.#wire(topic);
    const { readers } = wire;
    const unknown = new Set<string>();
    for (const { value } of messages) {
      const name = value && headerOf(value);
      if (name && !readers.has(name)) unknown.add(name);
    }
    for (const [directory, bytes] of [
      [this.#fingerprints, singleObjectBytes],
      [this.#registry, confluentBytes],
    ] as const) {
      const headers = [...unknown].filter((name) => name.length === bytes).map((name) => Buffer.from(name, 'latin1'));
      if (directory === null || headers.length === 0) continue;
      for (const [index, writer] of (await directory.find(headers)).entries()) {
        if (writer !== null) readers.set(headers[index].toString('latin1'), readerOf(topic, wire, writer));
      }
    }
  }

  /** Throws the reason why the message cannot be used. */
  decode<T extends AvroTopic>(topic: T, value: Buffer): TopicRecords[T] {
    const bytes = headerBytes(value);
    const reader = this.#wire(topic).readers.get(headerOf(value)) ?? this.#whyUnknown(value, bytes);
    if (typeof reader === 'string') throw new Error(reader);
    const { record, end, finite } = reader(value, bytes);
    if (end !== value.length) throw new Error('the message does not end where its record does');
    if (!finite && (inputTopics as string[]).includes(topic))
      throw new Error('a number is NaN or infinite; write null for an unknown');
    return record as TopicRecords[T];
  }

  #whyUnknown(value: Buffer, bytes: number): string {
    if (bytes === 0) return 'neither an Avro single-object header nor a Schema Registry header';
    if (bytes === singleObjectBytes)
      return `the schema ${value.toString('hex', 2, bytes)} is not in ${this.#fullName('schemas')}`;
    return `the schema id ${value.readInt32BE(1)} ${this.#registry ? 'names no Avro schema in the registry' : 'needs kafka.registry in the topology'}`;
  }

  #wire(topic: AvroTopic): TopicWire {
    let wire = this.#topics.get(topic);
    if (wire === undefined) {
      const type = typeOf(schemaOf(topic));
      wire = { type, codec: new Codec(recordNames[topic]), header: null, readers: new Map() };
      wire.readers.set(singleObjectHeader(type).toString('latin1'), readerOf(topic, wire, type));
      this.#topics.set(topic, wire);
    }
    return wire;
  }
}

function readerOf(topic: AvroTopic, { type, codec }: TopicWire, writer: Type): RecordReader | string {
  if (type.equals(writer)) {
    return (value, at) => {
      const tap = new Tap(value, at);
      return { record: codec.read(tap), end: tap.at, finite: tap.finite };
    };
  }
  try {
    const resolver = resolverOf(topic, writer);
    return (value, at) => {
      const tap = new GuardedTap(value, at);
      return { record: resolver._read(tap), end: tap.pos, finite: tap.finite };
    };
  } catch (error) {
    return `the writer's schema does not resolve to ${type.name}: ${messageOf(error).slice(0, 300)}`;
  }
}
