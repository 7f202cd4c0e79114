import { speedOfLightMps } from '../../../domain/geodesy.ts';
import type { Vote } from '../../../domain/records.ts';
import { type Check, defineCheck } from '../../check.ts';
import { spellDuration } from '../wording.ts';
import { type ClockContext, type ClockFault, type ClockModel, faultOf, slowestPullSps } from './model.ts';
import type { Push } from './push.ts';

const shared = { detector: 'clock', aspect: 'time', weight: 'sufficient', cause: 'spoofing' } as const;
export const checks: Record<'ranges' | 'frequency' | 'reported' | 'carrier' | 'doppler', Check> = {
  ranges: defineCheck({ ...shared, check: 'ranges', unit: 'ns' }),
  frequency: defineCheck({ ...shared, check: 'frequency', unit: 'ns' }),
  reported: defineCheck({ ...shared, check: 'reported-bias', unit: 'ns' }),
  carrier: defineCheck({ ...shared, check: 'code-carrier', unit: 'm/s' }),
  doppler: defineCheck({ ...shared, check: 'code-doppler', unit: 'm/s' }),
};

const findings: Record<ClockFault['kind'], (size: string) => string> = {
  step: (size) => `its time has stepped by ${size}`,
  pull: (size) => `its time has been pulled by ${size}`,
  delay: (size) => `all signals came back ${size} late after a loss`,
};

/** An error that is measured as a hair under the tolerance is as likely over it. */
function showError(vote: Vote, errorS: number, onsetS: number, toleranceS: number): void {
  vote.error = Math.abs(errorS);
  vote.onsetS = onsetS;
  if (vote.error > 0.9 * toleranceS) vote.weight = 'decisive';
}

/** A reading over the threshold is no fault until later ones bear it out. */
function unconfirmed(value: number, threshold: number): number {
  return Math.min(Math.abs(value), 0.99 * threshold);
}

export function clockVote(check: Check, model: ClockModel, timeS: number, context: ClockContext): Vote {
  const fault = faultOf(model, timeS, context);
  const { fast, slow } = model;
  if (fault === null && !Number.isFinite(fast.thresholdS))
    return check.abstain("still learning the oscillator's stability");
  const nearest = Math.abs(slow.errorS) / slow.thresholdS > Math.abs(fast.errorS) / fast.thresholdS ? slow : fast;
  const vote = check.vote(1e9 * unconfirmed(nearest.errorS, nearest.thresholdS), 1e9 * nearest.thresholdS);
  if (fault === null) {
    vote.smallestError = slowestPullSps(model, context);
    vote.smallestErrorUnit = 's/s';
    return vote;
  }
  vote.statistic = Math.max(1e9 * Math.abs(fault.offsetS), 1);
  vote.threshold = Math.min(1e9 * fast.thresholdS, vote.statistic);
  vote.finding = findings[fault.kind](spellDuration(fault.offsetS));
  if (fault.unprovable) vote.finding += ' (a slow return could no longer be proved without another clock)';
  if (fault.kind === 'delay') vote.cause = 'meaconing';
  showError(vote, fault.offsetS, fault.onsetS, context.toleranceS);
  return vote;
}

export function pushVote(check: Check, reference: string, push: Push, toleranceS: number): Vote {
  if (!Number.isFinite(push.thresholdMps)) return check.abstain("still learning the code's usual slope");
  const vote = check.vote(unconfirmed(push.excessMps, push.thresholdMps), push.thresholdMps);
  vote.smallestError = push.thresholdMps / speedOfLightMps;
  vote.smallestErrorUnit = 's/s';
  if (push.held === null) return vote;
  const offsetS = push.held.offsetM / speedOfLightMps;
  vote.statistic = Math.max(Math.abs(push.excessMps), vote.threshold);
  vote.finding = `the code of all signals has moved ${spellDuration(offsetS)} against their ${reference}`;
  showError(vote, offsetS, push.held.onsetS, toleranceS);
  return vote;
}
