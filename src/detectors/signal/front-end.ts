import { power } from '../../estimation/receiver/power.ts';
import { defineResidualDetector } from '../residual-test.ts';

// A vehicle's motors and radios raise these readings, so for vehicles flight-reception judges them with the satellites.
export const frontEnd = defineResidualDetector({
  name: 'front-end',
  doc: "Gain, noise floor and jamming indicator against the device's own usual level.",
  kinds: ['receiver'],
  noticesOnly: true,
  stateVersion: 2,
  parameters: {},
  estimators: () => [power],
  checks: () => [
    {
      check: 'power',
      residual: 'band-power',
      aspect: 'signal',
      unit: 'spreads',
      weight: 'supporting',
      cause: 'jamming',
      sign: 1,
      needs: 'needs gain, noise floor or a jamming indicator',
      finding: ({ subject }) => `the ${subject}, as when power enters the band`,
    },
  ],
});
