import { gateSigmas } from './sequential-test.ts';
import { at, changeOver, propagate, startTrend, type Trend, type TrendModel, trendReadings } from './trend.ts';

/**
 * How far a length has been led from where it would have been: the sum of its steps and pulls. Its own wander shows
 * through forged signals too, so this stays good for much longer than a prediction from before the attack would.
 */
export interface Offset {
  onsetS: number;
  updatedAtS: number;
  offsetM: number;
  /** The offset but for what it has gained at rest, which may be the clock's own wander. */
  restM: number;
  rateMps: number;
  peakM: number;
  peakMps: number;
  doubtM: number;
  /** While the rate is changing: the trend as it would have gone on. */
  coasting: Trend | null;
}

/** What an offset needs of the coasting filter that holds it. */
interface Holder {
  trend: Trend;
  nats: number;
  onsetS: number;
  runM: number;
  spreadM: number;
  usualRate: number;
  usualAccel: number;
  held: Offset | null;
}

type Change = Record<'timeS' | 'stepS' | 'changeM', number>;

/** A pull has settled once it has not bent for the first of these, and is taken to have after the second. */
const settlesS = [30, 300];
const bentMps2 = 0.01;

export function isSteady({ rateMps, peakMps }: Offset): boolean {
  return Math.abs(rateMps) <= peakMps / 4;
}

/** Whether an offset that reached `peakM` is gone, within what its measurement may be off by. */
export function isBack(offsetM: number, peakM: number, doubtM: number): boolean {
  const leftM = offsetM * Math.sign(peakM);
  const slackM = doubtM + Math.abs(peakM) / 10;
  return leftM < Math.min(Math.abs(peakM) / 2, slackM) && leftM > -slackM;
}

/** Gives the filter's offset with its run added, as a step and a change of rate, and moves its trend along. */
export function addRun(filter: Holder, timeS: number, rateMps: number, model: TrendModel): Offset {
  const { trend, onsetS, runM } = filter;
  const sizes = { offsetM: 0, restM: 0, rateMps: 0, peakM: runM, peakMps: 0, doubtM: 0 };
  const held = filter.held ?? { onsetS, updatedAtS: 0, ...sizes, coasting: null };
  held.updatedAtS = timeS;
  if (held.coasting === null) held.offsetM += runM;
  held.restM = held.offsetM;
  // A pull is partly learned before it is noticed.
  held.doubtM += filter.spreadM * (rateMps === 0 ? 2 : 2 * gateSigmas);
  if (rateMps === 0) return held;
  held.coasting ??= Object.assign(trend.slice(), {
    [at.rate]: filter.usualRate - held.rateMps,
    [at.accel]: filter.usualAccel,
  });
  const bent = startTrend({ ...model, accel: model.accel && Math.max(model.accel, Math.abs(rateMps)) });
  for (let place = 0; place < at.rate; place++) trend[place] = bent[place];
  trend[at.rateVariance] = (rateMps / 10) ** 2;
  trend[at.rate] += rateMps;
  trend[at.jerk] = held.coasting[at.jerk];
  trend[at.readings] = trendReadings;
  held.rateMps = trend[at.rate] - held.coasting[at.rate];
  held.peakMps = Math.max(held.peakMps, Math.abs(held.rateMps));
  return held;
}

/** Adds what the length gains in one reading. */
export function followOffset(held: Offset, { trend, nats }: Holder, { timeS, stepS, changeM }: Change): void {
  const { coasting } = held;
  held.offsetM += coasting === null ? held.rateMps * stepS : changeM - changeOver(coasting, stepS);
  if (nats > 0 || !isSteady(held)) held.restM = held.offsetM;
  if (held.rateMps !== 0) held.doubtM += (Math.max(Math.abs(held.rateMps), held.peakMps / 4) * stepS) / 5;
  if (
    nats === 0 &&
    Math.abs(held.offsetM) > Math.abs(held.peakM) &&
    Math.abs(changeM - changeOver(trend, stepS)) < Math.abs(held.peakM)
  )
    held.peakM = held.offsetM;
  if (coasting === null) return;
  held.rateMps = trend[at.rate] - coasting[at.rate];
  held.peakMps = Math.max(held.peakMps, Math.abs(held.rateMps));
  propagate(coasting, stepS);
  const bent = Math.abs(trend[at.accel] - coasting[at.accel]) > bentMps2 + held.peakMps / 300;
  if (nats > 0 || timeS - held.updatedAtS < settlesS[Number(bent)] + 3 * stepS) return;
  held.coasting = null;
  if (isSteady(held)) held.rateMps = 0;
}
