// The tracked signals' levels and residuals, summed up by constellation and code, once for all models.
import type {
  BandEdges,
  Epoch,
  EpochSummary,
  Frame,
  GroupSummary,
  Signal,
  SignalResiduals,
} from '../../domain/records.ts';
import { bandOf } from '../../domain/signals.ts';
import { quantile, smoothing } from '../../domain/statistics.ts';
import { type Baseline, baselineModel, learn, startBaseline } from '../../estimation/baseline.ts';
import { type Estimator, slowFeedS } from '../../estimation/estimator.ts';
import { bands } from '../../estimation/receiver/groups.ts';
import { power } from '../../estimation/receiver/power.ts';
import { ranges } from '../../estimation/receiver/ranges.ts';
import { blankValues } from '../feature-set.ts';
import { placeOf, readSigns, type Signs, startSigns, strongestOf } from '../signs.ts';
import { type Edges, followEdges, followFall, jammingSigmasOf, plainestOf, startEdges } from './edges.ts';

/** Open signals on L1 arrive at about the same power. */
type Group = { name: string; band: number; open: boolean; usualSpread: Baseline };

interface State {
  signs: Signs;
  /** The `channel` fields of each slot. */
  channels: Float32Array;
  groups: Group[];
  /** By band, up to the last that was seen. */
  edges: Edges[];
  usualCount: Baseline;
  loss: number;
  rowAtS: number;
  /** The number and time of the last reading, and when the signals last came back from an outage. */
  reading: number;
  readAtS: number;
  regainedAtS: number;
}

/** `reading` is the last that the signal was in, and 0 before the first. */
const channel = { reading: 0, group: 1, levelDbHz: 2, lockedForS: 3, fields: 4 };
/** Their numbers start again before single precision rounds them. */
const mostReadings = 2 ** 24;
/** Four signals can carry a fix, but it takes five before their being equal says anything. */
const fewestInGroup = 5;
/** While every residual is within this many spreads, rows are this far apart. */
const calm = { sigmas: 2, restS: 4.5, afterS: 10 };
const usual = baselineModel({ memoryS: 90, floor: 0.08, adoptS: 300 });
const levelS = 3;
const belowUsual = placeOf('cn0-level', 'size');
const never = Number.NEGATIVE_INFINITY;

function start(): State {
  return {
    signs: startSigns(),
    channels: new Float32Array(0),
    groups: [],
    edges: [],
    usualCount: startBaseline(),
    loss: 0,
    rowAtS: never,
    reading: 1,
    readAtS: never,
    regainedAtS: 0,
  };
}

/** 0 where a signal has none. */
export function residualAt(of: SignalResiduals | null, index: number): number {
  return of === null || Number.isNaN(of.values[index]) ? 0 : of.values[index];
}

export function sigmasAt(of: SignalResiduals | null, index: number): number {
  const sigmas = of === null ? 0 : of.values[index] / of.spreads[index];
  return Number.isNaN(sigmas) ? 0 : sigmas;
}

function groupFor({ groups, edges }: State, signal: Signal): number {
  const name = signal.satellite[0] + signal.code;
  const known = groups.findIndex((group) => group.name === name);
  if (known >= 0) return known;
  const open = 'GERC'.includes(name[0]) && bandOf(signal) === 'L1' && name !== 'G1W';
  const band = bands.indexOf(bandOf(signal));
  while (edges.length <= band) edges.push(startEdges());
  return groups.push({ name, band, open, usualSpread: startBaseline() }) - 1;
}

/** Where the slot's fields start. */
function channelAt(state: State, slot: number, signal: Signal): number {
  const at = channel.fields * slot;
  if (at >= state.channels.length) {
    const wider = new Float32Array(at + 8 * channel.fields);
    wider.set(state.channels);
    state.channels = wider;
  }
  if (state.channels[at + channel.reading] === 0) state.channels[at + channel.group] = groupFor(state, signal);
  return at;
}

const levels: number[] = [];

function measure(
  { usualSpread }: Group,
  place: number,
  groupOf: number[],
  levelsDbHz: number[],
  cn0Db: SignalResiduals | null,
  stepS: number,
): GroupSummary {
  let size = 0;
  let riseDb = 0;
  let swing = 0;
  let spreadDb = 0;
  for (let index = groupOf.indexOf(place); index >= 0; index = groupOf.indexOf(place, index + 1)) {
    let rank = size++;
    for (; rank > 0 && levels[rank - 1] > levelsDbHz[index]; rank--) levels[rank] = levels[rank - 1];
    levels[rank] = levelsDbHz[index];
    riseDb += residualAt(cn0Db, index);
    swing += Math.abs(sigmasAt(cn0Db, index));
  }
  const medianDbHz = size === 0 ? 0 : (levels[(size - 1) >> 1] + levels[size >> 1]) / 2;
  for (let rank = 0; rank < size; rank++) spreadDb += Math.abs(levels[rank] - medianDbHz) / size;
  return {
    size,
    medianDbHz,
    spreadDb,
    quartileRangeDb: size && levels[size - 1 - (size >> 2)] - levels[size >> 2],
    narrowing: size < fewestInGroup ? 0 : -learn(usualSpread, Math.log(1 + spreadDb), stepS, usual),
    riseDb: size && riseDb / size,
    swing: size && swing / size,
    leadDb: 0,
  };
}

/** Spoofers forge the open signals of GPS and Galileo on L1, and drown the constellations that they do not forge. */
function addLeads(groups: Group[], measured: GroupSummary[]): void {
  let weakestDbHz = Number.POSITIVE_INFINITY;
  for (let place = 0; place < groups.length; place++) {
    const { open, name } = groups[place];
    const { size, medianDbHz, spreadDb } = measured[place];
    if (open && size >= 3 && name[0] !== 'G') weakestDbHz = Math.min(weakestDbHz, medianDbHz + spreadDb);
  }
  for (let place = 0; place < groups.length; place++) {
    const { open, name } = groups[place];
    const own = measured[place];
    if (open && 'GE'.includes(name[0]) && own.size >= fewestInGroup)
      own.leadDb = Math.max(0, own.medianDbHz - own.spreadDb - weakestDbHz);
  }
}

const changes: { db: Float64Array; count: number }[] = bands.map(() => ({ db: new Float64Array(128), count: 0 }));

/** Brings each tracked signal's level up to date, and shows each band's changes to its edges. */
function followChannels(state: State, { slots, timeS }: Frame, { signals }: Epoch, cn0Db: SignalResiduals): void {
  const stepS = timeS - state.readAtS;
  const lastReading = state.regainedAtS === timeS ? -1 : state.reading;
  const share = smoothing(stepS, levelS);
  state.reading = (state.reading % mostReadings) + 1;
  for (const band of changes) band.count = 0;
  for (let index = 0; index < slots.length; index++) {
    const { cn0DbHz } = signals[index];
    if (!cn0DbHz) continue;
    const at = channelAt(state, slots[index], signals[index]);
    const { channels } = state;
    const locked = channels[at + channel.reading] === lastReading;
    const changeDb = cn0DbHz - channels[at + channel.levelDbHz];
    channels[at + channel.reading] = state.reading;
    channels[at + channel.levelDbHz] += locked ? share * changeDb : changeDb;
    channels[at + channel.lockedForS] = locked ? channels[at + channel.lockedForS] + stepS : 0;
    // Only one code of a satellite has a residual, and none that flex power moves.
    if (!locked || Number.isNaN(cn0Db.values[index])) continue;
    const band = changes[state.groups[channels[at + channel.group] | 0].band];
    if (band.count < band.db.length) band.db[band.count++] = changeDb;
  }
  for (let band = 0; band < state.edges.length; band++)
    followEdges(state.edges[band], changes[band].db, changes[band].count, share, timeS, Math.min(stepS, slowFeedS));
}

const residualsDb: number[] = [];

function summarize(state: State, frame: Frame, epoch: Epoch, edges: BandEdges, stepS: number): EpochSummary | null {
  const [{ slots, timeS, cn0Db }, { channels }] = [frame, state];
  const [groupOf, levelsDbHz, lockedForS] = [slots.slice(), blankValues(slots.length), blankValues(slots.length)];
  let count = 0;
  let riseDb = 0;
  for (let index = 0; index < slots.length; index++) {
    const at = channel.fields * slots[index];
    const tracked = Boolean(epoch.signals[index].cn0DbHz);
    groupOf[index] = tracked ? channels[at + channel.group] | 0 : -1;
    levelsDbHz[index] = tracked ? channels[at + channel.levelDbHz] : 0;
    lockedForS[index] = tracked ? channels[at + channel.lockedForS] : 0;
    if (!tracked) continue;
    residualsDb[count] = residualAt(cn0Db, index);
    riseDb += residualsDb[count++];
  }
  if (count === 0) return null;
  const groups = state.groups.map((group, place) => measure(group, place, groupOf, levelsDbHz, cn0Db, stepS));
  addLeads(state.groups, groups);
  if (!epoch.signalsPartial) state.loss = -learn(state.usualCount, Math.log(count), stepS, usual);
  return {
    signs: state.signs.readings.slice(),
    groups,
    groupOf,
    levelsDbHz,
    lockedForS,
    edges,
    loss: state.loss,
    riseDb: riseDb / count,
    unevennessDb: quantile(residualsDb, 0.85, count) - quantile(residualsDb, 0.15, count),
    sinceOutageS: state.regainedAtS > 5 ? timeS - state.regainedAtS : null,
  };
}

/** Null while all is calm and no row is due. */
function takeEpoch(state: State, frame: Frame, epoch: Epoch, cn0Db: SignalResiduals): EpochSummary | null {
  const { timeS, intervalS } = frame;
  const outageS = 5 * Math.max(1, intervalS);
  if (timeS - state.readAtS > outageS) state.regainedAtS = timeS;
  followChannels(state, frame, epoch, cn0Db);
  state.readAtS = timeS;
  for (const band of state.edges) followFall(band, state.signs.readings[belowUsual], timeS);
  const edges = plainestOf(state.edges, frame);
  state.signs.jamming = Math.max(state.signs.jamming, jammingSigmasOf(edges));
  const sinceRowS = timeS - state.rowAtS;
  const isCalm = strongestOf(state.signs) < calm.sigmas && timeS - state.regainedAtS > calm.afterS;
  if (isCalm && sinceRowS < calm.restS) return null;
  state.rowAtS = timeS;
  return summarize(state, frame, epoch, edges, Math.min(sinceRowS, outageS));
}

export const receiverSummary: Estimator<State> = {
  name: 'summary',
  kinds: ['receiver'],
  stateVersion: 1,
  after: [power, ranges],
  start,
  estimate(state, frame) {
    readSigns(state.signs, frame);
    const { jamming, capture, pattern } = state.signs;
    const epoch = frame.epoch && frame.cn0Db && takeEpoch(state, frame, frame.epoch, frame.cn0Db);
    frame.summary = { jamming, capture, pattern, epoch };
  },
};
