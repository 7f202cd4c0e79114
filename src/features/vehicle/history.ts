import type { Offset } from '../../domain/geodesy.ts';
import type { Frame, Residual } from '../../domain/records.ts';
import { clamp, smoothing } from '../../domain/statistics.ts';
import { lengthOf, noOffset, plus, sizeOf, undoes } from '../../estimation/vehicle/offsets.ts';
import { rowIntervalS } from '../feature-set.ts';

export type History = ReturnType<typeof startHistory>;
export type Peaks = Map<string, Residual>;

/** A step of velocity, as the way that it adds in a second. */
export interface HeldStep extends Offset, Record<'sigmas' | 'onsetS' | 'manoeuvreMps2', number> {
  /** The most spreads that the inertial filter's own test gave it, and whether that had an innocent explanation. */
  testedSigmas: number;
  explained: boolean;
  /** The wind before it, and the share of the step that the wind has shown since: lately, and now. */
  wind: Offset;
  confirmed: number;
  confirmedNow: number;
}

const subjects = new Set<string | null>(['inertial', 'heights', 'continuity', 'reception', 'interference']);
const windRows = 64;
/** The filter needs this long to find the wind. */
const settledS = 4;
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
    worst: { 'satellites-lost': 0, 'stated-error': 0, altitude: 0, shock: 0, acceleration: 0 },
    /** The wind as the fixes imply it, newest first. */
    winds: [] as Offset[],
    slip: noOffset,
    steps: { sudden: null, eased: null } as Record<'sudden' | 'eased', HeldStep | null>,
    /** For how many rows a step has been plain enough to show to the model. */
    plainRows: 0,
    quietUntilS: 0,
    explainedAtS: Number.NEGATIVE_INFINITY,
    jumpedAtS: Number.NEGATIVE_INFINITY,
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

/** Of several steps, the one that stands out most is held, until it is taken back. */
function takeStep(history: History, kind: 'sudden' | 'eased', residual: Residual, timeS: number): void {
  if (residual.value < leastStepMps || timeS < history.quietUntilS) return;
  const sigmas = residual.value / lengthOf(residual.spread, 0.15);
  const [held, step, onsetS] = [history.steps[kind], vectorOf(residual), residual.onsetS ?? timeS];
  if (sigmas < leastStepSigmas) return;
  if (undoes(held, step)) release(history, timeS + timeS - onsetS);
  else if (sigmas > (held?.sigmas ?? 0) && residual.value < jumpMps) {
    const before = { wind: windOver(history, Math.ceil(timeS - onsetS), 8), manoeuvreMps2: history.worst.acceleration };
    const explained = onsetS < history.explainedAtS + 1;
    history.steps[kind] = {
      ...step,
      ...before,
      sigmas,
      onsetS,
      explained,
      testedSigmas: 0,
      confirmed: 1,
      confirmedNow: 1,
    };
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

/** A position that jumps against the held step is the fix returning from where the drift took it. */
function takeJump(history: History, residual: Residual, timeS: number): void {
  history.jumpedAtS = timeS;
  if (shareOf(vectorOf(residual), history.steps.sudden ?? history.steps.eased ?? noOffset) < 0)
    release(history, timeS + 5);
}

function take(history: History, residual: Residual, next: Residual | undefined, frame: Frame): void {
  const { name, value, explanation } = residual;
  const { timeS, epoch, residuals } = frame;
  if (name === 'sudden-free') {
    // The free fit is sharper, but has side lobes, which the aided one that follows it does not share.
    if (value >= leastStepMps && shareOf(vectorOf(next), vectorOf(residual)) > 0.4)
      takeStep(history, 'sudden', residual, timeS);
  } else if (name === 'eased-aided') takeStep(history, 'eased', residual, timeS);
  else if (name === 'sudden' || name === 'eased') {
    const held = history.steps[name] ?? history.steps.sudden;
    if (held && timeS - held.onsetS < 9 && shareOf(vectorOf(residual), held) > 0)
      held.testedSigmas = Math.max(held.testedSigmas, value / residual.spread);
  } else if (name === 'velocity-change') {
    // A velocity from positions is too rough to show a step between two fixes, unless there is nothing better.
    const rough =
      epoch?.fix?.velNorthMps === null &&
      residuals.some((each) => each.name === 'sudden-free' || each.name === 'offset');
    if (!rough) takeStep(history, 'sudden', residual, timeS);
  } else if (name === 'slip' && value < jumpMps)
    history.slip = plus(history.slip, plus(vectorOf(residual), history.slip, -1), smoothing(frame.intervalS, 2.5));
  else if (name === 'position' && explanation !== null) history.explainedAtS = timeS;
  if (value > jumpMps && (name === 'slip' || name === 'velocity-change')) takeJump(history, residual, timeS);
}

function closeRow(history: History, timeS: number): Peaks {
  const { peaks, winds, worst } = history;
  const kept = 1 - smoothing(Math.min(timeS - history.rowAtS, worstMemoryS), worstMemoryS);
  for (const name of Object.keys(worst) as (keyof typeof worst)[])
    worst[name] = Math.max(peaks.get(name)?.value ?? 0, (name === 'acceleration' ? 0.7 : kept) * worst[name]);
  const known = (peaks.get('wind')?.count ?? 0) >= settledS && !peaks.get('offset')?.explanation;
  // The vehicle has landed, or its sensors or its receiver have failed.
  if (!known && winds.length > 0) release(history, timeS);
  if (known) winds.unshift(plus(vectorOf(peaks.get('wind')), vectorOf(peaks.get('offset-rate'))));
  winds.length = known ? Math.min(winds.length, windRows) : 0;
  confirmSteps(history, timeS);
  history.rowAtS = timeS;
  history.peaks = new Map();
  return peaks;
}

/** Takes a frame's residuals. Gives the peaks since the last row when a row is due. */
export function remember(history: History, frame: Frame): Peaks | null {
  const { timeS, samples, residuals } = frame;
  if (frame.rebooted) Object.assign(history, startHistory());
  for (const { sample } of samples)
    if (sample.airborne !== null) history.grounded = !sample.airborne && sample.airframe !== 'ground';
  if (history.grounded) return null;
  for (let index = 0; index < residuals.length; index++) {
    const residual = residuals[index];
    const { name, value, subject } = residual;
    if (!subjects.has(subject)) continue;
    const stands = name === 'wind' || name === 'offset' || name === 'offset-rate';
    if (stands || value >= (history.peaks.get(name)?.value ?? value)) history.peaks.set(name, residual);
    take(history, residual, residuals[index + 1], frame);
  }
  return frame.epoch?.fix && timeS - history.rowAtS >= rowIntervalS ? closeRow(history, timeS) : null;
}
