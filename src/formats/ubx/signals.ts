import { newSignal, type Signal } from '../../domain/records.ts';
import { secondsPerWeek } from '../../domain/time.ts';
import type { EpochAssembler } from '../epochs/assembler.ts';
import type { Draft } from '../epochs/draft.ts';
import { rank } from '../epochs/message-clocks.ts';
import { primaryCode } from '../epochs/satellites.ts';
import type { Fields } from '../fields.ts';
import * as ubx from './messages.ts';
import { codeOf, glonassChannelOf, satelliteOf, satelliteOfSvid } from './satellites.ts';
import { solvedAt } from './solution.ts';

type Listed = { cno: number; elev: number; azim: number; svUsed: boolean };

const pseudorangeValid = 1;
const carrierValid = 2;
const halfCycleValid = 4;

function listed(satellite: string, { cno, elev, azim, svUsed }: Listed, residualM: number): Signal {
  const signal = newSignal({ satellite, code: primaryCode(satellite) });
  signal.cn0DbHz = cno || null;
  signal.elevationDeg = Math.abs(elev) <= 90 ? elev : null;
  signal.azimuthDeg = Math.abs(elev) <= 90 ? azim : null;
  signal.used = svUsed;
  signal.residualM = svUsed ? residualM : null;
  return signal;
}

export function navSat(payload: Fields, epochs: EpochAssembler, name: string): void {
  const { iTOW, svs } = ubx.navSat(payload);
  const draft = solvedAt(epochs, name, iTOW);
  draft.reports.set(name, false);
  for (const sv of svs) {
    const satellite = satelliteOf(sv.gnssId, sv.svId);
    if (satellite !== undefined) draft.satellites.push(listed(satellite, sv, sv.prRes / 10));
  }
}

export function navSvinfo(payload: Fields, epochs: EpochAssembler, name: string): void {
  const { iTOW, channels } = ubx.navSvinfo(payload);
  const draft = solvedAt(epochs, name, iTOW);
  draft.reports.set(name, false);
  for (const channel of channels) {
    const satellite = satelliteOfSvid[channel.svid];
    if (satellite !== undefined) draft.satellites.push(listed(satellite, channel, channel.prRes / 100));
  }
}

export function navSig(payload: Fields, epochs: EpochAssembler, name: string): void {
  const { iTOW, sigs } = ubx.navSig(payload);
  const draft = solvedAt(epochs, name, iTOW);
  draft.reports.set(name, true);
  for (const { gnssId, svId, sigId, freqId, prRes, cno, prUsed } of sigs) {
    const satellite = satelliteOf(gnssId, svId);
    const code = codeOf(gnssId, sigId);
    if (satellite === undefined || code === undefined) continue;
    const signal = newSignal({ satellite, code });
    signal.cn0DbHz = cno || null;
    signal.glonassChannel = glonassChannelOf(gnssId, freqId);
    signal.used = prUsed;
    signal.residualM = prUsed ? prRes / 10 : null;
    draft.channels.push(signal);
  }
}

/** C/N0 and Doppler of the first band, from receivers that give no raw measurements. Its code phase is no range. */
export function rxmMeasx(payload: Fields, epochs: EpochAssembler, name: string): void {
  if (epochs.hasNativeMeasurements) return;
  const { gpsTOW, towSet, svs } = ubx.rxmMeasx(payload);
  const draft = towSet ? epochs.at(name, 'measuredTowS', gpsTOW / 1000, rank.otherRanges) : epochs.current(name);
  draft.reports.set(name, false);
  for (const { gnssId, svId, cNo, dopplerHz } of svs) {
    const satellite = satelliteOf(gnssId, svId);
    if (satellite === undefined) continue;
    draft.satellites.push(newSignal({ satellite, code: primaryCode(satellite), cn0DbHz: cNo || null, dopplerHz }));
  }
}

/** Week 0 is what a receiver counts in until it has decoded the time. */
function measuredAt(epochs: EpochAssembler, name: string, towS: number, week: number): Draft {
  if (towS < 0 || towS > secondsPerWeek + 1) throw new RangeError('no time of week');
  const draft = epochs.at(name, 'measuredTowS', towS, week > 0 ? rank.ranges : rank.otherRanges);
  epochs.beginNativeMeasurements(draft, name);
  draft.time.measuredTowS = towS;
  if (week > 0) draft.time.week = week;
  else draft.epoch.timeValid = false;
  return draft;
}

/** Maps RXM-RAWX, which shows a slip only as a lock time that has not grown. */
export class RawMeasurements {
  /** By gnssId, svId and sigId: the lock time and half-cycle bits of the last valid carrier. */
  readonly #locks = new Map<number, number>();

  take(payload: Fields, epochs: EpochAssembler, name: string): void {
    const { rcvTow, week, leapS, recStat, meas } = ubx.rxmRawx(payload);
    // msgSource: the second antenna of a receiver that has two.
    if (recStat >> 6 > 1) return;
    const draft = measuredAt(epochs, name, rcvTow, week);
    if (leapS !== 0) epochs.clock.setLeapSeconds(leapS, (recStat & 1) === 1);
    // Before its first measurement, a receiver counts on from whatever time it had stored.
    if (meas.length === 0 && (recStat & 1) === 0) draft.epoch.timeValid = false;
    draft.epoch.clockReset = (recStat & 2) !== 0;
    for (const each of meas) {
      const { gnssId, svId, sigId, trkStat, locktime } = each;
      const satellite = satelliteOf(gnssId, svId);
      const code = codeOf(gnssId, sigId);
      if (satellite !== undefined && code === undefined)
        epochs.context.reject('signal of an unknown satellite or kind');
      if (satellite === undefined || code === undefined) continue;
      const signal = newSignal({ satellite, code });
      signal.cn0DbHz = each.cno || null;
      signal.dopplerHz = each.doMes;
      signal.glonassChannel = glonassChannelOf(gnssId, each.freqId);
      signal.lockTimeS = locktime / 1000;
      if (trkStat & pseudorangeValid && each.prMes !== 0) {
        signal.pseudorangeM = each.prMes;
        signal.codeVarianceM2 = (1 << (2 * each.prStdev)) / 1e4;
      }
      if (trkStat & carrierValid && each.cpMes !== 0) {
        signal.carrierPhaseCycles = each.cpMes;
        signal.carrierVarianceCycles2 = (each.cpStdev * each.cpStdev * 16) / 1e6;
        signal.slipped = this.#slipped((gnssId << 16) | (svId << 8) | sigId, locktime, trkStat);
      }
      draft.measured.push(signal);
    }
  }

  #slipped(key: number, locktime: number, trkStat: number): boolean {
    const halfCycle = (trkStat / halfCycleValid) & 3;
    const before = this.#locks.get(key);
    this.#locks.set(key, (locktime << 2) | halfCycle);
    return locktime === 0 || (before !== undefined && (locktime < before >> 2 || halfCycle !== (before & 3)));
  }
}

export function rxmRaw(payload: Fields, epochs: EpochAssembler, name: string): void {
  const { iTOW, week, meas } = ubx.rxmRaw(payload);
  const draft = measuredAt(epochs, name, iTOW / 1000, week);
  for (const { sv, cno, prMes, cpMes, doMes, lli } of meas) {
    const satellite = satelliteOfSvid[sv];
    if (satellite === undefined) continue;
    const signal = newSignal({ satellite, code: primaryCode(satellite) });
    signal.cn0DbHz = cno > 0 ? cno : null;
    signal.pseudorangeM = prMes || null;
    signal.carrierPhaseCycles = cpMes || null;
    signal.dopplerHz = doMes;
    signal.slipped = (lli & 1) === 1;
    draft.measured.push(signal);
  }
}
