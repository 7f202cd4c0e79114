import { lengthOf } from '../../domain/geodesy.ts';
import type { Frame } from '../../domain/records.ts';
import { smoothing } from '../../domain/statistics.ts';
import { baselineModel, learn, startBaseline } from '../baseline.ts';
import type { Estimator } from '../estimator.ts';
import { continuity, startsAfresh } from './continuity.ts';
import {
  continuousS,
  convergeS,
  fixTimeS,
  followPhase,
  isFlying,
  meanOf,
  measuredFix,
  startPhase,
  statedErrorM,
} from './observations.ts';
import { recoveredShare } from './offsets.ts';
import { addGated, vehicleEstimator } from './residuals.ts';

type Limits = Record<'stepM' | 'driftM', number>;
type State = ReturnType<typeof start>;

const recentS = 3;
const usualS = 120;
/** Air that is 35 K warmer or colder than the standard atmosphere scales pressure heights by this much. */
const scaleError = 0.12;
/** GNSS altitude is smoothed, and trails the barometer by up to this. */
const lagS = 1;
/** A fast front changes the pressure by 4 hPa an hour. */
const weatherMps = 0.01;

const models = [recentS, usualS].map((memoryS) =>
  baselineModel({ memoryS, floor: Number.POSITIVE_INFINITY, plainReadings: 20 }),
);

/** Both altitudes over the same stretch of the past. */
function startReference() {
  return { gnss: startBaseline(), baro: startBaseline() };
}

function start() {
  return {
    phase: startPhase(),
    baro: { altitudeM: 0, atS: Number.NEGATIVE_INFINITY, climbMps: 0 },
    fix: null as { firstAtS: number; atS: number; statedM: number } | null,
    references: models.map(startReference),
    /** While the altitudes disagree, the references stop learning. This is the one that they left. */
    held: null as { index: number; limitM: number; onsetS: number; ofGnss: boolean } | null,
  };
}

function readBarometer({ baro }: State, frame: Frame): void {
  const altitudeM = meanOf(frame, 'baroAltitudeM');
  const stepS = frame.timeS - baro.atS;
  if (altitudeM === null || stepS <= 0) return;
  baro.climbMps += (stepS > 10 ? 1 : smoothing(stepS, 1)) * ((altitudeM - baro.altitudeM) / stepS - baro.climbMps);
  baro.altitudeM = altitudeM;
  baro.atS = frame.timeS;
}

function compare(state: State, frame: Frame, altitudeM: number, stepS: number, limitsM: number[]): void {
  const { baro, held } = state;
  const tests = state.references.map((from, index) => {
    const [gnssM, baroM] = [
      learn(from.gnss, altitudeM, stepS, models[index], true),
      learn(from.baro, baro.altitudeM, stepS, models[index], true),
    ];
    const slackM = scaleError * Math.abs(baroM) + lagS * Math.abs(baro.climbMps) + weatherMps * from.gnss.inhibitedS;
    const gateM = slackM + (held === null ? limitsM[index] : recoveredShare * held.limitM);
    return { offM: Math.abs(gnssM - baroM), gateM, ofGnss: Math.abs(gnssM) > 2 * Math.abs(baroM) };
  });
  const index = held?.index ?? Number(tests[1].offM / tests[1].gateM > tests[0].offM / tests[0].gateM);
  const { offM, gateM, ofGnss } = tests[index];
  const begun = {
    index,
    limitM: limitsM[index],
    onsetS: frame.timeS - (index ? 10 : 1),
    ofGnss: ofGnss && !index && stepS <= recentS,
  };
  state.held = offM < gateM ? null : (held ?? begun);
  // Where the barometer made the move, or it was slow and is still small, the barometer may be the one at fault.
  if (state.held !== null) state.held.ofGnss ||= ofGnss && offM > 2 * state.held.limitM;
  addGated(frame, 'altitude', offM, gateM, state.held?.onsetS).explanation = state.held?.ofGnss ? null : 'barometer';
}

function estimate(state: State, frame: Frame, { stepM, driftM }: Limits): void {
  if (startsAfresh(frame, state.held !== null)) Object.assign(state, start());
  followPhase(state.phase, frame);
  readBarometer(state, frame);
  const [fix, timeS, { references }] = [measuredFix(frame), fixTimeS(frame), state];
  if (frame.timeS - state.baro.atS > continuousS || fix === null || fix.altitudeM === null) return;
  const statedM = fix.verticalAccuracyM ?? 1.5 * statedErrorM(fix);
  state.fix ??= { firstAtS: timeS, atS: timeS, statedM };
  const stepS = Math.max(0, timeS - state.fix.atS);
  const [converged, grounded] = [timeS - state.fix.firstAtS > convergeS, isFlying(state.phase) === false];
  const suddenM = Math.max(stepS <= recentS && (converged || !grounded) ? stepM : 3 * driftM, 2.5 * state.fix.statedM);
  if (state.held === null && (grounded || !converged)) references[1] = startReference();
  const wasHeld = state.held !== null;
  compare(state, frame, fix.altitudeM, stepS, [suddenM, lengthOf(driftM, 2 * state.fix.statedM)]);
  state.fix.atS = timeS;
  if (state.held !== null) return;
  if (stepS > recentS || wasHeld) references[0] = startReference();
  state.fix.statedM += smoothing(stepS, 2 * recentS) * (statedM - state.fix.statedM);
  for (const [index, { gnss, baro }] of references.entries()) {
    learn(gnss, fix.altitudeM, stepS, models[index]);
    learn(baro, state.baro.altitudeM, stepS, models[index]);
  }
}

/** The GNSS altitude against the barometer's, over seconds and over minutes. */
export function altitude(name: string, limits: Limits): Estimator {
  return vehicleEstimator(name, start, (state, frame) => estimate(state, frame, limits), [continuity]);
}
