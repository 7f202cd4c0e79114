import type { Frame, VendorFlag, Vote } from '../../domain/records.ts';
import { type Check, defineCheck } from '../check.ts';
import { defineDetector } from '../detector.ts';

const shared = { detector: 'vendor-flags', aspect: 'signal', unit: '', weight: 'flag' } as const;
const jamming = defineCheck({ ...shared, check: 'jamming', cause: 'jamming' });
const spoofing = defineCheck({ ...shared, check: 'spoofing', cause: 'spoofing' });

export function isRaised(flag: VendorFlag | null | undefined): boolean | null {
  return flag ? flag === 'indicated' || flag === 'critical' : null;
}

function flagVote(check: Check, raised: boolean | null, finding: string): Vote {
  if (raised === null) return check.abstain(`needs the receiver's own flag`);
  const vote = check.vote(Number(raised), 1);
  if (raised) vote.finding = finding;
  return vote;
}

function judge(_state: null, { epoch }: Frame): Vote[] {
  const health = epoch?.health;
  const forged = health?.authenticationFailed
    ? flagVote(spoofing, true, "Galileo's message authentication failed")
    : flagVote(spoofing, isRaised(health?.spoofing), 'the receiver reports spoofing');
  return [flagVote(jamming, isRaised(health?.jamming), 'the receiver reports jamming'), forged];
}

export const vendorFlags = defineDetector({
  name: 'vendor-flags',
  doc: "The receiver's own jamming, spoofing and authentication flags.",
  kinds: ['receiver', 'vehicle'],
  noticesOnly: true,
  stateVersion: 1,
  parameters: {},
  create: () => ({ start: () => null, judge }),
});
