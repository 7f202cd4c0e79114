import type { Parameters, Settings } from '../../../domain/parameters.ts';
import { defineCheck } from '../../check.ts';

export const parameters = {
  rule: {
    default: 'adapted',
    choices: ['adapted', 'published'],
    doc: '`published` is the rule of the paper, for comparison: it assumes straight cruise and alarms in any turn.',
  },
  steps: { default: 5, min: 2, max: 25, unit: 'fixes', doc: 'How far back the multi-step check predicts from.' },
  margin: {
    default: 1.5,
    min: 1,
    max: 10,
    unit: '',
    doc: 'The threshold, as a multiple of the largest deviation in normal flight.',
  },
  learnS: {
    default: 10,
    min: 1,
    max: 600,
    unit: 's',
    doc: 'How much flight is taken as normal before the checks start.',
  },
} satisfies Parameters;

export type LrSettings = Settings<typeof parameters>;

// A glitch bends a track as a spoofer does, so these votes name no attack and need another detector to agree.
const shared = {
  detector: 'lr-trajectory',
  aspect: 'position',
  unit: 'm',
  weight: 'supporting',
  cause: 'position_fault',
} as const;
export const singleStep = defineCheck({ ...shared, check: 'single-step' });
export const multiStep = defineCheck({ ...shared, check: 'multi-step' });

export const stillLearning = 'needs more of the flight to learn from';
