// Avro's primitive types (specification, "Binary encoding"). Kafka frames its records with the same varints.

export const endsEarly = 'the message ends before its record';

/** Names of satellites, checks and devices recur in every record. Each slot holds the last one with that hash. */
const recentNames: string[] = new Array(2 ** 15).fill('');
const longestName = 48;
/** By slot, the name's length and then its bytes, four at a time. */
const slotWords = 16;
const recentWords = new Int32Array(recentNames.length * slotWords);
const words = new Int32Array(slotWords);

/** As `toString`, but a short text that was seen lately costs no new string, and no new hash as the key of a map. */
function textAt({ bytes, view }: Tap, start: number, end: number): string {
  const length = end - start;
  if (length > longestName) return bytes.toString('utf8', start, end);
  let count = 0;
  let at = start;
  let rest = 0;
  words[count++] = length;
  for (; at + 4 <= end; at += 4) words[count++] = view.getInt32(at, true);
  for (; at < end; at++) rest = (rest << 8) | bytes[at];
  words[count++] = rest;
  let hash = 0;
  for (let index = 0; index < count; index++) hash = Math.imul(hash ^ (hash >>> 15) ^ words[index], 0x9e3779b1);
  const slot = hash >>> 17;
  let same = 0;
  while (same < count && recentWords[slot * slotWords + same] === words[same]) same++;
  if (same === count) return recentNames[slot];
  recentWords.set(words, slot * slotWords);
  recentNames[slot] = bytes.toString('utf8', start, end);
  return recentNames[slot];
}

export class Tap {
  bytes: Buffer;
  view: DataView;
  at: number;
  /** Cleared when a NaN or an infinity is read. */
  finite = true;

  constructor(bytes: Buffer, at = 0) {
    this.bytes = bytes;
    this.view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
    this.at = at;
  }

  readLong(): number {
    const first = this.bytes[this.at++];
    return first < 128 ? (first >> 1) ^ -(first & 1) : this.#readLonger(first);
  }

  /** Of a text or a list. A few bytes that claim a billion items must not take the worker down. */
  readLength(): number {
    const length = this.readLong();
    if (length < 0 || length > this.bytes.length - this.at) throw new Error(endsEarly);
    return length;
  }

  /** The items of a list's next block. A writer may give it as negative, and then the block's bytes. */
  readCount(): number {
    const count = this.readLong();
    if (count < 0) this.readLong();
    if (Math.abs(count) > this.bytes.length - this.at) throw new Error(endsEarly);
    return Math.abs(count);
  }

  readString(): string {
    const length = this.readLength();
    this.at += length;
    return textAt(this, this.at - length, this.at);
  }

  readBytes(): Buffer {
    const length = this.readLength();
    this.at += length;
    return Buffer.from(this.bytes.subarray(this.at - length, this.at));
  }

  writeLong(value: number): void {
    const { bytes } = this;
    if (value >= -(2 ** 29) && value < 2 ** 29) {
      let rest = (value << 1) ^ (value >> 31);
      for (; rest > 127; rest >>>= 7) bytes[this.at++] = rest | 128;
      bytes[this.at++] = rest;
      return;
    }
    // The sign is kept apart, since twice the size may not be exact.
    const size = value < 0 ? -value - 1 : value;
    bytes[this.at++] = (2 * (size % 64) + Number(value < 0)) | 128;
    let rest = Math.floor(size / 64);
    for (; rest > 127; rest = Math.floor(rest / 128)) bytes[this.at++] = (rest % 128) | 128;
    bytes[this.at++] = rest;
  }

  writeString(text: string): void {
    const { bytes, at } = this;
    const { length } = text;
    if (length < 64) {
      let codes = 0;
      for (let index = 0; index < length; index++) {
        const code = text.charCodeAt(index);
        bytes[at + 1 + index] = code;
        codes |= code;
      }
      if (codes < 128) {
        bytes[at] = 2 * length;
        this.at += 1 + length;
        return;
      }
    }
    const size = Buffer.byteLength(text);
    this.writeLong(size);
    if (this.at + size <= bytes.length) bytes.write(text, this.at);
    this.at += size;
  }

  writeBytes(value: Uint8Array): void {
    this.writeLong(value.length);
    this.writeRaw(value);
  }

  /** Like every write, it moves on also past the end, which tells the caller to try again with more room. */
  writeRaw(value: Uint8Array): void {
    if (this.at + value.length <= this.bytes.length) this.bytes.set(value, this.at);
    this.at += value.length;
  }

  #readLonger(first: number | undefined): number {
    if (first === undefined) throw new Error(endsEarly);
    let size = (first & 127) >> 1;
    for (let scale = 64, byte = first; byte > 127; scale *= 128) {
      if (this.at >= this.bytes.length) throw new Error(endsEarly);
      byte = this.bytes[this.at++];
      size += (byte & 127) * scale;
    }
    if (!(size <= Number.MAX_SAFE_INTEGER)) throw new Error('a whole number is too large');
    // V8 keeps a field of small integers unboxed only while it is given no other kind of number.
    const value = first & 1 ? -size - 1 : size;
    return (value | 0) === value ? value | 0 : value;
  }
}

const nameTap = new Tap(Buffer.alloc(longestName));

/** For a message's key. */
export function textOf(bytes: Buffer): string {
  const { length } = bytes;
  if (length > longestName) return bytes.toString();
  for (let at = 0; at < length; at++) nameTap.bytes[at] = bytes[at];
  return textAt(nameTap, 0, length);
}
