import { speedOfLightMps } from '../../src/domain/geodesy.ts';
import type { Epoch } from '../../src/domain/records.ts';
import { median, quantile } from '../../src/domain/statistics.ts';
import { type Clip, epochsOf } from './clips.ts';

export const horizonsS: readonly number[] = [5, 15, 60];
const millisecondM = speedOfLightMps / 1000;
const measuredS = 900;

/** By signal; the reported clock bias stands in on a feed with no ranges. */
function rangesOf({ signals, clockBiasS }: Epoch): Map<string, number> {
  const ranges = new Map<string, number>();
  for (const signal of signals)
    if (signal.pseudorangeM !== null) ranges.set(signal.satellite + signal.code, signal.pseudorangeM);
  if (ranges.size === 0 && clockBiasS !== null) ranges.set('clock', clockBiasS * speedOfLightMps);
  return ranges;
}

/**
 * For each horizon, how far the clean clip's clock strays from a straight line through its last two values that far
 * apart, at the 95th percentile. The satellites' own motion is all but constant in that figure, and is taken out with
 * its median. NaN for a feed that does not show its clock.
 */
export function clockWanderM(clip: Clip): number[] {
  const bySecond = new Map<number, Map<string, number>>();
  for (const { timeS, epoch } of epochsOf(clip))
    if (timeS < measuredS && Math.abs(timeS - Math.round(timeS)) < 0.05)
      bySecond.set(Math.round(timeS), rangesOf(epoch));
  return horizonsS.map((horizonS) => {
    const bendsM = new Map<string, [second: number, bendM: number][]>();
    for (const [second, ranges] of bySecond) {
      for (const [name, rangeM] of ranges) {
        const earlierM = (steps: number): number => bySecond.get(second - steps * horizonS)?.get(name) ?? Number.NaN;
        const bendM = rangeM - 2 * earlierM(1) + earlierM(2);
        if (Number.isNaN(bendM)) continue;
        const own = bendsM.get(name) ?? [];
        bendsM.set(name, own);
        own.push([second, bendM - millisecondM * Math.round(bendM / millisecondM)]);
      }
    }
    const commonM = new Map<number, number[]>();
    for (const own of bendsM.values()) {
      const usualM = median(own.map(([, bendM]) => bendM));
      for (const [second, bendM] of own) commonM.set(second, [...(commonM.get(second) ?? []), bendM - usualM]);
    }
    return quantile(
      [...commonM.values()].map((all) => Math.abs(median(all))),
      0.95,
    );
  });
}

/** A steered clock or an oven strays by less than 10 ns in a minute. */
export function isCrystal(wanderM: number[]): boolean {
  return wanderM[wanderM.length - 1] > 3;
}
