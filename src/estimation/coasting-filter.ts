import { clamp, smoothing } from '../domain/statistics.ts';
import { absorb, type Baseline, type BaselineModel, spreadOf, startBaseline } from './baseline.ts';
import { book, followOffset, isBack, isSteady, type Offset } from './offset.ts';
import { accumulate, alarmNats, gateSigmas, type SequentialTest } from './sequential-test.ts';
import { changeOver, correct, propagate, startTrend, type Trend, type TrendModel, trendReadings } from './trend.ts';

/** The innovations of the last readings, summed with a fading memory, and the usual scatter of that sum. */
interface Horizon {
  sumM: number;
  /** What innocent explanations could have added to it. */
  doubtM: number;
  usual: Baseline;
  /** The variance that its floor and its scatter give, and its spread with the doubt. */
  varianceM2: number;
  spreadM: number;
}

/** Follows a length by its changes, coasts through those that it cannot explain, and holds their sum. */
export interface CoastingFilter extends SequentialTest {
  trend: Trend;
  /** The trend as it lately was, carried on: the start of a pull has not bent it. */
  usualRate: number;
  usualAccel: number;
  horizons: Horizon[];
  /** The innovations since the present evidence began, and the part of them that came with its first reading. */
  runM: number;
  firstM: number;
  /** Readings in a row far within the scatter. */
  calm: number;
  held: Offset | null;
  /** When a glitch was last undone, when an offset last ended, and when one that had lasted last stepped back. */
  glitchAtS: number;
  releasedAtS: number;
  returnedAtS: number;
  residualM: number;
  spreadM: number;
}

export interface FilterModel extends TrendModel {
  /** By horizon: its readings, its least spread, and how many times its usual scatter the length strays by nature. */
  readings: readonly number[];
  floorsM: readonly number[];
  margins: readonly number[];
  /** Its rate may change by itself at any time, so only steps count. */
  stepsOnly?: boolean;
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

/** Steps and fast pulls show over this first horizon, slow pulls over longer ones. */
export const shortReadings = 8;
const never = Number.NEGATIVE_INFINITY;
/** An offset that ends sooner may be the beating of two signals, or a reflection. */
const lastingS = 20;
/** For how long after its last step or change of rate a vague offset is shown beyond the gate. */
const shownS = 30;
const calmSamples = 25;
/** The sums change slowly, so once their scatter is known it is sampled only this often. */
const sampledEvery = 4;
const scatter: BaselineModel = { memoryS: 600, floor: 0.5 };
/** A trend that began across a reset of the clock is this far off, and more. */
const kinkM = 30_000;

export function startFilter(model: FilterModel): CoastingFilter {
  return {
    nats: 0,
    onsetS: 0,
    trend: startTrend(model),
    usualRate: 0,
    usualAccel: 0,
    horizons: model.readings.map(() => ({
      sumM: 0,
      doubtM: 0,
      usual: startBaseline(),
      varianceM2: -never,
      spreadM: 0,
    })),
    runM: 0,
    firstM: 0,
    calm: 0,
    held: null,
    glitchAtS: never,
    releasedAtS: never,
    returnedAtS: never,
    residualM: 0,
    spreadM: -never,
  };
}

export function isReady({ trend }: CoastingFilter): boolean {
  return trend.readings >= trendReadings;
}

/** The slowest steady pull that stays beyond the gate for long enough before the trend has learned it. */
export function slowestPullMps(
  { horizons }: CoastingFilter,
  stepS: number,
  { readings, memoryS }: FilterModel,
): number {
  const ratesMps = horizons.map(({ spreadM }, index) => spreadM * (1 / (readings[index] * stepS) + 3 / memoryS));
  return (gateSigmas + 1) * Math.min(...ratesMps);
}

/** After a break, the rate is learned anew. The scatter and a held offset stay. */
export function relearn(filter: CoastingFilter, model: FilterModel): void {
  filter.trend = startTrend(model);
  if (filter.held !== null) Object.assign(filter.held, { rateMps: 0, coasting: null });
}

function endRun(filter: CoastingFilter): void {
  filter.nats = 0;
  for (const horizon of filter.horizons) horizon.sumM = 0;
}

function release(filter: CoastingFilter, timeS: number, sudden: boolean): void {
  const { trend, held } = filter;
  // A pull ends with its offset, also one that is too slow for its end to be noticed.
  if (held !== null && sudden) filter.usualRate = trend.rate -= held.rateMps;
  trend.accel = held?.coasting?.accel ?? trend.accel;
  filter.held = null;
  filter.residualM = 0;
  filter.releasedAtS = timeS;
  if (sudden) filter.returnedAtS = timeS;
}

/** Sums the innovation over each horizon, and keeps the sum that is the most spreads out. */
function measure(filter: CoastingFilter, innovationM: number, doubtM: number, stepS: number, model: FilterModel): void {
  const { horizons, trend } = filter;
  const youthM = Math.sqrt(trend.covariance[0]) * stepS;
  for (let index = 0; index < horizons.length; index++) {
    const horizon = horizons[index];
    const kept = 1 - 1 / model.readings[index];
    horizon.sumM = kept * horizon.sumM + innovationM;
    horizon.doubtM = kept * horizon.doubtM + doubtM;
    horizon.spreadM = Math.sqrt(horizon.varianceM2 + (horizon.doubtM + youthM) * (horizon.doubtM + youthM));
    if (index > 0 && Math.abs(horizon.sumM) * filter.spreadM <= Math.abs(filter.residualM) * horizon.spreadM) continue;
    filter.residualM = horizon.sumM;
    filter.spreadM = horizon.spreadM;
  }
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
  const booked = book(filter, timeS, rateMps, model);
  filter.held = booked;
  endRun(filter);
  const stepped = Math.abs(firstM) > Math.abs(booked.peakM) / 2;
  if (held !== null && stepped && isBack(booked.offsetM, booked.peakM, booked.doubtM))
    release(filter, timeS, timeS - booked.onsetS > lastingS);
}

function learnScatter(filter: CoastingFilter, stepS: number, { readings, floorsM, margins }: FilterModel): void {
  const [short] = filter.horizons;
  const scatterM = spreadOf(short.usual, 0);
  // What an explanation allows for is not usual.
  if (short.doubtM > floorsM[0] + 2 * scatterM) return;
  // One wild start must not blind it for hours.
  filter.calm =
    Math.abs(short.sumM) < scatterM / 5 && scatterM > floorsM[0] ? (filter.calm + 1) % (calmSamples + 1) : 0;
  for (let index = 0; index < readings.length; index++) {
    const horizon = filter.horizons[index];
    if (filter.calm === calmSamples) Object.assign(horizon, { usual: startBaseline(), sumM: 0 });
    const { usual } = horizon;
    usual.mean = 0;
    absorb(usual, horizon.sumM, stepS, scatter);
    // Until a long sum has shown its scatter, it is taken for a random walk of the short one.
    const unshown =
      index === 0 ? 0 : Math.sqrt(readings[index] / shortReadings / (1 + (2 * usual.readings) / readings[index]));
    const strayM = margins[index] * Math.max(unshown && unshown * scatterM, spreadOf(usual, 0));
    horizon.varianceM2 = floorsM[index] * floorsM[index] + strayM * strayM;
  }
}

function hold(filter: CoastingFilter, held: Offset, { timeS, doubtM, vagueM }: Reading): void {
  if (held.peakMps > 0 && filter.nats === 0 && isSteady(held) && isBack(held.offsetM, held.peakM, held.doubtM))
    release(filter, timeS, false);
  // Across such a break, the offset is no longer known. That is no return.
  else if (doubtM > Math.abs(held.peakM) / gateSigmas && filter.nats === 0) filter.held = null;
  else {
    const shown = Math.abs(held.peakM) > vagueM || timeS - held.bookedAtS < shownS;
    filter.residualM = held.offsetM + (filter.nats > 0 && held.coasting === null ? filter.runM : 0) || held.peakM;
    const sizeM = Math.abs(filter.residualM);
    filter.spreadM = shown ? Math.min(sizeM / (2 * gateSigmas), filter.horizons[0].spreadM) : sizeM;
  }
}

export function update(filter: CoastingFilter, reading: Reading, model: FilterModel): void {
  const { trend, horizons } = filter;
  const { stepS } = reading;
  const innovationM = reading.changeM - changeOver(trend, stepS);
  const ready = isReady(filter);
  if (filter.held !== null) followOffset(filter.held, filter, reading);
  measure(filter, ready ? innovationM : 0, ready ? reading.doubtM : 0, stepS, model);
  const sigmas = Math.abs(filter.residualM) / filter.spreadM;
  if (sigmas > gateSigmas || filter.nats > 0) test(filter, ready ? innovationM : 0, reading, model);
  if (sigmas <= gateSigmas || !ready) {
    // The start of a pull is learned slowly.
    const limitM = trend.readings > 2 * trendReadings ? (horizons[0].spreadM * stepS) / 4 : -never;
    correct(
      trend,
      clamp(innovationM, -limitM, limitM) / stepS,
      stepS,
      reading.noiseMps + reading.doubtM / stepS,
      model,
    );
    if (ready && (horizons[0].usual.readings < 30 || trend.readings % sampledEvery === 0))
      learnScatter(filter, sampledEvery * stepS, model);
  }
  propagate(trend, stepS);
  // A young trend is all there is.
  const share =
    trend.readings <= 2 * trendReadings ? 1 : smoothing(stepS, Math.min(model.memoryS, (trend.readings * stepS) / 4));
  filter.usualRate += filter.usualAccel * stepS + share * (trend.rate - filter.usualRate - filter.usualAccel * stepS);
  filter.usualAccel += trend.jerk * stepS + share * (trend.accel - filter.usualAccel);
  if (!ready && trend.readings > 1 && Math.abs(innovationM) > kinkM) relearn(filter, model);
  if (filter.held !== null) hold(filter, filter.held, reading);
}

/** A step in one of two parts of a sum may undo what the other holds. */
export function reconcile(one: CoastingFilter, other: CoastingFilter, timeS: number): void {
  const [a, b] = [one.held, other.held];
  if (a === null || b === null || !isSteady(a) || !isSteady(b) || a.offsetM * b.offsetM > 0) return;
  if (!isBack(a.offsetM + b.offsetM, (a.onsetS < b.onsetS ? a : b).peakM, a.doubtM + b.doubtM)) return;
  const sudden = Math.abs(a.onsetS - b.onsetS) > lastingS;
  release(one, timeS, sudden);
  release(other, timeS, sudden);
}
