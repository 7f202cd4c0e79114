import { crc32 } from 'node:zlib';
import { FixwatchError } from '../domain/errors.ts';
import type { Alert } from '../domain/records.ts';
import type { Stage } from '../topology/stages.ts';
import { migrateStages, type SavedStage } from './migrations/snapshot.ts';
import { readPlain } from './plain-data/read.ts';
import { writePlain } from './plain-data/write.ts';
import { readClone, writeClone } from './structured-clone.ts';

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
const versions = { clone: 1, plain: 2 };
const versionAt = 4;
const checksumAt = 6;
const bodyAt = 10;

/** It starts from the version, so that a damaged version does not pass for a newer one. */
function checksumOf(body: Buffer, ofVersion: number): number {
  return crc32(body, Math.max(0, ofVersion - 1));
}

/**
 * Bytes 0 to 3 are `FXWS`, 4 and 5 the version, and 6 to 9 the body's CRC-32, both big-endian. The body is plain data,
 * or else a structured clone. `roomBytes` are left in front, for the caller's own header.
 */
export function pack(value: unknown, roomBytes = 0): Buffer {
  const plain = writePlain(value);
  const [body, version] = plain ? [plain, versions.plain] : [writeClone(value), versions.clone];
  const all = Buffer.allocUnsafe(roomBytes + bodyAt + body.length).fill(0, 0, roomBytes);
  const bytes = all.subarray(roomBytes);
  bytes.write(magic, 'latin1');
  bytes.writeUInt16BE(version, versionAt);
  bytes.writeUInt32BE(checksumOf(body, version), checksumAt);
  bytes.set(body, bodyAt);
  return all;
}

/** Null when the bytes are damaged. Sound ones that are too new throw, since starting afresh would lose open alerts. */
export function unpack<Value>(bytes: Buffer): Value | null {
  if (bytes.length <= bodyAt) return null;
  const body = bytes.subarray(bodyAt);
  const fits = (candidate: number): boolean => checksumOf(body, candidate) === bytes.readUInt32BE(checksumAt);
  const version = [versions.plain, versions.clone, bytes.readUInt16BE(versionAt)].find(fits);
  if (version === undefined) return null;
  if (version > versions.plain)
    throw new FixwatchError('bad-state', 'the saved state was written by a newer fixwatch; upgrade this one');
  if (version !== versions.plain) return readClone(body) as Value;
  try {
    return readPlain(body) as Value;
  } catch {
    return null;
  }
}

/** Null when no stage knows the key. */
export function snapshotOf(stages: StatefulStage[], key: string, roomBytes = 0): Buffer | null {
  const saved = stages
    .filter(({ states }) => states.has(key))
    .map(({ name, fingerprint, states }): Snapshot['stages'][number] => [name, fingerprint, states.get(key)]);
  return saved.length === 0 ? null : pack({ key, stages: saved } satisfies Snapshot, roomBytes);
}

/** A stage that is new or has changed starts afresh; the others carry on. */
export function restoreSnapshot(stages: StatefulStage[], snapshot: Snapshot): void {
  for (const [name, fingerprint, state] of migrateStages(snapshot.stages)) {
    stages.find((stage) => stage.name === name && stage.fingerprint === fingerprint)?.states.set(snapshot.key, state);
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
