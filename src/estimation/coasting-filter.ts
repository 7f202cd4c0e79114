import { clamp, smoothing } from '../domain/statistics.ts';
import { slowFeedS } from './estimator.ts';
import {
  addInnovation,
  clearSums,
  type HorizonModel,
  knowsScatter,
  learnScatter,
  type Summed,
  shortSpreadM,
  startHorizons,
} from './horizons.ts';
import { addRun, followOffset, isBack, isSteady, type Offset } from './offset.ts';
import { accumulate, alarmNats, gateSigmas, type SequentialTest } from './sequential-test.ts';
import { at, changeOver, correct, propagate, startTrend, type Trend, type TrendModel, trendReadings } from './trend.ts';

/** Follows a length by its changes, coasts through those that it cannot explain, and holds their sum. */
export interface CoastingFilter extends SequentialTest, Summed {
  trend: Trend;
  /** The trend as it lately was, carried on: the start of a pull has not bent it. */
  usualRate: number;
  usualAccel: number;
  /** The innovations since the present evidence began, and the part of them that came with its first reading. */
  runM: number;
  firstM: number;
  held: Offset | null;
  /** When a glitch was last undone, when an offset last ended, and when one that had lasted last stepped back. */
  glitchAtS: number;
  releasedAtS: number;
  returnedAtS: number;
  /** The peak of the last that ended. */
  releasedM: number;
}

export interface FilterModel extends TrendModel, HorizonModel {
  /** Its rate may change by itself at any time, so only steps count. */
  stepsOnly: boolean;
}

export interface Reading {
  timeS: number;
  stepS: number;
  changeM: number;
  noiseMps: number;
  /** What innocent explanations could add to the change. */
  doubtM: number;
  /** A held offset below this may be miscounted, so that it would never be seen to end. */
  vagueM: number;
}

const never = Number.NEGATIVE_INFINITY;
/** An offset that ends sooner may be the beating of two signals, or a reflection. */
const lastingS = 20;
const restsS = 15;
/** For how long after its last step or change of rate a vague offset is shown beyond the gate. */
const shownS = 30;
/** The sums change slowly, so once their scatter is known it is sampled only this often. */
const sampledEvery = 4;
/** A trend that began across a reset of the clock is this far off, and more. */
const kinkM = 30_000;

export function startFilter(model: FilterModel): CoastingFilter {
  return {
    nats: 0,
    onsetS: 0,
    trend: startTrend(model),
    usualRate: 0,
    usualAccel: 0,
    horizons: startHorizons(model),
    runM: 0,
    firstM: 0,
    calm: 0,
    held: null,
    glitchAtS: never,
    releasedAtS: never,
    returnedAtS: never,
    releasedM: 0,
    residualM: 0,
    spreadM: -never,
  };
}

export function isReady({ trend }: CoastingFilter): boolean {
  return trend[at.readings] >= trendReadings;
}

/** After a break, the rate is learned anew. The scatter and a held offset stay. */
export function relearn(filter: CoastingFilter, model: FilterModel): void {
  filter.trend = startTrend(model);
  if (filter.held !== null) Object.assign(filter.held, { rateMps: 0, coasting: null });
}

function endRun(filter: CoastingFilter): void {
  filter.nats = 0;
  clearSums(filter);
}

function release(filter: CoastingFilter, timeS: number, sudden: boolean): void {
  const { trend, held } = filter;
  // A pull ends with its offset, also one that is too slow for its end to be noticed.
  if (held !== null && sudden) trend[at.rate] -= held.rateMps;
  filter.usualRate = trend[at.rate];
  filter.usualAccel = trend[at.accel] = held?.coasting?.[at.accel] ?? trend[at.accel];
  filter.releasedM = held?.peakM ?? 0;
  filter.held = null;
  filter.residualM = 0;
  filter.releasedAtS = timeS;
  if (sudden) filter.returnedAtS = timeS;
}

function test(filter: CoastingFilter, innovationM: number, { timeS, stepS }: Reading, model: FilterModel): void {
  const { held, spreadM } = filter;
  const running = filter.nats > 0;
  filter.runM = running ? filter.runM + innovationM : filter.residualM;
  if (!running) filter.firstM = filter.runM;
  const { runM, firstM } = filter;
  // A glitch is undone by the next reading.
  if (running && Math.abs(runM) < Math.min(gateSigmas * spreadM, Math.abs(firstM) / 2)) {
    endRun(filter);
    filter.residualM = 0;
    filter.glitchAtS = timeS;
    return;
  }
  if (running && model.stepsOnly && Math.abs(runM - firstM) > Math.abs(firstM) / 3) {
    endRun(filter);
    filter.residualM = 0;
    filter.trend = startTrend(model);
    return;
  }
  accumulate(filter, Math.abs(filter.residualM) / spreadM, timeS, stepS);
  // The end of what is held is expected, and takes less proof.
  const undoes = held !== null && running && runM * (held.rateMps || held.offsetM) < 0;
  if (filter.nats < (undoes ? alarmNats / 3 : alarmNats)) return;
  const rateMps =
    !model.stepsOnly && Math.abs(runM - firstM) > spreadM / 2 ? (runM - firstM) / (timeS - filter.onsetS) : 0;
  const updated = addRun(filter, timeS, rateMps, model);
  filter.held = updated;
  endRun(filter);
  const stepped = Math.abs(firstM) > Math.abs(updated.peakM) / 2;
  if (held !== null && stepped && isBack(updated.offsetM, updated.peakM, updated.doubtM))
    release(filter, timeS, timeS - updated.onsetS > lastingS);
}

/** Whether a pull, or stairs, have come to rest where they began. */
function isLedBack(filter: CoastingFilter, held: Offset, timeS: number): boolean {
  const { offsetM, restM, peakM, peakMps, doubtM, updatedAtS } = held;
  if (timeS - updatedAtS < restsS || !isSteady(held)) return false;
  if (peakMps > 0) return isBack(restM, peakM, doubtM);
  return Math.abs(offsetM) < Math.min(Math.abs(peakM) / 4, gateSigmas * shortSpreadM(filter));
}

function hold(filter: CoastingFilter, held: Offset, { timeS, doubtM, vagueM }: Reading): void {
  if (filter.nats === 0 && isLedBack(filter, held, timeS)) release(filter, timeS, false);
  // Across such a break, the offset is no longer known. That is no return.
  else if (doubtM > Math.abs(held.peakM) / gateSigmas && filter.nats === 0) filter.held = null;
  else {
    const shown = Math.abs(held.peakM) > vagueM || timeS - held.updatedAtS < shownS;
    filter.residualM = held.offsetM + (filter.nats > 0 && held.coasting === null ? filter.runM : 0) || held.peakM;
    const sizeM = Math.abs(filter.residualM);
    filter.spreadM = shown ? Math.min(sizeM / (2 * gateSigmas), shortSpreadM(filter)) : sizeM;
  }
}

export function update(filter: CoastingFilter, reading: Reading, model: FilterModel): void {
  const { trend } = filter;
  const { stepS } = reading;
  const innovationM = reading.changeM - changeOver(trend, stepS);
  const ready = isReady(filter);
  if (filter.held !== null) followOffset(filter.held, filter, reading);
  const youthM = Math.sqrt(trend[at.rateVariance]) * stepS;
  addInnovation(filter, ready ? innovationM : 0, ready ? reading.doubtM : 0, youthM, model);
  const sigmas = Math.abs(filter.residualM) / filter.spreadM;
  if (sigmas > gateSigmas || filter.nats > 0) test(filter, ready ? innovationM : 0, reading, model);
  if (sigmas <= gateSigmas || !ready) {
    // The start of a pull is learned slowly.
    const limitM = trend[at.readings] > 2 * trendReadings ? (shortSpreadM(filter) * stepS) / 4 : -never;
    correct(
      trend,
      clamp(innovationM, -limitM, limitM) / stepS,
      stepS,
      reading.noiseMps + reading.doubtM / stepS,
      model,
    );
    if (ready && (!knowsScatter(filter) || trend[at.readings] % sampledEvery === 0))
      learnScatter(filter, sampledEvery * stepS, stepS > slowFeedS ? reading.doubtM : 0, model);
  }
  propagate(trend, stepS);
  // A young trend is all there is.
  const share =
    trend[at.readings] <= 2 * trendReadings
      ? 1
      : smoothing(stepS, Math.min(model.memoryS, (trend[at.readings] * stepS) / 4));
  filter.usualRate +=
    filter.usualAccel * stepS + share * (trend[at.rate] - filter.usualRate - filter.usualAccel * stepS);
  const unbent = filter.held?.coasting ?? trend;
  filter.usualAccel += unbent[at.jerk] * stepS + share * (unbent[at.accel] - filter.usualAccel);
  if (!ready && trend[at.readings] > 1 && Math.abs(innovationM) > kinkM) relearn(filter, model);
  if (filter.held !== null) hold(filter, filter.held, reading);
}

/** Beside a far larger offset that has just stepped back, what is left was miscounted, as across an outage. */
function releaseRemnant(filter: CoastingFilter, { returnedAtS, releasedM }: CoastingFilter, timeS: number): void {
  const { held } = filter;
  if (held !== null && returnedAtS === timeS && isBack(held.peakM, releasedM, 0)) release(filter, timeS, true);
}

/** A step in one of two parts of a sum may undo what the other holds. */
export function reconcile(one: CoastingFilter, other: CoastingFilter, timeS: number): void {
  releaseRemnant(one, other, timeS);
  releaseRemnant(other, one, timeS);
  const [a, b] = [one.held, other.held];
  if (a === null || b === null || a.offsetM * b.offsetM > 0) return;
  const [older, newer] = a.onsetS < b.onsetS ? [a, b] : [b, a];
  // The step ends a pull too.
  if (!isSteady(newer) || (newer.peakMps > 0 && !isSteady(older))) return;
  if (!isBack(a.offsetM + b.offsetM, older.peakM, a.doubtM + b.doubtM)) return;
  const sudden = Math.abs(a.onsetS - b.onsetS) > lastingS;
  release(one, timeS, sudden);
  release(other, timeS, sudden);
}
