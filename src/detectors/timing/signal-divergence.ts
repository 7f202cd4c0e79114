import type { Frame, Signal, Vote } from '../../domain/records.ts';
import { clamp, smoothing } from '../../domain/statistics.ts';
import { defineCheck } from '../check.ts';
import { defineDetector } from '../detector.ts';
import { codeMinusCarrierM, isDue, spacingOf } from './code-steps.ts';
import { Samples } from './samples.ts';

interface DivergenceState {
  /** By slot, five numbers: when it was last seen, its code minus carrier, the recent and the usual rate of that, its age. */
  signals: number[];
  atS: number;
  /** Null when too few signals could be compared. */
  diverging: string[] | null;
}

const divergence = defineCheck({
  detector: 'signal-divergence',
  check: 'satellites',
  aspect: 'signal',
  unit: 'satellites',
  weight: 'supporting',
  cause: 'spoofing',
});

const width = 5;
/** Weaker signals are often reflections, whose code wanders as far. */
const weakestDbHz = 35;
const memoryS = 30;
/** Some signals have a steady slope of their own, such as a phone's second band. */
const usualMemoryS = 600;
/** Multipath moves the code back and forth by metres. This takes 15 m in one direction. */
const divergingMps = 0.5;
/** A slip or a jump counts for no more than this rate. */
const fastestMps = 1.5;
const fewestDiverging = 2;

const steps = new Samples();
const compared: number[] = [];

function compare(state: DivergenceState, frame: Frame, all: Signal[]): string[] | null {
  const { signals } = state;
  const stepS = frame.timeS - state.atS;
  const linked = stepS < 1.75 * spacingOf(frame.intervalS);
  steps.clear();
  for (let index = 0; index < all.length; index++) {
    const signal = all[index];
    // The code and carrier of an SBAS relay are not kept in step.
    const sound = (signal.cn0DbHz ?? weakestDbHz) >= weakestDbHz && signal.satellite[0] !== 'S';
    const aheadM = sound ? codeMinusCarrierM(signal) : Number.NaN;
    if (Number.isNaN(aheadM)) continue;
    const at = width * frame.slots[index];
    while (signals.length < at + width) signals.push(Number.NaN);
    if (linked && signals[at] === state.atS && !signal.slipped) {
      compared[steps.count] = index;
      steps.add(aheadM - signals[at + 1], signal.satellite);
    } else signals.fill(0, at + 2, at + width);
    signals[at] = frame.timeS;
    signals[at + 1] = aheadM;
  }
  state.atS = frame.timeS;
  if (!steps.enough) return null;
  const commonM = steps.median();
  const share = smoothing(stepS, memoryS);
  const diverging: string[] = [];
  for (let place = 0; place < steps.count; place++) {
    const at = width * frame.slots[compared[place]];
    const rateMps = clamp((steps.values[place] - commonM) / stepS, -fastestMps, fastestMps);
    signals[at + 4] += stepS;
    const youth = stepS / signals[at + 4];
    signals[at + 2] += Math.max(youth, share) * (rateMps - signals[at + 2]);
    const excessMps = Math.abs(signals[at + 2] - signals[at + 3]);
    if (excessMps < divergingMps / 2 || signals[at + 4] <= 2 * memoryS)
      signals[at + 3] += Math.max(youth, smoothing(stepS, usualMemoryS)) * (rateMps - signals[at + 3]);
    const { satellite } = all[compared[place]];
    if (excessMps >= divergingMps && signals[at + 4] > 2 * memoryS && !diverging.includes(satellite))
      diverging.push(satellite);
  }
  return diverging;
}

function judge(state: DivergenceState, frame: Frame): Vote[] {
  const sinceS = frame.timeS - state.atS;
  if (frame.epoch?.signals.length && isDue(sinceS, frame.intervalS))
    state.diverging = compare(state, frame, frame.epoch.signals);
  else if (sinceS > 2 * spacingOf(frame.intervalS)) state.diverging = null;
  if (state.diverging === null) return [divergence.abstain('no pseudorange and carrier from four strong satellites')];
  const vote = divergence.vote(state.diverging.length, fewestDiverging);
  if (vote.statistic >= vote.threshold)
    vote.finding = `the code of ${state.diverging.join(', ')} is leaving the carrier`;
  return [vote];
}

export const signalDivergence = defineDetector({
  name: 'signal-divergence',
  doc: 'Single signals whose code walks away from their carrier, as when a spoofer drags them off.',
  kinds: ['receiver'],
  stateVersion: 1,
  parameters: {},
  create: () => ({
    start: (): DivergenceState => ({ signals: [], atS: Number.NEGATIVE_INFINITY, diverging: null }),
    judge,
  }),
});
