// RTCM 10403.3 messages, read from just after their message number. Ranges are in metres; null is "invalid".
import { type Ecef, speedOfLightMps } from '../../domain/geodesy.ts';
import type { Bits } from '../fields.ts';

export interface Observation {
  satelliteId: number;
  /** The signal id of MSM. */
  signalId: number;
  pseudorangeM: number | null;
  phaseRangeM: number | null;
  phaseRangeRateMps: number | null;
  lockTimeS: number;
  halfCycle: boolean;
  cnrDbHz: number | null;
  /** The GLONASS frequency channel, where the message has it. */
  channel: number | null;
}

export interface Observations {
  stationId: number;
  /** Of the week in the constellation's own time; for GLONASS, of the day in Moscow. */
  epochTimeMs: number;
  /** More messages of this epoch follow. */
  multipleMessage: boolean;
  observations: Observation[];
}

const metresPerMs = speedOfLightMps / 1000;
const maxCells = 64;

/** The most negative value means "invalid". */
function valid(bits: Bits, width: number, scale: number): number | null {
  const value = bits.signed(width);
  return value === -(1 << (width - 1)) ? null : value * scale;
}

function sum(rough: number | null, fine: number | null): number | null {
  return rough === null || fine === null ? null : rough + fine;
}

function maskOf(bits: Bits, width: number): number[] {
  const ids: number[] = [];
  for (let id = 1; id <= width; id++) if (bits.unsigned(1)) ids.push(id);
  return ids;
}

/** DF402 and DF407, as the least lock time that they stand for. */
function lockTimeS(indicator: number, extended: boolean): number {
  if (!extended) return indicator === 0 ? 0 : (16 << indicator) / 1000;
  const doublings = Math.max(0, (indicator >> 5) - 1);
  return ((indicator - 32 * doublings) * (1 << doublings)) / 1000;
}

/** MSM4 to MSM7. */
export function msm(bits: Bits, level: number, glonass: boolean): Observations {
  const withRates = level % 2 === 1;
  const extended = level >= 6;
  const stationId = bits.unsigned(12);
  const epochTimeMs = glonass ? bits.skip(3).unsigned(27) : bits.unsigned(30);
  const multipleMessage = bits.unsigned(1) === 1;
  const satelliteIds = maskOf(bits.skip(18), 64);
  const signalIds = maskOf(bits, 32);
  if (satelliteIds.length * signalIds.length > maxCells) throw new RangeError('too many cells');
  const cells = maskOf(bits, satelliteIds.length * signalIds.length);

  const wholeMs = satelliteIds.map(() => bits.unsigned(8));
  const info = satelliteIds.map(() => (withRates ? bits.unsigned(4) : 15));
  const roughM = wholeMs.map((ms) =>
    sum(ms === 255 ? null : ms * metresPerMs, (bits.unsigned(10) / 1024) * metresPerMs),
  );
  const roughMps = satelliteIds.map(() => (withRates ? valid(bits, 14, 1) : null));

  const [codeBits, codeM] = extended ? [20, metresPerMs / 2 ** 29] : [15, metresPerMs / 2 ** 24];
  const [phaseBits, phaseM] = extended ? [24, metresPerMs / 2 ** 31] : [22, metresPerMs / 2 ** 29];
  const fineCodeM = cells.map(() => valid(bits, codeBits, codeM));
  const finePhaseM = cells.map(() => valid(bits, phaseBits, phaseM));
  const locks = cells.map(() => bits.unsigned(extended ? 10 : 4));
  const halfCycles = cells.map(() => bits.unsigned(1));
  const cnrs = cells.map(() => (extended ? bits.unsigned(10) / 16 : bits.unsigned(6)));
  const observations = cells.map((cell, index): Observation => {
    const row = Math.floor((cell - 1) / signalIds.length);
    return {
      satelliteId: satelliteIds[row],
      signalId: signalIds[(cell - 1) % signalIds.length],
      pseudorangeM: sum(roughM[row], fineCodeM[index]),
      phaseRangeM: sum(roughM[row], finePhaseM[index]),
      phaseRangeRateMps: withRates ? sum(roughMps[row], valid(bits, 15, 1e-4)) : null,
      lockTimeS: lockTimeS(locks[index], extended),
      halfCycle: halfCycles[index] === 1,
      cnrDbHz: cnrs[index] || null,
      channel: glonass && info[row] <= 13 ? info[row] - 7 : null,
    };
  });
  return { stationId, epochTimeMs, multipleMessage, observations };
}

/** DF013: each run of 24 values has twice the step of the one before. */
function legacyLockTimeS(indicator: number): number {
  const step = 1 << Math.floor(indicator / 24);
  return 24 * (step - 1) + step * (indicator % 24);
}

/** 1002 and 1004 for GPS, and 1010 and 1012 for GLONASS. Their code indicators are given as MSM signal ids. */
export function legacy(bits: Bits, glonass: boolean, dualFrequency: boolean): Observations {
  const stationId = bits.unsigned(12);
  const epochTimeMs = bits.unsigned(glonass ? 27 : 30);
  const multipleMessage = bits.unsigned(1) === 1;
  const count = bits.unsigned(5);
  const observations: Observation[] = [];
  bits.skip(4);
  for (let index = 0; index < count; index++) {
    const satelliteId = bits.unsigned(6);
    const signalId = 2 + bits.unsigned(1);
    const channel = glonass ? bits.unsigned(5) - 7 : null;
    const withinAmbiguityM = 0.02 * bits.unsigned(glonass ? 25 : 24);
    const phaseM = valid(bits, 20, 0.0005);
    const lock = bits.unsigned(7);
    const rangeM = withinAmbiguityM + (glonass ? 2 * bits.unsigned(7) : bits.unsigned(8)) * metresPerMs;
    const observation = (id: number, codeM: number | null, carrierM: number | null, locked: number): Observation => ({
      satelliteId,
      signalId: id,
      pseudorangeM: sum(rangeM, codeM),
      phaseRangeM: sum(rangeM, carrierM),
      phaseRangeRateMps: null,
      lockTimeS: legacyLockTimeS(locked),
      halfCycle: false,
      cnrDbHz: bits.unsigned(8) / 4 || null,
      channel,
    });
    // With an invalid phase, the range is there only as the base of the second frequency's (DF012).
    observations.push(observation(signalId, phaseM === null ? null : 0, phaseM, lock));
    if (!dualFrequency) continue;
    const secondId = (glonass ? [8, 9, 9, 9] : [17, 9, 10, 10])[bits.unsigned(2)];
    const second = observation(secondId, valid(bits, 14, 0.02), valid(bits, 20, 0.0005), bits.unsigned(7));
    if (second.pseudorangeM !== null) observations.push(second);
  }
  return { stationId, epochTimeMs, multipleMessage, observations };
}

/** 1005 and 1006. */
export function antennaReferencePoint(bits: Bits): { stationId: number; point: Ecef } {
  const metres = (afterBits: number): number => bits.skip(afterBits).signed(38) / 1e4;
  return { stationId: bits.unsigned(12), point: [metres(10), metres(2), metres(2)] };
}

/** 1013. */
export function systemParameters(bits: Bits): { modifiedJulianDay: number; secondsOfDay: number } {
  return { modifiedJulianDay: bits.skip(12).unsigned(16), secondsOfDay: bits.unsigned(17) };
}

/** The start of 1020. */
export function glonassChannel(bits: Bits): { satelliteId: number; channel: number } {
  return { satelliteId: bits.unsigned(6), channel: bits.unsigned(5) - 7 };
}
