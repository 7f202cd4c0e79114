import type { Judged } from '../../domain/outputs.ts';
import type { Ballot, DeviceKind, Frame } from '../../domain/records.ts';
import { crossed } from '../../domain/votes.ts';
import { standsAlone } from '../../fusion/evidence.ts';
import { type FrameOrder, placeFrame, startFrameOrder } from './frame-order.ts';

/** One device's frames and ballots, between their arrival and the count. Plain data. */
export interface VoteJoin {
  order: FrameOrder;
  /** In order. `live` says whether the frame was recent when the fuser first had to wait for it. */
  waiting: { frame: Frame; waitedS: number; live: boolean | null }[];
  /** By frame index, then by detector. A ballot can arrive before its frame. */
  ballots: Map<number, Map<string, Ballot>>;
  /** The last frame that was counted, without its measurements. */
  last: Frame | null;
  /** The frames that were counted without some detectors, whose votes may yet come. */
  owed: Map<number, { timeS: number; detectors: string[] }>;
}

/** The names of the detectors that vote on each kind of device, in the topology's order. */
export type DetectorsByKind = Record<DeviceKind, string[]>;

/** A ballot with this failure stands in for one that did not come. */
export const overdue = 'its vote did not come in time';
const maxWaiting = 20_000;
const maxOwed = 2000;

export function startVoteJoin(): VoteJoin {
  return { order: startFrameOrder(), waiting: [], ballots: new Map(), last: null, owed: new Map() };
}

export function overdueBallot({ device, index }: Frame, detector: string): Ballot {
  return { device, frameIndex: index, detector, votes: [], failure: overdue };
}

export function missingVoters(join: VoteJoin, frame: Frame, byKind: DetectorsByKind): string[] {
  const cast = join.ballots.get(frame.index);
  return byKind[frame.kind].filter((detector) => !cast?.has(detector));
}

/** Counts the frames at the head that have all their ballots. */
function count(join: VoteJoin, byKind: DetectorsByKind, judged: Judged[]): void {
  while (join.waiting.length > 0) {
    const { frame } = join.waiting[0];
    const cast = join.ballots.get(frame.index);
    const voters = byKind[frame.kind];
    if (join.waiting.length <= maxWaiting && !voters.every((detector) => cast?.has(detector))) return;
    const ballots = voters.map((detector) => cast?.get(detector) ?? overdueBallot(frame, detector));
    judged.push({ frame, ballots });
    join.waiting.shift();
    join.ballots.delete(frame.index);
    join.last = {
      ...frame,
      stepS: 0,
      claimedJumpS: 0,
      rebooted: false,
      control: null,
      epoch: null,
      slots: [],
      samples: [],
      navigation: [],
      clockOffsets: [],
      peers: null,
      contradictions: null,
    };
    const detectors = ballots.filter(({ failure }) => failure === overdue).map(({ detector }) => detector);
    // What was wrong before an operator accepted the device no longer counts.
    if (frame.control === 'accept') join.owed.clear();
    if (detectors.length > 0) join.owed.set(frame.index, { timeS: frame.timeS, detectors });
    if (join.owed.size > maxOwed) join.owed.delete(join.owed.keys().next().value as number);
  }
}

export function addFrame(join: VoteJoin, frame: Frame, byKind: DetectorsByKind, judged: Judged[]): void {
  const place = placeFrame(join.order, frame);
  if (place === 'repeat') return;
  if (place === 'anew') Object.assign(join, startVoteJoin(), { order: join.order });
  join.waiting.push({ frame, waitedS: 0, live: null });
  count(join, byKind, judged);
}

/** A late vote can open an alert and keep it open. It cannot clear one, nor lend support to a later moment. */
function addLate(join: VoteJoin, last: Frame, ballot: Ballot, supportS: number, judged: Judged[]): void {
  const owed = join.owed.get(ballot.frameIndex);
  if (!owed?.detectors.includes(ballot.detector) || ballot.failure === overdue) return;
  owed.detectors = owed.detectors.filter((detector) => detector !== ballot.detector);
  if (owed.detectors.length === 0) join.owed.delete(ballot.frameIndex);
  const votes = ballot.votes
    .filter((vote) => crossed(vote) && (standsAlone(vote) || last.timeS - owed.timeS <= supportS))
    .map((vote) => ({ ...vote, onsetS: Math.min(vote.onsetS ?? owed.timeS, owed.timeS), candidates: null }));
  if (votes.length === 0) return;
  const others = (join.owed.get(last.index)?.detectors ?? []).filter((detector) => detector !== ballot.detector);
  judged.push({
    frame: last,
    ballots: [{ ...ballot, votes }, ...others.map((detector) => overdueBallot(last, detector))],
  });
}

export function addBallot(
  join: VoteJoin,
  ballot: Ballot,
  byKind: DetectorsByKind,
  supportS: number,
  judged: Judged[],
): void {
  const { frameIndex, detector } = ballot;
  if (join.last !== null && frameIndex <= join.last.index) {
    addLate(join, join.last, ballot, supportS, judged);
    return;
  }
  const cast = join.ballots.get(frameIndex) ?? new Map<string, Ballot>();
  join.ballots.set(frameIndex, cast);
  if (join.ballots.size > 2 * maxWaiting) join.ballots.delete(join.ballots.keys().next().value as number);
  if ((cast.get(detector)?.failure ?? null) === overdue || !cast.has(detector)) cast.set(detector, ballot);
  count(join, byKind, judged);
}
