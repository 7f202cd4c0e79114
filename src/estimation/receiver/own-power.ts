// Each signal's C/N0 against its own past, less what its group shares.
import { lengthOf } from '../../domain/geodesy.ts';
import type { Frame, SignalResiduals } from '../../domain/records.ts';
import { clamp, median, quantile, smoothing } from '../../domain/statistics.ts';
import { adopt, type Baseline, baselineModel, learn, spreadOf } from '../baseline.ts';
import { addResidual } from '../estimator.ts';
import { gateSigmas } from '../sequential-test.ts';
import { type Channel, type Group, nameOf } from './groups.ts';

/** A satellite's power follows its elevation and multipath within seconds. The floor is a C/N0 estimator's noise. */
const own = baselineModel({ memoryS: 20, floor: 0.35, adoptS: 40, scatterMemory: 4 });
/** Levels that were learned anew before the verdict on a change would make it look even. */
const pending = baselineModel({ ...own, adoptS: 150 });
/** Weaker signals come and go by themselves. */
const steadyFromDbHz = 24;
/** Receivers let go of signals somewhere below this. */
const lossBelowDbHz = 29;
/** How fast a satellite that sets can lose power. */
const settingDbps = 0.005;
/** Multipath takes less than this from a signal for long. */
const shadowDb = 5;
const swingS = 3;
/** No single reading counts for more spreads than this. */
const mostSigmas = 8;
const values: number[] = [];

/** How far a band's signals differ in their change, summed. */
export interface Unevenness {
  missedDb: number;
  usualDb: number;
  /** The most that one signal stands above what its group's change leaves of it, beyond its own scatter. */
  sparedDb: number;
  signals: number;
  /** Those, and the weak ones that were lost. */
  known: number;
}

function isComparable({ usual }: Channel, { usualCommon }: Group): boolean {
  return usual.readings >= 3 && usual.mean + usualCommon.mean >= steadyFromDbHz;
}

/** Its usual level is that of a shadow, which may go at any time. */
function isShaded({ usual, bestDbHz }: Channel, { usualCommon }: Group): boolean {
  return usual.mean + usualCommon.mean < bestDbHz - shadowDb;
}

/** Finds the level that the group's signals share, and adds how far they differ from it to `uneven`. */
export function measureCommon(group: Group, uneven: Unevenness, lastAtS: number, partial: boolean): void {
  let [count, unshaded] = [0, 0];
  for (const channel of group.channels) {
    if (channel.index < 0 || !isComparable(channel, group)) continue;
    // The unshaded ones are kept in front.
    values[count] = values[unshaded] ?? 0;
    values[isShaded(channel, group) ? count : unshaded++] = channel.cn0DbHz - channel.usual.mean;
    count++;
  }
  group.compared = count;
  if (count === 0) return;
  if (unshaded >= Math.max(4, count / 3)) count = unshaded;
  const middleDb = median(values, count);
  let offDb = 0;
  for (let index = 0; index < count; index++) offDb += clamp(values[index] - middleDb, -1.5, 1.5) / count;
  group.commonDb = middleDb + offDb;
  for (const channel of group.channels) {
    const expectedDbHz = channel.usual.mean + group.commonDb;
    const lost = channel.index < 0;
    if (!isComparable(channel, group) || (lost && (partial || channel.seenAtS < lastAtS))) continue;
    uneven.known++;
    // A weak signal that is lost says nothing either way.
    if (lost && expectedDbHz < lossBelowDbHz) continue;
    uneven.missedDb += Math.min(Math.abs((lost ? 0 : channel.cn0DbHz) - expectedDbHz), 6);
    // A level that is not being learned goes stale.
    const usualDb = Math.sqrt(
      channel.usual.variance * Math.min(2, 1 + channel.usual.inhibitedS / own.memoryS) + 2 * own.floor * own.floor,
    );
    uneven.usualDb += usualDb;
    if (!lost) uneven.sparedDb = Math.max(uneven.sparedDb, channel.cn0DbHz - expectedDbHz - 2 * usualDb);
    uneven.signals++;
  }
}

/** An innocent cause of a change of power, after which levels are learned anew. */
export type Change = 'antenna' | 'obstacle' | 'recovery' | 'flex' | null;

/** Flex power moves the open signal of some generations of GPS by up to this much, all the same way. */
const flexDb = 2.5;

/** Whether some of the group's signals have moved by as much as flex power does, and the others not at all. */
export function isFlexPower(group: Group): boolean {
  if (group.system !== 'G' || group.band !== 'L1') return false;
  let [still, moved, sumDb, sumSizeDb, mostDb] = [0, 0, 0, 0, 0];
  for (const channel of group.channels) {
    if (channel.index < 0 || channel.usual.variance > 1 || !isComparable(channel, group)) continue;
    const changeDb = channel.cn0DbHz - channel.usual.mean - group.usualCommon.mean;
    if (Math.abs(changeDb) < flexDb / 2) still++;
    else
      [moved, sumDb, sumSizeDb, mostDb] = [
        moved + 1,
        sumDb + changeDb,
        sumSizeDb + Math.abs(changeDb),
        Math.max(mostDb, Math.abs(changeDb)),
      ];
  }
  return (
    still >= 1 && moved >= 3 && Math.abs(sumDb) === sumSizeDb && sumSizeDb / moved < flexDb + 0.4 && mostDb < flexDb + 2
  );
}

function squareOf(sigmas: number): number {
  const counted = clamp(sigmas, 0, mostSigmas);
  return counted * counted;
}

/** The mean of what steady signals lack of their best. Beating that takes much gives much, so smaller rises are not its doing. */
function shadeDb({ channels, compared }: Group): number {
  let sumDb = 0;
  for (const { index, cn0DbHz, bestDbHz, usual } of channels)
    if (index >= 0 && usual.variance < 1) sumDb += Math.max(0, bestDbHz - cn0DbHz - flexDb);
  return sumDb / (compared || 1);
}

/** Lets each channel learn, and writes its residual. */
export function followChannels(
  group: Group,
  out: SignalResiduals,
  stepS: number,
  inhibit: boolean,
  change: Change,
): void {
  const shiftDb = group.commonDb - group.usualCommon.mean;
  const share = smoothing(stepS, Math.max(swingS, stepS));
  const marginDb = Math.min(flexDb, shadeDb(group) / 3);
  for (const channel of group.channels) {
    const { index, usual } = channel;
    if (index < 0) {
      channel.rises = channel.falls = 0;
      continue;
    }
    const valueDb = channel.cn0DbHz - group.commonDb;
    if (change !== null && Math.abs(valueDb - usual.mean) > 2 * spreadOf(usual, own.floor)) adopt(usual, valueDb);
    if (change === 'antenna') channel.bestDbHz = 0;
    if (change === 'antenna' || change === 'recovery') channel.rises = channel.falls = 0;
    const ownDb = spreadOf(usual, own.floor);
    if (usual.readings > 5) group.scatterDb += (ownDb - group.scatterDb) / 1000;
    const spreadDb = usual.readings < 100 ? Math.max(ownDb, group.scatterDb) : ownDb;
    const residualDb = learn(usual, valueDb, stepS, inhibit ? pending : own, inhibit && usual.readings >= 3);
    const usualDbHz = usual.mean + group.usualCommon.mean;
    channel.bestDbHz = Math.max(usualDbHz, usual.readings < 5 ? 0 : channel.bestDbHz - settingDbps * stepS);
    // Scatter alone keeps the best level about a spread above the usual one.
    const aboveDb = channel.cn0DbHz - Math.max(0, shiftDb) - Math.max(usualDbHz, channel.bestDbHz - spreadDb);
    // A level that waits for the verdict on its band goes stale, one way or the other.
    const staleDb = inhibit ? spreadDb * Math.sqrt(Math.max(1, usual.inhibitedS / own.adoptS)) : spreadDb;
    channel.rises += share * (squareOf((aboveDb - marginDb) / staleDb) - channel.rises);
    channel.falls += share * (squareOf(-residualDb / staleDb) - channel.falls);
    out.values[index] = residualDb + shiftDb;
    out.spreads[index] = Math.min(spreadDb, mostSigmas);
  }
}

/** Fewer signals swing together by chance, and these do so more often than many. */
const fewestSwinging = 5;
/** What the middle signal's swing, in spreads, scatters by. */
export const swingSpread = 0.52;

function swingOf(group: Group, share: number, of: (channel: Channel) => number): number {
  let count = 0;
  for (const channel of group.channels) {
    if (channel.index >= 0 && channel.usual.readings >= 15 && isComparable(channel, group))
      values[count++] = of(channel);
  }
  return count < fewestSwinging ? Number.NaN : Math.sqrt(quantile(values, share, count)) / (1 + 10 / count ** 2);
}

const both = ({ rises, falls }: Channel): number => rises + falls;
const upward = ({ rises }: Channel): number => rises;

/** Adds `cn0-swing`: most signals of a group swing both ways, each in its own rhythm. An obstacle only takes power. */
export function addSwing(groups: Group[], frame: Frame): number {
  let worst: Group | null = null;
  let worstSwing = -1;
  for (const group of groups) {
    const swing = swingOf(group, 0.4, both);
    if (!(swing > worstSwing)) continue;
    const shown = swing < 1 ? swing : Math.min(swing, swingOf(group, 0.8, upward));
    if (shown > worstSwing) [worst, worstSwing] = [group, shown];
  }
  if (worst === null) return 0;
  const residual = addResidual(frame, 'cn0-swing', worstSwing, swingSpread);
  residual.subject = nameOf(worst);
  return worstSwing / swingSpread;
}

/** A satellite this far below the strongest may have been behind an obstacle since before the first record. */
const shadedDb = 9;
/** Flex power and multipath lift single signals by up to 2 dB. */
const liftDb = 0.5;

/** Adds `cn0-few`, in spreads: the rise that three satellites show against the rest. */
export function addFew(groups: Group[], frame: Frame): void {
  const risen: [satellite: string, sigmas: number, usual: Baseline][] = [];
  let compared = 0;
  for (const group of groups) {
    compared += group.compared;
    for (const { satellite, usual, rises, falls } of group.channels) {
      if (rises < 2 || usual.readings < 10 || usual.mean + group.usualCommon.mean < group.recentTopDbHz - shadedDb)
        continue;
      const spreadDb = spreadOf(usual, own.floor);
      // Scintillation takes more power than it gives.
      const sigmas = ((Math.sqrt(rises) - Math.sqrt(falls) / 2) * spreadDb) / lengthOf(spreadDb, liftDb);
      risen.push([satellite, sigmas, usual]);
    }
  }
  if (compared < fewestSwinging) return;
  risen.sort((one, other) => other[1] - one[1]);
  const three = risen.filter(([name], place) => risen.findIndex(([other]) => other === name) === place).slice(0, 3);
  const residual = addResidual(frame, 'cn0-few', three[2]?.[1] ?? 0, 1);
  if (three.length === 3) residual.subject = three.map(([name]) => name).join(', ');
  // One satellite's rise soon becomes its usual level, but not one that three show plainly.
  if (residual.value > gateSigmas + 1) for (const [, , usual] of risen) usual.inhibitedS = 0;
}
