import { ranges } from '../../estimation/receiver/ranges.ts';
import { defineResidualDetector } from '../residual-test.ts';
import { spellLength } from '../wording.ts';

export const signalDivergence = defineResidualDetector({
  name: 'signal-divergence',
  doc: 'Satellites, a band or a constellation whose code or carrier parts from the rest, as when a spoofer drags them off.',
  kinds: ['receiver'],
  stateVersion: 2,
  parameters: {},
  estimators: () => [ranges],
  checks: () => [
    {
      check: 'satellites',
      residual: 'parting',
      aspect: 'signal',
      unit: 'm',
      weight: 'sufficient',
      cause: 'spoofing',
      latches: true,
      needs: 'needs the pseudoranges of four satellites',
      finding: ({ subject, count, value }) =>
        `the ranges of ${count > 4 ? `${count} satellites` : subject} have parted from the rest by ${spellLength(value)} or more`,
      qualify(vote, _, { site }) {
        // On the move, a reflected signal parts from the direct ones too.
        if (!site.fixed) vote.weight = 'supporting';
      },
    },
  ],
});
