import { standstill as estimator } from '../../estimation/receiver/standstill.ts';
import { defineResidualDetector } from '../residual-test.ts';
import { spellLength } from '../wording.ts';

export const standstill = defineResidualDetector({
  name: 'standstill',
  doc: 'A receiver that is not declared fixed but has never moved, and is elsewhere after an outage.',
  kinds: ['receiver'],
  noticesOnly: true,
  stateVersion: 2,
  parameters: {},
  estimators: () => [estimator],
  checks: () => [
    {
      check: 'reappearance',
      residual: 'reappearance',
      aspect: 'position',
      unit: 'm',
      // A vehicle may have driven off unseen, so this is no alarm until other evidence shows an attack.
      weight: 'sufficient',
      cause: 'position_fault',
      needs: 'needs fixes of an antenna that is not declared fixed',
      finding: ({ value }) => `a receiver that had never moved came back from an outage ${spellLength(value)} away`,
    },
  ],
});
