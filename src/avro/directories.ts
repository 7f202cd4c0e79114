import { setTimeout as sleep } from 'node:timers/promises';
import type { Type } from 'avsc';
import { FixwatchError, messageOf } from '../domain/errors.ts';
import type { Channel } from '../kafka/transport.ts';
import { singleObjectHeader, typeOf } from './schemas.ts';

/** Where writers leave their schemas and readers find them. A header is what a message starts with. */
export interface Directory {
  /** Gives the header for messages of that schema. */
  publish(subject: string, schema: object, type: Type): Promise<Buffer>;
  /** Null for each header that it does not know. It waits out an outage, which says nothing about a message. */
  find(headers: Buffer[]): Promise<(Type | null)[]>;
}

/** The `schemas` topic, for clusters with no registry. Every release and every outside producer adds its own. */
export function topicDirectory(channel: Channel): Directory {
  const types = new Map<string, Type>();
  let offset = 0;

  async function catchUp(): Promise<void> {
    for await (const messages of channel.read({ topic: 'schemas', partition: 0, offset })) {
      for (const message of messages) {
        offset = message.offset + 1;
        try {
          const type = typeOf(JSON.parse(String(message.value)));
          types.set(singleObjectHeader(type).toString('hex'), type);
        } catch {
          // Messages that cite an entry which is no schema become dead letters.
        }
      }
    }
  }

  return {
    async publish(_subject, schema, type) {
      const header = singleObjectHeader(type);
      if (!types.has(header.toString('hex'))) await catchUp();
      if (!types.has(header.toString('hex'))) {
        await channel.write([
          {
            topic: 'schemas',
            partition: 0,
            key: header.toString('hex', 2),
            value: Buffer.from(JSON.stringify(schema)),
          },
        ]);
      }
      return header;
    },
    async find(headers) {
      await catchUp();
      return headers.map((header) => types.get(header.toString('hex')) ?? null);
    },
  };
}

export interface RegistrySettings {
  url: string;
  login?: { username: string; password: string };
}

const requestTimeoutMs = 15_000;

/** A Confluent-compatible Schema Registry, with subjects named after the topics. */
export async function registryDirectory(
  { url, login }: RegistrySettings,
  notify: (text: string) => void,
  signal: AbortSignal,
  patienceS = Number.POSITIVE_INFINITY,
): Promise<Directory> {
  const { SchemaRegistry } = await import('@kafkajs/confluent-schema-registry');
  const registry = new SchemaRegistry({ host: url, auth: login, retry: { retries: 0 } });
  const statusOf = (error: unknown): number => (error as { status?: number }).status ?? 0;

  /** `settles` takes the errors that trying again cannot mend. */
  async function retrying<Result>(
    request: () => Promise<Result>,
    settles: (error: unknown) => boolean,
  ): Promise<Result | Error> {
    for (let waitedS = 0; ; waitedS++) {
      try {
        return await request();
      } catch (error) {
        const problem = `Schema Registry at ${url}: ${messageOf(error)}`;
        if (settles(error)) return new FixwatchError('bad-config', problem);
        if (waitedS >= patienceS) throw new FixwatchError('unavailable', problem);
        if (waitedS === 0) notify(`${problem}; trying again`);
      }
      await sleep(1000, undefined, { signal });
    }
  }

  // The library's own `register` would also set the subject's compatibility, which is the registry's to decide.
  async function post(path: string, schema: object): Promise<{ id: number }> {
    const credentials = login && Buffer.from(`${login.username}:${login.password}`).toString('base64');
    const response = await fetch(url.replace(/\/*$/, path), {
      method: 'POST',
      headers: {
        'content-type': 'application/vnd.schemaregistry.v1+json',
        ...(credentials && { authorization: `Basic ${credentials}` }),
      },
      body: JSON.stringify({ schema: JSON.stringify(schema) }),
      signal: AbortSignal.timeout(requestTimeoutMs),
    });
    const text = await response.text();
    if (response.ok) return JSON.parse(text);
    const { status } = response;
    throw Object.assign(new Error(`${path}: HTTP status ${status}, ${text.slice(0, 500)}`), { status });
  }

  /** A user who may not write can still use a schema that another has registered. */
  function register(subject: string, schema: object): Promise<{ id: number }> {
    const path = `/subjects/${encodeURIComponent(subject)}`;
    return post(`${path}/versions`, schema).catch((refusal) => {
      if (statusOf(refusal) !== 403) throw refusal;
      return post(path, schema).catch(() => Promise.reject(refusal));
    });
  }

  return {
    async publish(subject, schema) {
      const refused = (error: unknown): boolean =>
        Math.floor(statusOf(error) / 100) === 4 && ![408, 429].includes(statusOf(error));
      const registered = await retrying(() => register(subject, schema), refused);
      if (registered instanceof Error) throw registered;
      const header = Buffer.alloc(5);
      header.writeUInt32BE(registered.id, 1);
      return header;
    },
    async find(headers) {
      const found: (Type | null)[] = [];
      for (const header of headers) {
        const absent = (error: unknown): boolean => statusOf(error) === 404 || !('status' in (error as Error));
        const schema = await retrying(() => registry.getSchema(header.readInt32BE(1)), absent);
        // The registry also holds Protobuf and JSON schemas.
        found.push('schema' in schema && typeof schema.schema === 'function' ? typeOf(schema.schema()) : null);
      }
      return found;
    },
  };
}
