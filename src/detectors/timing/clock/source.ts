import type { Frame } from '../../../domain/records.ts';
import {
  type ClockContext,
  type ClockModel,
  isAfterLoss,
  isReturn,
  startClockModel,
  surpriseOf,
  takeReading,
} from './model.ts';
import { type ClockStep, type ResetSigns, startResetSigns, takeResetS } from './resets.ts';
import type { Reading } from './watch.ts';

/** Readings of a clock that the receiver may step itself. */
export interface Source {
  model: ClockModel;
  signs: ResetSigns;
}

export function startSource(): Source {
  return { model: startClockModel(), signs: startResetSigns() };
}

/** Gives the step that the reading shows, without the receiver's own resets. */
export function readSource(
  { model, signs }: Source,
  frame: Frame,
  reading: Reading,
  context: ClockContext,
  resampled: ClockStep['resampled'],
): number {
  const { timeS } = reading;
  const surpriseS = surpriseOf(model, reading);
  const sinceS = timeS - (model.last?.timeS ?? timeS);
  const afterLoss = isAfterLoss(model, timeS, context);
  const ownS = takeResetS(signs, frame, { surpriseS, sinceS, afterLoss, resampled });
  // The end of a forged step of a millisecond looks just like a reset.
  const returning = isReturn(model, surpriseS, timeS) && !isReturn(model, surpriseS - ownS, timeS);
  const resetS = returning ? 0 : ownS;
  model.resetsS += resetS;
  takeReading(model, reading, context);
  return surpriseS - resetS;
}
