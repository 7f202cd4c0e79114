import type { Frame, Vote } from '../../domain/records.ts';
import { defineCheck } from '../check.ts';
import { defineDetector } from '../detector.ts';
import { isFixed, type Reading, readFix } from './reading.ts';
import { type SiteWatch, siteParameters, startSiteWatch, watchSite } from './site-watch.ts';

interface SiteState {
  watch: SiteWatch;
  last: Reading | null;
  changedAtS: number;
}

const check = defineCheck({
  detector: 'site',
  check: 'distance',
  aspect: 'position',
  unit: 'm',
  weight: 'decisive',
  cause: 'position_fault',
});
const voice = { check, subject: 'the fix' };

/** A timing receiver in fixed-position mode does not always say so, but no measured fix stays this still. */
const repeatsS = 600;

function isRepeated(state: SiteState, frame: Frame, reading: Reading): boolean {
  const { last } = state;
  const same =
    last?.latitudeDeg === reading.latitudeDeg &&
    last.longitudeDeg === reading.longitudeDeg &&
    last.heightM === reading.heightM;
  if (!same) state.changedAtS = frame.timeS;
  state.last = reading;
  return frame.timeS - state.changedAtS > repeatsS && state.watch.departure === null;
}

export const site = defineDetector({
  name: 'site',
  doc: 'The fix of a fixed antenna against its surveyed or self-surveyed position.',
  kinds: ['receiver'],
  stateVersion: 1,
  parameters: siteParameters,
  create: (settings) => ({
    start: (): SiteState => ({ watch: startSiteWatch(), last: null, changedAtS: 0 }),
    judge(state: SiteState, frame: Frame): Vote[] {
      if (!isFixed(frame.site)) return [check.abstain('the antenna is not declared fixed')];
      const reading = readFix(frame);
      if (typeof reading === 'string') return [check.abstain(reading)];
      if (isRepeated(state, frame, reading))
        return [check.abstain('the receiver repeats one position, so its fixes cannot be checked')];
      return [watchSite(state.watch, frame, reading, voice, settings)];
    },
  }),
});
