import type { Epoch, Frame, Signal } from '../../domain/records.ts';
import { clamp } from '../../domain/statistics.ts';
import { compress, type FeatureSet } from '../feature-set.ts';
import { type FrontEndWatch, newFrontEndWatch, watchFrontEnd } from '../front-end.ts';
import { field } from './channels.ts';
import { changes, measureRanging, watchCommon } from './ranging.ts';
import { fewestInGroup, type Group, type Sky, startSky, watchSky } from './sky.ts';

const groupFeatures = [
  'group-cn0',
  'group-spread',
  'group-quartile-range',
  'group-size',
  'group-narrowing',
  'group-rise',
  'group-lead',
  'signals-lost',
];
const commonFeatures = ['common-code-drift', 'common-doppler-drift'];
const cn0Features = [...groupFeatures, 'cn0-over-group', 'cn0-rise'];
const observableFeatures = [
  ...cn0Features,
  ...commonFeatures,
  'lock-time',
  'code-step',
  'doppler-step',
  'carrier-slip',
];
/** With these, each of the C-SVM paper's 11 inputs is there, as a rate or residual where it was absolute. */
const septentrioFeatures = [
  ...observableFeatures,
  'multipath-correction',
  'code-variance',
  'carrier-variance',
  'carrier-multipath-correction',
  'clock-bias-slip',
  'clock-drift-change',
];

function groupValues(sky: Sky, group: Group): number[] {
  return [
    clamp(group.medianDbHz, 25, 52),
    compress(group.spreadDb, 6),
    compress(group.quartileRangeDb, 10),
    Math.log(Math.min(group.size, 12)),
    clamp(group.narrowing, 0, 1.5),
    compress(Math.max(0, group.riseDb), 12),
    clamp(group.leadDb, 2, 14),
    clamp(sky.loss, 0, 1),
  ];
}

function magnitude(value: number | null, unit: number): number {
  return value === null || Number.isNaN(value) ? 0 : compress(Math.abs(value) / unit, 10);
}

function watchRanging(sky: Sky, epoch: Epoch, slots: number[]): void {
  const { values, starts } = sky.channels;
  for (let place = 0; place < sky.count; place++) {
    const index = sky.tracked[place];
    const at = starts[slots[index]];
    const stepS = values[at + field.lockedAtS] < sky.timeS ? sky.stepS : Number.NaN;
    measureRanging(values, at, epoch.signals[index], place, stepS);
  }
  watchCommon(sky.common, sky.count, epoch, sky.stepS);
}

function commonValues({ common }: Sky): number[] {
  return [compress(common.code.deviations, 30), compress(common.rate.deviations, 30)];
}

/** A variance against that of the signal's C/N0, which takes the antenna and the elevation out of it. */
function varianceLevel(variance: number | null, at45DbHz: number, cn0DbHz: number): number {
  return variance ? clamp(Math.log10(variance / at45DbHz) + (cn0DbHz - 45) / 10, -1.5, 1.5) : 0;
}

function signalRows(sky: Sky, frame: Frame, width: number): number[] | null {
  const { epoch, slots } = frame;
  if (epoch === null || !watchSky(sky, frame)) return null;
  if (width > cn0Features.length) watchRanging(sky, epoch, slots);
  const { common } = sky;
  const { values, starts } = sky.channels;
  const [codeDrift, dopplerDrift] = commonValues(sky);
  const shared = sky.groups.map((group) => (group.size > 0 ? groupValues(sky, group) : null));
  const rows = new Array<number>(sky.count * width);
  for (let place = 0, next = 0; place < sky.count; place++) {
    const signal = epoch.signals[sky.tracked[place]];
    const at = starts[slots[sky.tracked[place]]];
    const group = values[at + field.group];
    const levelDbHz = values[at + field.levelDbHz];
    const ofGroup = shared[group] as number[];
    for (let column = 0; column < ofGroup.length; column++) rows[next++] = ofGroup[column];
    rows[next++] = clamp(levelDbHz - sky.groups[group].medianDbHz, -10, 10);
    rows[next++] = clamp(levelDbHz - values[at + field.baselineDbHz], -10, 15);
    if (width === cn0Features.length) continue;
    rows[next++] = codeDrift;
    rows[next++] = dopplerDrift;
    rows[next++] = Math.min(signal.lockTimeS ?? sky.timeS - values[at + field.lockedAtS], 20);
    rows[next++] = magnitude(changes.codeStepM[place] - common.code.stepNow, 2);
    rows[next++] = magnitude(changes.rateStepMps[place] - common.rate.stepNow, 0.5);
    rows[next++] = magnitude(changes.carrierSlipMps[place], 0.5);
    if (width === observableFeatures.length) continue;
    rows[next++] = magnitude(signal.multipathCorrectionM, 0.5);
    rows[next++] = varianceLevel(signal.codeVarianceM2, 0.04, levelDbHz);
    rows[next++] = varianceLevel(signal.carrierVarianceCycles2, 1e-5, levelDbHz);
    rows[next++] = magnitude(signal.carrierMultipathCorrectionCycles, 0.02);
    rows[next++] = magnitude(common.clockSlipMps, 0.5);
    rows[next++] = compress(common.clockDriftDeviations, 30);
  }
  return rows;
}

function carries({ epoch }: Frame, has: (signal: Signal) => boolean): boolean {
  return epoch?.signals.some(has) ?? false;
}

const hasCn0 = (signal: Signal): boolean => signal.cn0DbHz !== null;
const hasRange = (signal: Signal): boolean =>
  hasCn0(signal) && signal.pseudorangeM !== null && (signal.carrierPhaseCycles ?? signal.dopplerHz) !== null;
const hasExtras = (signal: Signal): boolean => signal.multipathCorrectionM !== null && hasRange(signal);

function signalSet(name: string, needs: string, features: string[], carried: FeatureSet['carried']): FeatureSet<Sky> {
  const rows = (sky: Sky, frame: Frame): number[] | null => signalRows(sky, frame, features.length);
  return { name, kind: 'receiver', aspect: 'signal', features, needs, carried, start: startSky, rows };
}

/** One row per tracked signal. The richest set comes first. */
export const signalSets: readonly FeatureSet[] = [
  signalSet(
    'septentrio',
    'no multipath corrections and clock solution',
    septentrioFeatures,
    (frame) => frame.epoch?.clockBiasS !== null && carries(frame, hasExtras),
  ),
  signalSet('observables', 'no raw measurements', observableFeatures, (frame) => carries(frame, hasRange)),
  signalSet('cn0', 'no C/N0 of signals', cn0Features, (frame) => carries(frame, hasCn0)),
];

/** The group that looks most like the work of one transmitter: strong, even, and ahead of the others. */
function mostSuspect(groups: Group[]): Group {
  const suspicion = ({ size, medianDbHz, spreadDb, leadDb }: Group): number =>
    size < fewestInGroup ? size - 1000 : medianDbHz - 6 * spreadDb + Math.min(size, 10) + 3 * Math.max(0, leadDb - 6);
  return groups.reduce((best, group) => (suspicion(group) > suspicion(best) ? group : best));
}

/** One row per epoch. */
export const receiverSet: FeatureSet<{ sky: Sky; frontEnd: FrontEndWatch }> = {
  name: 'receiver',
  kind: 'receiver',
  aspect: 'signal',
  features: [...groupFeatures, ...commonFeatures, 'common-rise', 'gain-drop'],
  needs: 'no C/N0 of signals',
  carried: (frame) => carries(frame, hasCn0),
  start: () => ({ sky: startSky(), frontEnd: newFrontEndWatch() }),
  rows({ sky, frontEnd }, frame) {
    const { epoch } = frame;
    if (epoch === null) return null;
    watchFrontEnd(frontEnd, epoch.health, frame.intervalS);
    if (!watchSky(sky, frame)) return null;
    watchRanging(sky, epoch, frame.slots);
    const row = groupValues(sky, mostSuspect(sky.groups));
    row.push(...commonValues(sky), compress(sky.riseDb, 12), compress(Math.max(0, frontEnd.gainDropDb), 20));
    return row;
  },
};
