import { median, smoothing } from '../../domain/statistics.ts';
import { bandOfGroup, groupCount, groupsPerBand, type Sky, trackedFromDbHz } from './sky.ts';

/** What one band of a device usually looks like. */
export interface PowerBaseline {
  /** The signals that were tracked when it last learned, in step with the three lists after it. */
  slots: number[];
  systems: number[];
  cn0DbHz: number[];
  trackedS: number[];
  /** By system. NaN until the system has been seen with enough satellites. */
  levelDbHz: number[];
  /** The mean square of the change that all signals share. */
  swingDb2: number;
  scatterDb: number;
  learnedS: number;
  learnedAtS: number;
}

/** One band now, against its baseline. */
export interface PowerChange {
  /** Signals with a baseline, and those of them that are still tracked. */
  known: number;
  survivors: number;
  /** The median change of the survivors. */
  commonDb: number;
  /** Their mean distance from it. */
  scatterDb: number;
  /** How much more they scatter than usual, as a share of that change: about 0.05 for a jammer, 0.25 for an obstacle. */
  unevenness: number;
}

/** A satellite's power follows its elevation and multipath within about this time. */
const signalTimeS = 10;
/** What all signals share is learned slowly, so that a jammer cannot hide by ramping up. */
const commonTimeS = 600;
const levelTimeS = 300;
/** A C/N0 estimate settles within a few seconds of acquisition. */
const settledS = 3;
/** Receivers let go of signals somewhere below this. */
const lossBelowDbHz = 29;
/** Weaker signals come and go by themselves. */
const steadyFromDbHz = 27;

const deltas = new Float64Array(groupCount * 100);
const knownAt = new Int32Array(groupCount * 100);
const bySlot = new Float64Array(4096);

export function noSignals(): Pick<PowerBaseline, 'slots' | 'systems' | 'cn0DbHz' | 'trackedS'> {
  return { slots: [], systems: [], cn0DbHz: [], trackedS: [] };
}

export function startBaseline(): PowerBaseline {
  const levelDbHz = Array.from({ length: groupsPerBand }, () => Number.NaN);
  return { ...noSignals(), levelDbHz, swingDb2: 0, scatterDb: 0, learnedS: 0, learnedAtS: 0 };
}

/** `partial` says that an absent signal may only be missing from the report. */
export function compare(baseline: PowerBaseline, sky: Sky, partial: boolean): PowerChange {
  const { slots, cn0DbHz, trackedS } = baseline;
  for (const slot of slots) bySlot[slot] = 0;
  for (let index = 0; index < sky.count; index++) bySlot[sky.slots[index]] = sky.cn0DbHz[index];

  let known = 0;
  let survivors = 0;
  for (let index = 0; index < slots.length; index++) {
    const nowDbHz = bySlot[slots[index]];
    if (trackedS[index] < settledS || cn0DbHz[index] < steadyFromDbHz || (partial && nowDbHz === 0)) continue;
    knownAt[known++] = index;
    if (nowDbHz > 0) deltas[survivors++] = nowDbHz - cn0DbHz[index];
  }
  if (survivors === 0) return { known, survivors, commonDb: 0, scatterDb: 0, unevenness: 1 };
  const commonDb = median(deltas, survivors);
  let scatterDb = 0;
  for (let index = 0; index < survivors; index++)
    scatterDb += Math.min(6, Math.abs(deltas[index] - commonDb)) / survivors;
  // Nearly every epoch ends here.
  if (Math.abs(commonDb) < 2) return { known, survivors, commonDb, scatterDb, unevenness: 0 };

  return { known, survivors, commonDb, scatterDb, unevenness: unevennessOf(baseline, known, commonDb) };
}

/** Reads the buffers that `compare` has filled. */
function unevennessOf({ slots, systems, cn0DbHz, scatterDb }: PowerBaseline, known: number, commonDb: number): number {
  const sizeDb = Math.max(Math.abs(commonDb), 9);
  let missedDb = 0;
  let freedom = -1;
  // A jammer's spectrum costs each system a different amount, and all satellites of one system the same.
  for (let system = 0; system < groupsPerBand; system++) {
    const members = Array.from(knownAt.subarray(0, known)).filter((index) => systems[index] === system);
    const changesDb = members
      .filter((index) => bySlot[slots[index]] > 0)
      .map((index) => bySlot[slots[index]] - cn0DbHz[index]);
    const systemDb = changesDb.length >= 3 ? median(changesDb) : commonDb;
    if (changesDb.length >= 3 && changesDb.length < known) freedom -= 0.5;
    for (const index of members) {
      const nowDbHz = bySlot[slots[index]];
      const expectedDbHz = cn0DbHz[index] + systemDb;
      // A weak signal that is lost or misread says nothing either way.
      if (expectedDbHz < (nowDbHz === 0 ? lossBelowDbHz : trackedFromDbHz - 3)) continue;
      freedom++;
      missedDb += Math.min(Math.abs(nowDbHz - expectedDbHz), sizeDb / 2);
    }
  }
  if (freedom < 1.5) return 1;
  return Math.sqrt(Math.max(0, (missedDb / freedom) ** 2 - Math.min(1.3 * scatterDb, 1.3) ** 2)) / sizeDb;
}

/** `keepCommon` holds back the change that all signals share, which only a fixed antenna should not see. */
export function learn(
  baseline: PowerBaseline,
  sky: Sky,
  band: number,
  change: PowerChange,
  timeS: number,
  keepCommon: boolean,
): void {
  const stepS = baseline.slots.length > 0 ? timeS - baseline.learnedAtS : 0;
  // Until a time constant has passed, the average is a plain mean.
  const weightFor = (timeConstantS: number): number =>
    smoothing(stepS, Math.min(timeConstantS, baseline.learnedS + stepS) || 1);
  const signalWeight = weightFor(signalTimeS);
  const commonWeight = weightFor(commonTimeS);
  const keptDb = keepCommon ? change.commonDb * (1 - commonWeight / (signalWeight || 1)) : 0;

  const { slots, systems, cn0DbHz, trackedS } = baseline;
  for (const slot of slots) bySlot[slot] = 0;
  for (let index = 0; index < sky.count; index++) {
    if (bandOfGroup(sky.groups[index]) === band) bySlot[sky.slots[index]] = sky.cn0DbHz[index] - keptDb;
  }
  let kept = 0;
  for (let index = 0; index < slots.length; index++) {
    const nowDbHz = bySlot[slots[index]];
    if (nowDbHz === 0) continue;
    bySlot[slots[index]] = 0;
    const weight = Math.max(signalWeight, smoothing(stepS, trackedS[index] || 1e-3));
    slots[kept] = slots[index];
    systems[kept] = systems[index];
    cn0DbHz[kept] = cn0DbHz[index] + weight * (nowDbHz - cn0DbHz[index]);
    trackedS[kept++] = trackedS[index] + stepS;
  }
  for (let index = 0; index < sky.count; index++) {
    const slot = sky.slots[index];
    if (bandOfGroup(sky.groups[index]) !== band || bySlot[slot] === 0) continue;
    slots[kept] = slot;
    systems[kept] = sky.groups[index] % groupsPerBand;
    cn0DbHz[kept] = bySlot[slot];
    trackedS[kept++] = 0;
  }
  if (kept < slots.length) for (const list of [slots, systems, cn0DbHz, trackedS]) list.length = kept;

  const levelWeight = weightFor(levelTimeS);
  for (let system = 0; system < groupsPerBand; system++) {
    const group = band * groupsPerBand + system;
    const usualDbHz = baseline.levelDbHz[system];
    const changeDb = sky.levelDbHz[group] - usualDbHz;
    // A system whose satellites set one by one has no level any more; one that was drowned keeps it for a while.
    if (sky.tracked[group] < 4 && !(changeDb < -6)) baseline.levelDbHz[system] = Number.NaN;
    else
      baseline.levelDbHz[system] = Number.isNaN(usualDbHz) ? sky.levelDbHz[group] : usualDbHz + levelWeight * changeDb;
  }
  baseline.swingDb2 += commonWeight * (change.commonDb ** 2 - baseline.swingDb2);
  baseline.scatterDb += levelWeight * (change.scatterDb - baseline.scatterDb);
  baseline.learnedS += stepS;
  baseline.learnedAtS = timeS;
}

/** The least and the greatest change of level among the band's systems, with the systems that show them. */
export interface LevelChange {
  lowestDb: number;
  highestDb: number;
  lowest: number;
  highest: number;
}

/** Null when no system of the band has a usual level. */
export function compareLevels(baseline: PowerBaseline, sky: Sky, band: number): LevelChange | null {
  let change: LevelChange | null = null;
  for (let system = 0; system < groupsPerBand; system++) {
    const group = band * groupsPerBand + system;
    const changeDb = sky.levelDbHz[group] - baseline.levelDbHz[system];
    if (Number.isNaN(changeDb)) continue;
    change ??= { lowestDb: changeDb, highestDb: changeDb, lowest: group, highest: group };
    if (changeDb < change.lowestDb) {
      change.lowestDb = changeDb;
      change.lowest = group;
    } else if (changeDb > change.highestDb) {
      change.highestDb = changeDb;
      change.highest = group;
    }
  }
  return change;
}
