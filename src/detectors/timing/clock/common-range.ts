import { speedOfLightMps } from '../../../domain/geodesy.ts';
import type { Signal } from '../../../domain/records.ts';
import { wavelengthM } from '../../../domain/signals.ts';
import { median, smoothing } from '../../../domain/statistics.ts';
import type { Point } from '../../../features/line-fit.ts';
import { hasSoundRange, Samples } from '../samples.ts';
import { follow, rateAt, startTrend, type Trend, valueAt } from './trend.ts';

/**
 * The receiver's clock as its pseudoranges show it, with no ephemeris. Each range is smooth but for what all have in
 * common, so that part is the clock, up to a slowly bending curve that the clock model takes for ageing.
 */
export interface CommonRange {
  /** By slot: the range without the common part. */
  tracks: (Trend | null)[];
  commonM: number;
  /** The same from the Dopplers, summed, and their last common rate. */
  summedM: number;
  commonMps: number;
  atS: number;
  /** Epochs since the chain of ranges last broke. */
  epochs: number;
  /** Epochs in a row that could not be linked to the earlier ones. */
  unlinked: number;
}

export interface CommonStep {
  stepS: number;
  commonM: number;
  /** Null without enough Dopplers. */
  summedM: number | null;
  /** How far the satellites disagree about it, as they do when the antenna is accelerated or moved. */
  doubtM: number;
  /** The part of it that the Dopplers show. */
  motionM: number;
  /** False while it has no relation to earlier values. */
  continued: boolean;
}

const memoryS = 20;
/** Keeps the accelerations' common part, which nothing measures, from wandering off. */
const leakS = 1800;
/** Ranges bend too much to be predicted through a longer outage. */
const longestBridgeS = 180;
const mostUnlinked = 15;
const outlierM = 60;

const rates = new Samples();
const ranges = new Samples();
/** For each of `ranges`, the predicted range rate. */
const rangeRatesMps: number[] = [];
/** For each signal: its measured rate, and its range less the prediction; NaN where there is none. */
const measuredMps: number[] = [];
const surplusM: number[] = [];

export function startCommonRange(): CommonRange {
  return { tracks: [], commonM: 0, summedM: 0, commonMps: 0, atS: Number.NEGATIVE_INFINITY, epochs: 0, unlinked: 0 };
}

/** Some converters write 0 for a Doppler that they lack. */
export function rangeRateMps(signal: Signal): number {
  return signal.dopplerHz ? -signal.dopplerHz * (wavelengthM(signal) ?? Number.NaN) : Number.NaN;
}

function compareRates(
  tracks: CommonRange['tracks'],
  signals: Signal[],
  slots: number[],
  timeS: number,
  sinceS: number,
): void {
  rates.clear();
  for (let index = 0; index < signals.length; index++) {
    const signal = signals[index];
    const track = tracks[slots[index]];
    const rateMps = hasSoundRange(signal) ? rangeRateMps(signal) : Number.NaN;
    measuredMps[index] = rateMps;
    if (track && track.count >= 2 && track.atS >= sinceS && !Number.isNaN(rateMps))
      rates.add(rateMps - rateAt(track, timeS), signal.satellite);
  }
}

function compareRanges(
  tracks: CommonRange['tracks'],
  signals: Signal[],
  slots: number[],
  timeS: number,
  sinceS: number,
  commonMps: number,
): void {
  ranges.clear();
  for (let index = 0; index < signals.length; index++) {
    const signal = signals[index];
    const track = tracks[slots[index]];
    surplusM[index] = Number.NaN;
    if (!track || track.count < 3 || track.atS < sinceS || !hasSoundRange(signal)) continue;
    const rateMps = measuredMps[index] - commonMps;
    const expectedM = Number.isNaN(rateMps)
      ? valueAt(track, timeS)
      : track.value + ((track.rate + rateMps) / 2) * (timeS - track.atS);
    surplusM[index] = signal.pseudorangeM - expectedM;
    rangeRatesMps[ranges.count] = track.rate;
    ranges.add(surplusM[index], signal.satellite);
  }
}

function followDoppler(track: Trend, timeS: number, rangeM: number, rateMps: number): void {
  const stepS = timeS - track.atS;
  if (track.count === 0) track.curvature = 0;
  else {
    const share = Math.max(1 / track.count, smoothing(stepS, memoryS));
    track.curvature += share * ((rateMps - track.rate) / stepS - track.curvature);
  }
  track.value = rangeM;
  track.rate = rateMps;
  track.atS = timeS;
  track.count++;
}

/** A clock reset within the first three epochs would pass for an acceleration of every satellite. */
function isKinked(tracks: CommonRange['tracks'], stepS: number): boolean {
  const bendsM = tracks.flatMap((track) => (track?.count === 3 ? Math.abs(track.curvature) * stepS * stepS : []));
  return median(bendsM) > 0.3e-3 * speedOfLightMps;
}

/** Takes an epoch. Null when too few satellites link it to the last one; the next may still do so. */
export function stepCommonRange(
  state: CommonRange,
  signals: Signal[],
  slots: number[],
  timeS: number,
  intervalS: number,
): CommonStep | null {
  if (timeS - state.atS > Math.max(longestBridgeS, 2.5 * intervalS) || state.unlinked > mostUnlinked)
    Object.assign(state, startCommonRange());
  const { tracks } = state;
  const stepS = state.epochs === 0 ? 0 : timeS - state.atS;
  // Signals that faded just before an outage help to bridge it.
  const sinceS = state.atS - Math.max(2, stepS / 2);
  compareRates(tracks, signals, slots, timeS, sinceS);
  const starting = state.epochs < 3;
  const commonMps = rates.enough ? rates.median() : starting ? 0 : Number.NaN;
  compareRanges(tracks, signals, slots, timeS, sinceS, commonMps);
  state.unlinked = starting || ranges.enough ? 0 : state.unlinked + 1;
  if (state.unlinked > 0) return null;

  if (!starting) state.commonM = ranges.median();
  const motionM = rates.enough ? rates.spreadAround(commonMps) * Math.max(4, stepS / 2) : 0;
  const doubtM = starting ? 0 : ranges.spreadAround(state.commonM) + motionM;
  const latestMps = rates.enough ? commonMps : state.commonMps;
  state.summedM += ((state.commonMps + latestMps) / 2) * stepS;
  state.commonMps = latestMps;
  for (let index = 0; index < signals.length; index++) {
    const signal = signals[index];
    if (!hasSoundRange(signal)) continue;
    const slot = slots[index];
    while (tracks.length <= slot) tracks.push(null);
    const track = tracks[slot] ?? startTrend();
    tracks[slot] = track;
    const rateMps = measuredMps[index] - commonMps;
    const jumped = Number.isNaN(rateMps) && Math.abs(surplusM[index] - state.commonM) > outlierM;
    if (jumped || track.atS < sinceS || track.atS === timeS) track.count = 0;
    if (Number.isNaN(rateMps)) follow(track, timeS, signal.pseudorangeM - state.commonM, memoryS);
    else followDoppler(track, timeS, signal.pseudorangeM - state.commonM, rateMps);
    track.curvature *= 1 - smoothing(stepS, leakS);
  }
  if (state.epochs === 2 && isKinked(tracks, stepS)) {
    Object.assign(state, startCommonRange());
    return null;
  }
  if (++state.epochs % 256 === 0) state.tracks = tracks.map((track) => (track && track.atS >= sinceS ? track : null));
  state.atS = timeS;
  return {
    stepS,
    commonM: state.commonM,
    summedM: rates.enough ? state.summedM : null,
    doubtM,
    motionM,
    continued: !starting,
  };
}

/** For the epoch just taken: each range less its prediction, against its rate. */
export function codeSurplusByRate(): Point[] {
  return ranges.values.slice(0, ranges.count).map((y, index) => ({ x: rangeRatesMps[index], y }));
}
