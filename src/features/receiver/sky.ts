import type { Frame, Signal } from '../../domain/records.ts';
import { bandOf, wavelengthM } from '../../domain/signals.ts';
import { smoothing } from '../../domain/statistics.ts';
import { rowIntervalS } from '../feature-set.ts';
import { departure, maxFrozenS, newUsual, type Usual } from '../usual.ts';
import { newRanging, newRangingCommon, type Ranging, type RangingCommon } from './ranging.ts';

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

export interface Channel {
  group: number;
  seenAtS: number;
  lockedAtS: number;
  levelDbHz: number;
  baselineDbHz: number;
  ranging: Ranging;
}

/** What a receiver tracks, once a second. */
export interface Sky {
  timeS: number;
  stepS: number;
  /** By slot. */
  channels: (Channel | undefined)[];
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
    channels: [],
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

function openChannel(sky: Sky, signal: Signal, cn0DbHz: number): Channel {
  const name = signal.satellite[0] + signal.code;
  let group = sky.groups.findIndex((known) => known.name === name);
  if (group < 0) {
    const measures = { size: 0, medianDbHz: 0, spreadDb: 0, quartileRangeDb: 0, narrowing: 0, riseDb: 0, leadDb: 0 };
    const open = 'GERC'.includes(name[0]) && bandOf(signal) === 'L1' && name !== 'G1W';
    const forgeable = open && 'GE'.includes(name[0]);
    group = sky.groups.push({ name, open, forgeable, ...measures, usualSpread: newUsual(), levels: [] }) - 1;
  }
  const ranging = newRanging(wavelengthM(signal) ?? Number.NaN);
  return { group, seenAtS: -forgetS, lockedAtS: sky.timeS, levelDbHz: cn0DbHz, baselineDbHz: cn0DbHz, ranging };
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
    let channel = channels[slots[index]];
    if (channel === undefined || timeS - channel.seenAtS > forgetS) {
      channel = openChannel(sky, signal, cn0DbHz);
      channels[slots[index]] = channel;
    }
    if (unbroken && channel.seenAtS === lastS) channel.levelDbHz += levelWeight * (cn0DbHz - channel.levelDbHz);
    else {
      channel.levelDbHz = cn0DbHz;
      channel.lockedAtS = timeS;
    }
    channel.seenAtS = timeS;
    channel.baselineDbHz += baselineWeight * (channel.levelDbHz - channel.baselineDbHz);
    insertLevel(groups[channel.group], channel.levelDbHz);
    groups[channel.group].riseDb += channel.levelDbHz - channel.baselineDbHz;
    riseDb += channel.levelDbHz - channel.baselineDbHz;
    sky.tracked[count++] = index;
  }
  sky.count = count;
  if (count === 0) return false;
  for (const group of groups) if (group.size > 0) summarize(group, stepS);
  for (const group of groups) if (group.size > 0) group.leadDb = leadOf(group, groups);
  sky.riseDb = riseDb / count;
  sky.frozenS = Math.abs(sky.riseDb) > suspectDb ? sky.frozenS + stepS : 0;
  if (!epoch.signalsPartial) sky.loss = -departure(sky.usualCount, Math.log(count), stepS, 0.06);
  if (Math.floor(timeS / forgetS) !== Math.floor(lastS / forgetS)) {
    sky.channels = Array.from(channels, (channel) =>
      channel && timeS - channel.seenAtS <= forgetS ? channel : undefined,
    );
  }
  return true;
}
