import { speedOfLightMps } from '../../../domain/geodesy.ts';
import type { Epoch, Frame, Vote } from '../../../domain/records.ts';
import { defineDetector } from '../../detector.ts';
import { isDue, spacingOf } from '../code-steps.ts';
import { type CodeDrift, carrierSurplusByRate, startCodeDrift, stepCodeDrift } from './code-drift.ts';
import {
  type CommonRange,
  codeSurplusByRate,
  restartCommonRange,
  startCommonRange,
  stepCommonRange,
} from './common-range.ts';
import { offsetAt } from './ledger.ts';
import {
  type ClockContext,
  type ClockModel,
  isAfterLoss,
  isReturn,
  restartClockModel,
  startClockModel,
  surpriseOf,
  takeReading,
} from './model.ts';
import { bridgePush, type Push, pushedM } from './push.ts';
import { type ClockStep, noteFrame, type ResetSigns, startResetSigns, takeResetS, wasResampled } from './resets.ts';
import { checks, clockVote, pushVote } from './votes.ts';
import type { Reading } from './watch.ts';

interface Source {
  model: ClockModel;
  signs: ResetSigns;
}

/** The checks share a detector because each can see the end of an attack whose start only another saw. */
interface ClockState {
  common: CommonRange;
  drift: CodeDrift;
  ranges: Source;
  reported: Source;
  /** From the Dopplers, which on a phone are far steadier than the code. */
  frequency: ClockModel;
  /** The last offset that `frequency` held, and when. */
  pulled: { offsetS: number; atS: number };
  /** Epochs in a row that had ranges and could not be linked to the earlier ones. */
  unlinked: number;
}

const mostUnlinked = 15;
/** What a good fix claims for its time. A worse one may jump by several times what it claims. */
const goodAccuracyS = 3e-8;

function start(): ClockState {
  const source = (): Source => ({ model: startClockModel(), signs: startResetSigns() });
  return {
    common: startCommonRange(),
    drift: startCodeDrift(),
    ranges: source(),
    reported: source(),
    frequency: startClockModel(),
    pulled: { offsetS: 0, atS: 0 },
    unlinked: 0,
  };
}

/** Gives the step that the reading shows, without the receiver's own resets. */
function read(
  { model, signs }: Source,
  frame: Frame,
  reading: Reading,
  context: ClockContext,
  resampled: ClockStep['resampled'],
): number {
  const surpriseS = surpriseOf(model, reading);
  const sinceS = reading.timeS - (model.last?.timeS ?? reading.timeS);
  const afterLoss = isAfterLoss(model, reading.timeS, context);
  const ownS = takeResetS(signs, frame, { surpriseS, sinceS, afterLoss, resampled });
  const resetS =
    isReturn(model, surpriseS, reading.timeS) && !isReturn(model, surpriseS - ownS, reading.timeS) ? 0 : ownS;
  model.resetsS += resetS;
  takeReading(model, reading, context);
  return surpriseS - resetS;
}

function ofFrequency({ spacingS, toleranceS }: ClockContext): ClockContext {
  return { spacingS, toleranceS, pushedS: 0, steady: false, shows: 'pulls' };
}

/** How far time has lately been moved by a push or a pull. */
function movedS({ drift, frequency, pulled }: ClockState, timeS: number, spacingS: number): number {
  if (frequency.ledger !== null && frequency.fast.departed.length === 0) {
    pulled.offsetS = offsetAt(frequency.ledger, timeS);
    pulled.atS = timeS;
  }
  const pushM = pushedM(drift.carrier, timeS, spacingS) || pushedM(drift.doppler, timeS, spacingS);
  return pushM / speedOfLightMps || (timeS - pulled.atS < 30 ? pulled.offsetS : 0);
}

function readRanges(state: ClockState, frame: Frame, epoch: Epoch, context: ClockContext): void {
  const { common, drift, ranges } = state;
  const { timeS } = frame;
  const sinceS = common.epochs === 0 ? 0 : timeS - common.atS;
  const step = stepCommonRange(common, epoch.signals, frame.slots, timeS, frame.intervalS);
  state.unlinked = step === null ? state.unlinked + 1 : 0;
  if (state.unlinked > mostUnlinked) restartCommonRange(common);
  if (step === null) return;
  let stepM = 0;
  let doubtM = Number.POSITIVE_INFINITY;
  if (step.continued) {
    const reading = { timeS, phaseS: step.commonM / speedOfLightMps, doubtS: step.doubtM / speedOfLightMps };
    stepM =
      speedOfLightMps *
      read(ranges, frame, reading, context, (stepS) =>
        context.spacingS <= 5
          ? (wasResampled(carrierSurplusByRate(), stepS) ?? wasResampled(codeSurplusByRate(), stepS))
          : null,
      );
    doubtM = ranges.model.regainedAtS === timeS ? step.doubtM : 0;
    if (step.summedM !== null && context.spacingS <= 5) {
      const summed = { timeS, phaseS: step.summedM / speedOfLightMps, doubtS: step.motionM / speedOfLightMps };
      takeReading(state.frequency, summed, ofFrequency(context));
    }
  } else {
    restartClockModel(ranges.model);
    restartClockModel(state.frequency);
  }
  if (drift.carrierAtS < timeS) bridgePush(drift.carrier, stepM, doubtM, sinceS, timeS);
  if (drift.dopplerAtS < timeS) bridgePush(drift.doppler, stepM, doubtM, sinceS, timeS);
}

function readReported(source: Source, frame: Frame, epoch: Epoch, context: ClockContext): void {
  const { timeS } = frame;
  const sinceS = timeS - (source.model.last?.timeS ?? Number.NEGATIVE_INFINITY);
  if (epoch.clockBiasS === null || epoch.fixLost || !isDue(sinceS, frame.intervalS)) return;
  // After a jump of the claimed time it is not known how long the clock has drifted.
  const untimed = Math.abs(frame.claimedJumpS) > 0.5 && isAfterLoss(source.model, timeS, context);
  if (untimed) restartClockModel(source.model);
  const accuracyS = epoch.timeAccuracyS ?? (epoch.fix?.horizontalAccuracyM ?? 0) / speedOfLightMps;
  const doubtS = 2 * Math.max(0, accuracyS - goodAccuracyS);
  read(source, frame, { timeS, phaseS: epoch.clockBiasS, doubtS }, context, () => null);
}

/** Phones steer their code and not their Doppler, so that the two part whenever the crystal warms. */
function sharesClock({ usualMps, varianceM2ps2 }: Push): boolean {
  return Math.abs(usualMps) < 0.2 && varianceM2ps2 < 0.15 ** 2;
}

function judge(state: ClockState, frame: Frame): Vote[] {
  const { epoch, timeS, site } = frame;
  const { drift, ranges, reported } = state;
  noteFrame(ranges.signs, frame);
  noteFrame(reported.signs, frame);
  const spacingS = spacingOf(frame.intervalS);
  const toleranceS = site.timeToleranceS;
  const pushedS = movedS(state, timeS, spacingS);
  const confirmed = state.frequency.ledger !== null || state.frequency.fast.departed.length > 0;
  const shows = confirmed || sharesClock(drift.doppler) ? 'both' : 'steps';
  const ofRanges: ClockContext = { spacingS, toleranceS, pushedS, steady: site.fixed, shows };
  const ofReports: ClockContext = { spacingS, toleranceS, pushedS, steady: true, shows };
  if (epoch !== null && frame.stepS > 0) {
    if (isDue(timeS - drift.atS, frame.intervalS) && epoch.signals.some((signal) => signal.pseudorangeM !== null)) {
      stepCodeDrift(drift, epoch.signals, frame.slots, timeS, spacingS);
      readRanges(state, frame, epoch, ofRanges);
    }
    readReported(reported, frame, epoch, ofReports);
  }

  const isFresh = (atS: number | undefined): boolean => atS !== undefined && timeS - atS < 1.5 * spacingS;
  const doppler = isFresh(drift.dopplerAtS)
    ? pushVote(checks.doppler, 'Doppler', drift.doppler, toleranceS)
    : checks.doppler.abstain('no pseudorange and Doppler from four satellites');
  return [
    isFresh(ranges.model.last?.timeS)
      ? clockVote(checks.ranges, ranges.model, timeS, ofRanges)
      : checks.ranges.abstain('no pseudoranges from four satellites'),
    isFresh(state.frequency.last?.timeS)
      ? clockVote(checks.frequency, state.frequency, timeS, ofFrequency(ofRanges))
      : checks.frequency.abstain('no Doppler from four satellites every few seconds'),
    isFresh(reported.model.last?.timeS)
      ? clockVote(checks.reported, reported.model, timeS, ofReports)
      : checks.reported.abstain('no clock bias'),
    isFresh(drift.carrierAtS)
      ? pushVote(checks.carrier, 'carrier', drift.carrier, toleranceS)
      : checks.carrier.abstain('no pseudorange and carrier from four satellites'),
    doppler.abstains !== null || sharesClock(drift.doppler)
      ? doppler
      : checks.doppler.abstain('code and Doppler keep different clocks'),
  ];
}

export const clock = defineDetector({
  name: 'clock',
  doc: "Steps and pulls of time against the receiver's own oscillator, and the code against carrier and Doppler.",
  kinds: ['receiver'],
  stateVersion: 1,
  parameters: {},
  create: () => ({ start, judge }),
});
