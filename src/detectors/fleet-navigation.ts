import type { Frame, Vote } from '../domain/records.ts';
import { leapSubject } from '../site/navigation-news.ts';
import { defineCheck } from './check.ts';
import { defineDetector } from './detector.ts';

interface Contradicted {
  subjects: Map<string, { share: number; trackedAtS: number }>;
  /** Without a first word from the fleet, there is nothing to vote on. */
  told: boolean;
}

const check = defineCheck({
  detector: 'fleet-navigation',
  check: 'consensus',
  aspect: 'signal',
  unit: 'ratio',
  weight: 'sufficient',
  cause: 'spoofing',
});

/** A satellite that has set cannot take its word back. */
const setAfterS = 600;
const mostSubjects = 128;

function judge(state: Contradicted, { contradictions, epoch, timeS }: Frame): Vote[] {
  const { subjects } = state;
  for (const { subject, needs } of contradictions ?? []) {
    state.told = true;
    if (needs === null) subjects.delete(subject);
    else if (subjects.size < mostSubjects) subjects.set(subject, { share: 1 / Math.max(1, needs), trackedAtS: timeS });
  }
  if (!state.told) return [];
  if (!epoch?.signals.length) return [check.abstain('no signals')];
  let shares = 0;
  for (const [subject, each] of subjects) {
    if (subject === leapSubject || epoch.signals.some(({ satellite }) => satellite === subject))
      each.trackedAtS = timeS;
    if (timeS - each.trackedAtS > setAfterS) subjects.delete(subject);
    else shares += each.share;
  }
  const vote = check.vote(shares, 1);
  if (shares >= 1)
    vote.finding = `its navigation data (${[...subjects.keys()].slice(0, 6).join(', ')}) contradicts what several distant sites received`;
  return [vote];
}

export const fleetNavigation = defineDetector({
  name: 'fleet-navigation',
  doc: 'Ephemerides and leap seconds that contradict what several distant sites received.',
  kinds: ['receiver'],
  stateVersion: 1,
  parameters: {},
  create: () => ({ start: (): Contradicted => ({ subjects: new Map(), told: false }), judge }),
});
