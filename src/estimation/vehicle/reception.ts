import { gravityMps2 } from '../../domain/geodesy.ts';
import type { Frame, Residual } from '../../domain/records.ts';
import { smoothing } from '../../domain/statistics.ts';
import { type Baseline, baselineModel, learn, spreadOf, startBaseline } from '../baseline.ts';
import { addResidual } from '../estimator.ts';
import { gateSigmas } from '../sequential-test.ts';
import { statedErrorM } from './observations.ts';
import { vehicleEstimator } from './residuals.ts';

/** With fewer satellites a receiver cannot tell a bad one. */
export const fewSatellites = 6;
const impactMps2 = 5 * gravityMps2;
/** A poor sky that has lasted this long is the new normal. */
const lastingS = 120;

function start() {
  return { satellites: startBaseline(), statedError: startBaseline(), usualPeakMps2: gravityMps2 };
}

/** `value` rises as reception worsens. No improvement is an outlier, since a receiver that starts gets better fast. */
function addLoss(frame: Frame, name: string, usual: Baseline, value: number, floor: number): Residual {
  const residual = addResidual(frame, name, value - usual.mean, spreadOf(usual, floor));
  const learned = usual.readings === 0 ? value : Math.max(value, usual.mean - gateSigmas * floor);
  learn(usual, learned, frame.intervalS, baselineModel({ memoryS: lastingS, floor, adoptS: lastingS }));
  return residual;
}

/** Vibration alone can reach several g. */
function addShock(state: ReturnType<typeof start>, frame: Frame): void {
  let [squared, overturned] = [0, false];
  for (const { sample } of frame.samples) {
    const { accelMps2: force, attitude } = sample;
    if (force !== null) squared = Math.max(squared, force.x * force.x + force.y * force.y + force.z * force.z);
    overturned ||= attitude !== null && Math.abs(attitude.rollDeg) > 90;
  }
  if (squared === 0 && !overturned) return;
  const peakMps2 = Math.min(Math.sqrt(squared), 10 * impactMps2);
  const shock = addResidual(frame, 'shock', peakMps2 - state.usualPeakMps2, state.usualPeakMps2);
  if (overturned) shock.explanation = 'overturned';
  if (peakMps2 > Math.max(impactMps2, 2.5 * state.usualPeakMps2)) shock.explanation = 'impact';
  state.usualPeakMps2 += smoothing(frame.stepS, 5) * shock.value;
}

function estimate(state: ReturnType<typeof start>, frame: Frame): void {
  if (frame.rebooted) Object.assign(state, start());
  addShock(state, frame);
  const fix = frame.epoch?.fix;
  if (!fix) return;
  const [count, errorM] = [fix.satellites, statedErrorM(fix)];
  if (count !== null) addLoss(frame, 'satellites-lost', state.satellites, -count, 1).count = count;
  if (errorM > 0) addLoss(frame, 'stated-error', state.statedError, Math.log(errorM), Math.LN2 / gateSigmas);
}

/** The satellite count, the logarithm of the stated error and the peak force, each against the vehicle's own past. */
export const reception = vehicleEstimator('reception', start, estimate);
