import type { Shift } from './watch.ts';

/**
 * How far the clock has been led from where it would have been: the sum of its shifts. Its own wander shows through
 * forged signals too, so the sum stays good for much longer than a prediction from before the attack would.
 */
export interface Ledger {
  onsetS: number;
  atS: number;
  offsetS: number;
  rateSps: number;
  peakS: number;
  /** It began when the signals came back after a loss. */
  afterLoss: boolean;
  /** It has had a rate. */
  pulled: boolean;
}

/** A pull that is just fast enough to be noticed may have run for this long before. */
const unnoticedS = 120;

export function offsetAt(ledger: Ledger, timeS: number): number {
  return ledger.offsetS + ledger.rateSps * (timeS - ledger.atS);
}

export function openLedger(
  { onsetS, stepS, rateSps }: Pick<Shift, 'onsetS' | 'stepS' | 'rateSps'>,
  timeS: number,
  afterLoss: boolean,
): Ledger {
  return { onsetS, atS: timeS, offsetS: stepS, rateSps, peakS: Math.abs(stepS), afterLoss, pulled: rateSps !== 0 };
}

/** Enters a shift. Null when it brings the clock back to within `holdoverS`, the most that it may have wandered. */
export function enter(ledger: Ledger, shift: Shift, timeS: number, holdoverS: number): Ledger | null {
  const beforeS = offsetAt(ledger, timeS);
  const offsetS = beforeS + shift.stepS;
  const peakS = Math.max(ledger.peakS, Math.abs(beforeS));
  const leftSps = ledger.rateSps + shift.rateSps;
  const steady = Math.abs(leftSps) <= Math.max(shift.rateNoiseSps, Math.abs(ledger.rateSps) / 2);
  const near = Math.abs(offsetS) < Math.max(shift.thresholdS, Math.min(peakS / 2, shift.thresholdS + holdoverS));
  const overshot = offsetS * ledger.rateSps < 0 && Math.abs(offsetS / ledger.rateSps) < unnoticedS;
  if (steady && (near || overshot)) return null;
  const rateSps = steady && shift.rateSps !== 0 ? 0 : leftSps;
  return { ...ledger, atS: timeS, offsetS, rateSps, peakS, pulled: ledger.pulled || rateSps !== 0 };
}
