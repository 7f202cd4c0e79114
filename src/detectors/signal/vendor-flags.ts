import type { Frame, Vote } from '../../domain/records.ts';
import { isRaised } from '../../domain/votes.ts';
import { type Check, defineCheck } from '../check.ts';
import { defineDetector } from '../detector.ts';

const shared = { detector: 'vendor-flags', aspect: 'signal', unit: '', weight: 'flag', cause: 'spoofing' } as const;
const jamming = defineCheck({ ...shared, check: 'jamming', cause: 'jamming' });
const spoofing = defineCheck({ ...shared, check: 'spoofing' });
const authentication = defineCheck({ ...shared, check: 'authentication', weight: 'sufficient' });

function flagVote(check: Check, raised: boolean | null, finding: string): Vote {
  if (raised === null) return check.abstain(`needs the receiver's own flag`);
  return Object.assign(check.vote(Number(raised), 1), { finding: raised ? finding : null });
}

function judge(_state: null, { epoch }: Frame): Vote[] {
  const health = epoch?.health;
  const where = health?.jammedBands.length ? ` on ${health.jammedBands.join(' and ')}` : '';
  return [
    flagVote(jamming, isRaised(health?.jamming), `the receiver reports jamming${where}`),
    flagVote(spoofing, isRaised(health?.spoofing), 'the receiver reports spoofing'),
    flagVote(authentication, health?.authenticationFailed ?? null, "Galileo's message authentication failed"),
  ];
}

export const vendorFlags = defineDetector({
  name: 'vendor-flags',
  doc: "The receiver's own jamming and spoofing flags, and the results of Galileo's message authentication.",
  kinds: ['receiver', 'vehicle'],
  stateVersion: 1,
  parameters: {},
  create: () => ({ start: () => null, judge }),
});
