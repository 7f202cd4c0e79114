// What one receiver of a site is told of another. It goes into the device's own stream, so a replay needs nothing else.
import {
  type Epoch,
  type InputRecord,
  newInputRecord,
  newPosition,
  newSignal,
  type PeerEpoch,
} from '../domain/records.ts';

/** The second that an epoch stands for. Receivers tag their epochs a few milliseconds either side of it. */
export function secondOf(gnssTimeMs: number): number {
  return Math.floor((gnssTimeMs + 50) / 1000);
}

/** GLONASS is left out, since each of its carriers has a bias of its own in each receiver. */
export function peerEpochOf(
  device: string,
  antenna: string | null,
  gnssTimeMs: number,
  { fix, signals }: Epoch,
): PeerEpoch {
  return {
    device,
    antenna,
    gnssTimeMs,
    position: fix && newPosition({ latitudeDeg: fix.latitudeDeg, longitudeDeg: fix.longitudeDeg }),
    signals: signals
      .filter(({ satellite, pseudorangeM }) => pseudorangeM !== null && satellite[0] !== 'R')
      .map(({ satellite, code, pseudorangeM, carrierPhaseCycles, dopplerHz }) =>
        newSignal({ satellite, code, pseudorangeM, carrierPhaseCycles, dopplerHz }),
      ),
  };
}

/** Gives a function that passes on one epoch a second of each device, as a record for each of `peers`. */
export function peerForwarder(
  antennaOf: (device: string) => string | null,
): (record: InputRecord, peers: string[]) => InputRecord[] {
  const seconds = new Map<string, number>();
  return ({ device, kind, gnssTimeMs, epoch }, peers) => {
    if (peers.length === 0 || kind !== 'receiver' || gnssTimeMs === null || epoch === null) return [];
    if (seconds.get(device) === secondOf(gnssTimeMs)) return [];
    seconds.set(device, secondOf(gnssTimeMs));
    const peer = peerEpochOf(device, antennaOf(device), gnssTimeMs, epoch);
    return peers.map((to) => newInputRecord({ device: to, peer }));
  };
}
