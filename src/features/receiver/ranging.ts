import { speedOfLightMps } from '../../domain/geodesy.ts';
import type { Epoch, Signal } from '../../domain/records.ts';
import { median, smoothing } from '../../domain/statistics.ts';
import { deviations, newUsual, type Usual } from '../usual.ts';

/** One signal's raw measurements, turned into changes that need no ephemeris. NaN where one is missing. */
export interface Ranging {
  wavelengthM: number;
  codeM: number;
  carrierM: number;
  rateMps: number;
  /** The usual change of `rateMps`, which the satellite's motion causes. */
  accelMps2: number;
  /** Of code minus carrier. */
  codeStepM: number;
  /** Of the range rate, beyond the usual. */
  rateStepMps: number;
  /** The carrier's rate minus the Doppler's. */
  carrierSlipMps: number;
}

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

const missing = Number.NaN;
const leakS = 30;
const accelS = 20;
/** Far above any noise, and far below the 300 km of a receiver's own clock reset. */
const resetM = 30_000;
/** Beyond this, a satellite's own acceleration hides that of the clock. */
const longestRateStepS = 3;
const steps: number[] = [];

export function newRanging(wavelengthM: number): Ranging {
  return {
    wavelengthM,
    codeM: missing,
    carrierM: missing,
    rateMps: missing,
    accelMps2: missing,
    codeStepM: missing,
    rateStepMps: missing,
    carrierSlipMps: missing,
  };
}

export function newRangingCommon(): RangingCommon {
  const drift = (): Drift => ({ stepNow: 0, sum: 0, usual: newUsual(), deviations: 0 });
  const clock = { clockBiasM: missing, clockDriftMps: missing, clockSlipMps: 0, clockDriftDeviations: 0 };
  return { code: drift(), rate: drift(), ...clock, usualClockDrift: newUsual() };
}

/** `stepS` is NaN for a signal that was not tracked at the last row. */
export function measureRanging(ranging: Ranging, signal: Signal, stepS: number): void {
  const codeM = signal.pseudorangeM ?? missing;
  const carrierM = (signal.carrierPhaseCycles ?? missing) * ranging.wavelengthM;
  const rateMps = -(signal.dopplerHz ?? missing) * ranging.wavelengthM;
  const carrierStepM = signal.slipped || Number.isNaN(stepS) ? missing : carrierM - ranging.carrierM;
  const brief = stepS <= longestRateStepS;
  const accelMps2 = brief ? (rateMps - ranging.rateMps) / stepS : missing;
  ranging.codeStepM = codeM - ranging.codeM - carrierStepM;
  ranging.carrierSlipMps = brief ? carrierStepM / stepS - (rateMps + ranging.rateMps) / 2 : missing;
  ranging.rateStepMps = (accelMps2 - ranging.accelMps2) * stepS;
  // No satellite accelerates along the line of sight by more than 0.2 m/s^2, so more is not learned.
  if (Math.abs(accelMps2) < 1) {
    const known = Number.isNaN(ranging.accelMps2) ? 0 : ranging.accelMps2;
    ranging.accelMps2 = known + smoothing(stepS, accelS) * (accelMps2 - known);
  }
  ranging.codeM = codeM;
  ranging.carrierM = carrierM;
  ranging.rateMps = rateMps;
}

function accumulate(drift: Drift, count: number, stepS: number, floor: number): void {
  drift.stepNow = count < 4 ? 0 : median(steps, count);
  drift.sum = drift.sum * (1 - smoothing(stepS, leakS)) + (Math.abs(drift.stepNow) < resetM ? drift.stepNow : 0);
  drift.deviations = Math.abs(deviations(drift.usual, drift.sum, stepS, floor));
}

/** The median of a dozen signals is as good as that of all, and cheaper. */
const enoughSignals = 13;

/** Finds what the measured signals have in common, and follows the receiver's own clock solution. */
export function watchCommon(common: RangingCommon, measured: Ranging[], epoch: Epoch, stepS: number): void {
  let count = 0;
  for (let index = 0; index < measured.length && count < enoughSignals; index++) {
    if (!Number.isNaN(measured[index].codeStepM)) steps[count++] = measured[index].codeStepM;
  }
  accumulate(common.code, count, stepS, 1.5);
  count = 0;
  for (let index = 0; index < measured.length && count < enoughSignals; index++) {
    if (!Number.isNaN(measured[index].rateStepMps)) steps[count++] = measured[index].rateStepMps;
  }
  accumulate(common.rate, count, stepS, 1);

  if (epoch.clockBiasS === null || epoch.clockDriftSps === null) return;
  const biasM = epoch.clockBiasS * speedOfLightMps;
  const driftMps = epoch.clockDriftSps * speedOfLightMps;
  const slipM = biasM - common.clockBiasM - (stepS * (driftMps + common.clockDriftMps)) / 2;
  common.clockSlipMps += smoothing(stepS, 5) * ((Math.abs(slipM) < resetM ? slipM / stepS : 0) - common.clockSlipMps);
  common.clockDriftDeviations = Math.abs(deviations(common.usualClockDrift, driftMps, stepS, 1));
  common.clockBiasM = biasM;
  common.clockDriftMps = driftMps;
}
