import { Deserializer, Serializer } from 'node:v8';
import { crc32 } from 'node:zlib';
import { FixwatchError } from '../domain/errors.ts';
import type { Alert } from '../domain/records.ts';
import type { Stage } from '../topology/stages.ts';
import { migrateStages, type SavedStage } from './migrations/snapshot.ts';

export interface StatefulStage extends Pick<Stage, 'name' | 'fingerprint' | 'states'> {
  /** For state that is not kept by device: drops a retired one, and gives the lines that this causes. */
  forget?(device: string): Alert[];
}

/** The key of state that belongs to no one device. No device has an empty id. */
export const fleetKey = '';

/** All that is kept under one key, which is usually a device. */
export interface Snapshot {
  key: string;
  stages: SavedStage[];
}

const magic = 'FXWS';
const version = 1;
const versionAt = 4;
const checksumAt = 6;
const bodyAt = 10;

/** It starts from the version, so that a damaged version does not pass for a newer one. */
function checksumOf(body: Buffer, ofVersion: number): number {
  return crc32(body, Math.max(0, ofVersion - 1));
}

/**
 * Bytes 0 to 3 are `FXWS`, 4 and 5 the version, and 6 to 9 the body's CRC-32, both big-endian.
 * The body is V8's structured-clone format, which every later V8 reads because browsers store it on disk.
 * `v8.serialize` would add Node's own encoding of typed arrays, which has no such promise.
 */
export function pack(value: unknown): Buffer {
  const serializer = new Serializer();
  serializer.writeRawBytes(Buffer.alloc(bodyAt));
  serializer.writeHeader();
  serializer.writeValue(value);
  const bytes = serializer.releaseBuffer();
  bytes.write(magic, 'latin1');
  bytes.writeUInt16BE(version, versionAt);
  bytes.writeUInt32BE(checksumOf(bytes.subarray(bodyAt), version), checksumAt);
  return bytes;
}

/** Null when the bytes are damaged. Sound ones that are too new throw, since starting afresh would lose open alerts. */
export function unpack<Value>(bytes: Buffer): Value | null {
  if (bytes.length <= bodyAt) return null;
  const body = bytes.subarray(bodyAt);
  const fits = (candidate: number): boolean => checksumOf(body, candidate) === bytes.readUInt32BE(checksumAt);
  if (!fits(version)) {
    const stated = bytes.readUInt16BE(versionAt);
    if (stated <= version || !fits(stated)) return null;
    throw new FixwatchError('bad-state', 'the saved state was written by a newer fixwatch; upgrade this one');
  }
  try {
    const deserializer = new Deserializer(body);
    deserializer.readHeader();
    return deserializer.readValue();
  } catch (cause) {
    throw new FixwatchError('bad-state', 'the saved state was written under a newer Node.js; upgrade this one', {
      cause,
    });
  }
}

/** Null when no stage knows the key. */
export function snapshotOf(stages: StatefulStage[], key: string): Buffer | null {
  const saved = stages
    .filter(({ states }) => states.has(key))
    .map(({ name, fingerprint, states }): Snapshot['stages'][number] => [name, fingerprint, states.get(key)]);
  return saved.length === 0 ? null : pack({ key, stages: saved } satisfies Snapshot);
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

/** A stage that is new or has changed starts afresh; the others carry on. */
export function restoreSnapshot(stages: StatefulStage[], snapshot: Snapshot): void {
  for (const [name, fingerprint, state] of migrateStages(snapshot.stages)) {
    stages
      .find((stage) => stage.name === name && stage.fingerprint === fingerprint)
      ?.states.set(snapshot.key, withPlainNumbers(state, new Map()));
  }
}

/** Spreads the saving of many keys evenly over a period, so that it never holds up the records. */
export class SavePace {
  readonly #periodS: number;
  #owed = 0;

  constructor(periodS: number) {
    this.#periodS = periodS;
  }

  /** How many of `keys` to save now. */
  due(keys: number, elapsedS: number): number {
    this.#owed = Math.min(keys, this.#owed + (keys * elapsedS) / this.#periodS);
    const due = Math.floor(this.#owed);
    this.#owed -= due;
    return due;
  }
}
