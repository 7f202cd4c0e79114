import type { Judged } from '../../domain/outputs.ts';
import type { Ballot, DeviceKind, Frame } from '../../domain/records.ts';
import { crossed } from '../../domain/votes.ts';
import { standsAlone } from '../../fusion/evidence.ts';
import { type FrameOrder, placeFrame, startFrameOrder } from './frame-order.ts';

/** One device's frames and ballots, between their arrival and the count. Plain data. */
export interface BallotBox {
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
export type Electorate = Record<DeviceKind, string[]>;

/** A ballot with this failure stands in for one that did not come. */
export const overdue = 'its vote did not come in time';
const maxWaiting = 20_000;
const maxOwed = 2000;

export function startBallotBox(): BallotBox {
  return { order: startFrameOrder(), waiting: [], ballots: new Map(), last: null, owed: new Map() };
}

export function overdueBallot({ device, index }: Frame, detector: string): Ballot {
  return { device, frameIndex: index, detector, votes: [], failure: overdue };
}

export function absentees(box: BallotBox, frame: Frame, electorate: Electorate): string[] {
  const cast = box.ballots.get(frame.index);
  return electorate[frame.kind].filter((detector) => !cast?.has(detector));
}

/** Counts the frames at the head that have all their ballots. */
function count(box: BallotBox, electorate: Electorate, judged: Judged[]): void {
  while (box.waiting.length > 0) {
    const { frame } = box.waiting[0];
    const cast = box.ballots.get(frame.index);
    const voters = electorate[frame.kind];
    if (box.waiting.length <= maxWaiting && !voters.every((detector) => cast?.has(detector))) return;
    const ballots = voters.map((detector) => cast?.get(detector) ?? overdueBallot(frame, detector));
    judged.push({ frame, ballots });
    box.waiting.shift();
    box.ballots.delete(frame.index);
    box.last = {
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
    if (frame.control === 'accept') box.owed.clear();
    if (detectors.length > 0) box.owed.set(frame.index, { timeS: frame.timeS, detectors });
    if (box.owed.size > maxOwed) box.owed.delete(box.owed.keys().next().value as number);
  }
}

export function addFrame(box: BallotBox, frame: Frame, electorate: Electorate, judged: Judged[]): void {
  const place = placeFrame(box.order, frame);
  if (place === 'repeat') return;
  if (place === 'anew') Object.assign(box, startBallotBox(), { order: box.order });
  box.waiting.push({ frame, waitedS: 0, live: null });
  count(box, electorate, judged);
}

/** A late vote can open an alert and keep it open. It cannot clear one, nor lend support to a later moment. */
function addLate(box: BallotBox, last: Frame, ballot: Ballot, supportS: number, judged: Judged[]): void {
  const owed = box.owed.get(ballot.frameIndex);
  if (!owed?.detectors.includes(ballot.detector) || ballot.failure === overdue) return;
  owed.detectors = owed.detectors.filter((detector) => detector !== ballot.detector);
  if (owed.detectors.length === 0) box.owed.delete(ballot.frameIndex);
  const votes = ballot.votes
    .filter((vote) => crossed(vote) && (standsAlone(vote) || last.timeS - owed.timeS <= supportS))
    .map((vote) => ({ ...vote, onsetS: Math.min(vote.onsetS ?? owed.timeS, owed.timeS), candidates: null }));
  if (votes.length === 0) return;
  const others = (box.owed.get(last.index)?.detectors ?? []).filter((detector) => detector !== ballot.detector);
  judged.push({
    frame: last,
    ballots: [{ ...ballot, votes }, ...others.map((detector) => overdueBallot(last, detector))],
  });
}

export function addBallot(
  box: BallotBox,
  ballot: Ballot,
  electorate: Electorate,
  supportS: number,
  judged: Judged[],
): void {
  const { frameIndex, detector } = ballot;
  if (box.last !== null && frameIndex <= box.last.index) {
    addLate(box, box.last, ballot, supportS, judged);
    return;
  }
  const cast = box.ballots.get(frameIndex) ?? new Map<string, Ballot>();
  box.ballots.set(frameIndex, cast);
  if (box.ballots.size > 2 * maxWaiting) box.ballots.delete(box.ballots.keys().next().value as number);
  if ((cast.get(detector)?.failure ?? null) === overdue || !cast.has(detector)) cast.set(detector, ballot);
  count(box, electorate, judged);
}
