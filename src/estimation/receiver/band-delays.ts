// A satellite's bands share its range and both clocks, so their codes differ by the ionosphere and the receiver's own
// delays alone. That holds on the move and across an outage, where no range can be predicted.
import type { Frame } from '../../domain/records.ts';
import { type Band, bandOf, constellationNames } from '../../domain/signals.ts';
import { median } from '../../domain/statistics.ts';
import { type Baseline, baselineModel, learn, spreadOf, startBaseline } from '../baseline.ts';
import { addResidual, type Estimator, isDue } from '../estimator.ts';
import { gateSigmas } from '../sequential-test.ts';
import { isRanged, nearest } from './links.ts';

/** Of one system's band against its L1. */
interface Delay {
  system: string;
  band: Band;
  usual: Baseline;
  residualM: number;
}

interface DelayState {
  delays: Delay[];
  readAtS: number;
  returnedAtS: number;
}

/** The floor allows for a stormy ionosphere as satellites rise and set, and for reflections. */
const usualDelay = baselineModel({ memoryS: 1800, floor: 10, plainReadings: 20 });
const fewestSatellites = 3;
/** Weaker codes are often reflected, or false locks. */
const weakestDbHz = 25;
/** An offset that ends sooner may have been a reflection. A return is told for as long. */
const lastingS = 20;
const never = Number.NEGATIVE_INFINITY;

const differencesM: number[][] = [];

/** Gives the differences by place in `delays`. */
function readDifferences({ delays }: DelayState, { epoch }: Frame): number[][] {
  // Clearing a long-lived map would leave its tables to the old generation.
  const firstCodesM = new Map<string, number>();
  for (const each of differencesM) each.length = 0;
  for (const isFirst of [true, false]) {
    for (const signal of epoch?.signals ?? []) {
      const band = bandOf(signal);
      if ((band === 'L1') !== isFirst || !isRanged(signal) || (signal.cn0DbHz ?? weakestDbHz) < weakestDbHz) continue;
      const { satellite, pseudorangeM } = signal;
      if (isFirst) firstCodesM.set(satellite, pseudorangeM);
      const differenceM = isFirst ? Number.NaN : pseudorangeM - (firstCodesM.get(satellite) ?? Number.NaN);
      if (Number.isNaN(differenceM)) continue;
      let place = delays.findIndex((delay) => delay.band === band && delay.system === satellite[0]);
      if (place < 0) place = delays.push({ system: satellite[0], band, usual: startBaseline(), residualM: 0 }) - 1;
      while (differencesM.length <= place) differencesM.push([]);
      // Receivers can resolve each signal's whole milliseconds on their own.
      differencesM[place].push(nearest(differenceM, 0));
    }
  }
  return differencesM;
}

function estimate(state: DelayState, frame: Frame): void {
  const { epoch, timeS } = frame;
  // A receiver may start with other delays. One that is out stays so.
  if (frame.rebooted) state.delays = state.delays.filter(({ usual }) => usual.inhibitedS > 0);
  if (!epoch?.signals.length || !isDue(timeS - state.readAtS, frame)) return;
  const stepS = Math.min(timeS - state.readAtS, Math.max(1, frame.intervalS));
  state.readAtS = timeS;
  let [worst, worstSpreadM]: [Delay | null, number] = [null, 0];
  for (const [place, ownM] of readDifferences(state, frame).entries()) {
    if (ownM.length < fewestSatellites) continue;
    const delay = state.delays[place];
    const { usual, residualM: lastM } = delay;
    const [spreadM, lasted] = [spreadOf(usual, usualDelay.floor), usual.inhibitedS > lastingS];
    delay.residualM = learn(usual, median(ownM), stepS, usualDelay);
    // An offset that is led back proves nothing.
    if (lasted && Math.abs(lastM - delay.residualM) > gateSigmas * spreadM && usual.inhibitedS === 0)
      state.returnedAtS = timeS;
    if (worst === null || Math.abs(delay.residualM) / spreadM > Math.abs(worst.residualM) / worstSpreadM)
      [worst, worstSpreadM] = [delay, spreadM];
  }
  if (worst === null) return;
  const residual = addResidual(frame, 'band-delay', worst.residualM, worstSpreadM);
  if (worst.usual.inhibitedS > 0) residual.subject = `${constellationNames[worst.system]} ${worst.band}`;
  else if (timeS - state.returnedAtS < lastingS) residual.explanation = 'returned';
}

export const bandDelays: Estimator<DelayState> = {
  name: 'band-delays',
  kinds: ['receiver'],
  stateVersion: 1,
  start: () => ({ delays: [], readAtS: never, returnedAtS: never }),
  estimate,
};
