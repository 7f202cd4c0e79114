import type { Offset } from '../../domain/geodesy.ts';
import type { Frame, Residual } from '../../domain/records.ts';
import { clamp, smoothing } from '../../domain/statistics.ts';
import { lengthOf, noOffset, plus, sizeOf, undoes } from '../../estimation/vehicle/offsets.ts';
import { rowIntervalS } from '../feature-set.ts';

export type History = ReturnType<typeof startHistory>;
/** A step of velocity, as the way that it adds in a second, and the share of it that the wind has shown since. */
export type HeldStep = Offset & Record<'sigmas' | 'onsetS' | 'confirmed' | 'confirmedNow', number> & { wind: Offset };

const windRows = 64;
const worstMemoryS = 40;
const leastStepMps = 1.5;
const leastStepSigmas = 3;
/** Anything faster is a jump of the position, which is no drift. */
const jumpMps = 25;
/** For how long a step is held that the wind bears out, and one of which it says nothing. */
const longestStepS = 300;
const unconfirmedS = 75;

/** What the vehicle models remember of the residuals. A false velocity looks like wind, but sets in as no wind does. */
export function startHistory() {
  return {
    grounded: false,
    rowAtS: Number.NEGATIVE_INFINITY,
    /** By name: the largest residual since the last row, and the largest value of late. */
    peaks: new Map<string, Residual>(),
    worst: {} as Record<string, number>,
    /** The wind as the fixes imply it, newest first. */
    winds: [] as Offset[],
    slip: noOffset,
    steps: { sudden: null, eased: null } as Record<'sudden' | 'eased', HeldStep | null>,
    quietUntilS: 0,
  };
}

export function vectorOf(residual: Residual | undefined): Offset {
  if (!residual?.bearingRad && residual?.bearingRad !== 0) return noOffset;
  return {
    northM: residual.value * Math.cos(residual.bearingRad),
    eastM: residual.value * Math.sin(residual.bearingRad),
  };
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

/** Of several steps, the one that stands out most is held, until it is taken back. */
function takeStep(history: History, kind: 'sudden' | 'eased', residual: Residual, timeS: number): void {
  const sigmas = residual.value / lengthOf(residual.spread, 0.15);
  if (residual.value < leastStepMps || sigmas < leastStepSigmas || timeS < history.quietUntilS) return;
  const [held, step, onsetS] = [history.steps[kind], vectorOf(residual), residual.onsetS ?? timeS];
  if (undoes(held, step)) release(history, timeS + timeS - onsetS);
  else if (sigmas > (held?.sigmas ?? 0) && residual.value < jumpMps) {
    const wind = windOver(history, Math.ceil(timeS - onsetS), 8);
    history.steps[kind] = { ...step, sigmas, onsetS, confirmed: 1, confirmedNow: 1, wind };
  }
}

function release(history: History, untilS: number): void {
  history.steps = { sudden: null, eased: null };
  history.quietUntilS = untilS + 1;
}

function confirmSteps(history: History, timeS: number): void {
  for (const kind of ['sudden', 'eased'] as const) {
    const held = history.steps[kind];
    if (held !== null && history.winds.length === 0 && timeS - held.onsetS > unconfirmedS) history.steps[kind] = null;
    if (held === null || history.winds.length === 0 || timeS - held.onsetS < 4) continue;
    held.confirmedNow = shareOf(plus(history.winds[0], held.wind, -1), held);
    held.confirmed += smoothing(1, 5) * (held.confirmedNow - held.confirmed);
    if (held.confirmed < 0.25 || timeS - held.onsetS > longestStepS) history.steps[kind] = null;
  }
}

/** Takes the residuals of these estimators from a frame. Gives the peaks since the last row when a row is due. */
export function remember(history: History, frame: Frame, subjects: string[]): Map<string, Residual> | null {
  const { timeS, samples, epoch, intervalS } = frame;
  if (frame.rebooted) Object.assign(history, startHistory());
  for (const { sample } of samples)
    if (sample.airborne !== null) history.grounded = !sample.airborne && sample.airframe !== 'ground';
  if (history.grounded) return null;
  const { peaks, winds, worst, steps } = history;
  // A velocity from positions is too rough to show a step between two fixes, unless there is nothing better.
  const sharp =
    epoch?.fix?.velNorthMps !== null ||
    !frame.residuals.some(({ name }) => name === 'sudden-free' || name === 'offset');
  for (const [index, residual] of frame.residuals.entries()) {
    const { name, value } = residual;
    if (name !== 'band-power' && !subjects.includes(residual.subject ?? '')) continue;
    if (name === 'wind' || name.startsWith('offset') || !(value < (peaks.get(name)?.value ?? Number.NaN)))
      peaks.set(name, residual);
    // The free fit is sharper, but has side lobes, which the aided one that follows it does not share.
    const borneOut = name === 'sudden-free' && shareOf(vectorOf(frame.residuals[index + 1]), vectorOf(residual)) > 0.4;
    if (borneOut || (name === 'velocity-change' && sharp)) takeStep(history, 'sudden', residual, timeS);
    if (name === 'offset' && residual.explanation !== null) release(history, timeS + 5);
    if (name === 'eased-aided') takeStep(history, 'eased', residual, timeS);
    if (name !== 'slip' && name !== 'velocity-change') continue;
    // A position that jumps against the held step is the fix returning from where the drift took it.
    if (value > jumpMps && shareOf(vectorOf(residual), steps.sudden ?? steps.eased ?? noOffset) < 0)
      release(history, timeS + 5);
    if (name === 'slip' && value < jumpMps)
      history.slip = plus(history.slip, plus(vectorOf(residual), history.slip, -1), smoothing(intervalS, 2.5));
  }
  if (!epoch?.fix || timeS - history.rowAtS < rowIntervalS) return null;
  const kept = 1 - smoothing(Math.min(timeS - history.rowAtS, worstMemoryS), worstMemoryS);
  for (const name of ['satellites-lost', 'stated-error', 'altitude', 'shock'])
    worst[name] = Math.max(peaks.get(name)?.value ?? 0, kept * (worst[name] ?? 0));
  if (peaks.has('wind')) winds.unshift(plus(vectorOf(peaks.get('wind')), vectorOf(peaks.get('offset-rate'))));
  winds.length = peaks.has('wind') ? Math.min(winds.length, windRows) : 0;
  confirmSteps(history, timeS);
  Object.assign(history, { rowAtS: timeS, peaks: new Map() });
  return peaks;
}
