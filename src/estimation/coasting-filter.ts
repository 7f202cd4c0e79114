import { clamp } from '../domain/statistics.ts';
import { absorb, type Baseline, type BaselineModel, spreadOf, startBaseline } from './baseline.ts';
import { accumulate, alarmNats, gateSigmas, type SequentialTest } from './sequential-test.ts';
import { changeOver, correct, propagate, startTrend, type Trend, type TrendModel } from './trend.ts';

/** The innovations of the last readings, summed with a fading memory, and the usual scatter of that sum. */
interface Horizon extends Baseline {
  sumM: number;
  /** What innocent explanations could have added to it. */
  doubtM: number;
  spreadM: number;
}

/**
 * How far the quantity has been led from where it would have been: the sum of its steps and pulls. Its own wander
 * shows through forged signals too, so this stays good for much longer than a prediction from before the attack.
 */
export interface Offset {
  onsetS: number;
  offsetM: number;
  rateMps: number;
  peakM: number;
  peakMps: number;
  doubtM: number;
  bookedAtS: number;
}

/** Follows a length by its changes, coasts through those that it cannot explain, and holds their sum. */
export interface CoastingFilter extends SequentialTest {
  trend: Trend;
  horizons: Horizon[];
  /** The innovations since the present evidence began, and the part of them that came with its first reading. */
  runM: number;
  firstM: number;
  /** Readings in a row far within the scatter. */
  calm: number;
  held: Offset | null;
  /** When an offset last ended, and when one that had lasted last stepped back. */
  releasedAtS: number;
  returnedAtS: number;
  residualM: number;
  spreadM: number;
}

/** Steps and fast pulls show over a short horizon, slow pulls over a long one. */
interface HorizonModel {
  readings: number;
  floorM: number;
  /** How many times its usual scatter the quantity strays by nature. */
  margin: number;
}

export interface FilterModel extends TrendModel {
  /** The shortest first. */
  horizons: readonly HorizonModel[];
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

export const shortReadings = 8;
const never = Number.NEGATIVE_INFINITY;
/** An offset that ends sooner may be the beating of two signals, or a reflection. */
const lastingS = 20;
const calmReadings = 60;
const scatter: BaselineModel = { memoryS: 600, floor: 0.5 };
export const trendReadings = 5;
/** A trend that began across a reset of the clock is this far off, and more. */
const kinkM = 30_000;

export function startFilter(model: FilterModel): CoastingFilter {
  const horizons = model.horizons.map(() => ({ ...startBaseline(), sumM: 0, doubtM: 0, spreadM: 0 }));
  const test = { nats: 0, onsetS: 0, runM: 0, firstM: 0, calm: 0, held: null, releasedAtS: never, returnedAtS: never };
  return { trend: startTrend(model), horizons, ...test, residualM: 0, spreadM: Number.POSITIVE_INFINITY };
}

export function expectedM({ trend, held }: CoastingFilter, stepS: number): number {
  return changeOver(trend, stepS) + (held?.rateMps ?? 0) * stepS;
}

export function isReady({ trend }: CoastingFilter): boolean {
  return trend.readings >= trendReadings;
}

/** The slowest steady pull that stays beyond the gate for long enough before the trend has learned it. */
export function slowestPullMps({ horizons }: CoastingFilter, stepS: number, model: FilterModel): number {
  const summedS = (readings: number): number => 1 / (1 / (readings * stepS) + 3 / model.memoryS);
  return Math.min(
    ...horizons.map(({ spreadM }, index) => ((gateSigmas + 1) * spreadM) / summedS(model.horizons[index].readings)),
  );
}

/** After a break, the rate is learned anew. The scatter and a held offset stay. */
export function relearn(filter: CoastingFilter, model: FilterModel): void {
  filter.trend = startTrend(model);
  if (filter.held !== null) filter.held.rateMps = 0;
}

/** Whether an offset that reached `peakM` is gone, within what its measurement may be off by. */
function isBack(offsetM: number, peakM: number, doubtM: number): boolean {
  const leftM = offsetM * Math.sign(peakM);
  const slackM = doubtM + Math.abs(peakM) / 10;
  return leftM < Math.min(Math.abs(peakM) / 2, slackM) && leftM > -slackM;
}

function endRun(filter: CoastingFilter): void {
  filter.nats = 0;
  for (const horizon of filter.horizons) horizon.sumM = 0;
}

function release(filter: CoastingFilter, timeS: number, sudden: boolean): void {
  filter.held = null;
  filter.releasedAtS = timeS;
  if (sudden) filter.returnedAtS = timeS;
  filter.residualM = 0;
}

/** Adds the run to the held offset, as a step and a change of rate. */
function book(filter: CoastingFilter, timeS: number, rateMps: number): void {
  const { runM, spreadM, onsetS } = filter;
  const held = filter.held ?? { onsetS, offsetM: 0, rateMps: 0, peakM: 0, peakMps: 0, doubtM: 0, bookedAtS: 0 };
  held.bookedAtS = timeS;
  filter.held = held;
  held.offsetM += runM;
  held.rateMps += rateMps;
  // A pull is partly learned before it is noticed.
  held.doubtM += spreadM * (rateMps === 0 ? 2 : 2 * gateSigmas);
  held.peakMps = Math.max(held.peakMps, Math.abs(held.rateMps));
  endRun(filter);
  if (Math.abs(held.rateMps) > held.peakMps / 4) return;
  filter.trend.rate += held.rateMps;
  held.rateMps = 0;
  if (held.peakM !== 0 && isBack(held.offsetM, held.peakM, held.doubtM))
    release(filter, timeS, Math.abs(filter.firstM) > Math.abs(held.peakM) / 2 && timeS - held.onsetS > lastingS);
}

/** Sums the innovation over each horizon, and keeps the sum that is the most spreads out. */
function measure(filter: CoastingFilter, innovationM: number, doubtM: number, stepS: number, model: FilterModel): void {
  const { horizons, trend } = filter;
  const youthM = Math.sqrt(trend.covariance[0]) * stepS;
  const shortM = spreadOf(horizons[0], 0);
  for (let index = 0; index < horizons.length; index++) {
    const horizon = horizons[index];
    const { readings, floorM, margin } = model.horizons[index];
    horizon.sumM += innovationM - horizon.sumM / readings;
    horizon.mean = 0;
    horizon.doubtM += doubtM - horizon.doubtM / readings;
    // Until a long sum has shown its scatter, it is taken for a random walk of the short one.
    const unshown =
      index === 0 ? 0 : shortM * Math.sqrt((readings * readings) / shortReadings / (readings + horizon.readings));
    const strayM = margin * Math.max(unshown, spreadOf(horizon, 0));
    const spreadM = Math.sqrt(floorM ** 2 + strayM ** 2 + (horizon.doubtM + youthM) ** 2);
    horizon.spreadM = spreadM;
    if (index > 0 && Math.abs(horizon.sumM) / spreadM <= Math.abs(filter.residualM) / filter.spreadM) continue;
    filter.residualM = horizon.sumM;
    filter.spreadM = spreadM;
  }
}

function test(filter: CoastingFilter, innovationM: number, { timeS, stepS }: Reading): void {
  const { held, spreadM } = filter;
  const running = filter.nats > 0;
  filter.runM = running ? filter.runM + innovationM : filter.residualM;
  if (!running) filter.firstM = filter.runM;
  // A glitch is undone by the next reading.
  if (running && Math.abs(filter.runM) < Math.min(gateSigmas * spreadM, Math.abs(filter.firstM) / 2)) {
    endRun(filter);
    if (held === null) release(filter, timeS, false);
    return;
  }
  accumulate(filter, Math.abs(filter.residualM) / spreadM, timeS, stepS);
  // The end of what is held is expected, and takes less proof.
  const undoes = held !== null && running && Math.abs(filter.runM + held.offsetM) < Math.abs(held.offsetM) / 2;
  if (filter.nats >= (undoes ? alarmNats / 3 : alarmNats)) {
    const grownM = filter.runM - filter.firstM;
    book(filter, timeS, Math.abs(grownM) > spreadM / 2 ? grownM / (timeS - filter.onsetS) : 0);
  } else if (held?.rateMps && !running && -filter.horizons[0].sumM / (held.rateMps * stepS) > shortReadings / 2) {
    filter.runM = filter.horizons[0].sumM;
    book(filter, timeS, -held.rateMps);
  }
}

/** For how long after its last step or change of rate an offset that cannot be trusted is shown beyond the gate. */
const shownS = 30;

function hold(filter: CoastingFilter, held: Offset, { timeS, doubtM, vagueM }: Reading): void {
  if (Math.abs(held.offsetM) > Math.abs(held.peakM)) held.peakM = held.offsetM;
  // Across such a break, the offset is no longer known. That is no return.
  if (doubtM > Math.abs(held.peakM) / gateSigmas) {
    filter.held = null;
    return;
  }
  const shown = Math.abs(held.peakM) > vagueM || timeS - held.bookedAtS < shownS;
  filter.residualM = held.offsetM + (filter.nats > 0 ? filter.runM : 0) || held.peakM;
  filter.spreadM = Math.abs(filter.residualM) / (shown ? 2 * gateSigmas : 1);
  if (shown) filter.spreadM = Math.min(filter.spreadM, filter.horizons[0].spreadM);
}

function learnScatter(filter: CoastingFilter, stepS: number, model: FilterModel): void {
  const [short] = filter.horizons;
  const scatterM = spreadOf(short, 0);
  // What an explanation allows for is not usual.
  if (short.doubtM > model.horizons[0].floorM + 2 * scatterM) return;
  // One wild start must not blind it for hours.
  filter.calm = Math.abs(short.sumM) < scatterM / 5 && scatterM > model.horizons[0].floorM ? filter.calm + 1 : 0;
  for (const horizon of filter.horizons) {
    if (filter.calm > calmReadings) Object.assign(horizon, startBaseline(), { sumM: 0 });
    absorb(horizon, horizon.sumM, stepS, scatter);
  }
  if (filter.calm > calmReadings) filter.calm = 0;
}

export function update(filter: CoastingFilter, reading: Reading, model: FilterModel): void {
  const { trend, held, horizons } = filter;
  const { stepS } = reading;
  const innovationM = reading.changeM - expectedM(filter, stepS);
  if (held !== null && held.rateMps !== 0) {
    held.offsetM += held.rateMps * stepS;
    held.doubtM += Math.abs(held.rateMps * stepS) / 5;
  }
  const ready = isReady(filter);
  measure(filter, ready ? innovationM : 0, ready ? reading.doubtM : 0, stepS, model);
  const sigmas = Math.abs(filter.residualM) / filter.spreadM;
  test(filter, ready ? innovationM : 0, reading);
  if (sigmas <= gateSigmas || !ready) {
    // The start of a pull is learned slowly.
    const limitM = ready && trend.readings > 2 * trendReadings ? horizons[0].spreadM / 4 : Number.POSITIVE_INFINITY;
    correct(
      trend,
      clamp(innovationM, -limitM, limitM) / stepS,
      stepS,
      reading.noiseMps + reading.doubtM / stepS,
      model,
    );
    if (ready) learnScatter(filter, stepS, model);
  }
  propagate(trend, stepS);
  if (!ready && trend.readings > 1 && Math.abs(innovationM) > kinkM) relearn(filter, model);
  if (filter.held !== null) hold(filter, filter.held, reading);
}

/** A step in one of two parts of a sum may undo what the other holds. */
export function reconcile(one: CoastingFilter, other: CoastingFilter, timeS: number): void {
  const [a, b] = [one.held, other.held];
  if (a === null || b === null || a.rateMps !== 0 || b.rateMps !== 0 || a.offsetM * b.offsetM > 0) return;
  if (!isBack(a.offsetM + b.offsetM, (a.onsetS < b.onsetS ? a : b).peakM, a.doubtM + b.doubtM)) return;
  const sudden = Math.abs(a.onsetS - b.onsetS) > lastingS;
  release(one, timeS, sudden);
  release(other, timeS, sudden);
}
