// Pairs a receiver's epochs with those of its site's other receivers, whichever comes first.
import { distanceM } from '../domain/geodesy.ts';
import type { Frame, PeerEpoch } from '../domain/records.ts';
import { median } from '../domain/statistics.ts';
import { differencesOf, tagErrorOf } from './differences.ts';
import { agreementOf } from './one-direction.ts';
import { peerEpochOf, secondOf } from './peer-epochs.ts';

/** The last figures of one kind. */
export interface Series {
  values: number[];
  atS: number;
}

export interface Peer {
  device: string;
  antenna: string | null;
  /** Epochs that wait for their counterpart. */
  own: PeerEpoch[];
  theirs: PeerEpoch[];
  agreementNats: Series;
  tagErrorS: Series;
  distanceM: Series;
}

export interface Peers {
  peers: Peer[];
  second: number | null;
}

const mostPeers = 8;
/** So an epoch may come half a minute late. */
const mostWaiting = 32;
const matchMs = 550;
/** Further than this, a Doppler no longer carries a phase. */
const carrierReachS = 0.2;
const seriesEpochs = 9;
const leastEpochs = 5;
const staleS = 10;

function append<Item>(list: Item[], item: Item, most: number): void {
  if (list.push(item) > most) list.shift();
}

function isStale({ atS }: Series, { timeS, intervalS }: Frame): boolean {
  return timeS - atS > Math.max(staleS, 3 * intervalS);
}

function note(series: Series, value: number | null, frame: Frame): void {
  if (value === null || !Number.isFinite(value)) return;
  if (isStale(series, frame)) series.values = [];
  append(series.values, value, seriesEpochs);
  series.atS = frame.timeS;
}

/** The median of the last epochs; null while they are few or old. */
export function levelOf(series: Series, frame: Frame): number | null {
  return series.values.length < leastEpochs || isStale(series, frame) ? null : median(series.values);
}

function compare(peer: Peer, own: PeerEpoch, theirs: PeerEpoch, frame: Frame, alarmNats: number): void {
  const differences = differencesOf(own, theirs);
  const { nats, reachNats } = agreementOf(differences);
  // With too few satellites, a low figure is no sign of a true sky.
  const telling = Math.abs(differences.apartS) < carrierReachS && reachNats >= alarmNats;
  note(peer.agreementNats, telling || nats >= alarmNats ? nats : null, frame);
  note(peer.tagErrorS, tagErrorOf(differences), frame);
  note(peer.distanceM, own.position && theirs.position && distanceM(own.position, theirs.position), frame);
}

function peerOf({ peers }: Peers, { device, antenna }: PeerEpoch): Peer {
  let peer = peers.find((known) => known.device === device);
  if (peer === undefined) {
    const series = (): Series => ({ values: [], atS: 0 });
    peer = { device, antenna, own: [], theirs: [], agreementNats: series(), tagErrorS: series(), distanceM: series() };
    append(peers, peer, mostPeers);
  }
  peer.antenna = antenna;
  return peer;
}

export function followPeers(state: Peers, frame: Frame, alarmNats: number): void {
  for (const theirs of frame.peers ?? []) append(peerOf(state, theirs).theirs, theirs, mostWaiting);
  if (state.peers.length === 0) return;
  const { device, site, gnssTimeMs, epoch } = frame;
  if (epoch !== null && gnssTimeMs !== null && secondOf(gnssTimeMs) !== state.second) {
    state.second = secondOf(gnssTimeMs);
    const own = peerEpochOf(device, site.antenna, gnssTimeMs, epoch);
    for (const peer of state.peers) append(peer.own, own, mostWaiting);
  }
  for (const peer of state.peers) {
    peer.own = peer.own.filter((own) => {
      const matches = (theirs: PeerEpoch): boolean => Math.abs(theirs.gnssTimeMs - own.gnssTimeMs) < matchMs;
      const theirs = peer.theirs.find(matches);
      if (theirs === undefined) return true;
      peer.theirs = peer.theirs.filter((each) => !matches(each));
      compare(peer, own, theirs, frame, alarmNats);
      return false;
    });
  }
}
