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
  /** It departed from one reading to the next. */
  sudden: boolean;
  /** Of the prediction error at the usual horizon. */
  varianceS2: number;
  recentS2: number;
  learned: number;
  /** The readings that the trend predicted well before it was trusted. */
  proofs: number;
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
const recentMemory = 30;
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
    recentS2: 0,
    learned: 0,
    proofs: 0,
    sudden: false,
    doubtS: 0,
    errorS: 0,
    thresholdS: Number.POSITIVE_INFINITY,
  };
}

/** Forgets the clock's phase and frequency, and keeps its stability. */
export function restartWatch(watch: Watch): void {
  watch.trend = startTrend();
  watch.pending = [];
  watch.departed = [];
  watch.proofs = 0;
}

function heldBack({ lagS, spacingS }: Horizon): number {
  return Math.floor(lagS / spacingS + 0.25);
}

export function horizonS(horizon: Horizon): number {
  return (heldBack(horizon) + 1) * horizon.spacingS;
}

/** A frequency that walks at random gives an error with the power 1.5 of the time, and warming adds more. */
export function holdoverS(watch: Watch, horizon: Horizon, aheadS: number): number {
  const horizons = Math.max(1, aheadS / horizonS(horizon));
  return Math.sqrt(watch.varianceS2) * horizons ** 1.5 * Math.max(1, horizons / 4);
}

function thresholdAt(watch: Watch, horizon: Horizon, aheadS: number): number {
  // A deviation from a few readings, which also overlap, is often too small.
  const caution = 1 + 5 / watch.learned;
  const floorS = horizon.floorS * Math.max(1, aheadS / (4 * horizonS(horizon)));
  const noiseS = horizon.deviations * caution * holdoverS(watch, horizon, aheadS);
  // Where the floor adds no margin, the noise must supply it.
  return Math.max(Math.hypot(floorS, noiseS), 1.3 * noiseS);
}

function learn(watch: Watch, errorS: number): void {
  if (Number.isNaN(errorS)) return;
  watch.learned++;
  watch.recentS2 += (errorS ** 2 - watch.recentS2) / Math.min(watch.learned, recentMemory);
  watch.varianceS2 += (errorS ** 2 - watch.varianceS2) / Math.min(watch.learned, varianceMemory);
  // One wild start must not blind it for hours.
  watch.varianceS2 = Math.min(watch.varianceS2, 100 * watch.recentS2);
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
  trend.value = valueAt(trend, last.timeS) + stepS;
  trend.rate = rateAt(trend, last.timeS) + line.slope;
  trend.atS = last.timeS;
  watch.pending.length = 0;
  watch.errorS = 0;
  departed.length = 0;
  return shift;
}

/** Whether two readings in a row have departed: one alone may be a glitch. */
export function isDeparted(watch: Watch): boolean {
  return watch.departed.length >= 2;
}

/** A trend that began across a kink is far off, so it must first predict well for a while. */
function prove(watch: Watch, horizon: Horizon, reading: Reading): void {
  const tested = watch.trend.count >= trendReadings;
  watch.thresholdS = Number.POSITIVE_INFINITY;
  const limitS =
    watch.learned < learningReadings ? watch.thresholdS : thresholdAt(watch, horizon, 0) / 2 + watch.doubtS;
  if (tested && Math.abs(watch.errorS) > limitS) {
    // Or else a clock that has become less steady would never be followed again.
    learn(watch, (2 * limitS) / horizon.deviations);
    restartWatch(watch);
  } else if (tested) watch.proofs++;
  accept(watch, horizon, reading);
}

export function observe(watch: Watch, horizon: Horizon, reading: Reading): Shift | null {
  const { trend, pending, departed } = watch;
  const afterLoss = reading.timeS - (pending[pending.length - 1]?.timeS ?? trend.atS) > 2.5 * horizon.spacingS;
  // After an outage the freshest prediction is worth more than the delay.
  if (afterLoss && departed.length === 0) release(watch, horizon, 0);
  const beforeS = watch.errorS;
  watch.errorS = trend.count < 3 ? 0 : reading.phaseS - valueAt(trend, reading.timeS);
  watch.doubtS = Math.hypot(doubtKept * watch.doubtS, reading.doubtS);
  if (watch.proofs < learningReadings || watch.learned < learningReadings) {
    prove(watch, horizon, reading);
    return null;
  }
  if (departed.length > 0) watch.thresholdS = Math.hypot(watch.thresholdS, reading.doubtS);
  else {
    watch.thresholdS = thresholdAt(watch, horizon, reading.timeS - trend.atS) + watch.doubtS;
    watch.sudden = Math.abs(watch.errorS - beforeS) > 0.7 * watch.thresholdS;
  }
  if (Math.abs(watch.errorS) >= watch.thresholdS * (isDeparted(watch) ? 0.5 : 1)) {
    departed.push(reading);
    return settle(watch, horizon);
  }
  departed.length = 0;
  // An error that only an outage or a doubt excuses would swing the trend's rate, so the trend starts anew.
  const noticeS = thresholdAt(watch, horizon, 0) / 2;
  const excused = Math.abs(watch.errorS) > noticeS && (afterLoss || reading.doubtS > noticeS);
  // After a long outage the rate may be off even though the phase happens to fit.
  if (excused || reading.timeS - trend.atS > 5 * horizonS(horizon)) restartWatch(watch);
  accept(watch, horizon, reading);
  return null;
}
