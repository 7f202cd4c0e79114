// A stretch is some minutes of one device's input, with the state before it, so that it can be replayed by itself.
// Its file is a row of checksummed blocks: a header, then records in Avro. A crash costs only the last block.
import { readFileSync } from 'node:fs';
import { gunzipSync, gzipSync } from 'node:zlib';
import { Codec } from '../../avro/codec.ts';
import { GuardedTap } from '../../avro/guarded-tap.ts';
import { resolverOf, schemaOf, typeOf } from '../../avro/schemas.ts';
import type { InputRecord } from '../../domain/records.ts';
import type { DetectionSettings } from '../../topology/detection-settings.ts';
import { pack, unpack } from '../saved-state.ts';

export interface Stretch {
  /** On the device's timeline. */
  startS: number;
  /** Null for a device that was new. */
  snapshot: Buffer | null;
  settings: DetectionSettings;
  /** It takes up where the one before left off, so a replay needs no snapshot here. */
  follows: boolean;
  records: Iterable<InputRecord[]> | AsyncIterable<InputRecord[]>;
}

interface Header {
  /** The settings and the records' schema, as compressed JSON. */
  context: Uint8Array;
  snapshot: Uint8Array | null;
  startS: number;
  /** The name of the stretch that it follows without a break. */
  previous: string | null;
}

const lengthBytes = 4;

const bufferOf = (bytes: Uint8Array): Buffer => Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);

function blockOf(value: Header | Uint8Array): Buffer {
  const body = pack(value);
  const length = Buffer.alloc(lengthBytes);
  length.writeUInt32BE(body.length);
  return Buffer.concat([length, body]);
}

/** V8 would write all of the pool that a small Buffer lies in. */
const copyOf = (bytes: Uint8Array): Uint8Array => new Uint8Array(bytes);

export class StretchEncoder {
  readonly #schema = schemaOf('observables');
  readonly #type = typeOf(this.#schema);
  readonly #codec = new Codec<InputRecord>('InputRecord');
  readonly #contexts = new WeakMap<DetectionSettings, Uint8Array>();

  header({ settings, snapshot, startS }: Omit<Stretch, 'records' | 'follows'>, previous: string | null): Buffer {
    const context =
      this.#contexts.get(settings) ??
      copyOf(gzipSync(JSON.stringify({ settings, schema: this.#type.schema({ exportAttrs: true }) })));
    this.#contexts.set(settings, context);
    return blockOf({ context, snapshot: snapshot && copyOf(snapshot), startS, previous });
  }

  record(record: InputRecord): Buffer {
    return this.#codec.encode(record);
  }

  block(records: Buffer[]): Buffer {
    return blockOf(copyOf(Buffer.concat(records)));
  }
}

function blocksOf(file: Buffer): { blocks: unknown[]; whole: boolean } {
  const blocks: unknown[] = [];
  let at = 0;
  while (at + lengthBytes < file.length) {
    const end = at + lengthBytes + file.readUInt32BE(at);
    const block = unpack(file.subarray(at + lengthBytes, end));
    if (block === null) break;
    blocks.push(block);
    at = end;
  }
  return { blocks, whole: at === file.length };
}

/** Null where the header is damaged. Of a file that is not `whole`, it gives the records before the damage. */
export function readStretch(
  path: string,
): (Omit<Stretch, 'follows'> & Pick<Header, 'previous'> & { whole: boolean }) | null {
  const { blocks, whole } = blocksOf(readFileSync(path));
  const [header, ...batches] = blocks as [Header | undefined, ...Uint8Array[]];
  if (header === undefined) return null;
  const { settings, schema } = JSON.parse(gunzipSync(header.context).toString());
  function* records(): Generator<InputRecord[]> {
    const reader = resolverOf('observables', typeOf(schema));
    for (const batch of batches) {
      const decoded: InputRecord[] = [];
      for (const tap = new GuardedTap(bufferOf(batch), 0); tap.pos < batch.length; )
        decoded.push(reader._read(tap) as InputRecord);
      yield decoded;
    }
  }
  const { startS, previous, snapshot } = header;
  return { startS, previous, whole, settings, snapshot: snapshot && bufferOf(snapshot), records: records() };
}
