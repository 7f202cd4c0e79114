// The signs in the power that a spoofer has been switched off. One that fades out may still be in control.
import type { Frame, Residual } from '../../domain/records.ts';
import { mean } from '../../domain/statistics.ts';
import { spreadOf } from '../baseline.ts';
import { addResidual } from '../estimator.ts';
import { gateSigmas } from '../sequential-test.ts';
import { passingDb } from './common-power.ts';
import { type Group, nameOf } from './groups.ts';

/** The last rise that was out. */
export interface Rise {
  group: string | null;
  sizeDb: number;
  /** The mean C/N0 of the group meanwhile. */
  levelDbHz: number;
  /** For how long the group has been seen since. */
  sinceS: number;
  /** For how long it had then been steady. Beating lifts the signals too, but by fits. */
  steadyS: number;
  /** For how long it has stood; infinite while it is the first of its kind. */
  stoodS: number;
}

const switchedOffS = 5;
const endless = Number.POSITIVE_INFINITY;

export function startRise(): Rise {
  return { group: null, sizeDb: 0, levelDbHz: 0, sinceS: endless, steadyS: 0, stoodS: endless };
}

function levelOf({ channels }: Group): number {
  return mean(channels.flatMap(({ index, cn0DbHz }) => (index < 0 ? [] : cn0DbHz)));
}

/**
 * The usual levels have meanwhile taken on the spoofer's pattern, so a rise can end with no loss of power, and a part of
 * it can stay `out` with the spoofer gone.
 */
function hasFallenBack(group: Group, { levelDbHz, sizeDb }: Rise, out: boolean): boolean {
  return levelOf(group) < levelDbHz - sizeDb / 3 && (!out || group.topDbHz < group.recentTopDbHz + passingDb / 2);
}

/** Whether a steady rise has just ended at once. `calmS` is the time since the signals last swung. */
export function hasReturned(rise: Rise, now: Residual, groups: Group[], stepS: number, calmS: number): boolean {
  const recent = rise.sinceS < switchedOffS;
  const risen = recent ? groups.find((group) => nameOf(group) === rise.group) : undefined;
  // Signals that are lost for a moment may come back as strong.
  if (now.count === 0 || risen?.compared === 0) return false;
  rise.sinceS += stepS;
  const out = now.value > gateSigmas * now.spread;
  if (risen && rise.steadyS > 3 * switchedOffS && now.value < 0.3 * rise.sizeDb && hasFallenBack(risen, rise, out)) {
    Object.assign(rise, { group: null, stoodS: endless });
    return true;
  }
  if (out) {
    rise.sizeDb = Math.max(now.value, recent ? 0.99 * rise.sizeDb : 0);
    rise.stoodS += stepS;
    if (now.value > 0.7 * rise.sizeDb) {
      rise.group = now.subject;
      rise.levelDbHz = levelOf(groups.find((group) => nameOf(group) === now.subject) as Group);
      rise.sinceS = 0;
      rise.steadyS = Math.min(calmS, rise.stoodS);
    }
  } else if (!recent && rise.group !== null && now.value < rise.sizeDb / 2) rise.stoodS = 0;
  return false;
}

/** What the weaker of a false and a true signal is at least below the other, if the change is to show. */
const leastDropDb = 0.6;

/** Adds `cn0-drop`, if two satellites have lost power or lock at once. */
export function addDrop(groups: Group[], frame: Frame): void {
  let first: string | null = null;
  let drops = false;
  for (const { channels } of groups) {
    for (const channel of channels) {
      const { satellite, index, cn0DbHz, recentDbHz } = channel;
      const nowDbHz = index < 0 ? 0 : cn0DbHz;
      channel.recentDbHz = index < 0 || recentDbHz === 0 ? nowDbHz : (recentDbHz + nowDbHz) / 2;
      if (recentDbHz - nowDbHz < gateSigmas * leastDropDb) continue;
      if (recentDbHz - nowDbHz < gateSigmas * spreadOf(channel.usual, leastDropDb)) continue;
      first ??= satellite;
      drops ||= satellite !== first;
    }
  }
  if (drops) addResidual(frame, 'cn0-drop', 1, 1);
}
