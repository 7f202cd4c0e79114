import { Tap } from '../../kafka/tap.ts';
import { maxKeys, maxShapes, tags, typedArrays } from './tags.ts';

/** The keys so far of an object, as a node in a tree. Most have one child, and `last` saves looking it up. */
interface Shape {
  keys: string[];
  key: string;
  children: Map<string, Shape>;
  last: Shape | null;
  json: Buffer | null;
  /** Its number in the encoding of that turn. */
  number: number;
  turn: number;
}

/** A cycle ends here too. */
const maxDepth = 64;
/** UTF-8 has no half of a surrogate pair. */
const halfPair = /\p{Surrogate}/u;
const unusual = new Error('not plain data');

let tap = new Tap(Buffer.allocUnsafeSlow(2 ** 17));
/** Made anew each time: an old map that is cleared has the garbage collector keep all that it held since. */
let numbers = new Map<object, number>();
let [turn, shapesWritten, shapesKnown] = [0, 0, 0];
let root = newShape([]);

function newShape(keys: string[]): Shape {
  return { keys, key: keys.at(-1) ?? '', children: new Map(), last: null, json: null, number: 0, turn: 0 };
}

function childOf(shape: Shape, key: string): Shape {
  let child = shape.children.get(key);
  if (child === undefined) {
    if (shape.keys.length === maxKeys) throw unusual;
    child = newShape([...shape.keys, key]);
    shape.children.set(key, child);
    shapesKnown++;
  }
  shape.last = child;
  return child;
}

function writeNumber(value: number): void {
  const { bytes, view, at } = tap;
  if ((value | 0) === value && (value !== 0 || 1 / value > 0)) {
    bytes[tap.at++] = tags.int;
    tap.writeLong(value | 0);
  } else if (Math.fround(value) === value) {
    bytes[at] = tags.float;
    view.setFloat32(at + 1, value, true);
    tap.at += 5;
  } else {
    bytes[at] = tags.double;
    view.setFloat64(at + 1, value, true);
    tap.at += 9;
  }
}

function writeHead(tag: number, count: number): void {
  tap.bytes[tap.at++] = tag;
  tap.writeLong(count);
}

function writeObject(object: object, depth: number): void {
  let shape = root;
  for (const key of Object.keys(object))
    shape = shape.last !== null && shape.last.key === key ? shape.last : childOf(shape, key);
  if (shape.turn === turn) writeHead(tags.object, shape.number);
  else {
    [shape.turn, shape.number] = [turn, shapesWritten++];
    writeHead(tags.object, shape.number);
    shape.json ??= Buffer.from(JSON.stringify(shape.keys));
    tap.writeBytes(shape.json);
  }
  for (const value of Object.values(object)) {
    if (typeof value === 'number') writeNumber(value);
    else write(value, depth);
  }
}

function writeList(list: unknown[], depth: number): void {
  writeHead(tags.list, list.length);
  let next = 0;
  // With brackets, V8 would convert the lists of plain numbers that pass here into lists of boxed ones.
  list.forEach((item, index) => {
    for (; next < index; next++) tap.bytes[tap.at++] = tags.hole;
    next++;
    if (typeof item === 'number') writeNumber(item);
    else write(item, depth);
  });
  for (; next < list.length; next++) tap.bytes[tap.at++] = tags.hole;
}

function writeTyped(array: Float64Array): void {
  const kind = typedArrays.indexOf(array.constructor as Float64ArrayConstructor);
  // Views of one buffer would come back apart.
  if (kind < 0 || array.byteLength !== array.buffer.byteLength) throw unusual;
  writeHead(tags.typed, kind);
  tap.writeBytes(new Uint8Array(array.buffer));
}

function writeParts(value: object, depth: number): void {
  if (depth > maxDepth) throw unusual;
  if (Array.isArray(value)) writeList(value, depth);
  else if (Object.getPrototypeOf(value) === Object.prototype) writeObject(value, depth);
  else if (value instanceof Map) {
    writeHead(tags.map, value.size);
    value.forEach((item, key) => {
      write(key, depth);
      write(item, depth);
    });
  } else if (value instanceof Set) {
    writeHead(tags.set, value.size);
    for (const item of value) write(item, depth);
  } else writeTyped(value as Float64Array);
}

function write(value: unknown, depth: number): void {
  if (value === null) tap.bytes[tap.at++] = tags.null;
  else if (typeof value === 'object') {
    const number = numbers.get(value);
    if (number !== undefined) writeHead(tags.shared, number);
    else {
      writeParts(value, depth + 1);
      numbers.set(value, numbers.size);
    }
  } else if (typeof value === 'number') writeNumber(value);
  else if (typeof value === 'boolean') tap.bytes[tap.at++] = value ? tags.true : tags.false;
  else if (value === undefined) tap.bytes[tap.at++] = tags.undefined;
  else if (typeof value === 'string' && !halfPair.test(value)) {
    tap.bytes[tap.at++] = tags.text;
    tap.writeString(value);
  } else throw unusual;
}

/** Null for what is not plain data, such as a date or a cycle. The next call overwrites the result. */
export function writePlain(value: unknown): Buffer | null {
  if (shapesKnown > maxShapes) [root, shapesKnown] = [newShape([]), 0];
  for (; ; tap = new Tap(Buffer.allocUnsafeSlow(2 * tap.at))) {
    [tap.at, turn, shapesWritten] = [0, turn + 1, 0];
    numbers = new Map();
    try {
      write(value, 0);
      if (tap.at <= tap.bytes.length) return tap.bytes.subarray(0, tap.at);
    } catch (error) {
      if (error === unusual) return null;
      if (!(error instanceof RangeError && tap.at + 9 > tap.bytes.length)) throw error;
    }
  }
}
