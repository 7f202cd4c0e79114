import { power } from '../../estimation/receiver/power.ts';
import { defineResidualDetector } from '../residual-test.ts';
import { spellDb } from '../wording.ts';

const shared = { aspect: 'signal', cause: 'spoofing', unit: 'dB', weight: 'sufficient', sign: 1 } as const;

export const signalPattern = defineResidualDetector({
  name: 'signal-pattern',
  doc: 'Powers that no real sky shows. It needs no baseline, so it sees an attack that began before the first record.',
  kinds: ['receiver'],
  stateVersion: 2,
  parameters: {},
  estimators: () => [power],
  checks: () => [
    {
      ...shared,
      check: 'equal-power',
      residual: 'cn0-equal',
      unit: 'spreads',
      needs: 'needs the C/N0 of five satellites of one constellation',
      finding: ({ count, subject }) => `${count} ${subject} of each other, as from one transmitter`,
    },
    {
      ...shared,
      check: 'lone-gps',
      residual: 'cn0-lone-gps',
      needs: 'needs the C/N0 of GPS and of three Galileo satellites',
      finding: ({ value }) => `GPS is ${spellDb(value)} stronger than every other constellation`,
    },
    {
      ...shared,
      check: 'horizon',
      residual: 'cn0-horizon',
      weight: 'supporting',
      needs: 'needs elevations, with satellites low and high',
      finding: () => 'satellites at the horizon are as strong as those overhead',
    },
  ],
});
