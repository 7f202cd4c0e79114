import { fitLine } from '../../../features/line-fit.ts';
import { follow, rateAt, startTrend, type Trend, valueAt } from './trend.ts';

/** The clock's phase against GNSS time, from any origin. */
export interface Reading {
  timeS: number;
  phaseS: number;
  doubtS: number;
}

/** How one watch looks at a clock. */
export interface Horizon {
  /** Between readings. */
  spacingS: number;
  /** Readings are held back for this long, so that the start of a pull is judged before it is learned. */
  lagS: number;
  memoryS: number;
  /** The threshold, in deviations of the clock's own prediction error. */
  deviations: number;
  floorS: number;
}

/** Predicts a clock over one horizon, learns how well that works, and measures what departs from it. */
export interface Watch {
  trend: Trend;
  pending: { timeS: number; phaseS: number; errorS: number }[];
  /** The readings since it departed. */
  departed: Reading[];
  /** Of the prediction error at the usual horizon. */
  varianceS2: number;
  learned: number;
  /** Of the recent readings together. */
  doubtS: number;
  /** Of the last reading. The threshold is infinite while it cannot judge. */
  errorS: number;
  thresholdS: number;
}

/** A departure that has settled on a new line. */
export interface Shift {
  onsetS: number;
  /** At the last reading. */
  stepS: number;
  /** 0 when within `rateNoiseSps`. */
  rateSps: number;
  rateNoiseSps: number;
  thresholdS: number;
}

const trendReadings = 6;
const learningReadings = 5;
const varianceMemory = 600;
const settlingReadings = 5;
const mostDeparted = 15;
/** From one reading to the next. It fades as the trend takes in what was doubted. */
const doubtKept = 0.87;

export function startWatch(): Watch {
  return {
    trend: startTrend(),
    pending: [],
    departed: [],
    varianceS2: 0,
    learned: 0,
    doubtS: 0,
    errorS: 0,
    thresholdS: Number.POSITIVE_INFINITY,
  };
}

/** Forgets the clock's phase and frequency, and keeps its stability. */
export function restartWatch(watch: Watch): void {
  Object.assign(watch, startWatch(), { varianceS2: watch.varianceS2, learned: watch.learned });
}

function heldBack({ lagS, spacingS }: Horizon): number {
  return Math.floor(lagS / spacingS + 0.25);
}

export function horizonS(horizon: Horizon): number {
  return (heldBack(horizon) + 1) * horizon.spacingS;
}

/** The phase error of a crystal, whose frequency walks at random, grows with the power 1.5 of the time. */
export function holdoverS(watch: Watch, horizon: Horizon, aheadS: number): number {
  return Math.sqrt(watch.varianceS2) * Math.max(1, aheadS / horizonS(horizon)) ** 1.5;
}

function thresholdAt(watch: Watch, horizon: Horizon, aheadS: number): number {
  // A deviation from a few readings, which also overlap, is often too small.
  const caution = 1 + 5 / watch.learned;
  const floorS = horizon.floorS * Math.max(1, aheadS / (4 * horizonS(horizon)));
  return Math.hypot(floorS, horizon.deviations * caution * holdoverS(watch, horizon, aheadS));
}

function learn(watch: Watch, errorS: number): void {
  if (!Number.isNaN(errorS))
    watch.varianceS2 += (errorS ** 2 - watch.varianceS2) / Math.min(++watch.learned, varianceMemory);
}

function release(watch: Watch, horizon: Horizon, keep: number): void {
  while (watch.pending.length > keep) {
    const { timeS, phaseS, errorS } = watch.pending.shift() as Watch['pending'][number];
    learn(watch, errorS);
    follow(watch.trend, timeS, phaseS, horizon.memoryS);
  }
}

function accept(watch: Watch, horizon: Horizon, reading: Reading): void {
  const { timeS, phaseS } = reading;
  const usual = watch.trend.count >= trendReadings && timeS - watch.trend.atS < 1.5 * horizonS(horizon);
  const errorS = usual ? watch.errorS : Number.NaN;
  // Errors are held back too, or a pull would raise its own threshold. The first are needed at once.
  const early = watch.learned < learningReadings;
  if (early) learn(watch, errorS);
  watch.pending.push({ timeS, phaseS, errorS: early ? Number.NaN : errorS });
  release(watch, horizon, usual ? heldBack(horizon) : 0);
}

function moveTrend({ trend, pending }: Watch, timeS: number, stepS: number, rateSps: number): void {
  trend.value = valueAt(trend, timeS) + stepS;
  trend.rate = rateAt(trend, timeS) + rateSps;
  trend.atS = timeS;
  pending.length = 0;
}

/** Moves the trend onto the line that the last readings follow, once they do follow one. */
function settle(watch: Watch, horizon: Horizon): Shift | null {
  const { trend, departed } = watch;
  if (departed.length < settlingReadings) return null;
  const last = departed[departed.length - 1];
  const line = fitLine(
    departed.slice(-settlingReadings).map(({ timeS, phaseS }) => ({ x: timeS, y: phaseS - valueAt(trend, timeS) })),
  );
  const usualS = thresholdAt(watch, horizon, 0);
  if (line.misfit > usualS / 8 && departed.length < mostDeparted) return null;
  const stepS = line.centre.y + line.slope * (last.timeS - line.centre.x);
  const aheadS = last.timeS - trend.atS;
  const rateNoiseSps = Math.max(usualS / horizonS(horizon), watch.thresholdS / aheadS) / 2;
  const rateSps = Math.abs(line.slope) > rateNoiseSps ? line.slope : 0;
  const shift = { onsetS: departed[0].timeS, stepS, rateSps, rateNoiseSps, thresholdS: usualS };
  moveTrend(watch, last.timeS, stepS, line.slope);
  departed.length = 0;
  return shift;
}

/** Whether two readings in a row have departed: one alone may be a glitch. */
export function isDeparted(watch: Watch): boolean {
  return watch.departed.length >= 2;
}

export function observe(watch: Watch, horizon: Horizon, reading: Reading): Shift | null {
  const { trend, pending, departed } = watch;
  const afterLoss = reading.timeS - (pending[pending.length - 1]?.timeS ?? trend.atS) > 2.5 * horizon.spacingS;
  // After an outage the freshest prediction is worth more than the delay.
  if (afterLoss && departed.length === 0) release(watch, horizon, 0);
  watch.errorS = trend.count < 3 ? 0 : reading.phaseS - valueAt(trend, reading.timeS);
  watch.doubtS = Math.hypot(doubtKept * watch.doubtS, reading.doubtS);
  const ready = trend.count >= trendReadings && watch.learned >= learningReadings;
  if (!ready) watch.thresholdS = Number.POSITIVE_INFINITY;
  else if (departed.length === 0)
    watch.thresholdS = thresholdAt(watch, horizon, reading.timeS - trend.atS) + watch.doubtS;
  else watch.thresholdS = Math.hypot(watch.thresholdS, reading.doubtS);

  if (Math.abs(watch.errorS) >= watch.thresholdS * (isDeparted(watch) ? 0.5 : 1)) {
    departed.push(reading);
    return settle(watch, horizon);
  }
  departed.length = 0;
  const noticeS = ready ? thresholdAt(watch, horizon, 0) / 2 : Number.POSITIVE_INFINITY;
  if (Math.abs(watch.errorS) > noticeS && (afterLoss || reading.doubtS > noticeS)) {
    // Learned as it is, such an error would swing the trend's rate. The rate may have changed too, though.
    watch.doubtS +=
      (2 * Math.abs(watch.errorS) * horizonS(horizon)) / Math.max(reading.timeS - trend.atS, horizonS(horizon));
    moveTrend(watch, reading.timeS, watch.errorS, 0);
  } else accept(watch, horizon, reading);
  return null;
}
