import { defineDetector } from '../../detector.ts';
import { adaptedRule } from './adapted.ts';
import { parameters } from './checks.ts';
import { publishedRule } from './published.ts';

export const lrTrajectory = defineDetector({
  name: 'lr-trajectory',
  doc: 'Each fix against a linear regression of the track, one step and several steps ahead.',
  kinds: ['vehicle'],
  stateVersion: 1,
  parameters,
  create: (settings) => (settings.rule === 'published' ? publishedRule(settings) : adaptedRule(settings)),
});
