// V8's structured-clone format, which every later V8 reads because browsers store it on disk.
// `v8.serialize` would add Node's own encoding of typed arrays, which has no such promise.
import { Deserializer, Serializer } from 'node:v8';
import { FixwatchError } from '../domain/errors.ts';

export function writeClone(value: unknown): Buffer {
  const serializer = new Serializer();
  serializer.writeHeader();
  serializer.writeValue(value);
  return serializer.releaseBuffer();
}

/**
 * V8 reads every list back as one of objects, which boxes each number that is stored in it ever after, and would slow
 * a restored device down by half. Lists of numbers that are built anew hold them plainly. `done` keeps shared parts shared.
 */
function withPlainNumbers(value: unknown, done: Map<object, object>): unknown {
  if (typeof value !== 'object' || value === null || ArrayBuffer.isView(value)) return value;
  const known = done.get(value);
  if (known !== undefined) return known;
  if (Array.isArray(value) && value.length > 0 && value.every((item) => typeof item === 'number')) {
    const list: number[] = [];
    value.forEach((item, index) => {
      list[index] = item;
    });
    list.length = value.length;
    done.set(value, list);
    return list;
  }
  done.set(value, value);
  if (value instanceof Map) for (const [key, item] of value) value.set(key, withPlainNumbers(item, done));
  else {
    const parts = value as Record<string, unknown>;
    for (const key of Object.keys(parts)) parts[key] = withPlainNumbers(parts[key], done);
  }
  return value;
}

export function readClone(bytes: Buffer): unknown {
  try {
    const deserializer = new Deserializer(bytes);
    deserializer.readHeader();
    return withPlainNumbers(deserializer.readValue(), new Map());
  } catch (cause) {
    throw new FixwatchError('bad-state', 'the saved state was written under a newer Node.js; upgrade this one', {
      cause,
    });
  }
}
