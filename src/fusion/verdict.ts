import type { Aspect, Cause, Severity, Vote } from '../domain/records.ts';
import { crossed, forges } from '../domain/votes.ts';
import { alarmNats } from '../estimation/sequential-test.ts';
import { addsPower, chanceNats, type Held, natsIn, standsAlone } from './evidence.ts';
import type { FusionRules } from './rules.ts';

export interface Verdict {
  severity: Severity;
  cause: Cause;
  affects: Aspect[];
  /** Of the evidence for this cause. */
  onsetS: number;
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

/** A model has read the residual that gives a hint, so only this share of its own hint is new. */
const ownShare = 2 / 3;

/** The learned models all read the same residuals. */
function familyOf({ family, detector }: Vote, { learned }: FusionRules): string {
  return learned.has(detector) ? 'learned' : (family ?? detector);
}

/** Whether the strongest votes of the families add up to an alarm. */
function addsUp(alike: Held[], rules: FusionRules): boolean {
  const byFamily = new Map<string, number>();
  for (const { vote } of alike) {
    const family = familyOf(vote, rules);
    const share = family === 'learned' && !crossed(vote) ? ownShare : 1;
    byFamily.set(family, Math.max(byFamily.get(family) ?? 0, share * natsIn(vote)));
  }
  return (
    [...byFamily.values()].reduce((sum, nats) => sum + Math.max(0, nats - chanceNats), chanceNats) >= alarmNats - 1e-9
  );
}

/** The evidence for each cause that has enough of it. */
function countingOf(evidence: Held[], rules: FusionRules): Held[] {
  const measured = evidence.filter(({ vote }) => vote.weight !== 'flag');
  return measured.filter((held) => {
    if (standsAlone(held.vote)) return true;
    const { cause } = held.vote;
    const alike = measured.filter(({ vote }) => vote.cause === cause || (forges(vote.cause) && forges(cause)));
    if (alike.some(({ vote }) => standsAlone(vote))) {
      // Beside such a vote a hint need not be proved over, but for the power that a proved spoofer has added.
      const proved = alike.some(
        ({ vote, latched }) => latched && standsAlone(vote) && !rules.learned.has(vote.detector),
      );
      if (!(proved && crossed(held.vote) && addsPower(held.vote))) return crossed(held.vote);
    } else if (!addsUp(alike, rules)) return false;
    held.counts = true;
    held.latched ||= held.vote.latches;
    return true;
  });
}

/** What one vote that counts means, in the light of the others and of an attack earlier in the same alert. */
function causeOf(vote: Vote, evidence: Held[], earlierAttack: Cause | null, rules: FusionRules): Cause {
  const recent = evidence
    .filter(({ clearForS, latched }) => latched || clearForS < rules.clearS)
    .map((held) => held.vote);
  const hints = recent.filter((other) => other.statistic >= other.threshold / 2 && other.weight !== 'flag');
  const jammed = hints.some((hint) => hint.cause === 'jamming');
  if (vote.explained) return vote.cause;
  if (vote.cause === 'position_fault' || vote.cause === 'time_fault') {
    if (hints.some((hint) => forges(hint.cause) && crossed(hint))) return 'spoofing';
    if (earlierAttack !== null && forges(earlierAttack)) return earlierAttack;
    // Jamming alone throws a fix off while it lasts. An error that outlives it was put there.
    if (earlierAttack !== null) return jammed ? 'jamming' : 'spoofing';
  }
  // A hint that rests on the same residuals as the loss says nothing new of it, and the models read them all.
  const powered = hints.some(
    (hint) => hint.cause === 'jamming' && !['learned', familyOf(vote, rules)].includes(familyOf(hint, rules)),
  );
  return vote.cause === 'signal_loss' && (earlierAttack !== null || powered) ? 'jamming' : vote.cause;
}

/** Marks what shows an error beyond tolerance, or forgery in two families. It stays critical while it is in evidence. */
function isCritical(counting: Held[], cause: Cause, rules: FusionRules): boolean {
  const physical = counting.filter(({ vote }) => crossed(vote) && !rules.learned.has(vote.detector));
  for (const held of physical) held.critical ||= held.vote.weight === 'decisive';
  const forged = physical.map(({ vote }) => vote).filter((vote) => forges(vote.cause));
  const confirmed = forged.some(standsAlone) && new Set(forged.map((vote) => familyOf(vote, rules))).size >= 2;
  const critical = confirmed || counting.some((held) => held.critical);
  if (critical && forges(cause)) for (const held of counting) held.critical ||= forges(held.vote.cause);
  return critical;
}

/** What the evidence adds up to; null when it calls for no alert. */
export function judgeEvidence(evidence: Held[], earlierAttack: Cause | null, rules: FusionRules): Verdict | null {
  const counting = countingOf(evidence, rules);
  const named = counting.length > 0 ? counting : evidence.filter(({ vote }) => vote.weight === 'flag');
  if (named.length === 0) return null;
  const causes = named.map(({ vote }) =>
    counting.length > 0 ? causeOf(vote, evidence, earlierAttack, rules) : vote.cause,
  );
  const cause = causeOrder.find((each) => causes.includes(each)) as Cause;
  return {
    severity: counting.length === 0 ? 'info' : isCritical(counting, cause, rules) ? 'critical' : 'warning',
    cause,
    affects: aspects.filter((aspect) => named.some(({ vote }) => vote.aspect === aspect)),
    onsetS: Math.min(...named.filter((_, index) => causes[index] === cause).map((held) => held.onsetS)),
  };
}
