import { speedOfLightMps } from '../../../domain/geodesy.ts';
import type { Frame, Signal } from '../../../domain/records.ts';
import {
  type CodeDrift,
  carrierSurplusByRate,
  longestDopplerStepS,
  startCodeDrift,
  stepCodeDrift,
} from './code-drift.ts';
import {
  type CommonRange,
  type CommonStep,
  codeSurplusByRate,
  startCommonRange,
  stepCommonRange,
} from './common-range.ts';
import { extendLevel, type Level } from './level.ts';
import {
  type ClockContext,
  type ClockModel,
  consultLevel,
  heldLatelyS,
  restartClockModel,
  startClockModel,
  takeReading,
} from './model.ts';
import { bridgePush, endWith, pushedM } from './push.ts';
import { wasResampled } from './resets.ts';
import { readSource, type Source, startSource } from './source.ts';

/** All that pseudoranges, carriers and Dopplers tell about the clock. */
export interface ObservedClock {
  common: CommonRange;
  drift: CodeDrift;
  ranges: Source;
  /** From the Dopplers, which on a phone are far steadier than the code. */
  frequency: ClockModel;
  level: Level;
}

export function startObservedClock(): ObservedClock {
  return {
    common: startCommonRange(),
    drift: startCodeDrift(),
    ranges: startSource(),
    frequency: startClockModel(),
    level: [],
  };
}

export function frequencyContext({ spacingS, toleranceS }: ClockContext): ClockContext {
  return { spacingS, toleranceS, pushedS: 0, steady: false, shows: 'pulls' };
}

/** How far time has lately been moved by what any check has seen. */
export function movedS({ drift, frequency, ranges }: ObservedClock, timeS: number, spacingS: number): number {
  const pushM = pushedM(drift.carrier, timeS, spacingS) || pushedM(drift.doppler, timeS, spacingS);
  return pushM / speedOfLightMps || heldLatelyS(frequency, timeS) || heldLatelyS(ranges.model, timeS);
}

function resampled({ drift }: ObservedClock, stepS: number, { shows }: ClockContext): boolean | null {
  const shown = wasResampled(carrierSurplusByRate(), stepS) ?? wasResampled(codeSurplusByRate(), stepS);
  // A phone's code is too noisy to show it, but it is steered, and so has no need of resets.
  return shown ?? (shows === 'steps' && drift.carrier.learned === 0 ? false : null);
}

function readDopplers(state: ObservedClock, step: CommonStep, timeS: number, context: ClockContext): void {
  if (step.summedM === null) return;
  const { frequency, level, ranges } = state;
  const reading = { timeS, phaseS: step.summedM / speedOfLightMps, doubtS: step.motionM / speedOfLightMps };
  takeReading(frequency, reading, frequencyContext(context));
  extendLevel(level, timeS, step.commonM / speedOfLightMps - ranges.model.resetsS - reading.phaseS);
  consultLevel(ranges.model, level, timeS, context);
}

/** Gives the step of the code that the clock model did not expect. */
function readStep(state: ObservedClock, frame: Frame, step: CommonStep, context: ClockContext): number {
  const { timeS } = frame;
  const fast = context.spacingS <= longestDopplerStepS;
  const reading = { timeS, phaseS: step.commonM / speedOfLightMps, doubtS: step.doubtM / speedOfLightMps };
  const surpriseS = readSource(state.ranges, frame, reading, context, (stepS) =>
    fast ? resampled(state, stepS, context) : null,
  );
  if (fast) readDopplers(state, step, timeS, context);
  return speedOfLightMps * surpriseS;
}

export function observeSignals(state: ObservedClock, frame: Frame, signals: Signal[], context: ClockContext): void {
  const { common, drift, ranges } = state;
  const { timeS, slots } = frame;
  stepCodeDrift(drift, signals, slots, timeS, context.spacingS);
  const step = stepCommonRange(common, signals, slots, timeS, frame.intervalS);
  if (step === null) return;
  let surpriseM = 0;
  let doubtM = Number.POSITIVE_INFINITY;
  if (step.continued) {
    surpriseM = readStep(state, frame, step, context);
    doubtM =
      ranges.model.regainedAtS === timeS
        ? step.doubtM + (speedOfLightMps * Math.min(ranges.model.fast.thresholdS, 1e-6)) / 4
        : 0;
  } else {
    restartClockModel(ranges.model);
    restartClockModel(state.frequency);
    state.level = [];
  }
  if (drift.carrierAtS < timeS) bridgePush(drift.carrier, surpriseM, doubtM, step.stepS, timeS);
  if (drift.dopplerAtS < timeS) bridgePush(drift.doppler, surpriseM, doubtM, step.stepS, timeS);
  endWith(drift.carrier, drift.doppler, timeS);
  endWith(drift.doppler, drift.carrier, timeS);
}
