import { Tap } from '../../kafka/tap.ts';
import { maxShapes, tags, typedArrays } from './tags.ts';

type Maker = (next: () => unknown) => object;

const makers = new Map<string, Maker>();
const noBytes = new Tap(Buffer.alloc(0));
let tap = noBytes;
let shapes: Maker[] = [];
let ended: object[] = [];
/** A slice of either is a list of exactly its length, which holds its numbers unboxed. */
const [wholeNumbers, fractions] = [[0], [0.5]];

/** An object literal gives the shape that the code itself makes, so that V8 need not compile that code anew. */
function makerOf(json: string): Maker {
  let maker = makers.get(json);
  if (maker === undefined) {
    const keys = (JSON.parse(json) as unknown[]).map((key) => JSON.stringify(String(key)));
    const members = keys.map((key) => `${key === '"__proto__"' ? `[${key}]` : key}: next()`);
    maker = new Function('next', `return { ${members.join(', ')} };`) as Maker;
    if (makers.size === maxShapes) makers.clear();
    makers.set(json, maker);
  }
  return maker;
}

function readNumber(tag: number): number {
  if (tag === tags.int) return tap.readLong();
  const { at, view } = tap;
  tap.at += tag === tags.float ? 4 : 8;
  return tag === tags.float ? view.getFloat32(at, true) : view.getFloat64(at, true);
}

/** Null, with nothing read, unless all items are numbers. */
function readNumbers(length: number): number[] | null {
  const start = tap.at;
  let whole = true;
  for (let index = 0; index < length; index++) {
    const tag = tap.bytes[tap.at++];
    if (!(tag >= tags.int && tag <= tags.double)) {
      tap.at = start;
      return null;
    }
    const value = readNumber(tag);
    fractions[index] = value;
    whole &&= tag === tags.int;
    if (whole) wholeNumbers[index] = value | 0;
  }
  return whole ? wholeNumbers.slice(0, length) : fractions.slice(0, length);
}

function readList(length: number): unknown[] {
  const numbers = readNumbers(length);
  if (numbers !== null) return numbers;
  const list: unknown[] = [];
  for (let index = 0; index < length; index++) {
    if (tap.bytes[tap.at] !== tags.hole) list.push(read());
    else [tap.at, list.length] = [tap.at + 1, index + 1];
  }
  return list.slice();
}

function readParts(tag: number): object {
  const count = tag === tags.object || tag === tags.typed ? tap.readLong() : tap.readLength();
  switch (tag) {
    case tags.object:
      if (count === shapes.length) shapes.push(makerOf(tap.readString()));
      return shapes[count](read);
    case tags.list:
      return readList(count);
    case tags.map: {
      const map = new Map();
      for (let left = count; left > 0; left--) map.set(read(), read());
      return map;
    }
    case tags.set:
      return new Set(Array.from({ length: count }, read));
    case tags.typed: {
      const bytes = tap.readLength();
      tap.at += bytes;
      return new typedArrays[count](new Uint8Array(tap.bytes.subarray(tap.at - bytes, tap.at)).buffer);
    }
    default:
      throw new Error(`no tag ${tag}`);
  }
}

function read(): unknown {
  const tag = tap.bytes[tap.at++];
  if (tag >= tags.int && tag <= tags.double) return readNumber(tag);
  if (tag === tags.text) return tap.readString();
  if (tag === tags.null) return null;
  if (tag === tags.false || tag === tags.true) return tag === tags.true;
  if (tag === tags.undefined) return undefined;
  if (tag === tags.shared) return ended[tap.readLong()];
  const parts = readParts(tag);
  ended.push(parts);
  return parts;
}

/** Throws on bytes that `writePlain` cannot have written. */
export function readPlain(bytes: Buffer): unknown {
  tap = new Tap(bytes);
  try {
    const value = read();
    if (tap.at !== bytes.length) throw new Error('the value does not end where its bytes do');
    return value;
  } finally {
    [tap, shapes, ended] = [noBytes, [], []];
  }
}
