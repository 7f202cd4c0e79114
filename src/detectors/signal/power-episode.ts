import type { Frame } from '../../domain/records.ts';
import { lasts, type Streak, startStreak } from '../persistence.ts';
import {
  compare,
  compareLevels,
  type LevelChange,
  learn,
  noSignals,
  type PowerBaseline,
  type PowerChange,
  startBaseline,
} from './power-baseline.ts';
import { groupsPerBand, type Sky } from './sky.ts';

/**
 * `jammed`: all signals fell by the same amount, as added noise makes them. `overpowered`: all rose.
 * `blocked`: they fell unevenly or vanished, as behind an obstacle. `emptied`: this band vanished and another did not.
 */
export type EpisodeKind = 'jammed' | 'overpowered' | 'blocked' | 'emptied';

export interface Episode {
  kind: EpisodeKind;
  onsetS: number;
  sizeDb: number;
  satellites: number;
  unevenness: number;
}

export interface BandState {
  baseline: PowerBaseline;
  change: PowerChange;
  levels: LevelChange | null;
  thresholdDb: number;
  unusual: Streak;
  even: Streak;
  usual: Streak;
  episode: Episode | null;
}

export interface OtherBands {
  /** One of them is unharmed. */
  intact: boolean;
  /** One with more survivors than this band has faded unevenly. An obstacle covers all bands alike. */
  obstructed: boolean;
}

/** The baseline is worth comparing with after this long. */
export const warmUpS = 8;
/** C/N0 estimators lag unequally, so an even change may look uneven for this long. */
const verdictWithinS = 10;
const recoveredForS = 20;
/** An obstacle that stays becomes the new normal, since a frozen baseline would miss a later jammer. */
const blockedForAtMostS = 600;
/** A receiver that moves leaves its baseline behind. */
const movingForAtMostS = 60;
const evenBelow = 0.13;
const frayedBelow = 0.17;
const fewestSurvivors = 3;

export function startBand(): BandState {
  return {
    baseline: startBaseline(),
    change: { known: 0, survivors: 0, commonDb: 0, scatterDb: 0, unevenness: 1 },
    levels: null,
    thresholdDb: 1,
    unusual: startStreak(),
    even: startStreak(),
    usual: startStreak(),
    episode: null,
  };
}

function isLost({ known, survivors }: PowerChange): boolean {
  return known >= 4 && survivors < Math.max(fewestSurvivors, known / 4);
}

function isEven({ survivors, unevenness }: PowerChange, limit: number = evenBelow): boolean {
  return survivors >= fewestSurvivors && unevenness < limit;
}

export function otherBands(all: BandState[], own: BandState): OtherBands {
  const others = { intact: false, obstructed: false };
  for (const { change, episode } of all) {
    if (change === own.change) continue;
    others.intact ||= episode === null && change.survivors >= Math.max(5, 0.7 * change.known) && change.commonDb > -4;
    others.obstructed ||= change.survivors >= own.change.survivors && change.commonDb < -4 && !isEven(change);
  }
  return others;
}

function hasRecovered({ change, levels, thresholdDb, baseline }: BandState, timeS: number): boolean {
  const marginDb = 0.6 * thresholdDb;
  const sameSatellites = change.survivors >= Math.max(fewestSurvivors, 0.7 * change.known);
  if (sameSatellites && Math.abs(change.commonDb) < marginDb && (levels === null || levels.lowestDb > -2 * thresholdDb))
    return true;
  // After some minutes other satellites are overhead, and only the systems' levels can still be compared.
  const stale = timeS - baseline.learnedAtS > 120;
  return stale && levels !== null && Math.abs(levels.highestDb) < marginDb && levels.lowestDb > -2 * thresholdDb;
}

function trackedIn(sky: Sky, band: number): number {
  let tracked = 0;
  for (let system = 0; system < groupsPerBand; system++) tracked += sky.tracked[band * groupsPerBand + system];
  return tracked;
}

function isOver(state: BandState, episode: Episode, sky: Sky, band: number, { timeS, site }: Frame): boolean {
  if (lasts(state.usual, hasRecovered(state, timeS), timeS, recoveredForS)) return true;
  if (trackedIn(sky, band) < 4) return false;
  const ageS = timeS - episode.onsetS;
  if (episode.kind === 'blocked') return ageS > (site.fixed ? blockedForAtMostS : 0);
  if (state.levels === null && ageS > blockedForAtMostS) return !isEven(state.change);
  const { levels, thresholdDb } = state;
  // On the move each signal's baseline goes stale, while the systems' levels still show the jammer.
  const allFaded = levels !== null && levels.highestDb <= -thresholdDb && ageS < blockedForAtMostS;
  const stillFaded = allFaded || (isEven(state.change) && Math.abs(state.change.commonDb) >= thresholdDb / 2);
  const stillSplit = levels !== null && levels.highestDb - levels.lowestDb > 2 * thresholdDb;
  return !site.fixed && ageS > movingForAtMostS && !stillFaded && !stillSplit;
}

function begin(state: BandState, others: OtherBands, { timeS, site }: Frame): Episode | null {
  const { change, thresholdDb } = state;
  const lost = isLost(change);
  const shifted = Math.abs(change.commonDb) >= thresholdDb && change.survivors >= fewestSurvivors;
  const settled = lasts(state.unusual, lost || shifted, timeS, verdictWithinS);
  // Multipath goes on under a jammer, so a change that began evenly may fray a little.
  const evenNow = isEven(change, state.even.sinceS === null ? evenBelow : frayedBelow);
  const even = lasts(
    state.even,
    (shifted && evenNow && !others.obstructed) || (lost && change.known >= 6 && others.intact),
    timeS,
    lost ? 5 : site.fixed ? 2 : 3,
  );
  const onsetS = state.unusual.sinceS;
  if (onsetS === null || !(even || settled)) return null;
  const size = {
    onsetS,
    sizeDb: Math.abs(change.commonDb),
    satellites: change.survivors,
    unevenness: change.unevenness,
  };
  if (!even) return { ...size, kind: 'blocked' };
  if (!(shifted && evenNow)) return { ...size, kind: 'emptied', satellites: change.known };
  return { ...size, kind: change.commonDb < 0 ? 'jammed' : 'overpowered' };
}

/** Most receivers have only one or two of the bands. */
export function isInUse({ baseline }: BandState, sky: Sky, band: number): boolean {
  let listed = 0;
  for (let system = 0; system < groupsPerBand; system++) listed += sky.listed[band * groupsPerBand + system];
  return listed > 0 || baseline.learnedS > 0 || baseline.slots.length > 0;
}

export function measureBand(state: BandState, sky: Sky, band: number, frame: Frame, floorDb: number): void {
  state.change = compare(state.baseline, sky, frame.epoch?.signalsPartial ?? false);
  state.levels = compareLevels(state.baseline, sky, band);
  state.thresholdDb = Math.max(floorDb, Math.min(floorDb + 4, 5 * Math.sqrt(state.baseline.swingDb2)));
}

/** Opens and closes the band's episode. The baseline learns only while nothing is unusual and `frozen` is false. */
export function followBand(
  state: BandState,
  sky: Sky,
  band: number,
  frame: Frame,
  others: OtherBands,
  frozen: boolean,
): void {
  const { baseline, episode, levels } = state;
  if (episode !== null) {
    if (frozen || !isOver(state, episode, sky, band, frame)) return;
    // Each signal starts anew. The levels outlast the episode, unless a fixed antenna has found a new normal.
    const lasting = frame.site.fixed && state.usual.sinceS === null;
    Object.assign(state, startBand(), lasting ? {} : { baseline: { ...baseline, ...noSignals() } });
    return;
  }
  if (baseline.learnedS >= warmUpS) state.episode = begin(state, others, frame);
  // Signals that rise to an ordinary strength were blocked or jammed before.
  if (state.episode?.kind === 'overpowered' && !wasHealthy(baseline, levels)) Object.assign(state, startBand());
  else if (state.episode === null && state.unusual.sinceS === null && !frozen) {
    learn(baseline, sky, band, state.change, frame.timeS, frame.site.fixed && isEven(state.change));
  }
}

/** Under open sky the strongest satellites reach this on any receiver with a working antenna. */
const healthyDbHz = 42;

function wasHealthy(baseline: PowerBaseline, levels: LevelChange | null): boolean {
  return levels !== null && levels.highestDb > 3 && baseline.levelDbHz[levels.highest % groupsPerBand] >= healthyDbHz;
}
