import type { Frame, Signal } from '../../domain/records.ts';
import { type Band, bandOf, constellationNames } from '../../domain/signals.ts';

export const bands: readonly Band[] = ['L1', 'L2', 'L5', 'E6'];
/** The global systems. Regional and augmentation satellites are too few to compare. */
const systems = 'GECR';

/** A group is one system in one band. */
export const groupCount: number = bands.length * systems.length;
export const groupsPerBand: number = systems.length;

/** Below this a value may be a weak signal, or only the noise that a receiver finds while it searches. */
export const trackedFromDbHz = 20;

const readableFromDbHz = 14;

export function bandOfGroup(group: number): number {
  return Math.floor(group / groupsPerBand);
}

export function systemName(group: number): string {
  return constellationNames[systems[group % groupsPerBand]];
}

/** -1 for a signal whose power says nothing about the others. */
function groupOf(signal: Signal): number {
  const system = systems.indexOf(signal.satellite[0]);
  // GPS moves the power of its military codes on all satellites at once (flex power).
  if (system < 0 || (system === 0 && /[DMPWYZ]/.test(signal.code[1] ?? ''))) return -1;
  return bands.indexOf(bandOf(signal)) * groupsPerBand + system;
}

/** What one epoch shows, with one signal per satellite and group. */
export interface Sky {
  count: number;
  slots: Int32Array;
  groups: Int32Array;
  cn0DbHz: Float64Array;
  /** NaN where the feed gives none. */
  elevationDeg: Float64Array;
  /** By group: satellites that are tracked, and those that the feed names at all. */
  tracked: Int32Array;
  listed: Int32Array;
  /** By group: the mean of its three strongest, which neither weak signals nor their loss move. */
  levelDbHz: Float64Array;
}

const capacity = groupCount * 100;
const strongest = new Float64Array(3 * groupCount);
const taken = new Uint8Array(capacity);
const sky: Sky = {
  count: 0,
  slots: new Int32Array(capacity),
  groups: new Int32Array(capacity),
  cn0DbHz: new Float64Array(capacity),
  elevationDeg: new Float64Array(capacity),
  tracked: new Int32Array(groupCount),
  listed: new Int32Array(groupCount),
  levelDbHz: new Float64Array(groupCount),
};

function rank(at: number, cn0DbHz: number): void {
  let rest = cn0DbHz;
  for (let place = at; place < at + 3; place++) {
    const held = strongest[place];
    if (rest <= held) continue;
    strongest[place] = rest;
    rest = held;
  }
}

/** The result is overwritten by the next call. `groupBySlot` is the device's own cache. */
export function readSky(signals: Signal[], { slots }: Frame, groupBySlot: number[]): Sky {
  sky.tracked.fill(0);
  sky.listed.fill(0);
  strongest.fill(0);
  taken.fill(0);
  let count = 0;
  for (let index = 0; index < signals.length; index++) {
    const signal = signals[index];
    const slot = slots[index];
    groupBySlot[slot] ??= groupOf(signal);
    const group = groupBySlot[slot];
    if (group < 0) continue;
    const seat = 100 * group + 10 * (signal.satellite.charCodeAt(1) & 15) + (signal.satellite.charCodeAt(2) & 15);
    if (taken[seat] === 0) sky.listed[group]++;
    const cn0DbHz = signal.cn0DbHz ?? 0;
    if (!(taken[seat] < 2)) continue;
    taken[seat] = cn0DbHz < readableFromDbHz ? 1 : 2;
    if (cn0DbHz < readableFromDbHz) continue;
    sky.slots[count] = slot;
    sky.groups[count] = group;
    sky.cn0DbHz[count] = cn0DbHz;
    sky.elevationDeg[count++] = signal.elevationDeg ?? Number.NaN;
    if (cn0DbHz < trackedFromDbHz) continue;
    sky.tracked[group]++;
    rank(3 * group, cn0DbHz);
  }
  sky.count = count;
  for (let group = 0; group < groupCount; group++) {
    const sum = strongest[3 * group] + strongest[3 * group + 1] + strongest[3 * group + 2];
    const missing = Math.max(0, 3 - sky.tracked[group]);
    sky.levelDbHz[group] = (sum + missing * trackedFromDbHz) / 3;
  }
  return sky;
}
