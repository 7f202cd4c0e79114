import type { Frame } from '../../domain/records.ts';
import { median } from '../../domain/statistics.ts';
import { fitLine, type Point } from '../line-fit.ts';

/** What a receiver has shown of stepping its own clock. */
export interface ResetSigns {
  /** Since the last reading. */
  flagged: boolean;
  flaggedAtS: number;
  /** The feed itself was interrupted since the last reading. */
  interrupted: boolean;
  /** An epoch has come out of turn since the last reading, so the seconds may be miscounted. */
  uneven: boolean;
  /** The time tag and the reported bias, at the last reading. */
  tagMs: number | null;
  biasS: number | null;
  /** Whether its resets so far came with a flag or a moved time tag; null before the first. */
  announces: boolean | null;
}

/** A phone that saves power flags every epoch, and then the flag says nothing. */
const rareFlagS = 10;
/** Receivers set their clock anew after such an outage. */
const longLossS = 30;
const mostLeapsS = 5;
export const fastestRangeMps = 1000;

export function startResetSigns(): ResetSigns {
  const flaggedAtS = Number.NEGATIVE_INFINITY;
  return { flagged: false, flaggedAtS, interrupted: false, uneven: false, tagMs: null, biasS: null, announces: null };
}

/**
 * A clock that is really stepped samples at another instant, which changes each range by its own rate times the
 * step. Null where the ranges are too noisy to show that.
 */
export function wasResampled(surplusByRate: Point[], stepS: number): boolean | null {
  const centreM = median(surplusByRate.map(({ y }) => y));
  const limitM = Math.abs(stepS) * fastestRangeMps + 5 * median(surplusByRate.map(({ y }) => Math.abs(y - centreM)));
  const sound = surplusByRate.filter(({ y }) => Math.abs(y - centreM) < limitM);
  if (sound.length < 6) return null;
  const { slope, slopeError } = fitLine(sound);
  const [share, error] = [-slope / stepS, slopeError / Math.abs(stepS)];
  // Resets are far more common than forged steps of whole milliseconds, so it takes more to rule one out.
  return error > 1 / 6 ? null : share > 0.5 || (1 - share > 6 * error ? false : null);
}

/** For every frame, also those that give no reading. */
export function noteFrame(signs: ResetSigns, frame: Frame): void {
  signs.interrupted ||= frame.stepS > 5 + 1.5 * frame.intervalS;
  signs.uneven ||= frame.afterLateEpoch || (frame.epoch !== null && Math.abs(frame.stepS - frame.intervalS) > 0.5);
  if (!frame.epoch?.clockReset) return;
  signs.flagged ||= frame.timeS - signs.flaggedAtS > rareFlagS;
  signs.flaggedAtS = frame.timeS;
}

/** The part of a step that is the drift of a few whole seconds, as when the count of leap seconds is corrected. */
export function miscountedM({ uneven }: ResetSigns, stepM: number, rateMps: number, gateM: number): number {
  const seconds = Math.round(stepM / rateMps);
  const fits = Math.abs(seconds) <= mostLeapsS && Math.abs(stepM - seconds * rateMps) < gateM;
  return uneven && fits && Math.abs(stepM) > gateM ? seconds * rateMps : 0;
}

/** The part of a step of the clock that is the receiver's own doing. `lossS` is 0 unless the signals were lost. */
export function ownPartS(
  signs: ResetSigns,
  { epoch, gnssTimeMs }: Frame,
  stepS: number,
  lossS: number,
  resampled: (stepS: number) => boolean | null,
): number {
  const { flagged, interrupted, biasS: lastBiasS } = signs;
  const biasS = epoch?.clockBiasS ?? null;
  // The tag's move off the grid of epochs, which is a multiple of 50 ms at the rates in use.
  const movedMs = (gnssTimeMs ?? 0) - (signs.tagMs ?? gnssTimeMs ?? 0);
  const tagS = (movedMs - 50 * Math.round(movedMs / 50)) / 1000;
  signs.flagged = signs.interrupted = signs.uneven = false;
  signs.tagMs = gnssTimeMs;
  signs.biasS = biasS;

  const wholeS = Math.round(stepS * 1000) / 1000;
  const zeroed = biasS !== null && lastBiasS !== null && Math.abs(biasS) < Math.abs(lastBiasS) / 100;
  const restarted = interrupted && (flagged || Math.abs(tagS) > 5e-4);
  if (restarted || (flagged && wholeS === 0) || (zeroed && (flagged || Math.abs(stepS) > 1e-4))) return stepS;
  if (wholeS === 0) return 0;
  if (flagged || Math.abs(tagS - wholeS) < 1e-4) {
    signs.announces = true;
    return wholeS;
  }
  // What is left may still be a fault of its own, but a step far from a whole millisecond is no reset at all.
  if (Math.abs(stepS - wholeS) > 2e-5) return 0;
  const biased = biasS !== null && lastBiasS !== null && Math.abs(biasS - lastBiasS - wholeS) < 1e-4;
  const centred = biased ? Math.abs(biasS) < Math.abs(lastBiasS) + 2e-5 : null;
  const plausible = lossS > 0 ? signs.announces === false || lossS >= longLossS : signs.announces !== true;
  if (!(centred || (resampled(wholeS) ?? centred ?? plausible))) return 0;
  signs.announces ??= false;
  return wholeS;
}
