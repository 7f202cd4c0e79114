import { speedOfLightMps } from '../../domain/geodesy.ts';
import type { Epoch, Frame } from '../../domain/records.ts';
import { quantile } from '../../domain/statistics.ts';
import { type CoastingFilter, isReady, reconcile, relearn, startFilter } from '../coasting-filter.ts';
import { type Estimator, isDue, nextSpacingS, noResiduals } from '../estimator.ts';
import { shortSpreadM } from '../horizons.ts';
import { gateSigmas } from '../sequential-test.ts';
import { at, changeOver, trendReadings } from '../trend.ts';
import {
  addClock,
  type ClockChange,
  commonDivergence,
  divergenceOf,
  fixedOscillator,
  followClock,
  holdoverM,
  innovationOf,
  oscillatorOf,
} from './clock.ts';
import {
  byCarrier,
  byCode,
  byDoppler,
  type Common,
  commonOf,
  countSatellite,
  fewestSatellites,
  followLink,
  isAway,
  isRanged,
  type Link,
  longestBridgeS,
  readLinks,
  type Shared,
  unforeseenM,
  writeResidual,
} from './links.ts';
import { addParting, forgedPartingM } from './parting.ts';
import {
  fastestRangeMps,
  miscountedM,
  noteFrame,
  ownPartS,
  type ResetSigns,
  startResetSigns,
  wasResampled,
} from './resets.ts';

export interface RangesState {
  links: Link[];
  shared: Shared;
  /** The clock as the phases show it, and the codes against those phases. Together they are the error of time. */
  oscillator: CoastingFilter;
  divergence: CoastingFilter;
  signs: ResetSigns;
  /** Of the last reading, and the bias that the receiver reported then, where it has no ranges. */
  readAtS: number;
  biasS: number | null;
  rangedAtS: number;
  regainedAtS: number;
  jumpedAtS: number;
  /** When the receiver will have settled; null before its first ranges. */
  settledAtS: number | null;
  /** Its code is as noisy as a phone's. */
  steered: boolean;
  stepped: boolean;
  /** How far satellites have parted while the clock holds an offset. What they share is then not the clock alone. */
  partedM: number;
  partedAtS: number;
  /** While it searches for its first fix, a receiver sets its clock as it likes. Some feeds say neither. */
  searching: boolean | null;
}

/** After a cold start, the slope between code and carrier takes this long to reach its steady value. */
const settlingS = 45;
/**
 * A phone's code is this noisy. It is steered in steps of 100 ns, at times two at once, and its carrier is not.
 * While it searches its processor warms the crystal, which then wanders this many times more.
 */
const phone = { codeNoiseM: 1, leastCodeNoiseM: 0.7, stepM: 30, wander: 2 };
/** What a good fix claims for its time. A worse one may jump by several times what it claims. */
const goodAccuracyS = 3e-8;
/** A capture that has parted satellites goes on after the receiver has relocked. */
const muddledS = 600;
/** What ordinary driving changes a velocity by. */
const manoeuvre = { mps2: 1, mps: 20 };
const never = Number.NEGATIVE_INFINITY;

function start(): RangesState {
  const filters = { oscillator: startFilter(fixedOscillator), divergence: startFilter(commonDivergence) };
  const times = { readAtS: never, rangedAtS: never, regainedAtS: never, jumpedAtS: never, settledAtS: null };
  return {
    links: [],
    shared: {
      phaseM: 0,
      codeM: 0,
      doubtM: 0,
      source: byCode,
      spacingS: 0,
      slopeMps: 0,
      codeNoiseM: 0,
      unknownAtS: never,
    },
    ...filters,
    signs: startResetSigns(),
    ...times,
    biasS: null,
    steered: false,
    stepped: false,
    partedM: 0,
    partedAtS: never,
    searching: null,
  };
}

/** After a break that nothing bridges. What was held can then be neither confirmed nor refuted. */
function restart(state: RangesState): void {
  state.links = [];
  state.biasS = state.settledAtS = null;
  relearn(state.oscillator, fixedOscillator);
  relearn(state.divergence, commonDivergence);
  state.shared.codeNoiseM = 0;
  state.steered = false;
  state.oscillator.held = state.divergence.held = null;
}

/** Whether the ranges show that the instant of sampling moved; null where they cannot. */
function isResampled(state: RangesState, links: Link[], { stepS, lossS }: ClockChange, resetS: number): boolean | null {
  if (stepS > 5.5 && lossS === 0) return null;
  const ready = links.filter(({ range }) => isReady(range));
  function byRate(of: (link: Link) => number): boolean | null {
    const points = ready.map((link) => ({ x: link.range.trend[at.rate], y: of(link) }));
    return wasResampled(
      points.filter(({ y }) => !Number.isNaN(y)),
      resetS,
    );
  }
  const shown =
    byRate(({ stepsM }) => stepsM[byCarrier] - stepsM[byDoppler]) ??
    byRate(({ stepsM, range }) => stepsM[byCarrier] - changeOver(range.trend, stepS)) ??
    byRate(({ stepsM, range }) => stepsM[byCode] - changeOver(range.trend, stepS));
  // A phone's code is too noisy to show it, but it is steered, and so has no need of resets.
  return shown ?? (state.steered && state.shared.source !== byCarrier ? false : null);
}

/** Takes the receiver's own reset out of the changes, and gives its size. */
function removeReset(
  state: RangesState,
  frame: Frame,
  links: Link[],
  ofPhase: ClockChange,
  ofCode?: ClockChange,
): number {
  const { oscillator, divergence } = state;
  const phaseM = isReady(oscillator) ? innovationOf(oscillator, ofPhase) : 0;
  const codeM = ofCode && isReady(divergence) ? innovationOf(divergence, ofCode) : 0;
  const stepS = (phaseM + codeM) / speedOfLightMps;
  const ownS = ownPartS(state.signs, frame, stepS, ofPhase.lossS, (resetS) =>
    isResampled(state, links, ofPhase, resetS),
  );
  const heldM = (oscillator.held?.offsetM ?? 0) + (divergence.held?.offsetM ?? 0);
  // The end of a forged step of a millisecond looks just like a reset.
  if (ownS === 0 || Math.abs(heldM + phaseM + codeM) < Math.abs(heldM) / 2) return 0;
  ofPhase.changeM -= ownS === stepS ? phaseM : speedOfLightMps * ownS;
  if (ofCode && ownS === stepS) ofCode.changeM -= codeM;
  return ownS;
}

/** The change of the clock, by the best source that enough links have. Young trends serve only while all are young. */
function commonPhase({ shared }: RangesState, links: Link[], stepS: number): Common | null {
  for (const readings of [trendReadings, 1, 0]) {
    for (shared.source = byCarrier; shared.source <= byCode; shared.source++) {
      const common = commonOf(links, ({ range, stepsM }) =>
        range.trend[at.readings] >= readings ? stepsM[shared.source] - changeOver(range.trend, stepS) : Number.NaN,
      );
      if (common !== null && (common.count >= links.length / 3 || shared.source === byCode)) return common;
    }
  }
  return null;
}

/** Receivers start each carrier at its code, and the ionosphere parts the two by metres within minutes. */
function hasJustLocked(links: Link[]): boolean {
  const apartM = links.map(({ codeM, carrierM }) => Math.abs(codeM - carrierM)).filter((each) => !Number.isNaN(each));
  return quantile(apartM, 0.9) < 1;
}

function followDivergence(state: RangesState, frame: Frame, ofCode: ClockChange, { scatterM }: Common): void {
  const { divergence, shared } = state;
  const wasSteered = state.steered;
  // The least of the recent scatters is the receiver's own. More comes from reflections or interference.
  if (ofCode.lossS === 0)
    shared.codeNoiseM +=
      (scatterM - shared.codeNoiseM) * (shared.codeNoiseM === 0 ? 1 : scatterM < shared.codeNoiseM ? 0.05 : 0.002);
  // A phone's scatter dips while it has only a few strong satellites.
  state.steered = shared.codeNoiseM > (wasSteered ? phone.leastCodeNoiseM : phone.codeNoiseM);
  const model = divergenceOf(frame, state.steered);
  if (state.steered !== wasSteered) relearn(divergence, model);
  // A phone's slope bends for seconds at a time, and not through a whole outage.
  if (ofCode.lossS > 0) divergence.trend[at.accel] = 0;
  const stepM = innovationOf(divergence, ofCode);
  const mayStep = isReady(divergence) && !state.stepped && (state.steered || !frame.site.fixed);
  state.stepped = mayStep && Math.abs(stepM) > phone.stepM / 2 && Math.abs(stepM) < 2.5 * phone.stepM;
  // A phone that saves power starts its clock anew in each epoch.
  if (frame.epoch?.clockReset && state.steered) ofCode.doubtM += phone.stepM;
  else if (state.stepped) ofCode.changeM -= phone.stepM * Math.round(stepM / phone.stepM);
  ofCode.doubtM += (Math.abs(divergence.trend[at.rate]) * ofCode.stepS) / 20;
  followClock(divergence, ofCode, frame, model);
}

/** Follows the clock by the links of the last reading. False if there are too few. */
function compare(state: RangesState, frame: Frame, links: Link[], stepS: number, lossS: number): boolean {
  const { oscillator, divergence, shared } = state;
  const { timeS, site } = frame;
  const phase = commonPhase(state, links, stepS);
  if (phase === null) return false;
  const { source } = shared;
  const usual = oscillatorOf(oscillator, frame, state.steered);
  // Once satellites have parted, a forged motion cannot be told from the true one, and both pass for a pull.
  const muddled = !site.fixed && timeS - state.partedAtS < muddledS && !oscillator.held?.rateMps;
  const model = muddled ? { ...usual, stepsOnly: true } : usual;
  const code = source === byCode ? null : commonOf(links, ({ stepsM }) => stepsM[byCode] - stepsM[source]);
  // On a slow feed, what the trends miss as satellites come and go passes for the clock.
  const outageM =
    (state.steered ? phone.wander : 1) * holdoverM(oscillator, lossS, shared.spacingS) +
    (lossS > 0 ? 1 : 8) * unforeseenM(stepS, shared);
  // A few ranges may agree by chance, however far the vehicle has strayed meanwhile.
  const strayedM = (lossS * Math.min((manoeuvre.mps2 * lossS) / 2, manoeuvre.mps)) / Math.sqrt(phase.count - 3);
  const motionM = Math.max(phase.scatterM, strayedM) * (0.6 + 3 / (phase.count - 3));
  const ofPhase = {
    changeM: phase.valueM,
    doubtM: (site.fixed ? phase.scatterM / 2 : motionM) + outageM,
    stepS,
    lossS,
    source,
    vagueM: 5 * state.partedM,
  };
  const codeDoubtM = code === null ? 0 : code.scatterM * (lossS > 0 ? 1 : 0.25 / Math.sqrt(code.count)) + outageM / 2;
  const ofCode = {
    changeM: code?.valueM ?? 0,
    // Dopplers miss what the vehicle did during the outage, and the codes do not.
    doubtM: codeDoubtM + (site.fixed ? 0 : strayedM),
    stepS,
    lossS,
    source: byCode,
    vagueM: ofPhase.vagueM,
  };
  const resetS = removeReset(state, frame, links, ofPhase, code ? ofCode : undefined);
  // Trends that know nothing yet take in the clock's rate with their own.
  if (links.some(({ range }) => isReady(range))) followClock(oscillator, ofPhase, frame, model);
  else {
    relearn(oscillator, model);
    shared.unknownAtS = state.readAtS;
  }
  state.settledAtS ??= timeS + (hasJustLocked(links) ? settlingS : 0);
  if (code !== null && timeS >= state.settledAtS) followDivergence(state, frame, ofCode, code);
  reconcile(oscillator, divergence, timeS);
  addClock('oscillator', oscillator, frame, model, state.regainedAtS);
  if (code !== null) addClock('code-carrier', divergence, frame, divergenceOf(frame, state.steered), state.regainedAtS);
  if (divergence.held === null && !state.steered) shared.slopeMps = divergence.usualRate;
  shared.phaseM += phase.valueM;
  shared.codeM += phase.valueM + (code?.valueM ?? 0);
  shared.doubtM = (site.fixed && lossS === 0 ? 0 : phase.scatterM) + fastestRangeMps * Math.abs(resetS);
  return true;
}

function readRanges(state: RangesState, frame: Frame, { signals }: Epoch, stepS: number, lossS: number): void {
  const { timeS } = frame;
  const present = readLinks(state.links, signals, frame, state.shared, lossS > 0);
  const linked = present.filter(({ seenAtS }) => seenAtS === state.readAtS && seenAtS > never);
  // Where the claimed time jumps, the time that has passed is not known well enough.
  const compared = state.jumpedAtS <= state.readAtS && compare(state, frame, linked, stepS, lossS);
  if (!compared) state.shared.unknownAtS = timeS;
  for (const link of present) followLink(link, state.shared, frame);
  state.readAtS = state.rangedAtS = timeS;
  const isRecent = ({ seenAtS }: Link): boolean => timeS - seenAtS <= longestBridgeS;
  if (present.length < state.links.length && !state.links.every(isRecent)) state.links = state.links.filter(isRecent);
  if (!compared) return;
  [frame.carrierM, frame.codeM] = [noResiduals(signals.length), noResiduals(signals.length)];
  for (const link of present) {
    writeResidual(link.range, link.index, frame.carrierM);
    writeResidual(link.divergence, link.index, frame.codeM);
  }
  const holding = state.oscillator.held ?? state.divergence.held;
  const partedM = addParting(present, frame);
  state.partedM = Math.max(holding ? state.partedM : 0, partedM);
  if (partedM > forgedPartingM) state.partedAtS = timeS;
}

/** For a feed without ranges. The receiver's own solution has taken the motion out. */
function readBias(state: RangesState, frame: Frame, epoch: Epoch, biasS: number, stepS: number, lossS: number): void {
  // After a jump of the claimed time it is not known how long the clock has drifted.
  if (state.jumpedAtS > state.readAtS && lossS > 0) restart(state);
  const accuracyS = epoch.timeAccuracyS ?? (epoch.fix?.horizontalAccuracyM ?? 0) / speedOfLightMps;
  const doubtM =
    speedOfLightMps * Math.max(0, accuracyS - goodAccuracyS) +
    holdoverM(state.oscillator, lossS, state.shared.spacingS);
  const change = {
    changeM: speedOfLightMps * (biasS - (state.biasS ?? 0)),
    doubtM,
    stepS,
    lossS,
    source: byCode,
    vagueM: 0,
  };
  if (state.biasS !== null) {
    const { oscillator } = state;
    const gateM = gateSigmas * shortSpreadM(oscillator);
    if (isReady(oscillator))
      change.changeM -= miscountedM(state.signs, innovationOf(oscillator, change), oscillator.trend[at.rate], gateM);
    removeReset(state, frame, [], change);
    followClock(state.oscillator, change, frame, fixedOscillator);
    addClock('oscillator', state.oscillator, frame, fixedOscillator, state.regainedAtS);
  }
  state.biasS = biasS;
  state.readAtS = frame.timeS;
}

/** Whether the epoch has lost so many of the last reading's satellites that it says nothing of the clock. */
function isTooFew({ links, readAtS }: RangesState, { epoch, slots }: Frame): boolean {
  let count = 0;
  for (const link of links) {
    const signal = link.seenAtS === readAtS ? epoch?.signals[slots.indexOf(link.slot)] : undefined;
    if (signal !== undefined && isRanged(signal)) count = countSatellite(count, link);
    if (count === fewestSatellites) return false;
  }
  return links.filter(({ seenAtS }) => seenAtS === readAtS).reduce(countSatellite, 0) === fewestSatellites;
}

function estimate(state: RangesState, frame: Frame): void {
  const { epoch, timeS } = frame;
  const { shared } = state;
  noteFrame(state.signs, frame);
  if (frame.rebooted) restart(state);
  if (Math.abs(frame.claimedJumpS) > 0.5) state.jumpedAtS = timeS;
  if (epoch?.fix) state.searching = false;
  else if (epoch?.fixLost) state.searching ??= true;
  const stepS = timeS - state.readAtS;
  if (epoch === null || state.searching || !isDue(stepS, frame)) return;
  const ranged = epoch.signals.some(isRanged);
  const biasS = epoch.fixLost || timeS - state.rangedAtS < longestBridgeS ? null : epoch.clockBiasS;
  if (!ranged && biasS === null) return;
  if (
    (state.readAtS > never && stepS > Math.max(longestBridgeS, 2.5 * shared.spacingS)) ||
    (ranged && state.biasS !== null)
  )
    restart(state);
  const lossS = isAway(stepS, shared) ? stepS : 0;
  // The few satellites that come back first cannot bridge an outage, but the next may.
  if (ranged && stepS < longestBridgeS && isTooFew(state, frame)) return;
  if (lossS > 0) state.regainedAtS = timeS;
  if (ranged) readRanges(state, frame, epoch, stepS, lossS);
  else readBias(state, frame, epoch, biasS as number, stepS, lossS);
  shared.spacingS = nextSpacingS(shared.spacingS, stepS);
}

/** Code, carrier and Doppler per signal against a smooth prediction: the clock, and each signal's own part. */
export const ranges: Estimator<RangesState> = { name: 'ranges', kinds: ['receiver'], stateVersion: 1, start, estimate };
