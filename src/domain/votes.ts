import type { Cause, VendorFlag, Vote } from './records.ts';

/** The attacks that put false signals in place of the true ones. */
export function forges(cause: Cause): boolean {
  return cause === 'spoofing' || cause === 'meaconing';
}

export function isAttack(cause: Cause): boolean {
  return forges(cause) || cause === 'jamming';
}

/** Null where the receiver gives no such flag. */
export function isRaised(flag: VendorFlag | null | undefined): boolean | null {
  return flag ? flag === 'indicated' || flag === 'critical' : null;
}

export function crossed(vote: Vote): boolean {
  return vote.abstains === null && vote.statistic >= vote.threshold;
}

/** 1 at the threshold; null when the vote abstains. */
export function ratioOf(vote: Vote): number | null {
  return vote.abstains === null ? vote.statistic / vote.threshold : null;
}

/** As people and alert lines spell it: `signal-loss`. */
export function causeName(cause: Cause): string {
  return cause.replace('_', '-');
}
