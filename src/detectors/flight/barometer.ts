import { crossed } from '../../domain/votes.ts';
import { altitude } from '../../estimation/vehicle/altitude.ts';
import { defineDetector } from '../detector.ts';
import { type GateCheck, gateTests } from './gate-test.ts';

const check: GateCheck = {
  check: 'altitude',
  unit: 'm',
  needs: 'needs a barometer and GNSS altitude',
  finding: (size) => `the GNSS altitude is ${size} off the barometer's`,
  qualify(vote, { explanation }) {
    if (crossed(vote) && explanation === null) vote.weight = 'decisive';
  },
};

const metres = { min: 1, max: 1000, unit: 'm' };

export const barometer = defineDetector({
  name: 'barometer',
  doc: 'GNSS altitude against the barometer.',
  kinds: ['vehicle'],
  stateVersion: 2,
  parameters: {
    stepM: { ...metres, default: 20, doc: 'The smallest sudden disagreement that counts.' },
    driftM: { ...metres, default: 30, doc: 'The smallest disagreement that counts when it grows over minutes.' },
  },
  create: (limits, name) => gateTests('barometer', altitude(name, limits), [check]),
});
