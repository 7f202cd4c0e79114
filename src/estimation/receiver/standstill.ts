import { type LatLon, offsetFrom, sizeOf } from '../../domain/geodesy.ts';
import type { Frame, Residual } from '../../domain/records.ts';
import { addResidual, type Estimator } from '../estimator.ts';
import { alarmSigmas } from '../sequential-test.ts';
import { power } from './power.ts';
import { isFixed, readFix, samePlaceM } from './reading.ts';

export interface StandstillState {
  /** The first fix. */
  home: LatLon | null;
  firstAtS: number;
  homeAtS: number;
  readAtS: number;
  displacedAtS: number | null;
  /** The last sign of interference before that. */
  jammedAtS?: number;
  /** It has been seen to travel, so it may turn up anywhere. */
  mobile: boolean;
}

const minRestS = 30;
const minOutageS = 10;
const displacedM = 200;
/** Jamming throws a fix about for a while before it is lost. */
const straysS = 60;
const doubtsS = 600;

function showsJamming({ name, value, spread }: Residual): boolean {
  return (name === 'band-power' ? value : name === 'cn0-fall' ? -value : 0) > alarmSigmas * spread;
}

function estimate(state: StandstillState, frame: Frame): void {
  const { timeS, intervalS } = frame;
  if (state.displacedAtS === null && frame.residuals.some(showsJamming)) state.jammedAtS = timeS;
  const reading = isFixed(frame.site) && state.displacedAtS === null ? null : readFix(frame);
  if (reading === null) return;
  if (state.home === null) state.firstAtS = timeS;
  state.home ??= reading;
  const awayM = state.mobile ? 0 : sizeOf(offsetFrom(state.home, reading));
  if (awayM < samePlaceM) [state.homeAtS, state.displacedAtS] = [timeS, null];
  // A vehicle that comes back at a road's speed, and within its reach, has driven off.
  state.mobile ||=
    awayM >= samePlaceM && reading.velocity !== null && awayM < 3 * sizeOf(reading.velocity) * (timeS - state.homeAtS);
  const rested = state.homeAtS - state.firstAtS >= minRestS;
  const afterOutage = timeS - state.readAtS > Math.max(minOutageS, 3 * intervalS);
  if (rested && !state.mobile && afterOutage && awayM >= displacedM) state.displacedAtS ??= timeS;
  // Without jamming it has probably been driven off, and the doubt ends. A spoofer can wait for longer.
  const jammed = state.jammedAtS !== undefined && state.jammedAtS > state.homeAtS - straysS;
  state.mobile ||=
    state.displacedAtS === null ? timeS - state.homeAtS > straysS : !jammed && timeS - state.displacedAtS > doubtsS;
  state.readAtS = timeS;
  addResidual(frame, 'reappearance', state.displacedAtS === null ? 0 : awayM, Math.min(reading.sigmaM, samePlaceM / 6));
}

/** A receiver that is not declared fixed but has never moved, against where it was before an outage. */
export const standstill: Estimator<StandstillState> = {
  name: 'standstill',
  kinds: ['receiver'],
  stateVersion: 1,
  after: [power],
  start: () => ({ home: null, firstAtS: 0, homeAtS: 0, readAtS: 0, displacedAtS: null, mobile: false }),
  estimate,
};
