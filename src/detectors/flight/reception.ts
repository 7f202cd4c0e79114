import { interference } from '../../estimation/vehicle/interference.ts';
import { defineDetector } from '../detector.ts';
import { type GateCheck, gateTests } from './gate-test.ts';

const checks: GateCheck[] = [
  {
    check: 'satellite-loss',
    aspect: 'signal',
    cause: 'signal_loss',
    unit: 's',
    needs: 'needs a satellite count',
    finding: (_, { count, explanation }) => `the receiver uses ${count} satellites, ${explanation}`,
  },
  {
    check: 'interference',
    aspect: 'signal',
    cause: 'jamming',
    unit: 'ratio',
    needs: "needs a noise floor, a jamming indicator or the receiver's flags",
    finding: (_, { explanation }) => `the receiver lost satellites as ${explanation ?? 'power entered the band'}`,
    qualify(vote, { count }) {
      if (count === 0) return;
      Object.assign(vote, { cause: 'spoofing', aspect: 'position' });
      vote.finding += ', and tracks signals that come through that';
    },
  },
];

export const flightReception = defineDetector({
  name: 'flight-reception',
  doc: "A vehicle's satellite count and accuracy against its own baseline, and their loss together with power in the band.",
  kinds: ['vehicle'],
  stateVersion: 2,
  parameters: {},
  create: () => gateTests('flight-reception', interference, checks),
});
