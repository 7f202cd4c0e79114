import { speedOfLightMps } from '../../../domain/geodesy.ts';
import type { Epoch, Frame, Vote } from '../../../domain/records.ts';
import { defineDetector } from '../../detector.ts';
import { isDue, spacingOf } from '../code-steps.ts';
import { type ClockContext, isAfterLoss, restartClockModel } from './model.ts';
import { frequencyContext, movedS, type ObservedClock, observeSignals, startObservedClock } from './observed.ts';
import { sharesClock } from './push.ts';
import { noteFrame } from './resets.ts';
import { readSource, type Source, startSource } from './source.ts';
import { checks, clockVote, pushVote } from './votes.ts';

/** The checks share a detector because each can see the end of an attack whose start only another saw. */
interface ClockState {
  observed: ObservedClock;
  reported: Source;
  /** While it searches for its first fix, a receiver sets its clock as it likes. Some feeds say neither. */
  start: 'unknown' | 'searching' | 'over';
}

/** What a good fix claims for its time. A worse one may jump by several times what it claims. */
const goodAccuracyS = 3e-8;

function readReported(source: Source, frame: Frame, epoch: Epoch, context: ClockContext): void {
  const { timeS } = frame;
  const sinceS = timeS - (source.model.last?.timeS ?? Number.NEGATIVE_INFINITY);
  if (epoch.clockBiasS === null || epoch.fixLost || !isDue(sinceS, frame.intervalS)) return;
  // After a jump of the claimed time it is not known how long the clock has drifted.
  if (Math.abs(frame.claimedJumpS) > 0.5 && isAfterLoss(source.model, timeS, context)) restartClockModel(source.model);
  const accuracyS = epoch.timeAccuracyS ?? (epoch.fix?.horizontalAccuracyM ?? 0) / speedOfLightMps;
  const doubtS = 2 * Math.max(0, accuracyS - goodAccuracyS);
  readSource(source, frame, { timeS, phaseS: epoch.clockBiasS, doubtS }, context, () => null);
}

function contextOf(observed: ObservedClock, frame: Frame, steady: boolean): ClockContext {
  const { frequency, drift } = observed;
  const spacingS = spacingOf(frame.intervalS);
  const pulling = frequency.ledger !== null || frequency.fast.departed.length > 0;
  return {
    spacingS,
    toleranceS: frame.site.timeToleranceS,
    pushedS: movedS(observed, frame.timeS, spacingS),
    steady,
    shows: pulling || sharesClock(drift.doppler) ? 'both' : 'steps',
  };
}

function judge(state: ClockState, frame: Frame): Vote[] {
  const { observed, reported } = state;
  const { epoch, timeS } = frame;
  const { drift, ranges, frequency } = observed;
  noteFrame(ranges.signs, frame);
  noteFrame(reported.signs, frame);
  const ofRanges = contextOf(observed, frame, frame.site.fixed);
  const ofReports = contextOf(observed, frame, true);
  if (epoch?.fix) state.start = 'over';
  else if (epoch?.fixLost && state.start === 'unknown') state.start = 'searching';
  if (state.start !== 'searching' && epoch !== null && frame.stepS > 0) {
    if (isDue(timeS - drift.atS, frame.intervalS) && epoch.signals.some((signal) => signal.pseudorangeM !== null))
      observeSignals(observed, frame, epoch.signals, ofRanges);
    readReported(reported, frame, epoch, ofReports);
  }

  const isFresh = (atS: number | undefined): boolean => atS !== undefined && timeS - atS < 1.5 * ofRanges.spacingS;
  return [
    isFresh(ranges.model.last?.timeS)
      ? clockVote(checks.ranges, ranges.model, timeS, ofRanges)
      : checks.ranges.abstain('no pseudoranges from four satellites'),
    isFresh(frequency.last?.timeS)
      ? clockVote(checks.frequency, frequency, timeS, frequencyContext(ofRanges))
      : checks.frequency.abstain('no Doppler from four satellites every few seconds'),
    isFresh(reported.model.last?.timeS)
      ? clockVote(checks.reported, reported.model, timeS, ofReports)
      : checks.reported.abstain('no clock bias'),
    isFresh(drift.carrierAtS)
      ? pushVote(checks.carrier, 'carrier', drift.carrier, ofRanges.toleranceS)
      : checks.carrier.abstain('no pseudorange and carrier from four satellites'),
    isFresh(drift.dopplerAtS) && sharesClock(drift.doppler)
      ? pushVote(checks.doppler, 'Doppler', drift.doppler, ofRanges.toleranceS)
      : checks.doppler.abstain('no pseudorange and Doppler that keep one clock'),
  ];
}

export const clock = defineDetector({
  name: 'clock',
  doc: "Steps and pulls of time against the receiver's own oscillator, and the code against carrier and Doppler.",
  kinds: ['receiver'],
  stateVersion: 1,
  parameters: {},
  create: () => ({
    start: (): ClockState => ({ observed: startObservedClock(), reported: startSource(), start: 'unknown' }),
    judge,
  }),
});
