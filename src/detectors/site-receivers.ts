import type { Frame, Vote } from '../domain/records.ts';
import { crossed } from '../domain/votes.ts';
import { alarmNats } from '../estimation/sequential-test.ts';
import { followPeers, levelOf, type Peer, type Peers } from '../site/peers.ts';
import { defineCheck } from './check.ts';
import { defineDetector } from './detector.ts';
import { spellDuration, spellLength } from './wording.ts';

const shared = { detector: 'site-receivers', weight: 'sufficient' } as const;
const direction = defineCheck({ ...shared, check: 'two-antennas', aspect: 'signal', unit: 'ratio', cause: 'spoofing' });
const time = defineCheck({ ...shared, check: 'time', aspect: 'time', unit: 's', cause: 'time_fault' });
const position = defineCheck({ ...shared, check: 'position', aspect: 'position', unit: 'm', cause: 'position_fault' });

const smallestTagErrorS = 0.1;
/** Far beyond the error of two fixes, and the size of any site. */
const sameAntennaM = 100;
const sameSiteM = 2000;

function directionVote(peer: Peer, frame: Frame): Vote {
  const { antenna } = frame.site;
  if (!antenna || !peer.antenna || antenna === peer.antenna) return direction.abstain('needs a second antenna');
  const nats = levelOf(peer.agreementNats, frame);
  if (nats === null) return direction.abstain('needs the carriers of about eight satellites at both antennas');
  // The sky changes slowly, so this is one try and not a sum over epochs that other evidence could top up.
  const vote = direction.vote(nats / alarmNats, 1);
  if (crossed(vote))
    vote.finding = `its signals reach the antennas "${antenna}" and "${peer.antenna}" (${peer.device}) all from one direction`;
  return vote;
}

function timeVote(peer: Peer, frame: Frame): Vote {
  const errorS = levelOf(peer.tagErrorS, frame);
  if (errorS === null) return time.abstain('needs the ranges and Dopplers of seven satellites at both receivers');
  const vote = time.vote(Math.abs(errorS), Math.max(smallestTagErrorS, frame.site.timeToleranceS));
  if (!crossed(vote)) return vote;
  vote.finding = `its time is ${spellDuration(errorS)} ${errorS > 0 ? 'ahead of' : 'behind'} that of ${peer.device} at the same site`;
  return Object.assign(vote, { error: vote.statistic });
}

function positionVote(peer: Peer, frame: Frame): Vote {
  const { antenna } = frame.site;
  const apartM = antenna && peer.antenna ? levelOf(peer.distanceM, frame) : null;
  if (apartM === null) return position.abstain('needs the fixes of two receivers with named antennas');
  const vote = position.vote(apartM, antenna === peer.antenna ? sameAntennaM : sameSiteM);
  if (!crossed(vote)) return vote;
  vote.finding = `its fix is ${spellLength(apartM)} from that of ${peer.device} at the same site`;
  return Object.assign(vote, { error: apartM });
}

function judge(state: Peers, frame: Frame): Vote[] {
  followPeers(state, frame, alarmNats);
  if (state.peers.length === 0)
    return frame.site.antenna ? [direction.abstain("no epochs of the site's other receivers")] : [];
  const ranked = (voteOn: typeof timeVote): Vote[] =>
    state.peers
      .map((peer) => voteOn(peer, frame))
      .sort((one, other) => other.statistic / other.threshold - one.statistic / one.threshold);
  // Any pair shows one transmitter. A receiver that agrees with one of the others is not the wrong one.
  const least = (votes: Vote[]): Vote => votes.findLast(({ abstains }) => abstains === null) ?? votes[0];
  return [ranked(directionVote)[0], least(ranked(timeVote)), least(ranked(positionVote))];
}

export const siteReceivers = defineDetector({
  name: 'site-receivers',
  doc: "A receiver against its site's others: carriers at two antennas, time and position.",
  kinds: ['receiver'],
  stateVersion: 1,
  parameters: {},
  create: () => ({ start: (): Peers => ({ peers: [], second: null }), judge }),
});
