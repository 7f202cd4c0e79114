// Kafka's record batches (documentation, "Message format", magic 2). kafkajs makes a dozen objects and two copies of each record.
import type { Arena } from './arena.ts';
import { codecOf } from './codecs.ts';
import { crc32c } from './crc32c.ts';
import { Tap } from './tap.ts';
import type { Fetched, Message, Outgoing } from './transport.ts';

const at = {
  length: 8,
  magic: 16,
  crc: 17,
  attributes: 21,
  lastDelta: 23,
  firstMs: 27,
  lastMs: 35,
  producer: 43,
  count: 57,
};
const headerBytes = 61;
const [codecBits, appendTimeBit, controlBit] = [0x07, 0x08, 0x20];
/** The most that a record's own fields can take. */
const recordBytes = 24;

/** Offsets and times are far below 2 ** 53. */
export const int64At = (bytes: Buffer, place: number): number =>
  bytes.readInt32BE(place) * 2 ** 32 + bytes.readUInt32BE(place + 4);

/** Of a length or a count, as a varint. */
const sizeOf = (value: number): number => (value < 64 ? 1 : Math.ceil((33 - Math.clz32(value)) / 7));

export async function encodeBatch(messages: Pick<Outgoing, 'key' | 'value'>[], compression: number): Promise<Buffer[]> {
  let room = 0;
  for (const { key, value } of messages) room += recordBytes + 3 * key.length + (value?.length ?? 0);
  const tap = new Tap(Buffer.allocUnsafe(room));
  messages.forEach(({ key, value }, index) => {
    const [keyBytes, valueBytes] = [Buffer.byteLength(key), value?.length ?? 0];
    tap.writeLong(3 + sizeOf(index) + sizeOf(keyBytes) + keyBytes + sizeOf(valueBytes) + valueBytes);
    // No attributes, and the batch's time.
    tap.writeLong(0);
    tap.writeLong(0);
    tap.writeLong(index);
    tap.writeString(key);
    if (value === null) tap.writeLong(-1);
    else tap.writeBytes(value);
    // No headers.
    tap.writeLong(0);
  });
  const records = await codecOf(compression).compress(tap.bytes.subarray(0, tap.at));
  const header = Buffer.alloc(headerBytes);
  header.writeInt32BE(headerBytes + records.length - (at.length + 4), at.length);
  header[at.magic] = 2;
  header.writeInt16BE(compression, at.attributes);
  header.writeInt32BE(messages.length - 1, at.lastDelta);
  for (const place of [at.firstMs, at.lastMs]) header.writeBigInt64BE(BigInt(Date.now()), place);
  header.fill(255, at.producer, at.count);
  header.writeInt32BE(messages.length, at.count);
  header.writeUInt32BE(crc32c(records, crc32c(header.subarray(at.attributes))), at.crc);
  return [header, records];
}

function partOf(tap: Tap): Buffer | null {
  const length = tap.readLong();
  if (length < 0) return null;
  tap.at += length;
  return tap.bytes.subarray(tap.at - length, tap.at);
}

function addRecords(batch: Buffer, records: Buffer, from: number, messages: Message[]): void {
  const firstOffset = int64At(batch, 0);
  const appended = batch[at.attributes + 1] & appendTimeBit;
  const firstMs = int64At(batch, appended ? at.lastMs : at.firstMs);
  const tap = new Tap(records);
  for (let left = batch.readInt32BE(at.count); left > 0; left--) {
    const end = tap.readLength() + tap.at++;
    const afterMs = tap.readLong();
    const offset = firstOffset + tap.readLong();
    // A batch comes whole, also when the cursor is inside it.
    if (offset >= from)
      messages.push({
        offset,
        timestampMs: appended ? firstMs : firstMs + afterMs,
        key: partOf(tap),
        value: partOf(tap),
      });
    tap.at = end;
  }
}

/** The messages from an offset on, and the offset after the last whole batch. The broker may cut the last one short. */
export async function decodeBatches(
  bytes: Buffer,
  from: number,
  arena?: Arena,
): Promise<Pick<Fetched, 'messages' | 'storedBytes' | 'next'>> {
  const messages: Message[] = [];
  let next = from;
  let start = 0;
  for (let end = 0; start + headerBytes <= bytes.length; start = end) {
    end = start + at.length + 4 + bytes.readInt32BE(start + at.length);
    if (end > bytes.length) break;
    const batch = bytes.subarray(start, end);
    if (batch[at.magic] !== 2) throw new Error('a topic holds messages in the format of Kafka before 0.11');
    next = Math.max(next, int64At(batch, 0) + batch.readInt32BE(at.lastDelta) + 1);
    const attributes = batch[at.attributes + 1];
    if (attributes & controlBit || batch.readInt32BE(at.count) === 0) continue;
    const pending = codecOf(attributes & codecBits).decompress(batch.subarray(headerBytes));
    const records = pending instanceof Promise ? await pending : pending;
    addRecords(batch, arena?.copyOf(records) ?? records, from, messages);
  }
  return { messages, storedBytes: start, next };
}
