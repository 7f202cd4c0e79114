// What the plots show of an epoch, and how several moments become one. NaN means no value.
import type { Epoch } from './records.ts';

export const epochMeasures = ['cn0DbHz', 'strongestCn0DbHz', 'satellites', 'clockBiasS', 'clockDriftSps'] as const;
export type EpochMeasure = (typeof epochMeasures)[number];

export type Merge = (earlier: number, later: number) => number;

const ignoringNaN =
  (merge: Merge): Merge =>
  (earlier, later) => {
    if (Number.isNaN(earlier)) return later;
    return Number.isNaN(later) ? earlier : merge(earlier, later);
  };
export const highest: Merge = ignoringNaN(Math.max);
export const lowest: Merge = ignoringNaN(Math.min);
export const latest: Merge = ignoringNaN((_, later) => later);

/** A row that stands for several moments keeps what was worst in them. */
export const epochMerges: Record<EpochMeasure, Merge> = {
  cn0DbHz: lowest,
  strongestCn0DbHz: highest,
  satellites: lowest,
  clockBiasS: latest,
  clockDriftSps: latest,
};

export function measuresOf(epoch: Epoch): Record<EpochMeasure, number> {
  const { fix, signals, signalsLost } = epoch;
  const tracked = signals.filter((signal) => signal.cn0DbHz);
  let sumDbHz = 0;
  let strongestCn0DbHz = Number.NaN;
  for (const { cn0DbHz } of tracked) {
    sumDbHz += cn0DbHz as number;
    strongestCn0DbHz = highest(strongestCn0DbHz, cn0DbHz as number);
  }
  const listed = signals.length > 0 || signalsLost;
  return {
    cn0DbHz: Math.round((10 * sumDbHz) / tracked.length) / 10,
    strongestCn0DbHz,
    satellites: listed ? new Set(tracked.map((signal) => signal.satellite)).size : (fix?.satellites ?? Number.NaN),
    clockBiasS: epoch.clockBiasS ?? Number.NaN,
    clockDriftSps: epoch.clockDriftSps ?? Number.NaN,
  };
}
