import { ordinaryErrorM } from '../../estimation/vehicle/observations.ts';
import { regression } from '../../estimation/vehicle/regression/estimator.ts';
import { defineDetector } from '../detector.ts';
import { type GateCheck, gateTests } from './gate-test.ts';
import { publishedRule } from './lr-published.ts';

const shared = {
  unit: 'm',
  family: 'track',
  needs: 'needs some fixes, at most 2.5 s apart',
  // A glitch bends a track as a spoofer does, so these votes name no attack, and only a long step stands alone.
  qualify(vote, { value, explanation }, { site }) {
    if (value < ordinaryErrorM || vote.check === 'multi-step') vote.weight = 'supporting';
    if (explanation === 'jump' && value > (site.positionToleranceM ?? 2 * ordinaryErrorM)) vote.weight = 'decisive';
  },
} satisfies Partial<GateCheck>;
const checks: GateCheck[] = [
  { ...shared, check: 'single-step', finding: (size) => `the fix has stepped ${size} off the predicted track` },
  { ...shared, check: 'multi-step', finding: (size) => `the fix has strayed ${size} from the predicted track` },
];

export const lrTrajectory = defineDetector({
  name: 'lr-trajectory',
  doc: 'Each fix against a linear regression of the track, one step and several steps ahead.',
  kinds: ['vehicle'],
  stateVersion: 1,
  parameters: {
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
  },
  create: (settings, name) =>
    settings.rule === 'published'
      ? publishedRule(settings)
      : gateTests('lr-trajectory', regression(name, settings), checks),
});
