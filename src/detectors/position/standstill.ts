import { type LatLon, offsetFrom } from '../../domain/geodesy.ts';
import type { Frame, Vote } from '../../domain/records.ts';
import { defineCheck } from '../check.ts';
import { defineDetector } from '../detector.ts';
import { formatMetres, isFixed, lengthOf, readFix, samePlaceM } from './reading.ts';

interface StandstillState {
  /** The first fix. */
  home: LatLon | null;
  firstAtS: number;
  homeAtS: number;
  readAtS: number;
  displacedAtS: number | null;
  /** It has been seen to travel, so it may turn up anywhere. */
  mobile: boolean;
}

// A vehicle may have driven off unseen, so this is no alarm until other evidence shows an attack.
const check = defineCheck({
  detector: 'standstill',
  check: 'reappearance',
  aspect: 'position',
  unit: 'm',
  weight: 'sufficient',
  cause: 'position_fault',
});

const minRestS = 30;
const minOutageS = 10;
const displacedM = 200;
/** Jamming throws a fix about for a while before it is lost. */
const straysS = 60;
const doubtsS = 600;

function start(): StandstillState {
  return { home: null, firstAtS: 0, homeAtS: 0, readAtS: 0, displacedAtS: null, mobile: false };
}

function follow(state: StandstillState, awayM: number, { timeS, intervalS }: Frame): void {
  if (awayM < samePlaceM) {
    state.homeAtS = timeS;
    state.displacedAtS = null;
    return;
  }
  const rested = state.homeAtS - state.firstAtS >= minRestS;
  const afterOutage = timeS - state.readAtS > Math.max(minOutageS, 3 * intervalS);
  if (rested && afterOutage && awayM >= displacedM) state.displacedAtS ??= timeS;
  state.mobile = state.displacedAtS === null ? timeS - state.homeAtS > straysS : timeS - state.displacedAtS > doubtsS;
}

function judge(state: StandstillState, frame: Frame): Vote[] {
  if (isFixed(frame.site) && state.displacedAtS === null) return [];
  const reading = readFix(frame);
  if (typeof reading === 'string') return [check.abstain(reading)];
  if (state.home === null) state.firstAtS = frame.timeS;
  state.home ??= reading;
  const awayM = state.mobile ? 0 : lengthOf(offsetFrom(state.home, reading));
  if (!state.mobile) follow(state, awayM, frame);
  state.readAtS = frame.timeS;
  if (state.mobile || state.displacedAtS === null) return [check.vote(0, displacedM)];
  const vote = check.vote(awayM, samePlaceM);
  vote.finding = `a receiver that had never moved came back from an outage ${formatMetres(awayM)} away`;
  vote.onsetS = state.displacedAtS;
  vote.error = awayM;
  return [vote];
}

export const standstill = defineDetector({
  name: 'standstill',
  doc: 'A receiver that is not declared fixed but has never moved, and is elsewhere after an outage.',
  kinds: ['receiver'],
  stateVersion: 1,
  parameters: {},
  create: () => ({ start, judge }),
});
