import type { Parameters } from '../../domain/parameters.ts';
import { motion as motionEstimator } from '../../estimation/receiver/displacement.ts';
import { defineResidualDetector, type ResidualCheck } from '../residual-test.ts';
import { spellLength } from '../wording.ts';
import { wrongPosition } from './site.ts';

export const motionParameters = {
  jumpM: {
    default: 300,
    min: 10,
    max: 100_000,
    unit: 'm',
    doc: 'The least unexplained displacement of a moving receiver that counts. Street canyons cause smaller ones.',
  },
  holdS: {
    default: 1800,
    min: 10,
    max: 604_800,
    unit: 's',
    doc: 'How long a displacement of a poor fix counts while nothing shows whether it still lasts. A forged one counts until it is undone.',
  },
} satisfies Parameters;

export function describeMotion(position: string): ResidualCheck['finding'] {
  return ({ value }) =>
    `${position} moved ${spellLength(value)} that its velocity does not explain (only a move back can prove recovery)`;
}

export const motion = defineResidualDetector({
  name: 'motion',
  doc: 'The fix of a receiver that may move, against its velocity and what a vehicle can do.',
  kinds: ['receiver'],
  stateVersion: 2,
  parameters: motionParameters,
  estimators: (limits, name) => [motionEstimator(name, limits)],
  checks: (_, residual) => [
    {
      ...wrongPosition,
      check: 'displacement',
      residual,
      needs: 'needs the track of an antenna that is not declared fixed',
      finding: describeMotion('the fix'),
    },
  ],
});
