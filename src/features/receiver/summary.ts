// The tracked signals' levels and residuals, summed up by constellation and code.
import type { Frame, Signal, SignalResiduals } from '../../domain/records.ts';
import { bandOf } from '../../domain/signals.ts';
import { smoothing } from '../../domain/statistics.ts';
import { type Baseline, baselineModel, learn, startBaseline } from '../../estimation/baseline.ts';
import { readSigns, type Signs, startSigns } from '../signs.ts';

/** The signals that one transmitter would forge together. Open signals on L1 arrive at about the same power. */
export type Group = { name: string; open: boolean; levels: number[]; usualSpread: Baseline } & typeof unmeasured;
/** `narrowing` is the logarithm of the usual spread over the present one, and `leadDb` is over the weakest other system. */
const unmeasured = { medianDbHz: 0, spreadDb: 0, quartileRangeDb: 0, narrowing: 0, riseDb: 0, swing: 0, leadDb: 0 };

/** `index` is its place among the frame's signals. */
export type Channel = Record<'group' | 'index' | 'levelDbHz' | 'seenAtS' | 'lockedAtS', number>;

export interface Summary extends Signs {
  timeS: number;
  /** By slot. */
  channels: Channel[];
  groups: Group[];
  usualCount: Baseline;
  /** The logarithm of the usual number of signals over the present one. */
  loss: number;
  /** When it was last read, and when the signals last came back from an outage. */
  readAtS: number;
  regainedAtS: number;
}

/** Four signals can carry a fix, but it takes five before their being equal says anything. */
const fewestInGroup = 5;
/** While every residual is within this many spreads, rows are this far apart. */
const calm = { sigmas: 1.7, restS: 4.5, afterS: 10 };
const usual = baselineModel({ memoryS: 90, floor: 0.08, adoptS: 300 });
const levelS = 3;

export function startSummary(): Summary {
  const times = { timeS: Number.NEGATIVE_INFINITY, readAtS: Number.NEGATIVE_INFINITY, regainedAtS: 0 };
  return { ...startSigns(), ...times, channels: [], groups: [], usualCount: startBaseline(), loss: 0 };
}

/** 0 where a signal has none. */
export const residualAt = (of: SignalResiduals | null, index: number): number => of?.values[index] || 0;
export const sigmasAt = (of: SignalResiduals | null, index: number): number =>
  (of && of.values[index] / of.spreads[index]) || 0;

function newChannel({ groups }: Summary, signal: Signal): Channel {
  const name = signal.satellite[0] + signal.code;
  const open = 'GERC'.includes(name[0]) && bandOf(signal) === 'L1' && name !== 'G1W';
  const known = groups.findIndex((group) => group.name === name);
  const group =
    known >= 0 ? known : groups.push({ name, open, levels: [], usualSpread: startBaseline(), ...unmeasured }) - 1;
  return { group, index: 0, levelDbHz: 0, seenAtS: Number.NaN, lockedAtS: 0 };
}

function measure(group: Group, stepS: number): void {
  const { levels } = group;
  const size = levels.length;
  group.medianDbHz = (levels[(size - 1) >> 1] + levels[size >> 1]) / 2;
  group.quartileRangeDb = levels[size - 1 - (size >> 2)] - levels[size >> 2];
  for (const level of levels) group.spreadDb += Math.abs(level - group.medianDbHz) / size;
  group.riseDb /= size;
  group.swing /= size;
  group.narrowing = size < fewestInGroup ? 0 : -learn(group.usualSpread, Math.log(1 + group.spreadDb), stepS, usual);
}

/** Spoofers forge the open signals of GPS and Galileo on L1, and drown the constellations that they do not forge. */
function leadOf(group: Group, groups: Group[]): number {
  let leadDb = 0;
  if (!group.open || !'GE'.includes(group.name[0]) || group.levels.length < fewestInGroup) return leadDb;
  for (const { open, levels, name, medianDbHz, spreadDb } of groups) {
    if (open && levels.length >= 3 && name[0] !== 'G')
      leadDb = Math.max(leadDb, group.medianDbHz - group.spreadDb - medianDbHz - spreadDb);
  }
  return leadDb;
}

/** Gives the tracked channels; none while all is calm and no row is due, and null for a frame without residuals of C/N0. */
export function summarize(summary: Summary, frame: Frame): Channel[] | null {
  const { epoch, slots, timeS, cn0Db, intervalS } = frame;
  readSigns(summary, frame);
  if (epoch === null || cn0Db === null) return null;
  if (timeS - summary.readAtS > 5 * Math.max(1, intervalS)) summary.regainedAtS = timeS;
  summary.readAtS = timeS;
  const { channels, groups } = summary;
  const tracked: Channel[] = [];
  const rests = Math.max(summary.jamming, summary.capture, summary.pattern) < calm.sigmas;
  if (rests && timeS - summary.timeS < calm.restS && timeS - summary.regainedAtS > calm.afterS) return tracked;
  const stepS = Math.min(timeS - summary.timeS, 5 * Math.max(1, intervalS));
  for (const group of groups) group.levels.length = group.riseDb = group.swing = group.spreadDb = 0;
  for (let index = 0; index < slots.length; index++) {
    const { cn0DbHz } = epoch.signals[index];
    if (!cn0DbHz) continue;
    channels[slots[index]] ??= newChannel(summary, epoch.signals[index]);
    const channel = channels[slots[index]];
    if (channel.seenAtS !== summary.timeS || summary.regainedAtS === timeS) channel.lockedAtS = timeS;
    channel.levelDbHz += (channel.lockedAtS === timeS ? 1 : smoothing(stepS, levelS)) * (cn0DbHz - channel.levelDbHz);
    channel.index = index;
    channel.seenAtS = timeS;
    const group = groups[channel.group];
    let place = group.levels.length;
    for (; place > 0 && group.levels[place - 1] > channel.levelDbHz; place--)
      group.levels[place] = group.levels[place - 1];
    group.levels[place] = channel.levelDbHz;
    group.riseDb += residualAt(cn0Db, index);
    group.swing += Math.abs(sigmasAt(cn0Db, index));
    tracked.push(channel);
  }
  summary.timeS = timeS;
  for (const group of groups) if (group.levels.length > 0) measure(group, stepS);
  for (const group of groups) group.leadDb = leadOf(group, groups);
  if (!epoch.signalsPartial) summary.loss = -learn(summary.usualCount, Math.log(tracked.length), stepS, usual);
  return tracked;
}
