import type { Signal } from '../../../domain/records.ts';
import { quantile } from '../../../domain/statistics.ts';
import type { Point } from '../../../features/line-fit.ts';
import { codeMinusCarrierM, withoutResets } from '../code-steps.ts';
import { hasSoundRange, Samples } from '../samples.ts';
import { rangeRateMps } from './common-range.ts';
import { type Push, startPush, stepPush } from './push.ts';

/** The code against the carrier and against the Doppler, in what all signals have in common. */
export interface CodeDrift {
  /** By slot, four numbers: when the signal was last seen, and its code, code minus carrier and range rate then. */
  last: number[];
  atS: number;
  carrier: Push;
  doppler: Push;
  carrierAtS: number;
  dopplerAtS: number;
  /** When the receiver will have settled; null before its first epoch. */
  settledAtS: number | null;
}

/** Over longer steps, two Dopplers no longer tell what the oscillator did between them. */
export const longestDopplerStepS = 5.5;
/** After a cold start, the slope between code and carrier takes this long to reach its steady value. */
const settlingS = 45;
const width = 4;
const againstCarrier = new Samples();
const againstDoppler = new Samples();
const carrierAgainstDoppler = new Samples();
const carrierRatesMps: number[] = [];

/** For the epoch just taken: each carrier's change less what its Doppler predicts, against its rate. */
export function carrierSurplusByRate(): Point[] {
  const { values, count } = carrierAgainstDoppler;
  return values.slice(0, count).map((y, index) => ({ x: carrierRatesMps[index], y }));
}

export function startCodeDrift(): CodeDrift {
  const never = Number.NEGATIVE_INFINITY;
  return {
    last: [],
    atS: never,
    carrier: startPush(),
    doppler: startPush(),
    carrierAtS: never,
    dopplerAtS: never,
    settledAtS: null,
  };
}

/** Receivers start each carrier at its code, and the ionosphere parts the two by metres within minutes. */
function hasJustLocked(signals: Signal[]): boolean {
  const apartM = signals.map((signal) => Math.abs(codeMinusCarrierM(signal))).filter((value) => !Number.isNaN(value));
  return quantile(apartM, 0.9) < 1;
}

function take(push: Push, steps: Samples, stepS: number, timeS: number): boolean {
  if (!steps.enough) return false;
  const stepM = steps.median();
  const doubtM = (1.25 * steps.spreadAround(stepM)) / Math.sqrt(steps.count);
  // Carriers that all slipped unannounced agree on nothing.
  if (doubtM > 10 * stepS) return false;
  stepPush(push, withoutResets(stepM), doubtM, stepS, timeS);
  return true;
}

export function stepCodeDrift(
  state: CodeDrift,
  signals: Signal[],
  slots: number[],
  timeS: number,
  spacingS: number,
): void {
  const { last } = state;
  const stepS = timeS - state.atS;
  againstCarrier.clear();
  againstDoppler.clear();
  carrierAgainstDoppler.clear();
  for (let index = 0; index < signals.length; index++) {
    const signal = signals[index];
    if (!hasSoundRange(signal)) continue;
    const at = width * slots[index];
    while (last.length < at + width) last.push(Number.NaN);
    const aheadM = codeMinusCarrierM(signal);
    const rateMps = rangeRateMps(signal);
    if (last[at] === state.atS && stepS < 1.75 * spacingS) {
      const carrierM = aheadM - last[at + 2];
      const dopplerM = signal.pseudorangeM - last[at + 1] - ((rateMps + last[at + 3]) / 2) * stepS;
      if (!signal.slipped && !Number.isNaN(carrierM)) againstCarrier.add(carrierM, signal.satellite);
      if (!Number.isNaN(dopplerM)) againstDoppler.add(dopplerM, signal.satellite);
      if (!signal.slipped && !Number.isNaN(dopplerM - carrierM)) {
        carrierRatesMps[carrierAgainstDoppler.count] = rateMps;
        carrierAgainstDoppler.add(dopplerM - carrierM, signal.satellite);
      }
    }
    last[at] = timeS;
    last[at + 1] = signal.pseudorangeM;
    last[at + 2] = aheadM;
    last[at + 3] = rateMps;
  }
  state.atS = timeS;
  state.settledAtS ??= timeS + (hasJustLocked(signals) ? settlingS : 0);
  if (timeS < state.settledAtS) return;
  if (take(state.carrier, againstCarrier, stepS, timeS)) state.carrierAtS = timeS;
  if (stepS <= longestDopplerStepS && take(state.doppler, againstDoppler, stepS, timeS)) state.dopplerAtS = timeS;
}
