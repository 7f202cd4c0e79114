import { radPerDeg, speedOfLightMps } from '../../domain/geodesy.ts';
import { type Fix, newFix, newSignal, type Signal } from '../../domain/records.ts';
import { satelliteName, wavelengthM } from '../../domain/signals.ts';
import { beidouOffsetS, secondsPerDay, secondsPerWeek } from '../../domain/time.ts';
import type { Tick } from './clock.ts';
import type { Row } from './row.ts';

// Bits of android.location.GnssMeasurement.
const state = {
  codeLock: 0x1 | 0x400 | 0x800,
  timeOfWeek: 0x8 | 0x4000,
  glonassTimeOfDay: 0x80 | 0x8000,
  millisecondAmbiguous: 0x10,
  galileoSecondaryCode: 0x800,
  /** Those that a satellite can have while it is only searched for. */
  withoutLock: 0x10 | 0x4000 | 0x8000,
};
const carrierState = { valid: 0x1, resetOrSlipped: 0x2 | 0x4 };

const maxTimeUncertaintyNs = 500;
const moscowOffsetS = 10_800;

/** By ConstellationType: the RINEX letter, and what RINEX takes off the Svid. */
const constellations: Record<number, [letter: string, offset: number]> = {
  1: ['G', 0],
  2: ['S', 100],
  3: ['R', 0],
  4: ['J', 192],
  5: ['C', 0],
  6: ['E', 0],
  7: ['I', 0],
};

const bandsMhz: [band: string, centreMhz: number][] = [
  ['1', 1575.42],
  ['1', 1602],
  ['2', 1561.098],
  ['2', 1227.6],
  ['2', 1246],
  ['5', 1176.45],
  ['7', 1207.14],
  ['6', 1268.52],
  ['6', 1278.75],
];

export function systemOf(row: Row): string | null {
  return constellations[row.number('constellationtype') ?? 0]?.[0] ?? null;
}

/** Null also for a GLONASS satellite that is known only by its channel. */
export function satelliteOf(row: Row): string | null {
  const [system, offset] = constellations[row.number('constellationtype') ?? 0] ?? ['', 0];
  const number = (row.number('svid') ?? 0) - offset;
  return system && Number.isInteger(number) && number >= 1 && number < 93 ? satelliteName(system, number) : null;
}

/** The RINEX band digit. Phones that name no carrier have only the first. */
export function bandDigitOf(row: Row, system: string): string | null {
  const carrierHz = row.number('carrierfrequencyhz');
  if (!carrierHz) return system === 'C' ? '2' : '1';
  return bandsMhz.find(([, centreMhz]) => Math.abs(carrierHz / 1e6 - centreMhz) < 4.5)?.[0] ?? null;
}

function codeOf(row: Row, system: string, band: string): string {
  const named = row.text('codetype').toUpperCase();
  if (/^[A-Z]$/.test(named)) return band + named;
  if (system === 'C') return band === '2' ? '2I' : `${band}P`;
  return band === '1' ? '1C' : `${band}Q`;
}

/** The span within which the satellite's time is known; null while the range is ambiguous. */
function periodOfS(system: string, flags: number): number | null {
  if (flags & state.millisecondAmbiguous || !(flags & state.codeLock)) return null;
  if (system === 'R') return flags & state.glonassTimeOfDay ? secondsPerDay : null;
  if (flags & state.timeOfWeek) return secondsPerWeek;
  return system === 'E' && flags & state.galileoSecondaryCode ? 0.1 : null;
}

function pseudorangeOfM(row: Row, system: string, flags: number, { ofWeekNs, leapSeconds }: Tick): number | null {
  const periodS = periodOfS(system, flags);
  const sentNs = row.number('receivedsvtimenanos');
  if (periodS === null || ofWeekNs === null || sentNs === null) return null;
  if ((row.number('receivedsvtimeuncertaintynanos') ?? 0) > maxTimeUncertaintyNs) return null;
  const aheadS = system === 'R' ? moscowOffsetS - leapSeconds : system === 'C' ? -beidouOffsetS : 0;
  const periodNs = periodS * 1e9;
  const wholeNs = (((ofWeekNs + aheadS * 1e9 - sentNs) % periodNs) + periodNs) % periodNs;
  const travelS = (wholeNs + (row.number('timeoffsetnanos') ?? 0)) / 1e9;
  // No satellite is nearer or further; the phone's idea of the time is then still rough.
  return travelS > 0.05 && travelS < 0.16 ? travelS * speedOfLightMps : null;
}

/** From a Raw row; null for a satellite or carrier that RINEX has no name for. */
export function signalOf(row: Row, tick: Tick): Signal | null {
  const satellite = satelliteOf(row);
  const band = satellite && bandDigitOf(row, satellite[0]);
  if (satellite === null || band === null) return null;
  const [system] = satellite;
  const channel = Math.round(((row.number('carrierfrequencyhz') ?? 0) - 1602e6) / 562_500) + 0;
  const glonassChannel = system === 'R' && Math.abs(channel) <= 7 ? channel : null;
  const signal = newSignal({ satellite, code: codeOf(row, system, band), glonassChannel });
  const flags = row.number('state') ?? 0;
  if ((flags & ~state.withoutLock) === 0) return signal;

  signal.cn0DbHz = row.number('cn0dbhz') || null;
  signal.pseudorangeM = pseudorangeOfM(row, system, flags, tick);
  const cycleM = wavelengthM(signal);
  if (cycleM === null) return signal;
  const rateMps = row.number('pseudorangeratemeterspersecond');
  if (rateMps) signal.dopplerHz = -rateMps / cycleM;
  const carrierFlags = row.number('accumulateddeltarangestate') ?? 0;
  const carrierM = row.number('accumulateddeltarangemeters');
  if (carrierM && carrierFlags & carrierState.valid) {
    signal.carrierPhaseCycles = carrierM / cycleM;
    signal.slipped = (carrierFlags & carrierState.resetOrSlipped) !== 0;
  }
  return signal;
}

export interface TimedFix {
  fix: Fix;
  utcMs: number;
}

/** From a Fix row, under the column names of GnssLogger 3 or of earlier versions. */
export function fixOf(row: Row): TimedFix | null {
  const latitudeDeg = row.number('latitudedegrees') ?? row.number('latitude');
  const longitudeDeg = row.number('longitudedegrees') ?? row.number('longitude');
  const utcMs = row.number('unixtimemillis') ?? row.number('(utc)timeinms') ?? row.number('timeinms');
  if (latitudeDeg === null || longitudeDeg === null || utcMs === null) return null;
  if (Math.abs(latitudeDeg) > 90 || Math.abs(longitudeDeg) > 180) return null;
  const altitudeM = row.number('altitudemeters') ?? row.number('altitude');
  const speedMps = row.number('speedmps') ?? row.number('speed');
  const bearingDeg = speedMps === 0 ? 0 : row.number('bearingdegrees');
  const moving = speedMps !== null && bearingDeg !== null;
  const fix = newFix({
    latitudeDeg,
    longitudeDeg,
    altitudeM,
    // Android gives the height above the ellipsoid.
    geoidSeparationM: altitudeM === null ? null : 0,
    velNorthMps: moving ? speedMps * Math.cos(bearingDeg * radPerDeg) : null,
    velEastMps: moving ? speedMps * Math.sin(bearingDeg * radPerDeg) : null,
    horizontalAccuracyM: row.number('accuracymeters') ?? row.number('accuracy'),
    verticalAccuracyM: row.number('verticalaccuracymeters'),
    speedAccuracyMps: row.number('speedaccuracymps') ?? row.number('speedaccuracy'),
  });
  return { fix, utcMs };
}
