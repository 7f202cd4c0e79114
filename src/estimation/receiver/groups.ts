import type { Signal } from '../../domain/records.ts';
import { type Band, bandOf, constellationNames } from '../../domain/signals.ts';
import { type Baseline, startBaseline } from '../baseline.ts';

export const bands: readonly Band[] = ['L1', 'L2', 'L5', 'E6'];
/** The global systems. Regional and augmentation satellites are too few to compare. */
const systems = 'GECR';

/** Below this a value may be a weak signal, or only the noise that a receiver finds while it searches. */
export const trackedFromDbHz = 20;
const readableFromDbHz = 14;
/** After this, a satellite has moved too far for its old level to count. */
const forgetS = 300;
/** While the others go on, it is not needed for that long. */
const staleS = 60;

/** The power of one satellite in one group. */
export interface Channel {
  satellite: string;
  slot: number;
  /** Among the epoch's signals; -1 while it is not tracked. */
  index: number;
  cn0DbHz: number;
  /** Over the last few readings; 0 while it is not tracked. */
  recentDbHz: number;
  seenAtS: number;
  /** Of its C/N0 less the group's common level. */
  usual: Baseline;
  /** The highest that its usual level has lately been, to which it may return from behind an obstacle. */
  bestDbHz: number;
  /** The recent mean squares of its own rises and falls, in spreads. */
  rises: number;
  falls: number;
}

/** One system in one band: signals that a jammer costs the same, and that one transmitter forges together. */
export interface Group {
  band: Band;
  system: string;
  channels: Channel[];
  /** Satellites that are tracked, and those that the feed names at all. */
  tracked: number;
  listed: number;
  trackedAtS: number;
  /** What its signals usually scatter by, which a young channel has not shown yet. */
  scatterDb: number;
  /** The mean of its three strongest, which neither weak signals nor their loss move. */
  topDbHz: number;
  /** The top over minutes and over hours, and the highest that it has been for minutes. */
  recentTopDbHz: number;
  usualTop: Baseline;
  bestTopDbHz: number;
  /** The recent top before the last outage. */
  formerTopDbHz: number;
  /** The sum of the changes that its signals share, and the signals that gave the last of them. */
  commonDb: number;
  compared: number;
  usualCommon: Baseline;
  /** The highest that this usual level has lately been. */
  bestCommonDb: number;
}

export interface Groups {
  groups: Group[];
  /** By slot, the place in `groups`, or -1. */
  places: number[];
}

export function nameOf({ system, band }: Group): string {
  return `${constellationNames[system]} ${band}`;
}

/** Of its strongest signals, against their last hours. */
export function changeOf({ topDbHz, usualTop }: Group): number {
  return topDbHz - usualTop.mean;
}

export function startGroup(band: Band, system: string): Group {
  return {
    band,
    system,
    channels: [],
    tracked: 0,
    listed: 0,
    trackedAtS: 0,
    scatterDb: 0,
    topDbHz: 0,
    recentTopDbHz: 0,
    usualTop: startBaseline(),
    bestTopDbHz: 0,
    formerTopDbHz: 0,
    commonDb: 0,
    compared: 0,
    usualCommon: startBaseline(),
    bestCommonDb: 0,
  };
}

/** GPS moves the power of these codes on many satellites at once (flex power). */
export function isMilitary({ satellite, code }: Signal): boolean {
  return satellite[0] === 'G' && code.length > 1 && 'DMPWYZ'.includes(code[1]);
}

function placeOf(groups: Group[], signal: Signal): number {
  const system = signal.satellite[0];
  if (!systems.includes(system) || isMilitary(signal)) return -1;
  const band = bandOf(signal);
  const place = groups.findIndex((group) => group.band === band && group.system === system);

  return place >= 0 ? place : groups.push(startGroup(band, system)) - 1;
}

function channelOf({ channels }: Group, { satellite }: Signal, slot: number): Channel {
  for (const channel of channels) if (channel.satellite === satellite) return channel;
  const usual = startBaseline();

  channels.push({
    satellite,
    slot,
    index: -1,
    cn0DbHz: 0,
    recentDbHz: 0,
    seenAtS: 0,
    usual,
    bestDbHz: 0,
    rises: 0,
    falls: 0,
  });
  return channels[channels.length - 1];
}

function rank(group: Group, timeS: number): void {
  let [first, second, third] = [trackedFromDbHz, trackedFromDbHz, trackedFromDbHz];
  let stale = false;
  for (const { index, cn0DbHz, seenAtS } of group.channels) {
    stale ||= timeS - seenAtS > forgetS;
    if (index < 0 || cn0DbHz < trackedFromDbHz) continue;
    group.tracked++;
    third = Math.max(third, Math.min(second, cn0DbHz));
    second = Math.max(second, Math.min(first, cn0DbHz));
    first = Math.max(first, cn0DbHz);
  }
  if (group.tracked >= 4) group.trackedAtS = timeS;
  group.topDbHz = (first + second + third) / 3;
  if (stale) group.channels = group.channels.filter(({ seenAtS }) => timeS - seenAtS <= forgetS);
}

const bySlot: (Channel | undefined)[] = [];

/** Sorts an epoch's signals into their channels, one code per satellite. */
export function readGroups({ groups, places }: Groups, signals: Signal[], slots: number[], timeS: number): void {
  for (const slot of slots) bySlot[slot] = undefined;
  for (const group of groups) {
    group.tracked = group.listed = 0;
    for (const channel of group.channels) {
      channel.index = -1;
      bySlot[channel.slot] = channel;
    }
  }
  for (let index = 0; index < signals.length; index++) {
    const signal = signals[index];
    places[slots[index]] ??= placeOf(groups, signal);
    if (places[slots[index]] < 0) continue;
    const group = groups[places[slots[index]]];
    group.listed++;
    if (signal.cn0DbHz === null || signal.cn0DbHz < readableFromDbHz) continue;
    const channel = bySlot[slots[index]] ?? channelOf(group, signal, slots[index]);
    if (channel.slot !== slots[index]) continue;
    if (timeS - channel.seenAtS > forgetS || group.trackedAtS - channel.seenAtS > staleS)
      channel.usual = startBaseline();
    channel.index = index;
    channel.cn0DbHz = signal.cn0DbHz;
    channel.seenAtS = timeS;
  }
  for (const group of groups) rank(group, timeS);
}
