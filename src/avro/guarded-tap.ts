import { createRequire } from 'node:module';

/** avsc's cursor over a buffer. */
declare class AvroTap {
  buf: Buffer;
  pos: number;
  constructor(buf: Buffer, pos: number);
  readLong(): number;
  readDouble(): number;
  readString(): string;
  skipLong(): void;
  skipDouble(): void;
}

const Tap: typeof AvroTap = createRequire(import.meta.url)('avsc/lib/utils').Tap;
const shortNames = new Map<number, string>();
const maxShortNames = 4096;

/**
 * avsc notices the end of a message only after reading all of it, so a few bytes that claim a list of
 * a billion items would take the worker down. This stops at the end.
 */
export class GuardedTap extends Tap {
  /** Cleared by a NaN or an infinity. */
  finite = true;
  readonly #view = new DataView(this.buf.buffer, this.buf.byteOffset, this.buf.length);

  override readLong(): number {
    this.#need(1);
    return super.readLong();
  }

  readInt(): number {
    return this.readLong();
  }

  override readDouble(): number {
    this.#need(8);
    const value = this.#view.getFloat64(this.pos, true);
    this.pos += 8;
    if (!Number.isFinite(value)) this.finite = false;
    return value;
  }

  readOptionalDouble(): number | null {
    this.#need(1);
    const branch = this.buf[this.pos++];
    if (branch === 0) return null;
    if (branch === 2) return this.readDouble();
    throw new Error('a union names a branch that it does not have');
  }

  /** Satellites and codes are most of the strings, and the same few hundred in every record. */
  override readString(): string {
    const { buf, pos } = this;
    const length = buf[pos] / 2;
    if (length !== 2 && length !== 3) return super.readString();
    this.#need(1 + length);
    const key = (length << 24) | (buf[pos + 1] << 16) | (buf[pos + 2] << 8) | buf[pos + length];
    let name = shortNames.get(key);
    if (name === undefined) {
      name = buf.toString('utf8', pos + 1, pos + 1 + length);
      if (shortNames.size < maxShortNames) shortNames.set(key, name);
    }
    this.pos += 1 + length;
    return name;
  }

  override skipLong(): void {
    this.#need(1);
    super.skipLong();
  }

  override skipDouble(): void {
    this.#need(8);
    super.skipDouble();
  }

  #need(bytes: number): void {
    if (!(this.pos >= 0 && this.pos + bytes <= this.buf.length)) throw new Error('the message ends before its record');
  }
}
