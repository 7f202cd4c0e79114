import { binaryField, type Cursor, type Fields, missing, type Scalar, scalarBytes } from '../vehicle/fields.ts';

const scalars = new Map<string, Scalar>([
  ['int8_t', 'i8'],
  ['uint8_t', 'u8'],
  ['char', 'u8'],
  ['bool', 'u8'],
  ['int16_t', 'i16'],
  ['uint16_t', 'u16'],
  ['int32_t', 'i32'],
  ['uint32_t', 'u32'],
  ['int64_t', 'i64'],
  ['uint64_t', 'u64'],
  ['float', 'f32'],
  ['double', 'f64'],
]);

/** PX4 1.16 defines about 250 formats of up to 3 KB, nested two deep. */
const maxFormats = 4096;
const maxFormatLength = 16_384;
const maxDepth = 8;

interface Member {
  type: string;
  count: number;
  name: string;
}

export interface Layout extends Fields {
  /** The logger may leave out the padding at the end. */
  minBytes: number;
  maxBytes: number;
}

/** The message formats that a log defines for itself. */
export class Schema {
  readonly #formats = new Map<string, Member[]>();
  readonly #sizes = new Map<string, number>();

  /** From `name:type field;type[3] field;`. False for anything else. */
  define(text: string): boolean {
    const match = text.length <= maxFormatLength ? /^(\w+):([\w ;[\]]+)$/.exec(text) : null;
    if (match === null) return false;
    if (this.#formats.has(match[1]) || this.#formats.size >= maxFormats) return true;
    const members = [...match[2].matchAll(/(?:^|;)(\w+)(?:\[(\d+)\])? (\w+)/g)];
    this.#formats.set(
      match[1],
      members.map(([, type, count = '1', name]) => ({ type, count: Number(count), name })),
    );
    return true;
  }

  /** Fields are named as in pyulog: `q[0]`, `current.lat`. Null for a format that is not fully defined. */
  layoutOf(format: string, cursor: Cursor): Layout | null {
    const maxBytes = this.#sizeOf(format, 0);
    const last = this.#formats.get(format)?.at(-1);
    if (last === undefined || Number.isNaN(maxBytes)) return null;
    return {
      minBytes: maxBytes - (last.name.startsWith('_padding') ? last.count : 0),
      maxBytes,
      has: (name) => this.#locate(format, name) !== null,
      number: (name) => {
        const found = this.#locate(format, name);
        return found === null ? missing : binaryField(cursor, ...found);
      },
    };
  }

  #sizeOf(type: string, depth: number): number {
    const scalar = scalars.get(type);
    if (scalar !== undefined) return scalarBytes[scalar];
    const members = this.#formats.get(type);
    if (members === undefined || depth > maxDepth) return Number.NaN;
    const size =
      this.#sizes.get(type) ?? members.reduce((sum, each) => sum + each.count * this.#sizeOf(each.type, depth + 1), 0);
    this.#sizes.set(type, size);
    return size;
  }

  #locate(format: string, path: string): [Scalar, number] | null {
    let type = format;
    let offset = 0;
    for (const step of path.split('.')) {
      const [name, index = '0'] = step.split(/[[\]]/);
      const members = this.#formats.get(type) ?? [];
      const place = members.findIndex((member) => member.name === name && member.count > Number(index));
      if (place < 0) return null;
      for (const before of members.slice(0, place)) offset += before.count * this.#sizeOf(before.type, 0);
      type = members[place].type;
      offset += Number(index) * this.#sizeOf(type, 0);
    }
    const scalar = scalars.get(type);
    return scalar === undefined ? null : [scalar, offset];
  }
}
