import type { Frame, Residual, Vote } from '../../domain/records.ts';
import { ranges } from '../../estimation/receiver/ranges.ts';
import { defineResidualDetector } from '../residual-test.ts';
import { spellDuration } from '../wording.ts';

function qualify(vote: Vote, { value, explanation }: Residual, { site }: Frame): void {
  if (explanation === 'delay') vote.cause = 'meaconing';
  // An error that is measured as a hair under the tolerance is as likely over it.
  if (Math.abs(value) > 0.9 * site.timeToleranceS) vote.weight = 'decisive';
}

function describe({ value, explanation }: Residual, otherwise: string): string {
  return explanation === 'delay' ? `all signals came back ${spellDuration(value)} late after a loss` : otherwise;
}

const shared = { aspect: 'time', unit: 's', weight: 'sufficient', cause: 'spoofing', latches: true, qualify } as const;

export const clock = defineResidualDetector({
  name: 'clock',
  doc: "Steps and pulls of time against the receiver's own oscillator, and the code against carrier and Doppler.",
  kinds: ['receiver'],
  stateVersion: 2,
  parameters: {},
  estimators: () => [ranges],
  checks: () => [
    {
      ...shared,
      check: 'ranges',
      residual: 'oscillator',
      needs: 'needs the pseudoranges of four satellites, or the clock bias',
      finding: (residual) =>
        describe(
          residual,
          `its time has ${residual.explanation === 'pull' ? 'been pulled' : 'moved'} by ${spellDuration(residual.value)} against its oscillator`,
        ),
    },
    {
      ...shared,
      check: 'code-carrier',
      residual: 'code-carrier',
      needs: 'needs pseudorange and carrier or Doppler of four satellites',
      finding: (residual) =>
        describe(residual, `the code of all signals has moved ${spellDuration(residual.value)} against their carrier`),
    },
  ],
});
