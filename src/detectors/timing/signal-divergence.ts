import { bandDelays } from '../../estimation/receiver/band-delays.ts';
import { ranges } from '../../estimation/receiver/ranges.ts';
import { defineResidualDetector } from '../residual-test.ts';
import { spellLength } from '../wording.ts';

const shared = { aspect: 'signal', unit: 'm', weight: 'sufficient', cause: 'spoofing', latches: true } as const;

export const signalDivergence = defineResidualDetector({
  name: 'signal-divergence',
  doc: 'Satellites, a band or a constellation whose code or carrier parts from the rest, as when a spoofer drags them off.',
  kinds: ['receiver'],
  stateVersion: 3,
  parameters: {},
  estimators: () => [ranges, bandDelays],
  checks: () => [
    {
      ...shared,
      check: 'satellites',
      residual: 'parting',
      needs: 'needs the pseudoranges of four satellites',
      finding: ({ subject, count, value }) =>
        `the ranges of ${count > 4 ? `${count} satellites` : subject} have parted from the rest by ${spellLength(value)} or more`,
      qualify(vote, { explanation }, { site }) {
        // On the move, reflected signals part from the direct ones too.
        if (!site.fixed && explanation !== 'far') vote.weight = 'supporting';
      },
    },
    {
      ...shared,
      check: 'bands',
      residual: 'band-delay',
      needs: 'needs the pseudoranges of three satellites in two bands',
      finding: ({ subject, value }) => `the codes of ${subject} have parted from those of L1 by ${spellLength(value)}`,
    },
  ],
});
