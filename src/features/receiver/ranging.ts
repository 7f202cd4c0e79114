import { speedOfLightMps } from '../../domain/geodesy.ts';
import type { Epoch, Signal } from '../../domain/records.ts';
import { median, smoothing } from '../../domain/statistics.ts';
import { deviations, newUsual, type Usual } from '../usual.ts';
import { field } from './channels.ts';

/**
 * The raw measurements of an epoch's tracked signals, turned into changes that need no ephemeris.
 * NaN where one is missing. The next epoch of any receiver overwrites them.
 */
export const changes = {
  /** Of code minus carrier. */
  codeStepM: [] as number[],
  /** Of the range rate, beyond the usual. */
  rateStepMps: [] as number[],
  /** The carrier's rate minus the Doppler's. */
  carrierSlipMps: [] as number[],
};

/** A leaky sum of the steps that all signals share. */
interface Drift {
  stepNow: number;
  sum: number;
  usual: Usual;
  deviations: number;
}

export interface RangingCommon {
  code: Drift;
  rate: Drift;
  clockBiasM: number;
  clockDriftMps: number;
  /** The change of the reported bias that the reported drift does not explain. */
  clockSlipMps: number;
  usualClockDrift: Usual;
  clockDriftDeviations: number;
}

const leakS = 30;
/** Twice the steps that phones make. */
const codeJumpM = 60;
const accelS = 20;
/** Far above any noise, and far below the 300 km of a receiver's own clock reset. */
const resetM = 30_000;
/** Beyond this, a satellite's own acceleration hides that of the clock. */
const longestRateStepS = 3;
const steps: number[] = [];

export function newRangingCommon(): RangingCommon {
  const drift = (): Drift => ({ stepNow: 0, sum: 0, usual: newUsual(), deviations: 0 });
  const clock = { clockBiasM: Number.NaN, clockDriftMps: Number.NaN, clockSlipMps: 0, clockDriftDeviations: 0 };
  return { code: drift(), rate: drift(), ...clock, usualClockDrift: newUsual() };
}

/** Sets the `changes` at `place` from the channel at `at`. `stepS` is NaN for a signal not tracked at the last row. */
export function measureRanging(values: number[], at: number, signal: Signal, place: number, stepS: number): void {
  const wavelengthM = values[at + field.wavelengthM];
  const lastRateMps = values[at + field.rateMps];
  const usualAccelMps2 = values[at + field.accelMps2];
  const codeM = signal.pseudorangeM ?? Number.NaN;
  const carrierM = (signal.carrierPhaseCycles ?? Number.NaN) * wavelengthM;
  const rateMps = -(signal.dopplerHz ?? Number.NaN) * wavelengthM;
  const carrierStepM = signal.slipped || Number.isNaN(stepS) ? Number.NaN : carrierM - values[at + field.carrierM];
  const brief = stepS <= longestRateStepS;
  const accelMps2 = brief ? (rateMps - lastRateMps) / stepS : Number.NaN;
  changes.codeStepM[place] = codeM - values[at + field.codeM] - carrierStepM;
  changes.carrierSlipMps[place] = brief ? carrierStepM / stepS - (rateMps + lastRateMps) / 2 : Number.NaN;
  changes.rateStepMps[place] = (accelMps2 - usualAccelMps2) * stepS;
  // No satellite accelerates along the line of sight by more than 0.2 m/s^2, so more is not learned.
  if (Math.abs(accelMps2) < 1) {
    const known = Number.isNaN(usualAccelMps2) ? 0 : usualAccelMps2;
    values[at + field.accelMps2] = known + smoothing(stepS, accelS) * (accelMps2 - known);
  }
  values[at + field.codeM] = codeM;
  values[at + field.carrierM] = carrierM;
  values[at + field.rateMps] = rateMps;
}

/** The median of a dozen signals is as good as that of all, and cheaper. */
const enoughSignals = 13;

function accumulate(
  drift: Drift,
  measured: number[],
  signals: number,
  stepS: number,
  floor: number,
  jump = resetM,
): void {
  let count = 0;
  for (let place = 0; place < signals && count < enoughSignals; place++) {
    if (!Number.isNaN(measured[place])) steps[count++] = measured[place];
  }
  drift.stepNow = count < 4 ? 0 : median(steps, count);
  const size = Math.abs(drift.stepNow);
  // A jump is no drift: it is how a push ends, and its sum would otherwise take minutes to leak away.
  if (size > jump && size < resetM) drift.sum = 0;
  else drift.sum = drift.sum * (1 - smoothing(stepS, leakS)) + (size < resetM ? drift.stepNow : 0);
  drift.deviations = Math.abs(deviations(drift.usual, drift.sum, stepS, floor));
}

/** Finds what the `changes` of so many signals have in common, and follows the receiver's own clock solution. */
export function watchCommon(common: RangingCommon, signals: number, epoch: Epoch, stepS: number): void {
  accumulate(common.code, changes.codeStepM, signals, stepS, 1.5, codeJumpM);
  accumulate(common.rate, changes.rateStepMps, signals, stepS, 1);
  if (epoch.clockBiasS === null || epoch.clockDriftSps === null) return;
  const biasM = epoch.clockBiasS * speedOfLightMps;
  const driftMps = epoch.clockDriftSps * speedOfLightMps;
  // Across an outage `stepS` is cut short, so the bias cannot be foreseen.
  const unbroken = changes.codeStepM.some((stepM, place) => place < signals && !Number.isNaN(stepM));
  const slipM = unbroken ? biasM - common.clockBiasM - (stepS * (driftMps + common.clockDriftMps)) / 2 : 0;
  common.clockSlipMps += smoothing(stepS, 5) * ((Math.abs(slipM) < resetM ? slipM / stepS : 0) - common.clockSlipMps);
  common.clockDriftDeviations = Math.abs(deviations(common.usualClockDrift, driftMps, stepS, 1));
  common.clockBiasM = biasM;
  common.clockDriftMps = driftMps;
}
