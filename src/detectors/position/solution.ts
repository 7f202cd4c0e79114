import { solution as estimator } from '../../estimation/receiver/solution.ts';
import { defineResidualDetector, type ResidualCheck } from '../residual-test.ts';
import { spellDuration, spellLength } from '../wording.ts';
import { describeMotion, motionParameters } from './motion.ts';
import { describeSite, siteParameters, wrongPosition } from './site.ts';

const own = 'the position from the pseudoranges';
const needs = 'needs pseudoranges and ephemerides; add a navigation file, or switch on subframes or RTCM 1019';
const needsBoth = 'needs pseudoranges and ephemerides of GPS and Galileo';
const forgery = { aspect: 'position', unit: 'm', weight: 'sufficient', cause: 'spoofing', needs } as const;
/** No path through the air makes ranges disagree by this much. */
const impossibleRangeErrorM = 1000;

const checks: Omit<ResidualCheck, 'residual'>[] = [
  { ...wrongPosition, check: 'site', needs: 'needs an own position of a fixed antenna', finding: describeSite(own) },
  {
    ...wrongPosition,
    check: 'motion',
    needs: 'needs an own track of an antenna that may move',
    finding: describeMotion(own),
  },
  {
    ...wrongPosition,
    check: 'reported-fix',
    needs: 'needs a fix and an own position',
    finding: ({ value }) => `the reported fix is ${spellLength(value)} from the position that its pseudoranges give`,
  },
  {
    ...forgery,
    check: 'residuals',
    weight: 'supporting',
    finding: ({ value }) => `no position fits the pseudoranges, which disagree by ${spellLength(value)}`,
    qualify(vote, { value }) {
      vote.error = null;
      if (value >= impossibleRangeErrorM) Object.assign(vote, { weight: 'sufficient', cause: 'position_fault' });
    },
  },
  {
    ...forgery,
    check: 'gps-against-galileo',
    needs: needsBoth,
    finding: ({ value }) => `GPS and Galileo each give a sound position, ${spellLength(value)} apart`,
  },
  {
    ...forgery,
    check: 'system-times',
    aspect: 'time',
    unit: 's',
    needs: needsBoth,
    finding: ({ value }) => `GPS time and Galileo time have moved ${spellDuration(value)} apart`,
  },
  {
    ...forgery,
    check: 'below-horizon',
    aspect: 'signal',
    unit: 'deg',
    needs: 'needs a position, and strong signals with an ephemeris',
    finding: ({ subject }) => `${subject} are received from far below the horizon`,
  },
];

export const solution = defineResidualDetector({
  name: 'solution',
  doc: 'A position solved from the pseudoranges: against the site, the reported fix and itself.',
  kinds: ['receiver'],
  stateVersion: 2,
  parameters: { ...siteParameters, ...motionParameters },
  estimators: (limits, name) => [estimator(name, limits)],
  checks: (_, name) => checks.map((check) => ({ ...check, residual: `${name} ${check.check}` })),
});
