import type { Frame, Signal } from '../../domain/records.ts';
import { bandOf, wavelengthM } from '../../domain/signals.ts';
import { smoothing } from '../../domain/statistics.ts';
import { rowIntervalS } from '../feature-set.ts';
import { departure, maxFrozenS, newUsual, type Usual } from '../usual.ts';
import { type Channels, channelOf, clearChannel, field, recentChannels, startChannels } from './channels.ts';
import { newRangingCommon, type RangingCommon } from './ranging.ts';

/** The signals of one constellation and code, which one transmitter would forge together. */
export interface Group {
  name: string;
  /** An open signal of a global constellation on L1. These arrive at about the same power. */
  open: boolean;
  forgeable: boolean;
  size: number;
  medianDbHz: number;
  /** The mean distance from the median. */
  spreadDb: number;
  quartileRangeDb: number;
  /** How much narrower the spread is than usual, as a logarithm. */
  narrowing: number;
  usualSpread: Usual;
  /** The mean of its signals against their own past. */
  riseDb: number;
  /** How far it lies above the weakest other constellation, beyond the spreads of both. */
  leadDb: number;
  /** The smoothed C/N0 of the first `size` signals, in order. */
  levels: number[];
}

/** What a receiver tracks, once a second. */
export interface Sky {
  timeS: number;
  stepS: number;
  channels: Channels;
  groups: Group[];
  /** The indices of the frame's tracked signals; the first `count` hold. */
  tracked: number[];
  count: number;
  usualCount: Usual;
  /** The logarithm of the usual number of signals over the present one. */
  loss: number;
  riseDb: number;
  frozenS: number;
  common: RangingCommon;
}

/** Four signals can carry a fix, but it takes five before their being equal says anything. */
export const fewestInGroup = 5;
const levelS = 3;
const baselineS = 60;
const suspectDb = 2;
/** After this, a satellite has moved too far for its old level to count. */
const forgetS = 600;

export function startSky(): Sky {
  return {
    timeS: -1,
    stepS: 1,
    channels: startChannels(),
    groups: [],
    tracked: [],
    count: 0,
    usualCount: newUsual(),
    loss: 0,
    riseDb: 0,
    frozenS: 0,
    common: newRangingCommon(),
  };
}

function openChannel(sky: Sky, at: number, signal: Signal, cn0DbHz: number): void {
  const name = signal.satellite[0] + signal.code;
  let group = sky.groups.findIndex((known) => known.name === name);
  if (group < 0) {
    const measures = { size: 0, medianDbHz: 0, spreadDb: 0, quartileRangeDb: 0, narrowing: 0, riseDb: 0, leadDb: 0 };
    const open = 'GERC'.includes(name[0]) && bandOf(signal) === 'L1' && name !== 'G1W';
    const forgeable = open && 'GE'.includes(name[0]);
    group = sky.groups.push({ name, open, forgeable, ...measures, usualSpread: newUsual(), levels: [] }) - 1;
  }
  const { values } = sky.channels;
  clearChannel(sky.channels, at);
  values[at + field.group] = group;
  values[at + field.baselineDbHz] = cn0DbHz;
  values[at + field.wavelengthM] = wavelengthM(signal) ?? Number.NaN;
}

function insertLevel(group: Group, levelDbHz: number): void {
  const { levels } = group;
  let place = group.size++;
  for (; place > 0 && levels[place - 1] > levelDbHz; place--) levels[place] = levels[place - 1];
  levels[place] = levelDbHz;
}

function summarize(group: Group, stepS: number): void {
  const { levels, size } = group;
  group.medianDbHz = (levels[(size - 1) >> 1] + levels[size >> 1]) / 2;
  group.quartileRangeDb = levels[size - 1 - (size >> 2)] - levels[size >> 2];
  let distanceDb = 0;
  for (let index = 0; index < size; index++) distanceDb += Math.abs(levels[index] - group.medianDbHz);
  group.spreadDb = distanceDb / size;
  group.riseDb /= size;
  group.narrowing = size < fewestInGroup ? 0 : -departure(group.usualSpread, Math.log(1 + group.spreadDb), stepS, 0.1);
}

/** Spoofers forge the open signals of GPS and Galileo on L1, and drown the constellations that they do not forge. */
function leadOf(group: Group, groups: Group[]): number {
  if (!group.forgeable || group.size < fewestInGroup) return 0;
  let leadDb = 0;
  for (const { open, size, name, medianDbHz, spreadDb } of groups) {
    if (!open || size < 3 || name[0] === 'G') continue;
    leadDb = Math.max(leadDb, group.medianDbHz - group.spreadDb - (medianDbHz + spreadDb));
  }
  return leadDb;
}

/** Takes in the frame's C/N0. False when it is too soon for the next row, or nothing is tracked. */
export function watchSky(sky: Sky, { epoch, slots, timeS, intervalS }: Frame): boolean {
  if (epoch === null || epoch.signals.length === 0 || timeS - sky.timeS < rowIntervalS) return false;
  const lastS = sky.timeS;
  sky.stepS = Math.min(timeS - lastS, 5 * Math.max(1, intervalS));
  sky.timeS = timeS;
  const { channels, groups, stepS } = sky;
  const { values } = channels;
  const unbroken = stepS === timeS - lastS;
  const levelWeight = smoothing(stepS, levelS);
  const baselineWeight = sky.frozenS > 0 && sky.frozenS <= maxFrozenS ? 0 : smoothing(stepS, baselineS);
  for (const group of groups) group.size = group.riseDb = 0;
  let count = 0;
  let riseDb = 0;
  for (let index = 0; index < slots.length; index++) {
    const signal = epoch.signals[index];
    const { cn0DbHz } = signal;
    if (cn0DbHz === null || cn0DbHz <= 0) continue;
    const at = channelOf(channels, slots[index]);
    if (!(timeS - values[at + field.seenAtS] <= forgetS)) openChannel(sky, at, signal, cn0DbHz);
    const locked = unbroken && values[at + field.seenAtS] === lastS;
    if (!locked) values[at + field.lockedAtS] = timeS;
    const lastDbHz = locked ? values[at + field.levelDbHz] : cn0DbHz;
    const levelDbHz = lastDbHz + levelWeight * (cn0DbHz - lastDbHz);
    values[at + field.seenAtS] = timeS;
    values[at + field.levelDbHz] = levelDbHz;
    values[at + field.baselineDbHz] += baselineWeight * (levelDbHz - values[at + field.baselineDbHz]);
    const ownRiseDb = levelDbHz - values[at + field.baselineDbHz];
    const group = groups[values[at + field.group]];
    insertLevel(group, levelDbHz);
    group.riseDb += ownRiseDb;
    riseDb += ownRiseDb;
    sky.tracked[count++] = index;
  }
  sky.count = count;
  if (count === 0) return false;
  for (const group of groups) if (group.size > 0) summarize(group, stepS);
  for (const group of groups) if (group.size > 0) group.leadDb = leadOf(group, groups);
  sky.riseDb = riseDb / count;
  sky.frozenS = Math.abs(sky.riseDb) > suspectDb ? sky.frozenS + stepS : 0;
  if (!epoch.signalsPartial) sky.loss = -departure(sky.usualCount, Math.log(count), stepS, 0.06);
  if (Math.floor(timeS / forgetS) !== Math.floor(lastS / forgetS))
    sky.channels = recentChannels(channels, timeS, forgetS);
  return true;
}
