import type { ClockComparison, Frame, Vote } from '../../domain/records.ts';
import { crossed } from '../../domain/votes.ts';
import { disagree, resolutionOf, secondClocks } from '../../site/second-clocks.ts';
import { defineCheck } from '../check.ts';
import { defineDetector } from '../detector.ts';
import { spellDuration } from '../wording.ts';

const shared = { detector: 'reference-clock', aspect: 'time', unit: 's', cause: 'time_fault' } as const;
const offset = defineCheck({ ...shared, check: 'offset', weight: 'decisive' });
const pull = defineCheck({ ...shared, check: 'pull', weight: 'sufficient' });
const wrongClock = defineCheck({ ...shared, check: 'wrong-clock', weight: 'flag' });

const wayOf = (offsetS: number): string => `${spellDuration(offsetS)} ${offsetS > 0 ? 'ahead of' : 'behind'}`;

function offsetVote(clock: ClockComparison, { site, comparisons }: Frame): Vote {
  const { offsetS, usualS, reference } = clock;
  const vote = offset.vote(Math.abs(offsetS), Math.max(site.timeToleranceS + clock.uncertaintyS, resolutionOf(clock)));
  Object.assign(vote, { smallestError: vote.threshold, smallestErrorUnit: 's' });
  if (!crossed(vote)) return vote;
  const third = comparisons?.find(
    (other) => other !== clock && Math.abs(other.offsetS) > resolutionOf(other) && !disagree(clock, other),
  );
  const verdict = third ? `; "${third.reference}" agrees with that clock, so the receiver is the wrong one` : '';
  vote.finding = `its time is ${wayOf(offsetS)} the second clock "${reference}"${verdict}`;
  // A host that may follow this receiver will come to agree with it again, whether it is right or not.
  return Object.assign(vote, {
    error: vote.statistic,
    latches: !clock.independent && Math.abs(usualS) < vote.threshold,
  });
}

/** A change of the offset is free of the second clock's bias, so it tells of a pull before the tolerance is reached. */
function pullVote(clock: ClockComparison, { site }: Frame): Vote {
  const movedS = clock.offsetS - clock.usualS;
  const errorS = clock.independent ? Math.min(Math.abs(movedS), Math.abs(clock.offsetS) + clock.uncertaintyS) : 0;
  const vote = pull.vote(errorS, Math.max(site.timeToleranceS / 2, resolutionOf(clock)));
  if (!crossed(vote)) return vote;
  if (errorS > 0.9 * site.timeToleranceS) vote.weight = 'decisive';
  vote.finding = `its time has moved ${wayOf(movedS)} the second clock "${clock.reference}"`;
  return Object.assign(vote, { error: errorS });
}

function wrongClockVote(clock: ClockComparison, frame: Frame): Vote {
  const { statistic, threshold } = offsetVote(clock, frame);
  const vote = wrongClock.vote(clock.outvotedBy === null ? 0 : statistic, threshold);
  if (crossed(vote))
    vote.finding = `the clock "${clock.reference}" is the wrong one: it is ${wayOf(-clock.offsetS)} the receiver and "${clock.outvotedBy}"`;
  return vote;
}

function worstOf(votes: Vote[]): Vote {
  return votes.reduce((worst, vote) =>
    vote.statistic / vote.threshold > worst.statistic / worst.threshold ? vote : worst,
  );
}

function judge(state: { judged: boolean }, frame: Frame): Vote[] {
  const { comparisons } = frame;
  if (comparisons == null) return [offset.abstain('no second clock')];
  const believed = comparisons.filter(({ outvotedBy }) => outvotedBy === null);
  if (believed.length === 0)
    return [offset.abstain(state.judged ? 'the second clock has stopped reporting' : 'still learning its noise')];
  state.judged = true;
  const votes = [offsetVote, pullVote].map((voteOn) => worstOf(believed.map((clock) => voteOn(clock, frame))));
  return comparisons.length > 1 ? [...votes, worstOf(comparisons.map((clock) => wrongClockVote(clock, frame)))] : votes;
}

export const referenceClock = defineDetector({
  name: 'reference-clock',
  doc: "GNSS time against a clock that does not follow this receiver, held to the site's time tolerance.",
  kinds: ['receiver'],
  stateVersion: 2,
  parameters: {},
  create: () => ({ estimators: [secondClocks], start: () => ({ judged: false }), judge }),
});
