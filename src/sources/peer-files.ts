import { statSync } from 'node:fs';
import { FixwatchError } from '../domain/errors.ts';
import type { InputRecord, PeerEpoch } from '../domain/records.ts';
import { peerForwarder } from '../site/peer-epochs.ts';
import type { Inventory } from '../topology/inventory.ts';
import { type ReadOptions, readRecording } from './recording.ts';

export interface NamedFile {
  path: string;
  device: string;
}

const aroundMs = 550;

async function* recordsFor(
  to: string,
  { path, device }: NamedFile,
  inventory: Inventory,
  options: ReadOptions,
): AsyncGenerator<InputRecord> {
  const forward = peerForwarder(inventory.antennaOf);
  try {
    for await (const batch of readRecording(path, { ...options, device, progress: undefined }))
      for (const record of batch) yield* forward(record, record.device === device ? [to] : []);
  } catch (error) {
    // The file's own turn reports it.
    if (!(error instanceof FixwatchError)) throw error;
  }
}

async function* merged(
  batches: AsyncIterable<InputRecord[]>,
  peers: AsyncGenerator<InputRecord>,
): AsyncGenerator<InputRecord[]> {
  try {
    let next = await peers.next();
    for await (const batch of batches) {
      const served: InputRecord[] = [];
      for (const record of batch) {
        for (const atMs = record.epoch && record.gnssTimeMs; atMs !== null && !next.done; next = await peers.next()) {
          const aheadMs = (next.value.peer as PeerEpoch).gnssTimeMs - atMs;
          if (aheadMs > aroundMs) break;
          if (aheadMs > -aroundMs) served.push(next.value);
        }
        served.push(record);
      }
      yield served;
    }
  } finally {
    await peers.return(undefined);
  }
}

/** Files are read one by one, so each is given the epochs of its site's other files, read a second time beside it. */
export function withPeerFiles(
  batches: AsyncIterable<InputRecord[]>,
  device: string,
  files: NamedFile[],
  inventory: Inventory,
  options: ReadOptions,
): AsyncIterable<InputRecord[]> {
  return files
    .filter((file) => inventory.peersOf(file.device).includes(device))
    .filter(({ path }) => statSync(path, { throwIfNoEntry: false })?.isFile())
    .reduce((all, file) => merged(all, recordsFor(device, file, inventory, options)), batches);
}
