import type { Parameters } from '../../domain/parameters.ts';
import type { Frame, Residual, Vote } from '../../domain/records.ts';
import { isFixed } from '../../estimation/receiver/reading.ts';
import { site as siteEstimator } from '../../estimation/receiver/site.ts';
import { defineResidualDetector, type ResidualCheck } from '../residual-test.ts';
import { spellLength } from '../wording.ts';

export const siteParameters = {
  toleranceM: {
    default: 30,
    min: 1,
    max: 10_000,
    unit: 'm',
    doc: 'The least error of a fixed antenna that counts, where the inventory gives no tolerance.',
  },
} satisfies Parameters;

/** A position that is shown wrong. It is forged when the fix is as good as ever. */
export const wrongPosition = {
  aspect: 'position',
  unit: 'm',
  weight: 'decisive',
  cause: 'position_fault',
  qualify(vote: Vote, { explanation }: Residual): void {
    if (explanation === 'forged') vote.cause = 'spoofing';
  },
} as const;

export function describeSite(position: string): ResidualCheck['finding'] {
  return ({ value, subject, explanation }, { site }) =>
    `${position} is ${spellLength(value)} ${subject} ${site.surveyed ? 'its surveyed position' : 'where the fixed antenna has been'}` +
    `${explanation === 'forged' ? ', yet as precise as ever' : ''} (an antenna that was really moved looks the same)`;
}

function needs({ site, epoch }: Frame): string {
  if (!isFixed(site)) return 'the antenna is not declared fixed';
  return epoch?.fix ? 'the receiver holds or reckons its position, so its fixes cannot be checked' : 'no position fix';
}

export const site = defineResidualDetector({
  name: 'site',
  doc: 'The fix of a fixed antenna against its surveyed or self-surveyed position.',
  kinds: ['receiver'],
  stateVersion: 2,
  parameters: siteParameters,
  estimators: ({ toleranceM }, name) => [siteEstimator(name, toleranceM)],
  checks: (_, name) => [
    { ...wrongPosition, check: 'distance', residual: name, needs, finding: describeSite('the fix') },
  ],
});
