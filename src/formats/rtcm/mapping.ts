import { fromEcef } from '../../domain/geodesy.ts';
import { type Ephemeris, newPosition, newSignal, type Signal } from '../../domain/records.ts';
import { wavelengthM } from '../../domain/signals.ts';
import { beidouOffsetS, gpsSToUtcMs, secondsPerDay, secondsPerWeek, unwrap } from '../../domain/time.ts';
import type { Broadcasts } from '../broadcast/broadcasts.ts';
import type { EpochAssembler } from '../epochs/assembler.ts';
import { rank } from '../epochs/message-clocks.ts';
import { Bits } from '../fields.ts';
import { galileoEphemeris, gpsEphemeris } from './ephemerides.ts';
import * as rtcm from './messages.ts';
import { type Constellation, constellations } from './signals.ts';
import { Station } from './station.ts';

const moscowAheadS = 10_800;
const unixEpochMjd = 40_587;
const [gps, glonass] = constellations;
const compactLegacy = [1001, 1003, 1009, 1011];
const names: string[] = [];

/** Maps RTCM 3 observations, station positions and ephemerides. */
export class RtcmMapping {
  readonly #epochs: EpochAssembler;
  readonly #broadcasts: Broadcasts;
  readonly #station: Station;
  readonly #isObserved = new Map<Constellation, boolean>();
  readonly #glonassChannels = new Map<number, number>();
  /** By message number, satellite and signal: the last lock time. */
  readonly #lockTimesS = new Map<number, number>();
  /** The last message, if it said that more of its epoch follow. */
  #open: { inUtc: boolean; timeS: number } | null = null;
  #openTowS: number | null = null;
  #leapSecondsSeen: number | null = null;

  constructor(epochs: EpochAssembler, broadcasts: Broadcasts) {
    this.#epochs = epochs;
    this.#broadcasts = broadcasts;
    this.#station = new Station(epochs);
  }

  take(bytes: Buffer, start: number, length: number): void {
    // Casters keep a connection alive with empty frames.
    if (length === 6) return;
    const bits = new Bits(bytes, start + 3, length - 6);
    const type = bits.unsigned(12);
    const { context, clock } = this.#epochs;
    names[type] ??= `RTCM ${type}`;
    context.saw(names[type]);
    const constellation = constellations[Math.floor(type / 10) - 107];
    if (constellation !== undefined && type % 10 >= 4 && type % 10 <= 7)
      this.#observed(type, constellation, rtcm.msm(bits, type % 10, constellation === glonass));
    else if (type === 1002 || type === 1004) this.#observed(type, gps, rtcm.legacy(bits, false, type === 1004));
    else if (type === 1010 || type === 1012) this.#observed(type, glonass, rtcm.legacy(bits, true, type === 1012));
    else if (constellation === undefined ? compactLegacy.includes(type) : type % 10 >= 1 && type % 10 <= 3)
      this.#passOver(constellation ?? (type < 1009 ? gps : glonass));
    else if (type === 1005 || type === 1006) {
      const { stationId, point } = rtcm.antennaReferencePoint(bits);
      if (point.some(Boolean)) this.#station.declare(stationId, newPosition(fromEcef(point)));
    } else if (type === 1013) {
      const { modifiedJulianDay, secondsOfDay } = rtcm.systemParameters(bits);
      if (modifiedJulianDay > 0)
        clock.nearMs ??= 1000 * ((modifiedJulianDay - unixEpochMjd) * secondsPerDay + secondsOfDay);
    } else if (type === 1019) this.#ephemeris(gpsEphemeris(bits, clock.nearGpsS));
    else if (type === 1045 || type === 1046) this.#ephemeris(galileoEphemeris(bits, type === 1046, clock.nearGpsS));
    else if (type === 1020) {
      const { satelliteId, channel } = rtcm.glonassChannel(bits);
      this.#glonassChannels.set(satelliteId, channel);
    }
  }

  /** A station may send these beside the full ones, so they are missed only from their second time on. */
  #passOver(constellation: Constellation): void {
    if (this.#isObserved.get(constellation) === false && !this.#epochs.hasNativeMeasurements)
      this.#epochs.context.reject('RTCM observations without C/N0 or whole ranges; send MSM4 to MSM7');
    this.#isObserved.set(constellation, this.#isObserved.get(constellation) ?? false);
  }

  #ephemeris(ephemeris: Ephemeris): void {
    this.#epochs.clock.nearMs ??= gpsSToUtcMs(ephemeris.toeGpsS);
    this.#broadcasts.ephemeris(ephemeris);
  }

  #observed(type: number, constellation: Constellation, message: rtcm.Observations): void {
    // A receiver's own raw messages say the same with more digits, and on another clock.
    if (this.#epochs.hasNativeMeasurements) return;
    this.#isObserved.set(constellation, true);
    const timeS = this.#timeOf(constellation, message);
    if (!this.#station.admits(type, message.stationId, timeS)) return;
    const scale = constellation === glonass ? 'utcOfDayS' : 'measuredTowS';
    const draft = this.#epochs.at(names[type], scale, timeS, constellation === gps ? rank.ranges : rank.otherRanges);
    draft.reports.set(names[type], false);
    // A station may send a satellite both ways, and MSM is then the better description.
    const signals = type < 1071 ? draft.channels : draft.measured;
    for (const observation of message.observations) {
      const signal = this.#signalOf(type, constellation, observation);
      if (signal !== null) signals.push(signal);
    }
  }

  /** GPS time of week, or for GLONASS the UTC time of day. */
  #timeOf({ letter }: Constellation, { epochTimeMs, multipleMessage }: rtcm.Observations): number {
    const inUtc = letter === 'R';
    // Some encoders let BeiDou time run below zero at the start of a GPS week, which wraps around in 30 bits.
    const ownS = (epochTimeMs > 2 ** 30 - 1000 * secondsPerDay ? epochTimeMs - 2 ** 30 : epochTimeMs) / 1000;
    // Others stamp BeiDou in GPS time, like the rest of its epoch.
    const inBeidouTime = letter === 'C' && ownS !== this.#openTowS;
    const timeS = inUtc
      ? (ownS - moscowAheadS + secondsPerDay) % secondsPerDay
      : (ownS + (inBeidouTime ? beidouOffsetS : 0)) % secondsPerWeek;
    if (this.#open !== null && this.#open.inUtc !== inUtc)
      this.#learnLeapSeconds((inUtc ? 1 : -1) * (this.#open.timeS - timeS));
    this.#open = multipleMessage ? { inUtc, timeS } : null;
    if (!inUtc || !multipleMessage) this.#openTowS = multipleMessage ? timeS : null;
    return timeS;
  }

  /** GLONASS keeps UTC, so one epoch in both times shows the leap seconds. A lost message can fake a change once. */
  #learnLeapSeconds(gpsAheadS: number): void {
    const leapSeconds = Math.round(unwrap(gpsAheadS, secondsPerDay, 0));
    if (Math.abs(leapSeconds) < 128 && leapSeconds === (this.#leapSecondsSeen ?? leapSeconds))
      this.#epochs.clock.setLeapSeconds(leapSeconds, null);
    this.#leapSecondsSeen = leapSeconds;
  }

  #signalOf(type: number, constellation: Constellation, observation: rtcm.Observation): Signal | null {
    const { satelliteId, signalId, phaseRangeM, phaseRangeRateMps, lockTimeS, channel } = observation;
    const satellite = constellation.satellites[satelliteId];
    const code = constellation.codes[signalId];
    if (satellite === undefined || code === undefined) return null;
    const signal = newSignal({ satellite, code });
    if (channel !== null) this.#glonassChannels.set(satelliteId, channel);
    if (constellation === glonass) signal.glonassChannel = this.#glonassChannels.get(satelliteId) ?? null;
    signal.cn0DbHz = observation.cnrDbHz;
    signal.pseudorangeM = observation.pseudorangeM;
    const lengthM = wavelengthM(signal);
    if (lengthM !== null && phaseRangeRateMps !== null) signal.dopplerHz = 0 - phaseRangeRateMps / lengthM;
    if (lengthM === null || phaseRangeM === null) return signal;
    const key = (type << 12) | (satelliteId << 5) | (signalId - 1);
    signal.carrierPhaseCycles = phaseRangeM / lengthM;
    signal.lockTimeS = lockTimeS;
    signal.slipped = observation.halfCycle || lockTimeS === 0 || lockTimeS < (this.#lockTimesS.get(key) ?? 0);
    this.#lockTimesS.set(key, lockTimeS);
    return signal;
  }
}
