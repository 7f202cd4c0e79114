import type { Frame } from '../../../domain/records.ts';
import { median } from '../../../domain/statistics.ts';
import { fitLine, type Point } from '../../../features/line-fit.ts';

/** What a receiver has shown of stepping its own clock. */
export interface ResetSigns {
  /** Since the last reading. */
  flagged: boolean;
  flaggedAtS: number;
  /** The feed itself was interrupted since the last reading, as by a reboot. */
  interrupted: boolean;
  /** The time tag within its grid and the reported bias, at the last reading. */
  tagMs: number | null;
  biasS: number | null;
  /** Whether its resets so far came with a flag or a moved time tag; null before the first. */
  announces: boolean | null;
}

/** A step of the clock, and what is known about it. */
export interface ClockStep {
  surpriseS: number;
  sinceS: number;
  afterLoss: boolean;
  /** Whether the ranges show that the instant of sampling moved by the step; null where they cannot. */
  resampled(stepS: number): boolean | null;
}

/** A phone that saves power flags every epoch, and then the flag says nothing. */
const rareFlagS = 10;
/** Receivers set their clock anew after such an outage. */
const longLossS = 30;
const fastestRangeMps = 1000;

export function startResetSigns(): ResetSigns {
  return {
    flagged: false,
    flaggedAtS: Number.NEGATIVE_INFINITY,
    interrupted: false,
    tagMs: null,
    biasS: null,
    announces: null,
  };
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
  return slopeError < Math.abs(stepS) / 6 ? -slope / stepS > 0.5 : null;
}

/** For every frame, also those that give no reading. */
export function noteFrame(signs: ResetSigns, frame: Frame): void {
  signs.interrupted ||= frame.rebooted || frame.stepS > 5 + 2 * frame.intervalS;
  if (!frame.epoch?.clockReset) return;
  signs.flagged ||= frame.timeS - signs.flaggedAtS > rareFlagS;
  signs.flaggedAtS = frame.timeS;
}

/** The tag's move off the grid of epochs, which is a multiple of 50 ms at the rates in use. */
function tagShiftS(signs: ResetSigns, { gnssTimeMs }: Frame): number {
  if (gnssTimeMs === null || signs.tagMs === null) return 0;
  const movedMs = gnssTimeMs - signs.tagMs;
  return (movedMs - 50 * Math.round(movedMs / 50)) / 1000;
}

function ownPartS(signs: ResetSigns, frame: Frame, step: ClockStep): number {
  const wholeS = Math.round(step.surpriseS * 1000) / 1000;
  const biasS = frame.epoch?.clockBiasS ?? null;
  const tagS = tagShiftS(signs, frame);
  const zeroed = biasS !== null && signs.biasS !== null && Math.abs(biasS) < Math.abs(signs.biasS) / 100;
  const restarted = signs.interrupted && (signs.flagged || Math.abs(tagS) > 5e-4);
  if (restarted || (signs.flagged && wholeS === 0) || (zeroed && (signs.flagged || Math.abs(step.surpriseS) > 1e-4)))
    return step.surpriseS;
  if (wholeS === 0) return 0;
  if (signs.flagged || Math.abs(tagS - wholeS) < 1e-4) {
    signs.announces = true;
    return wholeS;
  }
  // What is left may still be a fault of its own, but a step far from a whole millisecond is no reset at all.
  if (Math.abs(step.surpriseS - wholeS) > 2e-5) return 0;
  const centred =
    biasS !== null && signs.biasS !== null && Math.abs(biasS - signs.biasS - wholeS) < 1e-4
      ? Math.abs(biasS) < Math.abs(signs.biasS) + 2e-5
      : null;
  const plausible = step.afterLoss ? signs.announces === false || step.sinceS >= longLossS : signs.announces !== true;
  if (!(centred || (step.resampled(wholeS) ?? centred ?? plausible))) return 0;
  signs.announces ??= false;
  return wholeS;
}

/** The part of a step that is the receiver's own doing. Call it once for each reading. */
export function takeResetS(signs: ResetSigns, frame: Frame, step: ClockStep): number {
  const resetS = ownPartS(signs, frame, step);
  signs.flagged = false;
  signs.interrupted = false;
  signs.tagMs = frame.gnssTimeMs;
  signs.biasS = frame.epoch?.clockBiasS ?? null;
  return resetS;
}
