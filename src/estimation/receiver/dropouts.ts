// Short losses of all signals, one after another. A loose connector makes them at random, and a pulsed jammer in step.
import type { Frame } from '../../domain/records.ts';
import { addResidual, type Estimator } from '../estimator.ts';
import { gateSigmas } from '../sequential-test.ts';

/** The usual length of the spells with signals, or of those without. */
interface Spells {
  meanS: number;
  count: number;
}

interface DropoutState {
  lost: boolean;
  changedAtS: number;
  /** Of the present run. Null until the signals have been steady, since some feeds come and go by design. */
  dropouts: number | null;
  with: Spells;
  without: Spells;
  /** The log-likelihood ratio of spells so alike, against random ones. */
  nats: number;
}

/** A longer spell ends the run. */
const steadyS = 30;
const fewestDropouts = 3;
/** A bad connector gives chance a thousand tries a day. */
const regularNats = 12;

function startRun(dropouts: number | null): Omit<DropoutState, 'lost' | 'changedAtS'> {
  return { dropouts, with: { meanS: 0, count: 0 }, without: { meanS: 0, count: 0 }, nats: 0 };
}

/** The epochs round each spell by up to one interval. A random one falls that near to the mean less often the longer it is. */
function takeSpell(state: DropoutState, spells: Spells, lengthS: number, roundingS: number): void {
  const alike = spells.count > 0 && Math.abs(lengthS - spells.meanS) < 1.01 * roundingS;
  if (alike) state.nats += Math.log(1 + spells.meanS / (2 * roundingS));
  else if (spells.count > 0) state.nats = Math.min(state.nats, 2 * regularNats) / 2;
  spells.count = alike ? spells.count + 1 : 1;
  spells.meanS += (lengthS - spells.meanS) / spells.count;
}

function estimate(state: DropoutState, frame: Frame): void {
  const { epoch, timeS, intervalS } = frame;
  if (epoch === null || (epoch.signals.length === 0 && !epoch.signalsLost)) return;
  // A receiver that sleeps between fixes is silent meanwhile.
  if (frame.stepS > 2.5 * intervalS) Object.assign(state, startRun(null), { changedAtS: timeS });
  const lengthS = timeS - state.changedAtS;
  if (lengthS > steadyS && state.dropouts !== 0) Object.assign(state, startRun(state.lost ? null : 0));
  if (epoch.signalsLost !== state.lost) {
    if (state.dropouts) takeSpell(state, state.lost ? state.without : state.with, lengthS, Math.max(intervalS, 0.5));
    if (state.dropouts !== null && epoch.signalsLost) state.dropouts++;
    [state.lost, state.changedAtS] = [epoch.signalsLost, timeS];
  }
  const count = state.dropouts ?? 0;
  const goesOn = count >= fewestDropouts && timeS - state.changedAtS < 2 * (state.with.meanS + state.without.meanS);
  const regular = goesOn && state.nats > regularNats;
  // On the move, bridges come in rows.
  const shown = frame.site.fixed ? goesOn : regular;
  const residual = addResidual(frame, 'dropouts', shown ? fewestDropouts * gateSigmas : 0, 1);
  residual.count = count;
  if (regular) residual.explanation = 'regular';
}

export const dropouts: Estimator<DropoutState> = {
  name: 'dropouts',
  kinds: ['receiver'],
  stateVersion: 1,
  start: () => ({ lost: true, changedAtS: 0, ...startRun(null) }),
  estimate,
};
