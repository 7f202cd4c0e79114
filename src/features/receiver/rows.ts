import { speedOfLightMps } from '../../domain/geodesy.ts';
import type { Frame, Signal } from '../../domain/records.ts';
import { clamp, mean, quantile } from '../../domain/statistics.ts';
import { shortReadings } from '../../estimation/horizons.ts';
import { power } from '../../estimation/receiver/power.ts';
import { ranges } from '../../estimation/receiver/ranges.ts';
import { compress, type FeatureSet } from '../feature-set.ts';
import { signNames } from '../signs.ts';
import { type Channel, type Group, residualAt, type Summary, sigmasAt, startSummary, summarize } from './summary.ts';

/** What a row is made from. `fromDb` holds each tracked signal's residual of C/N0. */
type Subject = { summary: Summary; frame: Frame; fromDb: number[]; group: Group; channel: Channel; signal: Signal };
type Columns = Record<string, (subject: Subject) => number>;

const magnitude = (value: number | null, unit: number): number => compress(Math.abs(value ?? 0) / unit, 10);
function sign(name: string, field: 'size' | 'sigmas' | 'lasting', factor = 1, limit = 30): Columns[string] {
  const place = signNames.indexOf(name);
  return ({ summary }) => compress(factor * summary[field][place], limit);
}
/** Against that of the signal's C/N0, which takes the antenna and the elevation out of it. */
const varianceLevel = (variance: number | null, at45DbHz: number, { levelDbHz }: Channel): number =>
  variance ? clamp(Math.log10(variance / at45DbHz) + (levelDbHz - 45) / 10, -1.5, 1.5) : 0;

const ofGroup: Columns = {
  'group-cn0': ({ group }) => clamp(group.medianDbHz, 25, 52),
  'group-spread': ({ group }) => compress(group.spreadDb, 6),
  'group-quartile-range': ({ group }) => compress(group.quartileRangeDb, 10),
  'group-size': ({ group }) => Math.log(Math.min(group.levels.length, 12)),
  'group-narrowing': ({ group }) => clamp(group.narrowing, 0, 1.5),
  'group-rise': ({ group }) => compress(Math.max(0, group.riseDb), 12),
  'group-lead': ({ group }) => clamp(group.leadDb, 2, 14),
  'signals-lost': ({ summary }) => clamp(summary.loss, 0, 1),
};
const ofPower: Columns = {
  'cn0-over-group': ({ group, channel }) => clamp(channel.levelDbHz - group.medianDbHz, -10, 10),
  'cn0-rise': ({ frame, channel }) => clamp(residualAt(frame.cn0Db, channel.index), -10, 15),
};
const ofClock: Columns = {
  'common-code-drift': sign('code-carrier', 'sigmas', 3),
  'common-doppler-drift': sign('oscillator', 'sigmas', 3),
};
/** The residuals of a range are sums over the last readings. */
const ofRange: Columns = {
  'lock-time': ({ signal, channel, frame }) => Math.min(signal.lockTimeS ?? frame.timeS - channel.lockedAtS, 20),
  'code-step': ({ frame, channel }) => magnitude(residualAt(frame.codeM, channel.index), shortReadings / 2),
  'doppler-step': ({ frame, channel }) => magnitude(residualAt(frame.carrierM, channel.index), shortReadings * 2),
  'carrier-slip': ({ frame, channel }) => magnitude(sigmasAt(frame.carrierM, channel.index), shortReadings),
};
/** With these, each of the C-SVM paper's 11 inputs is there, as a rate or residual where it was absolute. */
const ofSeptentrio: Columns = {
  'multipath-correction': ({ signal }) => magnitude(signal.multipathCorrectionM, 0.5),
  'code-variance': ({ signal, channel }) => varianceLevel(signal.codeVarianceM2, 0.04, channel),
  'carrier-variance': ({ signal, channel }) => varianceLevel(signal.carrierVarianceCycles2, 1e-5, channel),
  'carrier-multipath-correction': ({ signal }) => magnitude(signal.carrierMultipathCorrectionCycles, 0.02),
  'clock-bias-slip': sign('code-carrier', 'size', speedOfLightMps / shortReadings, 10),
  'clock-drift-change': sign('oscillator', 'sigmas', 3),
};
const ofBand: Columns = {
  'common-rise': ({ fromDb }) => compress(mean(fromDb), 12),
  'gain-drop': sign('band-power', 'size'),
};
const ofEpoch: Columns = {
  ...Object.fromEntries(signNames.map((name) => [`${name}-sigmas`, sign(name, 'sigmas')])),
  ...Object.fromEntries(signNames.map((name) => [`${name}-lasting`, sign(name, 'lasting')])),
  'fall-db': sign('cn0-fall', 'size'),
  'rise-db': sign('cn0-rise', 'size'),
  'oscillator-m': sign('oscillator', 'size', speedOfLightMps / 10),
  'code-carrier-m': sign('code-carrier', 'size', speedOfLightMps / 5),
  'jamming-peak': ({ summary }) => compress(summary.jamming, 8),
  'capture-peak': ({ summary }) => compress(summary.capture, 8),
  unevenness: ({ fromDb }) => compress(quantile(fromDb, 0.85) - quantile(fromDb, 0.15), 15),
  'group-change': ({ group }) => compress(group.riseDb, 15),
  'group-swing': ({ group }) => compress(group.swing, 10),
  'since-outage': ({ summary, frame }) =>
    summary.regainedAtS > 5 ? Math.exp((summary.regainedAtS - frame.timeS) / 30) : 0,
  fixed: ({ frame }) => Number(frame.site.fixed),
  'slow-feed': ({ frame }) => Math.log(clamp(frame.intervalS, 1, 30)),
};
const ofSignal: Columns = {
  'cn0-sigmas': ({ frame, channel }) => compress(sigmasAt(frame.cn0Db, channel.index), 12),
  'carrier-sigmas': ({ frame, channel }) => magnitude(sigmasAt(frame.carrierM, channel.index), 1),
  'code-sigmas': ({ frame, channel }) => magnitude(sigmasAt(frame.codeM, channel.index), 1),
};

/** The signals that look most like one transmitter's: of a strong, even or changed group, or out by themselves. */
function mostSuspect(tracked: Channel[], groups: Group[], frame: Frame, count: number, perSwing: number): Channel[] {
  if (tracked.length <= count) return tracked;
  const ofGroups = groups.map(({ levels: { length }, medianDbHz, spreadDb, leadDb, swing }) => {
    const evenDb = medianDbHz - 6 * spreadDb + 3 * Math.max(0, leadDb - 6);
    return length < 5 ? length - 30 : evenDb + Math.min(length, 10) + perSwing * Math.min(swing, 5);
  });
  const suspicions = tracked.map(({ group, index }) => {
    const own = Math.abs(sigmasAt(frame.carrierM, index)) + Math.abs(sigmasAt(frame.codeM, index));
    return ofGroups[group] + (count > 1 ? Math.min(own, 8) ** 2 : 0);
  });
  const least = quantile(suspicions, (tracked.length - count - 0.5) / (tracked.length - 1));
  return tracked.filter((_, place) => suspicions[place] >= least).slice(0, count);
}

type Feed = [needs: string, has: (signal: Signal, frame: Frame) => boolean];
const levelled: Feed = ['no C/N0 of signals', ({ cn0DbHz }) => cn0DbHz !== null];
const hasRange = ({ cn0DbHz, pseudorangeM, carrierPhaseCycles, dopplerHz }: Signal): boolean =>
  cn0DbHz !== null && pseudorangeM !== null && (carrierPhaseCycles ?? dopplerHz) !== null;
const ranged: Feed = ['no raw measurements', hasRange];
const corrected: Feed = [
  'no multipath corrections and clock solution',
  (signal, { epoch }) => signal.multipathCorrectionM !== null && epoch?.clockBiasS !== null && hasRange(signal),
];
const common = { kind: 'receiver', aspect: 'signal', estimators: [power, ranges], start: startSummary } as const;

/** Each of the `count` most suspect signals gets a row. The `shared` columns are the same for a whole group. */
function setOf(name: string, feed: Feed, count: number, shared: Columns, own: Columns = {}): FeatureSet<Summary> {
  const [sharedReaders, ownReaders] = [Object.values(shared), Object.values(own)];
  function rows(summary: Summary, frame: Frame): number[] | null {
    const tracked = summarize(summary, frame);
    if (!tracked?.length) return tracked && [];
    const fromDb = tracked.map(({ index }) => residualAt(frame.cn0Db, index));
    const [values, byGroup]: [number[], number[][]] = [[], []];
    for (const channel of mostSuspect(tracked, summary.groups, frame, count, 'group-swing' in shared ? 8 : 0)) {
      const signal = frame.epoch?.signals[channel.index] as Signal;
      const subject = { summary, frame, fromDb, group: summary.groups[channel.group], channel, signal };
      byGroup[channel.group] ??= sharedReaders.map((read) => read(subject));
      for (const value of byGroup[channel.group]) values.push(value);
      for (const read of ownReaders) values.push(read(subject));
    }
    return values;
  }
  const [needs, has] = feed;
  const carried = (frame: Frame): boolean => frame.epoch?.signals.some((signal) => has(signal, frame)) ?? false;
  return { ...common, name, features: Object.keys({ ...shared, ...own }), needs, carried, rows, signs: (of) => of };
}

const all = Number.POSITIVE_INFINITY;
/** A row for each signal. All but the first have the columns that models of release 0.1 name. */
export const signalSets: readonly FeatureSet[] = [
  setOf('signals', levelled, 5, { ...ofGroup, ...ofEpoch }, { ...ofPower, ...ofSignal }),
  setOf('septentrio', corrected, all, ofGroup, { ...ofPower, ...ofClock, ...ofRange, ...ofSeptentrio }),
  setOf('observables', ranged, all, ofGroup, { ...ofPower, ...ofClock, ...ofRange }),
  setOf('cn0', levelled, all, ofGroup, ofPower),
];

/** A row for each epoch, and likewise. */
export const epochSets: readonly FeatureSet[] = [
  setOf('epochs', levelled, 1, { ...ofGroup, ...ofEpoch }),
  setOf('receiver', levelled, 1, { ...ofGroup, ...ofClock, ...ofBand }),
];
