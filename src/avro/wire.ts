import type { Type } from 'avsc';
import { messageOf } from '../domain/errors.ts';
import { type AvroTopic, inputTopics, type TopicRecords } from '../kafka/topics.ts';
import type { Message } from '../kafka/transport.ts';
import type { Directory } from './directories.ts';
import { GuardedTap } from './guarded-tap.ts';
import { schemaOf, singleObjectHeader, typeOf } from './schemas.ts';

/** An avsc type, or its resolver from a writer's type. */
interface RecordReader {
  _read(tap: GuardedTap): unknown;
}

interface TopicWire {
  type: Type;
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
    const { type, header } = this.#wire(topic);
    return Buffer.concat([header as Buffer, type.toBuffer(record)]);
  }

  /** Looks up the schemas that these messages name. Must come before `decode`. */
  async learn(topic: AvroTopic, messages: Message[]): Promise<void> {
    const { type, readers } = this.#wire(topic);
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
        if (writer !== null) readers.set(headers[index].toString('latin1'), readerOf(type, writer));
      }
    }
  }

  /** Throws the reason why the message cannot be used. */
  decode<T extends AvroTopic>(topic: T, value: Buffer): TopicRecords[T] {
    const bytes = headerBytes(value);
    const reader = this.#wire(topic).readers.get(headerOf(value)) ?? this.#whyUnknown(value, bytes);
    if (typeof reader === 'string') throw new Error(reader);
    const tap = new GuardedTap(value, bytes);
    const record = reader._read(tap) as TopicRecords[T];
    if (tap.pos !== value.length) throw new Error('the message does not end where its record does');
    if (!tap.finite && (inputTopics as string[]).includes(topic))
      throw new Error('a number is NaN or infinite; write null for an unknown');
    return record;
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
      wire = {
        type,
        header: null,
        readers: new Map([[singleObjectHeader(type).toString('latin1'), readerOf(type, type)]]),
      };
      this.#topics.set(topic, wire);
    }
    return wire;
  }
}

function readerOf(type: Type, writer: Type): RecordReader | string {
  try {
    return (type.equals(writer) ? type : type.createResolver(writer)) as unknown as RecordReader;
  } catch (error) {
    return `the writer's schema does not resolve to ${type.name}: ${messageOf(error).slice(0, 300)}`;
  }
}
