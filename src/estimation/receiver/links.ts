// Each signal's code and carrier from one epoch to the next, split into what all share and the rest. It needs no ephemeris.
import { speedOfLightMps } from '../../domain/geodesy.ts';
import type { Frame, Signal, SignalResiduals } from '../../domain/records.ts';
import { bandOf, wavelengthM } from '../../domain/signals.ts';
import { clamp, median } from '../../domain/statistics.ts';
import {
  type CoastingFilter,
  type FilterModel,
  isReady,
  type Reading,
  reconcile,
  relearn,
  startFilter,
  update,
} from '../coasting-filter.ts';
import { shortReadings } from '../horizons.ts';
import { gateSigmas } from '../sequential-test.ts';
import { at, changeOver, uncertaintyOver } from '../trend.ts';

/** What measures the change of a range best, in order. */
export const byCarrier = 0;
export const byDoppler = 1;
export const byCode = 2;
export const noisesMps = [0.01, 0.1, 1];

/** One satellite in one band. */
export interface Link {
  satellite: string;
  band: string;
  slot: number;
  wavelengthM: number;
  /** At the last epoch that had it. NaN for what it lacked. */
  seenAtS: number;
  codeM: number;
  carrierM: number;
  rateMps: number;
  /** The sums of what all links shared, up to then. */
  sharedPhaseM: number;
  sharedCodeM: number;
  /** Its range less the clock, and its code less that range. */
  range: CoastingFilter;
  divergence: CoastingFilter;
  /** Of this epoch: its place among the signals, and the change of its range by each source; NaN without one. */
  index: number;
  cn0DbHz: number;
  stepsM: number[];
  /** The last innovation of its carrier, by which a change of rate is told from a cycle slip. */
  innovationM: number;
}

const readings = [shortReadings, 100];
/** A satellite accelerates along the line of sight by under 0.2 m/s². The floors allow for a mast's sway and the ionosphere. */
const fixedRange: FilterModel = {
  memoryS: 60,
  accel: 0.3,
  jerk: 1e-4,
  readings,
  floorsM: [0.5, 1.5],
  margins: [1.5, 2],
  stepsOnly: false,
};
const movingRange: FilterModel = { ...fixedRange, memoryS: 8, jerk: 0, floorsM: [10, 100], margins: [2, 2] };
/** The floors allow for multipath. */
const divergence: FilterModel = {
  ...fixedRange,
  memoryS: 600,
  accel: 0,
  jerk: 0,
  floorsM: [2.5, 3.5],
  margins: [1.5, 1.5],
};
/** What the ionosphere does to one range in a storm. */
const ionosphereMps = 0.01;
const steadySlopeMps = 0.15;
/** What a vehicle's velocity strays by in a short outage, and in one long enough to turn back in. */
const turningMps = [10, 25] as const;
/** Weaker signals are often false locks. */
const weakestDbHz = 18;
/** Below this a signal is often a reflection, whose code wanders by tens of metres. */
const directFromDbHz = 36;
/** Smaller jumps of the carrier are cycle slips, whatever the code does. */
const longestSlipM = 10;
/** Ranges bend too much to be predicted through a longer outage. */
export const longestBridgeS = 180;
/** Two Dopplers do not tell what happened between epochs that are further apart, except across an outage. */
const longestDopplerStepS = 5.5;

/** What a range's jerk changes by, per second. */
const snapMps4 = 1.5e-8;
const millisecondM = speedOfLightMps / 1000;

/** The change, give or take whole milliseconds, that is nearest to `likeM`. */
export function nearest(changeM: number, likeM: number): number {
  return changeM + millisecondM * Math.round((likeM - changeM) / millisecondM);
}

export function isAway(stepS: number, { spacingS }: Shared): boolean {
  return spacingS > 0 && stepS > 1.75 * spacingS;
}

/** What no trend foresees of a range on a slow feed. */
export function unforeseenM(stepS: number, { spacingS }: Shared): number {
  return (ionosphereMps / 2) * (stepS - 1) + snapMps4 * stepS * 27 * spacingS * spacingS * spacingS;
}

function rangeModelOf({ site }: Frame): FilterModel {
  return site.fixed ? fixedRange : movingRange;
}

function linkOf(links: Link[], present: Link[], signal: Signal, slot: number, frame: Frame): Link | null {
  const { satellite } = signal;
  const band = bandOf(signal);
  const isTwin = (link: Link): boolean => link.satellite === satellite && link.band === band;
  if (present.findLast(isTwin) ?? links.find(isTwin)) return null;
  links.push({
    satellite,
    band,
    slot,
    wavelengthM: wavelengthM(signal) ?? Number.NaN,
    seenAtS: Number.NEGATIVE_INFINITY,
    codeM: 0,
    carrierM: 0,
    rateMps: 0,
    sharedPhaseM: 0,
    sharedCodeM: 0,
    range: startFilter(rangeModelOf(frame)),
    divergence: startFilter(divergence),
    index: -1,
    cn0DbHz: 0,
    stepsM: [Number.NaN, Number.NaN, Number.NaN],
    innovationM: 0,
  });
  return links[links.length - 1];
}

/** The code and carrier of an SBAS relay are not kept in step. */
export function isRanged(signal: Signal): signal is Signal & { pseudorangeM: number } {
  return signal.pseudorangeM !== null && (signal.cn0DbHz ?? weakestDbHz) >= weakestDbHz && signal.satellite[0] !== 'S';
}

const bySlot: (Link | undefined)[] = [];

/** Gives the links that the epoch has, with their changes since the last that they were in. */
export function readLinks(links: Link[], signals: Signal[], frame: Frame, shared: Shared, afterLoss: boolean): Link[] {
  const { slots, timeS } = frame;
  for (const slot of slots) bySlot[slot] = undefined;
  for (const link of links) bySlot[link.slot] = link;
  const present: Link[] = [];
  for (let index = 0; index < signals.length; index++) {
    const signal = signals[index];
    if (!isRanged(signal)) continue;
    const { pseudorangeM, carrierPhaseCycles, dopplerHz } = signal;
    const link = bySlot[slots[index]] ?? linkOf(links, present, signal, slots[index], frame);
    if (link === null || link.seenAtS === timeS) continue;
    const stepS = timeS - link.seenAtS;
    // Some converters write 0 for what they lack.
    const carrierM = (carrierPhaseCycles || Number.NaN) * link.wavelengthM;
    const rateMps = -(dopplerHz || Number.NaN) * link.wavelengthM;
    const away = isAway(stepS, shared);
    const codeStepM = pseudorangeM - link.codeM;
    const carrierStepM = signal.slipped || away ? Number.NaN : carrierM - link.carrierM;
    const dopplerStepM = (away ? afterLoss : stepS <= longestDopplerStepS)
      ? ((rateMps + link.rateMps) / 2) * stepS
      : Number.NaN;
    // Phones go on writing a carrier that they have lost.
    const frozen = 10 * Math.abs(carrierStepM) + 1 < Math.abs(dopplerStepM);
    link.index = index;
    link.cn0DbHz = signal.cn0DbHz ?? directFromDbHz;
    link.stepsM[byCode] = codeStepM;
    // Many receivers apply their resets to the code alone.
    link.stepsM[byCarrier] = frozen ? Number.NaN : nearest(carrierStepM, codeStepM);
    link.stepsM[byDoppler] = nearest(dopplerStepM, codeStepM);
    link.codeM = pseudorangeM;
    link.carrierM = carrierM;
    link.rateMps = rateMps;
    present.push(link);
  }
  return present;
}

/** What the links share, and how far they differ about it. */
export interface Common {
  valueM: number;
  scatterM: number;
  count: number;
}

const values: number[] = [];
export const fewestSatellites = 4;
const counted: string[] = [];

/** Gives `count` with the link's satellite, unless that was among them. It counts only up to enough. */
export function countSatellite(count: number, { satellite }: Link): number {
  if (count === fewestSatellites) return count;
  counted[count] = satellite;
  return counted.indexOf(satellite) < count ? count : count + 1;
}

/** Of the values that are not NaN. Null unless they come from enough satellites. */
export function commonOf(links: Link[], of: (link: Link) => number): Common | null {
  let count = 0;
  let seen = 0;
  for (const link of links) {
    const value = of(link);
    if (Number.isNaN(value)) continue;
    values[count++] = value;
    seen = countSatellite(seen, link);
  }
  if (seen < fewestSatellites) return null;
  const valueM = median(values, count);
  for (let index = 0; index < count; index++) values[index] = Math.abs(values[index] - valueM);
  return { valueM, scatterM: 1.48 * median(values, count), count };
}

/** The sums of what all links have shared, and what an innocent cause could add to one link's latest change. */
export interface Shared {
  phaseM: number;
  codeM: number;
  doubtM: number;
  /** What the last change of the phase was measured by. */
  source: number;
  spacingS: number;
  /** The usual slope of the codes against their phases. */
  slopeMps: number;
  /** How far the codes scatter from one epoch to the next. */
  codeNoiseM: number;
  /** When the sums last missed a change. */
  unknownAtS: number;
}

/** Satellites rise, set and slip, so their offsets serve only to see a return. */
const reading: Reading = { timeS: 0, stepS: 0, changeM: 0, noiseMps: 0, doubtM: 0, vagueM: Number.POSITIVE_INFINITY };

function wasLedBack(...filters: CoastingFilter[]): boolean {
  const isClear = ({ held, nats }: CoastingFilter): boolean => held === null && nats === 0;
  return filters.every(isClear) && filters.some(({ releasedAtS }) => releasedAtS > filters[0].returnedAtS);
}

function followChange(link: Link, shared: Shared, frame: Frame, stepS: number): void {
  const { range, stepsM } = link;
  const expected = changeOver(range.trend, stepS);
  const ready = isReady(range);
  let source = Number.isNaN(stepsM[shared.source]) ? byCode : shared.source;
  const codeM = stepsM[byCode] - (shared.codeM - link.sharedCodeM);
  const measuredM = source === byCode ? codeM : stepsM[source] - (shared.phaseM - link.sharedPhaseM);
  // Receivers can resolve each signal's whole milliseconds on their own.
  let phaseM = ready ? nearest(measuredM, expected) : measuredM;
  let divergenceM = codeM - measuredM;
  const diverges = source !== byCode;
  if (source === byCarrier && ready) {
    const innovationM = phaseM - expected;
    const slipM = gateSigmas * (shared.doubtM + ionosphereMps * stepS) + 0.1;
    const goesOn = innovationM / link.innovationM > 0.5 && Math.abs(link.innovationM) > slipM / 2;
    const followed = Math.abs(innovationM) > longestSlipM && Math.abs(divergenceM) < Math.abs(innovationM) / 2;
    link.innovationM = innovationM;
    if (Math.abs(innovationM) > slipM && !goesOn && !followed) {
      phaseM = expected;
      source = byDoppler;
      divergenceM += innovationM;
    }
  }
  const weakness = Math.max(0, directFromDbHz - link.cn0DbHz);
  // A signal is often reflected as it is lost and found, and its trend may be young.
  const awayM = isAway(stepS, shared)
    ? 2 + stepS * (frame.site.fixed ? 0.03 : clamp(stepS, ...turningMps)) + uncertaintyOver(range.trend, stepS)
    : 0;
  const slowM = unforeseenM(stepS, shared);
  reading.timeS = frame.timeS;
  reading.stepS = stepS;
  reading.changeM = phaseM;
  reading.noiseMps = noisesMps[source] / stepS;
  // A code that stands in for a slipped carrier brings its noise into a range that has shown none.
  const standInM = source === byCode && shared.source !== byCode ? 2 * shared.codeNoiseM : 0;
  reading.doubtM = shared.doubtM + slowM + noisesMps[source] * (weakness + Math.sign(source)) + standInM + awayM;
  update(range, reading, rangeModelOf(frame));
  reading.changeM = divergenceM;
  reading.noiseMps = noisesMps[byCode] / stepS;
  // A code that keeps leaving its carrier is put back now and then.
  const slidingM = 2 * Math.max(0, Math.abs(link.divergence.usualRate) + Math.abs(shared.slopeMps) - steadySlopeMps);
  // A slope that was learned from multipath ends with it.
  const slopeM = (Math.min(Math.abs(link.divergence.usualRate), steadySlopeMps) * stepS) / gateSigmas;
  reading.doubtM = shared.doubtM + slowM + slidingM + slopeM + weakness / 10 + awayM + (frame.site.fixed ? 0 : 1);
  if (diverges) update(link.divergence, reading, divergence);
  reconcile(range, link.divergence, frame.timeS);
  // An error that was led back proves nothing, until the signal is lost and found without it.
  if (awayM > 0 && wasLedBack(range, link.divergence)) range.returnedAtS = frame.timeS;
}

/** Takes the link's own part of its change into its filters, if the sums of `shared` reach back to its last epoch. */
export function followLink(link: Link, shared: Shared, frame: Frame): void {
  const stepS = frame.timeS - link.seenAtS;
  const model = rangeModelOf(frame);
  const linked = link.seenAtS >= shared.unknownAtS && stepS <= Math.max(longestBridgeS, 2.5 * shared.spacingS);
  if (linked) followChange(link, shared, frame, stepS);
  if (!linked) relearn(link.range, model);
  else if (isAway(stepS, shared)) link.range.trend[at.rateVariance] += (reading.doubtM / stepS) ** 2;
  link.seenAtS = frame.timeS;
  link.sharedPhaseM = shared.phaseM;
  link.sharedCodeM = shared.codeM;
}

export function writeResidual({ residualM, spreadM }: CoastingFilter, index: number, out: SignalResiduals): void {
  if (spreadM === Number.POSITIVE_INFINITY) return;
  out.values[index] = residualM;
  out.spreads[index] = spreadM;
}
