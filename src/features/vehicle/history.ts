import { lengthOf, noOffset, type Offset, plus, sizeOf } from '../../domain/geodesy.ts';
import type { Frame, Residual } from '../../domain/records.ts';
import { clamp, smoothing } from '../../domain/statistics.ts';
import { alarmSigmas, gateSigmas } from '../../estimation/sequential-test.ts';
import { measuredFix } from '../../estimation/vehicle/observations.ts';
import { undoes } from '../../estimation/vehicle/offsets.ts';
import { rowIntervalS } from '../feature-set.ts';

export type History = ReturnType<typeof startHistory>;
export type Peaks = Map<string, Residual>;
type Sign = 'abrupt' | 'unfelt' | 'kinked';

const subjects = new Set<string | null>(['inertial', 'heights', 'continuity', 'reception', 'interference']);
const signs: Record<string, Sign> = { 'velocity-change': 'abrupt', drift: 'unfelt', kink: 'kinked' };
const windRows = 64;
/** The filter needs this long to find the wind. */
const settledS = 4;
const leastStepMps = 1.5;
/** Anything faster is a jump of the position, which is no drift. */
const jumpMps = 25;
/** The tests that see one step end within this long of its onset. */
const stepS = 9;
/** For how long a step is held that the wind bears out, and one that it does not. */
const longestStepS = 300;
const unconfirmedS = 75;

/** A step of velocity, as the way that it adds in a second. */
function startStep(onsetS: number, wind: Offset | null, manoeuvreMps2: number, explained: boolean) {
  /** In spreads: how abruptly the fix made it, how little the filter's copies felt of it, and how plain its kink was. */
  const sigmas = { abrupt: 0, unfelt: 0, kinked: 0 };
  /** The share of it that the wind has shown since: lately, and now. */
  const shares = { confirmed: 1, confirmedNow: 1 };
  return { pace: noOffset, onsetS, wind, manoeuvreMps2, explained, ...sigmas, ...shares };
}

/** What the vehicle models remember of the residuals. A false velocity looks like wind, but sets in as no wind does. */
export function startHistory() {
  return {
    grounded: false,
    rowAtS: Number.NEGATIVE_INFINITY,
    /** By name: the largest residual since the last row, and the largest value of late. */
    peaks: new Map<string, Residual>(),
    worst: { 'satellites-lost': 0, 'stated-error': 0, altitude: 0, shock: 0, acceleration: 0 },
    /** The wind as the fixes imply it, newest first. */
    winds: [] as Offset[],
    slip: noOffset,
    step: null as ReturnType<typeof startStep> | null,
    /** No step counts that began before this. */
    releasedAtS: Number.NEGATIVE_INFINITY,
    explainedAtS: Number.NEGATIVE_INFINITY,
    jumpedAtS: Number.NEGATIVE_INFINITY,
    /** When a row last had a step or an excluded fix, and when rows last came again after a gap. */
    driftedAtS: Number.NEGATIVE_INFINITY,
    resumedAtS: Number.NEGATIVE_INFINITY,
  };
}

export function vectorOf(residual: Residual | undefined): Offset {
  const { value = 0, bearingRad } = residual ?? {};
  return { northM: value * Math.cos(bearingRad ?? 0), eastM: value * Math.sin(bearingRad ?? 0) };
}

/** The share of `along` that `given` shows. */
export function shareOf(given: Offset, along: Offset): number {
  return clamp((given.northM * along.northM + given.eastM * along.eastM) / (sizeOf(along) ** 2 || 1), -1, 3);
}

/** The mean over these rows back, or over the oldest that there are. */
export function windOver({ winds }: History, first: number, count: number): Offset {
  const some = winds.slice(clamp(winds.length - count, 0, first)).slice(0, count);
  return some.reduce((sum, wind) => plus(sum, wind, 1 / some.length), noOffset);
}

/** In spreads: all that says that the sensors did not feel the step. */
export const unfeltSigmas = (step: History['step']): number => (step ? lengthOf(step.unfelt, step.kinked) : 0);

/** Of several steps, the one that stands out most is held, until it is taken back. */
function takeStep(history: History, kind: Sign, residual: Residual, timeS: number): void {
  const [sigmas, pace] = [residual.value / lengthOf(residual.spread, kind === 'abrupt' ? 0.15 : 0), vectorOf(residual)];
  const [held, onsetS] = [history.step, residual.onsetS ?? timeS];
  if (sigmas < gateSigmas || onsetS < history.releasedAtS + 1) return;
  const heldSigmas = held ? lengthOf(held.abrupt / 2, unfeltSigmas(held)) : 0;
  const [weighed, apartS] = [kind === 'abrupt' ? sigmas / 2 : sigmas, Math.abs(onsetS - (held?.onsetS ?? 0))];
  // Noise makes weak steps, and an attack that happens to oppose one does not take it back.
  const matched = heldSigmas > 0.7 * alarmSigmas && weighed > 0.7 * heldSigmas;
  if (held && matched && undoes(held.pace, pace) && apartS > stepS / 2) {
    Object.assign(history, { step: null, releasedAtS: timeS });
    return;
  }
  const same = held !== null && apartS < stepS / 2 && shareOf(pace, held.pace) > 0.4;
  if (!same && weighed <= heldSigmas * clamp(held?.confirmed ?? 1, 0.5, 1)) return;
  const wind = history.winds.length > stepS ? windOver(history, Math.ceil(timeS - onsetS) + 1, 8) : null;
  // What explains one step explains the next few seconds too.
  const explained = onsetS < history.explainedAtS + 1 || (held?.explained === true && apartS < stepS);
  const step = same ? held : startStep(onsetS, wind, history.worst.acceleration, explained);
  step[kind] = Math.max(step[kind], sigmas);
  history.step = step;
  // The plainest sign gives its size, and once it is beyond doubt, its explanation.
  if (kind === 'abrupt' ? unfeltSigmas(step) > 0 || sigmas < step.abrupt : sigmas < Math.max(step.unfelt, step.kinked))
    return;
  step.pace = pace;
  if (unfeltSigmas(step) >= alarmSigmas) step.explained = residual.explanation !== null;
}

function take(history: History, residual: Residual, { timeS, stepS: gapS, intervalS }: Frame): void {
  const { name, value } = residual;
  if (name === 'position' && residual.explanation !== null) history.explainedAtS = timeS;
  const ofFixes = name === 'slip' || name === 'velocity-change';
  // A jump is for the regression line to judge, also the one that ends a drift.
  if (ofFixes && value > jumpMps) Object.assign(history, { jumpedAtS: timeS, releasedAtS: timeS, step: null });
  else if (name === 'slip')
    history.slip = plus(history.slip, plus(vectorOf(residual), history.slip, -1), smoothing(intervalS, 2.5));
  // Across a lost fix, a plain manoeuvre looks abrupt.
  else if (name in signs && value >= leastStepMps && (!ofFixes || gapS < 1.5 * intervalS))
    takeStep(history, signs[name], residual, timeS);
}

function closeRow(history: History, timeS: number): void {
  const { peaks, winds, worst, step } = history;
  for (const name of Object.keys(worst) as (keyof typeof worst)[]) {
    const kept = 1 - smoothing(timeS - history.rowAtS, name === 'acceleration' ? 3 : 40) || 0;
    worst[name] = Math.max(peaks.get(name)?.value ?? 0, kept * worst[name]);
  }
  if (timeS - history.rowAtS > settledS) history.resumedAtS = timeS;
  const excluded = (peaks.get('offset')?.onsetS ?? Number.NEGATIVE_INFINITY) > history.jumpedAtS + 1;
  if (excluded || unfeltSigmas(step) > 0) history.driftedAtS = timeS;
  history.rowAtS = timeS;
  const known = (peaks.get('wind')?.count ?? 0) >= settledS && !peaks.get('offset')?.explanation;
  if (known) winds.unshift(plus(vectorOf(peaks.get('wind')), vectorOf(peaks.get('offset-rate'))));
  winds.length = known ? Math.min(winds.length, windRows) : 0;
  if (step !== null && peaks.get('offset')?.explanation) step.explained = true;
  if (step === null || timeS - step.onsetS < settledS) return;
  step.confirmedNow = known && step.wind ? shareOf(plus(winds[0], step.wind, -1), step.pace) : 0.5;
  step.confirmed += smoothing(1, 5) * (step.confirmedNow - step.confirmed);
  if (timeS - step.onsetS > (step.confirmed > 0.6 ? longestStepS : unconfirmedS)) history.step = null;
}

/** Takes a frame's residuals. Gives the peaks since the last row when a row is due. */
export function remember(history: History, frame: Frame): Peaks | null {
  if (frame.rebooted) Object.assign(history, startHistory());
  const [{ timeS, samples, residuals }, { peaks }] = [frame, history];
  for (const { sample } of samples)
    if (sample.airborne !== null) history.grounded = !sample.airborne && sample.airframe !== 'ground';
  if (history.grounded) return null;
  for (const residual of residuals) {
    const { name, value, subject } = residual;
    if (!subjects.has(subject)) continue;
    const stands = name === 'wind' || name === 'offset' || name === 'offset-rate';
    if (stands || value >= (peaks.get(name)?.value ?? value)) peaks.set(name, residual);
    take(history, residual, frame);
  }
  if (measuredFix(frame) === null || timeS - history.rowAtS < rowIntervalS) return null;
  closeRow(history, timeS);
  history.peaks = new Map();
  return peaks;
}

/**
 * A false velocity shows as it sets in, and then looks like wind. So a drift goes on until the fix jumps, its step is
 * taken back or the filter loses it, for as long as a step is held that the wind does not bear out.
 */
export function driftStands(history: History, votedAtS: number, timeS: number): boolean {
  const { driftedAtS, releasedAtS, resumedAtS } = history;
  const unbrokenSinceS = Math.max(releasedAtS, resumedAtS, timeS - unconfirmedS);
  return Math.min(votedAtS, driftedAtS) > unbrokenSinceS;
}
