import { speedOfLightMps } from '../../domain/geodesy.ts';
import type { Epoch, EpochSummary, Frame, GroupSummary, Signal } from '../../domain/records.ts';
import { clamp } from '../../domain/statistics.ts';
import { shortReadings } from '../../estimation/horizons.ts';
import { gateSigmas } from '../../estimation/sequential-test.ts';
import { blankValues, compress, type FeatureSet } from '../feature-set.ts';
import { placeOf, type Reading, signNames } from '../signs.ts';
import { receiverSummary, residualAt, sigmasAt } from './summary.ts';
import { traceOf } from './trace.ts';

/** What a row is made from. `index` is the signal's place in the epoch. */
type Subject = { summary: EpochSummary; frame: Frame; group: GroupSummary; index: number; signal: Signal };
type Columns = Record<string, (subject: Subject) => number>;

const magnitude = (value: number | null, unit: number): number => compress(Math.abs(value ?? 0) / unit, 10);
function sign(name: string, reading: Reading, factor = 1, limit = 30): Columns[string] {
  const place = placeOf(name, reading);
  return ({ summary }) => compress(factor * summary.signs[place], limit);
}
/** Against that of the signal's C/N0, which takes the antenna and the elevation out of it. */
const varianceLevel = (variance: number | null, at45DbHz: number, { summary, index }: Subject): number =>
  variance ? clamp(Math.log10(variance / at45DbHz) + (summary.levelsDbHz[index] - 45) / 10, -1.5, 1.5) : 0;

/** The part of an offset that lies beyond the gate. After an outage, metres that are within it mean nothing. */
function sureSize(name: string, factor: number): Columns[string] {
  const [size, sigmas] = [placeOf(name, 'size'), placeOf(name, 'sigmas')];
  return ({ summary: { signs } }) =>
    signs[sigmas] > gateSigmas ? compress(factor * signs[size] * (1 - gateSigmas / signs[sigmas]), 20) : 0;
}

const ofGroup: Columns = {
  'group-cn0': ({ group }) => clamp(group.medianDbHz, 25, 52),
  'group-spread': ({ group }) => compress(group.spreadDb, 6),
  'group-quartile-range': ({ group }) => compress(group.quartileRangeDb, 10),
  'group-size': ({ group }) => Math.log(Math.min(group.size, 12)),
  'group-narrowing': ({ group }) => clamp(group.narrowing, 0, 1.5),
  'group-rise': ({ group }) => compress(Math.max(0, group.riseDb), 12),
  'group-lead': ({ group }) => clamp(group.leadDb, 2, 14),
  'signals-lost': ({ summary }) => clamp(summary.loss, 0, 1),
};
const ofPower: Columns = {
  'cn0-over-group': ({ summary, group, index }) => clamp(summary.levelsDbHz[index] - group.medianDbHz, -10, 10),
  'cn0-rise': ({ frame, index }) => clamp(residualAt(frame.cn0Db, index), -10, 15),
};
const ofClock: Columns = {
  'common-code-drift': sign('code-carrier', 'sigmas', 3),
  'common-doppler-drift': sign('oscillator', 'sigmas', 3),
};
/** The residuals of a range are sums over the last readings. */
const ofRange: Columns = {
  'lock-time': ({ signal, summary, index }) => Math.min(signal.lockTimeS ?? summary.lockedForS[index], 20),
  'code-step': ({ frame, index }) => magnitude(residualAt(frame.codeM, index), shortReadings / 2),
  'doppler-step': ({ frame, index }) => magnitude(residualAt(frame.carrierM, index), shortReadings * 2),
  'carrier-slip': ({ frame, index }) => magnitude(sigmasAt(frame.carrierM, index), shortReadings),
};
/** With these, each of the C-SVM paper's 11 inputs is there, as a rate or residual where it was absolute. */
const ofSeptentrio: Columns = {
  'multipath-correction': ({ signal }) => magnitude(signal.multipathCorrectionM, 0.5),
  'code-variance': (subject) => varianceLevel(subject.signal.codeVarianceM2, 0.04, subject),
  'carrier-variance': (subject) => varianceLevel(subject.signal.carrierVarianceCycles2, 1e-5, subject),
  'carrier-multipath-correction': ({ signal }) => magnitude(signal.carrierMultipathCorrectionCycles, 0.02),
  'clock-bias-slip': sign('code-carrier', 'size', speedOfLightMps / shortReadings, 10),
  'clock-drift-change': sign('oscillator', 'sigmas', 3),
};
const ofBand: Columns = {
  'common-rise': ({ summary }) => compress(summary.riseDb, 12),
  'gain-drop': sign('band-power', 'size'),
};
const ofEpoch: Columns = {
  ...Object.fromEntries(signNames.map((name) => [`${name}-sigmas`, sign(name, 'sigmas')])),
  ...Object.fromEntries(signNames.map((name) => [`${name}-lasting`, sign(name, 'lasting')])),
  'fall-db': sign('cn0-fall', 'size'),
  'rise-db': sign('cn0-rise', 'size'),
  'oscillator-m': sureSize('oscillator', speedOfLightMps / 10),
  'code-carrier-m': sureSize('code-carrier', speedOfLightMps / 5),
  'parted-m': sureSize('parting', 1 / 20),
  pulses: ({ summary }) => summary.edges.pulses,
  'even-fall-db': ({ summary }) => compress(summary.edges.fallDb / 3, 8),
  'even-fall-sigmas': ({ summary }) => compress(summary.edges.fallSigmas / 3, 8),
  'even-fall-evenness': ({ summary }) => compress(summary.edges.fallEvenness / 2, 6),
  'jamming-peak': ({ frame }) => compress(frame.summary?.jamming ?? 0, 8),
  'capture-peak': ({ frame }) => compress(frame.summary?.capture ?? 0, 8),
  unevenness: ({ summary }) => compress(summary.unevennessDb, 15),
  'group-change': ({ group }) => compress(group.riseDb, 15),
  'group-swing': ({ group }) => compress(group.swing, 10),
  'since-outage': ({ summary: { sinceOutageS } }) => (sinceOutageS === null ? 0 : Math.exp(-sinceOutageS / 30)),
  fixed: ({ frame }) => Number(frame.site.fixed),
  'slow-feed': ({ frame }) => Math.log(clamp(frame.intervalS, 1, 30)),
};
const ofSignal: Columns = {
  'cn0-sigmas': ({ frame, index }) => compress(sigmasAt(frame.cn0Db, index), 12),
  'carrier-sigmas': ({ frame, index }) => magnitude(sigmasAt(frame.carrierM, index), 1),
  'code-sigmas': ({ frame, index }) => magnitude(sigmasAt(frame.codeM, index), 1),
};

const all = Number.POSITIVE_INFINITY;
const [ofGroups, suspicions]: number[][] = [[], []];

/** The signals that look most like one transmitter's: of a strong, even or changed group, or out by themselves. */
function mostSuspect({ groups, groupOf }: EpochSummary, frame: Frame, count: number, perSwing: number): number[] {
  for (let place = 0; place < groups.length; place++) {
    const { size, medianDbHz, spreadDb, leadDb, swing } = groups[place];
    const evenDb = medianDbHz - 6 * spreadDb + 3 * Math.max(0, leadDb - 6);
    ofGroups[place] = size < 5 ? size - 30 : evenDb + Math.min(size, 10) + perSwing * Math.min(swing, 5);
  }
  // Kept in order, the most suspect first.
  const chosen: number[] = [];
  for (let index = 0; index < groupOf.length; index++) {
    if (groupOf[index] < 0) continue;
    const own = count > 1 ? Math.abs(sigmasAt(frame.carrierM, index)) + Math.abs(sigmasAt(frame.codeM, index)) : 0;
    const suspicion = ofGroups[groupOf[index]] + Math.min(own, 8) ** 2;
    let rank = chosen.length;
    for (; rank > 0 && count < all && suspicions[rank - 1] < suspicion; rank--) {
      if (rank === count) continue;
      chosen[rank] = chosen[rank - 1];
      suspicions[rank] = suspicions[rank - 1];
    }
    if (rank === count) continue;
    chosen[rank] = index;
    suspicions[rank] = suspicion;
  }
  return chosen;
}

type Feed = [needs: string, has: (signal: Signal, epoch: Epoch) => boolean];
const levelled: Feed = ['no C/N0 of signals', ({ cn0DbHz }) => cn0DbHz !== null];
const hasRange = ({ cn0DbHz, pseudorangeM, carrierPhaseCycles, dopplerHz }: Signal): boolean =>
  cn0DbHz !== null && pseudorangeM !== null && (carrierPhaseCycles ?? dopplerHz) !== null;
const ranged: Feed = ['no raw measurements', hasRange];
const corrected: Feed = [
  'no multipath corrections and clock solution',
  (signal, epoch) => signal.multipathCorrectionM !== null && epoch.clockBiasS !== null && hasRange(signal),
];
const resting: readonly number[] = [];
const common = { kind: 'receiver', aspect: 'signal', estimators: [receiverSummary], start: () => null } as const;

/** Each of the `count` most suspect signals gets a row. The `shared` columns are the same for a whole group. */
function setOf(name: string, feed: Feed, count: number, shared: Columns, own: Columns = {}): FeatureSet<null> {
  const readers = Object.values({ ...shared, ...own });
  const [sharedCount, perSwing] = [Object.keys(shared).length, 'group-swing' in shared ? 8 : 0];
  function rows(_: null, frame: Frame): readonly number[] | null {
    const summary = frame.summary?.epoch;
    if (!summary) return frame.summary && frame.cn0Db && resting;
    const { groupOf, groups } = summary;
    const chosen = mostSuspect(summary, frame, count, perSwing);
    const values = blankValues(chosen.length * readers.length);
    for (let row = 0, at = 0; row < chosen.length; row++) {
      const index = chosen[row];
      const signal = frame.epoch?.signals[index] as Signal;
      const subject = { summary, frame, group: groups[groupOf[index]], index, signal };
      const known = row > 0 && groupOf[chosen[row - 1]] === groupOf[index] ? sharedCount : 0;
      for (let column = 0; column < known; column++, at++) values[at] = values[at - readers.length];
      for (let column = known; column < readers.length; column++) values[at++] = readers[column](subject);
    }
    return values;
  }
  const [needs, has] = feed;
  function carried({ epoch }: Frame): boolean {
    if (epoch !== null) for (const signal of epoch.signals) if (has(signal, epoch)) return true;
    return false;
  }
  return { ...common, name, features: Object.keys({ ...shared, ...own }), needs, carried, rows };
}

/** These sets learn an attack only once it has left a trace. */
function traced(set: FeatureSet<null>): FeatureSet<null> {
  return { ...set, trace: ({ summary, site }) => (summary?.epoch ? traceOf(summary.epoch, site.fixed) : 'none') };
}

/** A row for each signal. All but the first have the columns that models of release 0.1 name. */
export const signalSets: readonly FeatureSet[] = [
  traced(setOf('signals', levelled, 5, { ...ofGroup, ...ofEpoch }, { ...ofPower, ...ofSignal })),
  setOf('septentrio', corrected, all, ofGroup, { ...ofPower, ...ofClock, ...ofRange, ...ofSeptentrio }),
  setOf('observables', ranged, all, ofGroup, { ...ofPower, ...ofClock, ...ofRange }),
  setOf('cn0', levelled, all, ofGroup, ofPower),
];

/** A row for each epoch, and likewise. */
export const epochSets: readonly FeatureSet[] = [
  traced(setOf('epochs', levelled, 1, { ...ofGroup, ...ofEpoch })),
  setOf('receiver', levelled, 1, { ...ofGroup, ...ofClock, ...ofBand }),
];
