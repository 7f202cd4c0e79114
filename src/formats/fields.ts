/** Little-endian fields at byte offsets, named by u-blox's and Septentrio's type codes. Past the end is a RangeError. */
export class Fields {
  readonly #view: DataView;
  readonly length: number;

  constructor(bytes: Buffer, start: number, length: number) {
    this.#view = new DataView(bytes.buffer, bytes.byteOffset + start, length);
    this.length = length;
  }

  u1(at: number): number {
    return this.#view.getUint8(at);
  }
  i1(at: number): number {
    return this.#view.getInt8(at);
  }
  u2(at: number): number {
    return this.#view.getUint16(at, true);
  }
  i2(at: number): number {
    return this.#view.getInt16(at, true);
  }
  u4(at: number): number {
    return this.#view.getUint32(at, true);
  }
  i4(at: number): number {
    return this.#view.getInt32(at, true);
  }
  f4(at: number): number {
    return finite(this.#view.getFloat32(at, true));
  }
  f8(at: number): number {
    return finite(this.#view.getFloat64(at, true));
  }

  /** Decodes `count` blocks of `size` bytes each. */
  blocks<T>(start: number, size: number, count: number, decode: (at: number) => T): T[] {
    const blocks: T[] = [];
    for (let index = 0; index < count; index++) blocks.push(decode(start + index * size));
    return blocks;
  }
}

/** Zero is how these receivers say "no measurement", and no record may hold a NaN, or a number whose square overflows. */
function finite(value: number): number {
  return Math.abs(value) < 1e30 ? value : 0;
}

/** Big-endian bit fields of up to 53 bits, read in order. Past the end is a RangeError. */
export class Bits {
  readonly #bytes: Uint8Array;
  readonly #end: number;
  #at: number;

  constructor(bytes: Uint8Array, start = 0, length = bytes.length) {
    this.#bytes = bytes;
    this.#at = 8 * start;
    this.#end = 8 * (start + length);
  }

  skip(width: number): this {
    this.#at += width;
    return this;
  }

  unsigned(width: number): number {
    if (width > 24) return this.unsigned(width - 24) * 0x1000000 + this.unsigned(24);
    const end = this.#at + width;
    if (end > this.#end) throw new RangeError('a field lies past the end of its message');
    let value = 0;
    for (let index = this.#at >> 3; 8 * index < end; index++) value = (value << 8) | this.#bytes[index];
    this.#at = end;
    return (value >> (-end & 7)) & ((1 << width) - 1);
  }

  /** Two's complement. */
  signed(width: number): number {
    if (width > 24) return this.signed(width - 24) * 0x1000000 + this.unsigned(24);
    return (this.unsigned(width) << (32 - width)) >> (32 - width);
  }
}
