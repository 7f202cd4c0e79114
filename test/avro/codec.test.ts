import fc from 'fast-check';
import { expect, it } from 'vitest';
import { Codec } from '../../src/avro/codec.ts';
import { GuardedTap } from '../../src/avro/guarded-tap.ts';
import { namedTypes, resolverOf, schemaOf, typeOf } from '../../src/avro/schemas.ts';
import { Tap } from '../../src/kafka/tap.ts';
import { avroTopics, recordNames } from '../../src/kafka/topics.ts';

const text = fc.oneof(fc.string(), fc.string({ unit: 'grapheme', maxLength: 80, size: 'max' }));
const primitives = {
  null: fc.constant(null),
  boolean: fc.boolean(),
  int: fc.integer(),
  // avsc reads no more.
  long: fc.integer({ min: -(2 ** 51), max: 2 ** 51 }),
  float: fc.float(),
  double: fc.double(),
  string: text,
  bytes: fc.uint8Array().map((bytes) => Buffer.from(bytes)),
};

function anyOf(type) {
  if (Array.isArray(type)) return fc.oneof(...type.map(anyOf));
  if (type.type === 'array') return fc.array(anyOf(type.items), { maxLength: 2 });
  if (type.type === 'map') return fc.dictionary(fc.uuid(), anyOf(type.values), { maxKeys: 2 });
  const named = namedTypes.get(type);
  if (named === undefined) return primitives[type];
  if (named.type === 'enum') return fc.constantFrom(...named.symbols);
  return fc.record(Object.fromEntries(named.fields.map((field) => [field.name, anyOf(field.type)])));
}

it.each(avroTopics)('reads any record of %s back as it was written, and so does avsc', (topic) => {
  const codec = new Codec(recordNames[topic]);
  const avsc = resolverOf(topic, typeOf(schemaOf(topic)));
  const property = fc.property(anyOf(recordNames[topic]), (record) => {
    const bytes = codec.encode(record);
    expect(codec.read(new Tap(bytes))).toEqual(record);
    expect(avsc._read(new GuardedTap(bytes, 0))).toEqual(record);
    expect(() => codec.read(new Tap(bytes.subarray(0, -1)))).toThrow('ends before');
  });
  fc.assert(property, { seed: 1, numRuns: 40 });
});
