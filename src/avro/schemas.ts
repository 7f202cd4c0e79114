import avro, { type Schema, type Type } from 'avsc';
import { readSchemas } from '../domain/package-files.ts';
import type { Field, FieldType, NamedType } from '../domain/schema.ts';
import { type AvroTopic, recordNames } from '../kafka/topics.ts';
import type { GuardedTap } from './guarded-tap.ts';

/**
 * Most of a fleet's bytes are signals, and receivers give most of their values as whole numbers or in single precision.
 * Each is written in the narrowest type that holds it exactly. Avro's resolution makes a double of it again.
 */
function narrowed(field: Field): Field {
  return String(field.type) === 'null,double' ? { ...field, type: ['null', 'double', 'float', 'int'] } : field;
}

const declared = new Map(readSchemas().map((named) => [named.name, named]));

/** As they are written. */
export const namedTypes: Map<string, NamedType> = new Map(
  [...declared].map(([name, named]) => [
    name,
    name === 'Signal' && named.type === 'record' ? { ...named, fields: named.fields.map(narrowed) } : named,
  ]),
);

/** The topic's schema in one piece: each named type is spelled out where it is first used. */
export function schemaOf(topic: AvroTopic, types: Map<string, NamedType> = namedTypes): object {
  const spelled = new Set<string>();
  function expand(type: FieldType): unknown {
    if (Array.isArray(type)) return type.map(expand);
    if (typeof type !== 'string') {
      return type.type === 'array' ? { ...type, items: expand(type.items) } : { ...type, values: expand(type.values) };
    }
    const named = types.get(type);
    if (named === undefined || spelled.has(type)) return type;
    spelled.add(type);
    if (named.type === 'enum') return named;
    return { ...named, fields: named.fields.map((field) => ({ ...field, type: expand(field.type) })) };
  }
  return expand(recordNames[topic]) as object;
}

/** Most fields are of this type. avsc's general union would look up the branch for each value. */
class OptionalDouble extends avro.types.UnwrappedUnionType {
  _read(tap: GuardedTap): number | null {
    return tap.readOptionalDouble();
  }

  _write(tap: { writeLong(value: number): void; writeDouble(value: number): void }, value: number | null): void {
    tap.writeLong(value === null ? 0 : 1);
    if (value !== null) tap.writeDouble(value);
  }
}

function typeHook(schema: unknown): Type | undefined {
  return Array.isArray(schema) && schema.join() === 'null,double' ? new OptionalDouble(schema, {}) : undefined;
}

export function typeOf(schema: unknown): Type {
  return avro.Type.forSchema(schema as Schema, { omitRecordMethods: true, typeHook });
}

/** Reads what another schema has written, as a record of today's. Throws where the two do not resolve. */
export function resolverOf(topic: AvroTopic, writer: Type): { _read(tap: GuardedTap): unknown } {
  return typeOf(schemaOf(topic, declared)).createResolver(writer) as ReturnType<typeof resolverOf>;
}

const emptyFingerprint = 0xc15d213aa4d7a795n;
const fingerprintTable: bigint[] = Array.from({ length: 256 }, (_, byte) => {
  let entry = BigInt(byte);
  for (let bit = 0; bit < 8; bit++) entry = (entry >> 1n) ^ (entry & 1n ? emptyFingerprint : 0n);
  return entry;
});

/** The marker and the schema's CRC-64-AVRO (Avro specification, "Single object encoding"), which avsc lacks. */
export function singleObjectHeader(type: Type): Buffer {
  let fingerprint = emptyFingerprint;
  for (const byte of Buffer.from(JSON.stringify(type.schema()))) {
    fingerprint = (fingerprint >> 8n) ^ fingerprintTable[Number(fingerprint & 0xffn) ^ byte];
  }
  const header = Buffer.from([0xc3, 0x01, 0, 0, 0, 0, 0, 0, 0, 0]);
  header.writeBigUInt64LE(fingerprint, 2);
  return header;
}
