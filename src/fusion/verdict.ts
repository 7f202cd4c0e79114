import type { Aspect, Cause, Severity, Vote } from '../domain/records.ts';
import { forges, isAttack } from '../domain/votes.ts';
import { standsAlone } from './evidence.ts';
import type { FusionRules } from './rules.ts';

export interface Verdict {
  severity: Severity;
  cause: Cause;
  affects: Aspect[];
}

/** The first that the evidence supports names the alert. */
const causeOrder: readonly Cause[] = [
  'id_clash',
  'meaconing',
  'spoofing',
  'jamming',
  'time_fault',
  'position_fault',
  'silent',
  'signal_loss',
];
const aspects: readonly Aspect[] = ['position', 'time', 'signal'];

function isUnexplainedFault(vote: Vote): boolean {
  return (vote.cause === 'position_fault' || vote.cause === 'time_fault') && !vote.explained;
}

function agree(one: Vote, other: Vote, { learned }: FusionRules): boolean {
  if (one.detector === other.detector || (learned.has(one.detector) && learned.has(other.detector))) return false;
  return one.cause === other.cause || (forges(one.cause) && forges(other.cause));
}

/** What one vote that counts means, in the light of the others and of an attack earlier in the same alert. */
function causeOf(vote: Vote, votes: Vote[], earlierAttack: Cause | null, rules: FusionRules): Cause {
  const hints = votes.filter((other) => other !== vote && other.weight !== 'flag' && isAttack(other.cause));
  if (isUnexplainedFault(vote)) {
    if (hints.some((hint) => forges(hint.cause) && !rules.learned.has(hint.detector))) return 'spoofing';
    if (earlierAttack !== null && forges(earlierAttack)) return earlierAttack;
    // Jamming alone throws a fix off while it lasts. An error that outlives it was put there.
    if (earlierAttack !== null) return hints.some((hint) => hint.cause === 'jamming') ? 'jamming' : 'spoofing';
  }
  if (vote.cause === 'signal_loss' && !vote.explained) {
    if (earlierAttack !== null || hints.some((hint) => hint.cause === 'jamming')) return 'jamming';
  }
  return vote.cause;
}

function severityOf(counting: Vote[], rules: FusionRules): Severity {
  const physical = counting.filter((vote) => standsAlone(vote) && !rules.learned.has(vote.detector));
  const forged = physical.filter((vote) => forges(vote.cause));
  const confirmed = forged.some((one) => forged.some((other) => agree(one, other, rules)));
  return confirmed || physical.some((vote) => vote.weight === 'decisive') ? 'critical' : 'warning';
}

/** What the crossed votes add up to; null when they call for no alert. */
export function judgeEvidence(votes: Vote[], earlierAttack: Cause | null, rules: FusionRules): Verdict | null {
  const supporting = votes.filter((vote) => vote.weight === 'supporting');
  const counting = votes.filter(
    (vote) =>
      standsAlone(vote) || (vote.weight === 'supporting' && supporting.some((other) => agree(vote, other, rules))),
  );
  const named = counting.length > 0 ? counting : votes.filter((vote) => vote.weight === 'flag');
  if (named.length === 0) return null;
  const causes = named.map((vote) => (counting.length > 0 ? causeOf(vote, votes, earlierAttack, rules) : vote.cause));
  return {
    severity: counting.length > 0 ? severityOf(counting, rules) : 'info',
    cause: causeOrder.find((cause) => causes.includes(cause)) as Cause,
    affects: aspects.filter((aspect) => named.some((vote) => vote.aspect === aspect)),
  };
}
