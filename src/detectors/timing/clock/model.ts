import { clamp } from '../../../domain/statistics.ts';
import { enter, type Ledger, offsetAt, openLedger } from './ledger.ts';
import { type Level, levelSplitS, levelStep } from './level.ts';
import { valueAt } from './trend.ts';
import {
  type Horizon,
  holdoverS,
  horizonS,
  isDeparted,
  observe,
  type Reading,
  restartWatch,
  type Shift,
  startWatch,
  type Watch,
} from './watch.ts';

/** One source of the clock's phase, watched over seconds and over a minute. */
export interface ClockModel {
  fast: Watch;
  slow: Watch;
  ledger: Ledger | null;
  /** The last offset that was held, and when. */
  heldS: number;
  heldAtS: number;
  /** The sum of the receiver's own resets, which is taken out of each reading. */
  resetsS: number;
  last: Reading | null;
  slowAtS: number;
  regainedAtS: number;
}

export interface ClockContext {
  spacingS: number;
  toleranceS: number;
  /** Motion does not enter the readings, so that a slow watch makes sense. */
  steady: boolean;
  /** Summed frequencies show no step, and so hold a pull only while it goes on. A phone's code pulls itself. */
  shows: 'steps' | 'pulls' | 'both';
  /** How far another check has seen time move, so that a step back by as much is no new fault. */
  pushedS: number;
}

export interface ClockFault {
  kind: 'step' | 'pull' | 'delay';
  offsetS: number;
  onsetS: number;
  /** The oscillator alone could by now have wandered as far. */
  unprovable: boolean;
}

/** Another check may take this long to measure the step that ends a fault. */
const latelyS = 30;

export function startClockModel(): ClockModel {
  const never = Number.NEGATIVE_INFINITY;
  return {
    fast: startWatch(),
    slow: startWatch(),
    ledger: null,
    heldS: 0,
    heldAtS: never,
    resetsS: 0,
    last: null,
    slowAtS: never,
    regainedAtS: never,
  };
}

/** After a break that nothing bridges. What was held can then be neither confirmed nor refuted. */
export function restartClockModel(model: ClockModel): void {
  restartWatch(model.fast);
  restartWatch(model.slow);
  model.ledger = null;
  model.last = null;
  model.resetsS = 0;
}

function fastHorizon({ spacingS, toleranceS }: ClockContext): Horizon {
  // Phones step by 100 ns, at times twice in a row, and reflections in streets are as long.
  const floorS = clamp(toleranceS / 4, 5e-8, 2.5e-7);
  return { spacingS, lagS: 5, memoryS: Math.max(20, 4 * spacingS), deviations: 5, floorS };
}

/** A crystal that has been calm for an hour is still thrown by the next draught, hence so many deviations. */
function slowHorizon(context: ClockContext): Horizon {
  const spacingS = context.spacingS * Math.ceil(7.5 / context.spacingS);
  return { spacingS, lagS: 5 * spacingS, memoryS: 8 * spacingS, deviations: 80, floorS: fastHorizon(context).floorS };
}

/** How much further the phase has moved since the last reading than the model expects. */
export function surpriseOf(model: ClockModel, { timeS, phaseS }: Reading): number {
  const { last, fast } = model;
  if (last === null) return 0;
  const expectedS = fast.trend.count < 2 ? 0 : valueAt(fast.trend, timeS) - valueAt(fast.trend, last.timeS);
  return phaseS - model.resetsS - last.phaseS - expectedS;
}

function undoes(stepS: number, offsetS: number): boolean {
  return Math.abs(stepS + offsetS) < Math.abs(offsetS) / 2;
}

/** A step against what was lately seen of an offset is its end. Only a part of a pull may have been seen. */
function endsKnownOffset(stepS: number, { pushedS }: ClockContext): boolean {
  return -stepS / pushedS > 0.5 && -stepS / pushedS < 4;
}

export function heldLatelyS({ heldS, heldAtS }: ClockModel, timeS: number): number {
  return timeS - heldAtS < latelyS ? heldS : 0;
}

function book(model: ClockModel, shift: Shift, timeS: number, context: ClockContext): void {
  const { ledger } = model;
  if (ledger !== null) {
    if (context.shows === 'steps' && !ledger.pulled) shift.rateSps = 0;
    model.ledger = enter(ledger, shift, timeS, 5 * holdoverS(model.fast, fastHorizon(context), timeS - ledger.onsetS));
  } else if (
    !endsKnownOffset(shift.stepS, context) &&
    (context.shows !== 'steps' || (model.fast.sudden && shift.rateSps === 0))
  ) {
    model.ledger = openLedger(shift, timeS, shift.onsetS === model.regainedAtS);
  }
  if (context.shows === 'pulls' && model.ledger?.rateSps === 0) model.ledger = null;
}

/** An outage can hide the return of a clock from the watch. It is believed when the clock points that way. */
function reviewAfterLoss(model: ClockModel, timeS: number): void {
  const { ledger, fast } = model;
  if (ledger === null || fast.departed.length > 0) return;
  const offsetS = offsetAt(ledger, timeS);
  if (undoes(fast.errorS, offsetS) || fast.thresholdS > 3 * Math.abs(offsetS)) model.ledger = null;
}

/** Whether a step would end the offset that is held. */
export function isReturn({ ledger }: ClockModel, stepS: number, timeS: number): boolean {
  return ledger !== null && undoes(stepS, offsetAt(ledger, timeS));
}

export function isAfterLoss({ last }: ClockModel, timeS: number, { spacingS }: ClockContext): boolean {
  return last !== null && timeS - last.timeS > 1.75 * spacingS;
}

/** The longest outage that the source can be followed through. */
function longestGapS({ ledger }: ClockModel, { shows, spacingS }: ClockContext): number {
  if (shows === 'both') return Math.max(600, 4 * spacingS);
  // Summed through an outage, frequencies say nothing of when a pull ended.
  return shows === 'pulls' && ledger !== null ? 3.5 * spacingS : 20 + 2 * spacingS;
}

export function takeReading(model: ClockModel, raw: Reading, context: ClockContext): void {
  const { timeS } = raw;
  if (model.ledger !== null && model.fast.departed.length === 0) {
    model.heldS = offsetAt(model.ledger, timeS);
    model.heldAtS = timeS;
  }
  if (timeS - (model.last?.timeS ?? timeS) > longestGapS(model, context)) restartClockModel(model);
  const reading = { timeS, phaseS: raw.phaseS - model.resetsS, doubtS: raw.doubtS };
  const afterLoss = isAfterLoss(model, timeS, context);
  const gapS = timeS - (model.last?.timeS ?? timeS);
  if (afterLoss) model.regainedAtS = timeS;
  model.last = reading;
  const shift = observe(model.fast, fastHorizon(context), reading);
  if (gapS > 3.5 * context.spacingS) reviewAfterLoss(model, timeS);
  if (shift !== null) {
    book(model, shift, timeS, context);
    restartWatch(model.slow);
  }
  const horizon = slowHorizon(context);
  if (!context.steady || model.fast.departed.length > 0 || timeS - model.slowAtS < 0.95 * horizon.spacingS) return;
  model.slowAtS = timeS;
  // What the fast watch let pass for the sake of its doubt must not be found here.
  const slowShift = observe(model.slow, horizon, { ...reading, doubtS: model.fast.doubtS });
  if (slowShift !== null) book(model, slowShift, timeS, context);
}

/** Looks at the level where the watch has seen nothing: after a loss, and for the end of a held step. */
export function consultLevel(model: ClockModel, level: Level, timeS: number, context: ClockContext): void {
  const { ledger, fast } = model;
  // A step that the watch has just booked would tilt the line.
  if (ledger?.atS === timeS) level.length = 0;
  if (ledger === null ? levelSplitS(level) !== model.regainedAtS || isDeparted(fast) : ledger.pulled) return;
  const step = levelStep(level, fast.doubtS, ledger !== null);
  if (step === null || (ledger === null ? endsKnownOffset(step.stepS, context) : !isReturn(model, step.stepS, timeS)))
    return;
  model.ledger = ledger === null ? openLedger({ ...step, rateSps: 0 }, timeS, true) : null;
  restartWatch(fast);
  restartWatch(model.slow);
  for (const point of level) if (point.x < step.onsetS) point.y += step.stepS;
}

export function faultOf(model: ClockModel, timeS: number, context: ClockContext): ClockFault | null {
  const { ledger, fast, slow } = model;
  if (ledger !== null) {
    const offsetS = offsetAt(ledger, timeS);
    return {
      kind: ledger.pulled ? 'pull' : ledger.afterLoss && offsetS > 0 ? 'delay' : 'step',
      offsetS,
      onsetS: ledger.onsetS,
      unprovable: holdoverS(fast, fastHorizon(context), timeS - ledger.onsetS) > Math.abs(offsetS),
    };
  }
  const watch = isDeparted(fast) ? fast : isDeparted(slow) ? slow : null;
  if (watch === null || endsKnownOffset(watch.errorS, context)) return null;
  const [first] = watch.departed;
  const firstS = first.phaseS - valueAt(watch.trend, first.timeS);
  const growing = Math.abs(watch.errorS - firstS) > watch.thresholdS / 4;
  if (context.shows === 'steps' && (growing || !watch.sudden || watch.departed.length < 3)) return null;
  const delayed = first.timeS === model.regainedAtS && watch.errorS > 0;
  return {
    kind: delayed ? 'delay' : growing || !watch.sudden ? 'pull' : 'step',
    offsetS: watch.errorS,
    onsetS: first.timeS,
    unprovable: false,
  };
}

/** The slowest steady pull that crosses a threshold for two readings before the trend has learned it. */
export function slowestPullSps({ fast, slow }: ClockModel, context: ClockContext): number {
  const fastSps = fast.thresholdS / horizonS(fastHorizon(context));
  const slowSps = context.steady ? slow.thresholdS / horizonS(slowHorizon(context)) : fastSps;
  return 1.25 * Math.min(fastSps, slowSps);
}
