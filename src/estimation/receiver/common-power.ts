// The C/N0 that a band's signals share, against its last minutes and its last hours.
import { lengthOf } from '../../domain/geodesy.ts';
import type { Residual } from '../../domain/records.ts';
import type { Band } from '../../domain/signals.ts';
import { clamp, smoothing } from '../../domain/statistics.ts';
import { adopt, type BaselineModel, baselineModel, learn, spreadOf } from '../baseline.ts';
import { gateSigmas } from '../sequential-test.ts';
import { isPlainEdge } from './evenness.ts';
import { type Channel, changeOf, type Group, nameOf } from './groups.ts';
import type { Change, Unevenness } from './own-power.ts';

export interface BandState {
  band: Band;
  groups: Group[];
  uneven: Unevenness;
  /** For how long its level has been out, and for how much of that all its signals changed alike. */
  departedS: number;
  evenS: number;
  /** For how long it has given no evidence. */
  quietS: number;
  /** What an obstacle could add to the spread of a fall, over the last seconds of a departure. */
  doubtDb: number;
  /** Of all bands. */
  obstacleDb: number;
  deficitDb: number;
  /** Its strongest signals were last seen far below their usual level. */
  sunk: boolean;
}

export interface PowerModel {
  fixed: boolean;
  /** The least spread of a rise. */
  riseDb: number;
  rise: BaselineModel;
  fall: BaselineModel;
  /** Fewer signals may change alike by chance. */
  fewest: number;
  /** A rise that lasts this long is taken for the end of an obstruction. */
  recoveryS: number;
  top: BaselineModel;
}

/** Rain and temperature move a fixed antenna's level slowly, and the passing satellites its strongest signals. */
export const fixedModel: PowerModel = {
  fixed: true,
  riseDb: 0,
  rise: baselineModel({ memoryS: 150, floor: 0.55, plainReadings: 15 }),
  fall: baselineModel({ memoryS: 300, floor: 0.9, plainReadings: 15 }),
  fewest: 4,
  recoveryS: Number.POSITIVE_INFINITY,
  top: baselineModel({ memoryS: 4 * 3600, floor: 1.5, plainReadings: 20, adoptS: 6 * 3600 }),
};
/** A slow feed does not show which signals rose first, and its usual levels follow a satellite's path less well. */
export const slowModel: PowerModel = { ...fixedModel, riseDb: 1.45 };
/** On the move, trees, hands and banking change all signals at once. */
export const movingModel: PowerModel = {
  fixed: false,
  riseDb: 0,
  rise: baselineModel({ memoryS: 90, floor: 1.6, plainReadings: 15 }),
  fall: baselineModel({ memoryS: 90, floor: 1.6, plainReadings: 15, adoptS: 600 }),
  fewest: 6,
  recoveryS: 60,
  top: baselineModel({ memoryS: 4 * 3600, floor: 2.5, plainReadings: 20, adoptS: 3600 }),
};

/** Obstacles leave about a quarter of their loss uneven, and added noise a twentieth. */
const obstacleFactor = 2;
/** C/N0 estimators lag unequally, so an even change may look uneven for this long. */
const verdictWithinS = 10;
const evenForS = 4;
/** Under an open sky the strongest satellites reach this on any working antenna. A rise up to it is a recovery. */
const healthyDbHz = 42;
/** Weaker skies are seen through walls or leaves, and come and go as a whole. */
const openSkyDbHz = 33;
/** The strongest satellites differ by this much from hour to hour. */
export const passingDb = 2.5;
const recentS = 150;
/** What signals scatter by beyond this comes from a receiver that is still acquiring. */
const mostFadingDb = 2.5;
const harmlessDb = 1.2;
/** How fast the sum of the common changes wanders by itself. */
const wanderDbps = 0.002;
const fewestInGroup = 4;

export function shiftOf({ commonDb, usualCommon }: Group): number {
  return commonDb - usualCommon.mean;
}

/** Keeps the candidate that is the most spreads out in the direction of `sign`. */
export function offer(worst: Residual, sign: number, value: number, spread: number, count: number): boolean {
  if (!((sign * value) / spread > (sign * worst.value) / worst.spread || worst.count === 0)) return false;
  if (spread === Number.POSITIVE_INFINITY) return false;
  worst.value = value;
  worst.spread = spread;
  worst.count = count;
  worst.explanation = null;
  return true;
}

/** What an obstacle could add to the spread of a fall. */
function obstacleDb({ missedDb, usualDb, signals }: Pick<Unevenness, 'missedDb' | 'usualDb' | 'signals'>): number {
  const excessDb = Math.sqrt(Math.max(0, missedDb ** 2 - usualDb ** 2)) / (signals || 1);
  // Among few signals that scatter much, unevenness can hide. On a phone, all of a cover's can.
  const hiddenDb = (usualDb / (signals || 1) ** 1.5) * clamp((3 * usualDb) / (signals || 1), 3, 5);
  return lengthOf(obstacleFactor * (1 + 5 / (signals || 1)) * excessDb, hiddenDb);
}

/** The same over all bands that have fallen, since one obstacle is in the way of them all. */
export function obstacleOfAllDb(bands: BandState[]): number {
  const all = { missedDb: 0, usualDb: 0, signals: 0 };
  for (const { groups, uneven } of bands) {
    if (!groups.some(hasFallen)) continue;
    all.missedDb += uneven.missedDb;
    all.usualDb += uneven.usualDb;
    all.signals += uneven.signals;
  }
  return all.signals === 0 ? 0 : obstacleDb(all);
}

function hasFallen(group: Group): boolean {
  return group.compared >= fewestInGroup && shiftOf(group) < -passingDb;
}

function hasJustMoved(group: Group): boolean {
  return Math.abs(shiftOf(group)) > passingDb && group.usualCommon.inhibitedS < evenForS;
}

/** The group's rise, less what an obstacle, snow or a jammer had taken and may give back. */
function riseOf(group: Group, model: PowerModel, state: BandState): number {
  const { band, topDbHz, bestTopDbHz, recentTopDbHz } = group;
  // A sky that was never healthy may have been obstructed from the start, but no obstacle goes from all signals alike.
  const wholeDbHz = band === 'L1' && !(model.fixed && isHeld(state)) ? healthyDbHz : 0;
  const ofTopDb = Math.max(bestTopDbHz - passingDb, wholeDbHz) - recentTopDbHz;
  const ofCommonDb = group.bestCommonDb - group.usualCommon.mean;
  const takenDb = Math.max(0, 2 * ofTopDb, 1.5 * ofCommonDb - model.rise.floor, 3 * state.deficitDb - 1.5);
  // How much comes back is not known well, so then only a sky that is stronger than ever counts.
  return takenDb > passingDb
    ? Math.min(shiftOf(group), topDbHz - Math.max(bestTopDbHz, isHeld(state) ? 0 : healthyDbHz + passingDb) - passingDb)
    : shiftOf(group) - takenDb;
}

/** How far the strongest signals of all groups lie below their usual level. */
export function deficitOf(groups: Group[]): number {
  let [sumDb, count] = [0, 0];
  for (const { usualTop, recentTopDbHz, tracked } of groups) {
    if (usualTop.readings < 10 || tracked < fewestInGroup) continue;
    sumDb += usualTop.mean - recentTopDbHz;
    count++;
  }
  return sumDb / (count || 1);
}

/** Offers the band's fall and rise, and gives the most spreads that it is out by, were it even and as it is. */
export function compareBand(
  state: BandState,
  model: PowerModel,
  stepS: number,
  fall: Residual,
  rise: Residual,
): [number, number] {
  // Noise spares no signal. On the move, though, one may just have come out of a shadow.
  const nowDb = lengthOf(
    Math.max(obstacleDb(state.uneven), state.obstacleDb),
    model.fixed ? state.uneven.sparedDb / 2 : 0,
  );
  state.doubtDb += (nowDb - state.doubtDb) / clamp((state.departedS - 2) / Math.max(1, stepS), 1, verdictWithinS);
  if (model.fixed && !isHeld(state) && state.groups.some(hasJustMoved) && isPlainEdge(state.groups))
    state.evenS = evenForS;
  const doubtDb = isHeld(state) ? 0 : state.doubtDb;
  if (!isHeld(state) && state.groups.every(({ recentTopDbHz }) => recentTopDbHz < openSkyDbHz)) return [0, 0];
  let [count, sumDb, sumSpreadDb, plain, shown] = [0, 0, 0, 0, 0];

  // Amateur radio shares E6.
  const shared = state.band === 'E6' ? 3 : 1;

  function offerFall(shiftDb: number, usualDb: number, signals: number, known = signals): boolean {
    // An obstacle may take the same from a few satellites by chance.
    const chance = isHeld(state) ? 0 : ((model.fewest / 2 + 0.3) / known) ** 2;
    // Rain or a neighbour's radio may take the first decibel, and add no doubt about the rest.
    const share = Math.max(1 / 2, 1 + harmlessDb / Math.min(shiftDb, -harmlessDb));
    const spreadDb = (shared * lengthOf(usualDb, doubtDb, chance * shiftDb)) / share;
    plain = Math.max(plain, (-shiftDb * share) / usualDb);
    shown = Math.max(shown, -shiftDb / spreadDb);
    return offer(fall, -1, shiftDb, spreadDb, signals);
  }

  for (const group of state.groups) {
    const { compared, usualCommon } = group;
    const [shiftDb, spreadDb] = [shiftOf(group), spreadOf(usualCommon, model.rise.floor)];
    if (compared === 0 || spreadDb === Number.POSITIVE_INFINITY) continue;
    count += compared;
    sumDb += compared * shiftDb;
    sumSpreadDb += compared * spreadDb;
    if (compared < model.fewest) continue;
    if (offerFall(shiftDb, spreadDb, compared)) fall.subject = nameOf(group);
    const riseDb = riseOf(group, model, state);
    // Fading lasts for many readings, which then count as one. A young level has shown less of it than its signals have.
    const ownVariance = Math.min(state.uneven.usualDb / (state.uneven.signals || 1), mostFadingDb) ** 2 / compared;
    const fadingVariance = Math.max(usualCommon.variance, ownVariance * Math.max(0, 2 - usualCommon.readings / 100));
    const riseSpreadDb = shared * Math.max(model.riseDb, lengthOf(spreadDb, Math.sqrt(fadingVariance)));
    if (offer(rise, 1, riseDb, riseSpreadDb, compared)) rise.subject = nameOf(group);
    plain = Math.max(plain, shiftDb / riseSpreadDb);
    shown = Math.max(shown, riseDb / riseSpreadDb);
  }
  if (
    count >= model.fewest - 1 &&
    (state.uneven.known >= model.fewest || state.evenS > 0) &&
    offerFall(sumDb / count, sumSpreadDb / count, count, state.uneven.known)
  )
    fall.subject = state.band;
  return [plain, shown];
}

/** Follows how long the band has been out, and gives the innocent change that explains that, if one does. */
export function explain(
  state: BandState,
  [plain, shown]: [number, number],
  stepS: number,
  model: PowerModel,
  obstructed: boolean,
): Change {
  state.departedS = plain > gateSigmas ? state.departedS + stepS : 0;
  state.quietS = shown > gateSigmas ? 0 : state.quietS + stepS;
  if (shown > gateSigmas) state.evenS += Math.min(stepS, evenForS / 2);
  else state.evenS = plain <= gateSigmas ? 0 : isHeld(state) ? state.evenS : Math.max(0, state.evenS - stepS);
  // A rise that is plainly even is waited out for as long as a fall, or the spoofer's end would pass for jamming.
  const recoveryS = isHeld(state) && shown > gateSigmas ? model.fall.adoptS : model.recoveryS;
  if (state.groups.some((group) => shiftOf(group) > 0 && group.usualCommon.inhibitedS > recoveryS)) return 'recovery';
  if (isHeld(state) || shown > gateSigmas) return null;
  // A change that has long been too small for evidence and too large to learn would add to the next one.
  const isStale = (group: Group): boolean => group.usualCommon.inhibitedS > recentS && shiftOf(group) > 0;
  if (state.quietS > recentS && state.groups.some(isStale)) return 'recovery';
  // An obstacle is in the way of all bands.
  if (obstructed && state.departedS > 0) return 'obstacle';
  if (plain > gateSigmas / 2 && state.groups.every((group) => shiftOf(group) >= 0) && shown < plain / 2)
    return 'recovery';
  // Where the signals are neither plainly even nor plainly uneven, the verdict waits.
  return state.departedS > Math.max(verdictWithinS, 2 * stepS) * (shown < plain / 2 ? 1 : 12) ? 'obstacle' : null;
}

/** Whether it has kept its usual level, as some signals do beside a bird or a person. */
function isSpared({ index, cn0DbHz, usual }: Channel, { usualCommon }: Group): boolean {
  return index >= 0 && cn0DbHz > usual.mean + usualCommon.mean - passingDb / 2;
}

/** Whether the band has dropped to where it was before an outage, after which a spoofer passed for a better antenna. */
export function isAsBefore({ groups }: BandState): boolean {
  const known = groups.filter(({ compared }) => compared >= fewestInGroup);
  const isBack = (group: Group): boolean =>
    group.recentTopDbHz - group.formerTopDbHz > passingDb &&
    Math.abs(group.topDbHz - group.formerTopDbHz) < passingDb / 2 &&
    !group.channels.some((channel) => isSpared(channel, group));
  return known.some(isBack) && known.every((group) => isBack(group) || Math.abs(shiftOf(group)) < passingDb);
}

export function isHeld({ evenS }: BandState): boolean {
  return evenS >= evenForS;
}

const isYoung = ({ usual }: Channel): boolean => usual.readings < 20;

export function followGroup(group: Group, model: PowerModel, stepS: number, change: Change): void {
  const { usualCommon, usualTop, topDbHz } = group;
  if (group.tracked < 3) return;

  if (change !== null || usualCommon.readings === 0) {
    adopt(usualCommon, group.commonDb);
    // Snow slides off in stages, and the first may pass for flex power, so what it had taken is remembered.
    if (change !== 'recovery' && change !== 'flex') group.recentTopDbHz = topDbHz;
  }
  if (change === 'antenna' && model.fixed) {
    adopt(usualTop, topDbHz);
    group.bestTopDbHz = 0;
  }
  // Signals that were gone for long are learned anew, and then only the strongest show how much of a fall is left.
  const leftDb = Math.min(0, topDbHz - group.recentTopDbHz);
  if (usualCommon.inhibitedS > 0 && shiftOf(group) < leftDb && group.channels.every(isYoung))
    usualCommon.mean = group.commonDb - leftDb;
  const shiftDb = shiftOf(group);
  const share = Math.max(smoothing(stepS, recentS), 1 / (usualCommon.readings + 1));
  learn(usualCommon, group.commonDb, stepS, shiftDb < 0 ? model.fall : model.rise);
  // The sum of changes wanders as satellites come and go, so a fall that lasts leans on the strongest.
  if (usualCommon.inhibitedS === 0) group.recentTopDbHz += share * (topDbHz - group.recentTopDbHz);
  else if (shiftDb < 0 && usualCommon.inhibitedS > recentS)
    usualCommon.mean += (share / 2) * (shiftDb - topDbHz + group.recentTopDbHz);
  group.bestCommonDb = Math.max(
    usualCommon.mean,
    change === 'antenna' || usualCommon.readings < 10
      ? usualCommon.mean
      : group.bestCommonDb - wanderDbps * stepS * (group.bestCommonDb - usualCommon.mean > passingDb ? 0.1 : 1),
  );
  if (group.tracked < fewestInGroup) return;
  learn(usualTop, topDbHz, stepS, model.top);
  if (usualCommon.readings >= 10) group.bestTopDbHz = Math.max(group.bestTopDbHz, group.recentTopDbHz);
}

/** Offers the band's strongest signals against their last hours, by the group that has changed least. */
export function compareLevel(state: BandState, model: PowerModel, level: Residual): void {
  const { band, groups } = state;
  let least: Group | null = null;
  for (const group of groups) {
    // In the other bands too few satellites may be left for the strongest to be high in the sky. A fade that takes them goes on.
    const few = group.tracked < (band === 'L1' ? 3 : 6) && !(state.sunk && group.usualTop.inhibitedS > 0);
    if (group.usualTop.readings < 10 || few || band === 'E6') continue;
    if (least === null || changeOf(group) > changeOf(least)) least = group;
  }
  if (least === null) return;
  const spreadDb = spreadOf(least.usualTop, model.top.floor);
  state.sunk = changeOf(least) < -gateSigmas * spreadDb;
  if (offer(level, -1, changeOf(least), spreadDb, least.tracked || 1)) level.subject = band;
}
