import { type Ephemeris, newEphemeris } from '../../domain/records.ts';
import { secondsPerWeek, unwrap, utcMsToGpsS } from '../../domain/time.ts';
import type { Bits } from '../fields.ts';

type Scaling = readonly [width: number, scale: number, unsigned?: true];

const angle: Scaling = [32, Math.PI * 2 ** -31];
const harmonicRad: Scaling = [16, 2 ** -29];
const harmonicM: Scaling = [16, 2 ** -5];

/** GPS and Galileo send an orbit with the same widths and scales, and RTCM keeps them. */
const orbit = {
  sqrtA: [32, 2 ** -19, true],
  eccentricity: [32, 2 ** -33, true],
  i0Rad: angle,
  omega0Rad: angle,
  omegaRad: angle,
  m0Rad: angle,
  deltaNRadps: [16, Math.PI * 2 ** -43],
  omegaDotRadps: [24, Math.PI * 2 ** -43],
  iDotRadps: [14, Math.PI * 2 ** -43],
  cucRad: harmonicRad,
  cusRad: harmonicRad,
  crcM: harmonicM,
  crsM: harmonicM,
  cicRad: harmonicRad,
  cisRad: harmonicRad,
} as const;

/** IS-GPS-200, tables 20-I and 20-III. */
export const gpsScales = {
  ...orbit,
  toeGpsS: [16, 16, true],
  tocGpsS: [16, 16, true],
  issueOfData: [8, 1, true],
  af0S: [22, 2 ** -31],
  af1Sps: [16, 2 ** -43],
  af2Sps2: [8, 2 ** -55],
  groupDelayS: [8, 2 ** -31],
} as const;

type Name = keyof typeof gpsScales;

/** Galileo OS SIS ICD, section 5.1. */
export const galileoScales: Record<Name, Scaling> = {
  ...orbit,
  toeGpsS: [14, 60, true],
  tocGpsS: [14, 60, true],
  issueOfData: [10, 1, true],
  af0S: [31, 2 ** -34],
  af1Sps: [21, 2 ** -46],
  af2Sps2: [6, 2 ** -59],
  groupDelayS: [10, 2 ** -32],
};

/** Fields in the order of a message. A number is that many bits to pass over. */
export type Layout = readonly (Name | number)[];
/** The reference times are still times of week. */
export type OrbitFields = Record<Name, number>;

export function readFields(bits: Bits, scales: Record<Name, Scaling>, layout: Layout): OrbitFields {
  const fields = {} as OrbitFields;
  for (const name of layout) {
    if (typeof name === 'number') bits.skip(name);
    else {
      const [width, scale, unsigned] = scales[name];
      fields[name] = scale * (unsigned ? bits.unsigned(width) : bits.signed(width));
    }
  }
  return fields;
}

/** `nearGpsS` is within half a week of the reference times. */
export function ephemerisOf(satellite: string, fields: OrbitFields, healthy: boolean, nearGpsS: number): Ephemeris {
  return newEphemeris({
    ...fields,
    satellite,
    healthy,
    toeGpsS: unwrap(fields.toeGpsS, secondsPerWeek, nearGpsS),
    tocGpsS: unwrap(fields.tocGpsS, secondsPerWeek, nearGpsS),
  });
}

/** With nothing else to go by, a 10-bit week is taken to lie from 2015 to 2034. */
const middleGpsS = utcMsToGpsS(Date.UTC(2025, 0));

export function gpsSecondsOf(tenBitWeek: number, towS: number, nearGpsS: number | null): number {
  return unwrap(tenBitWeek * secondsPerWeek + towS, 1024 * secondsPerWeek, nearGpsS ?? middleGpsS);
}

/** Galileo counts weeks from GPS week 1024. */
export function galileoSecondsOf(week: number, towS: number): number {
  return (week + 1024) * secondsPerWeek + towS;
}
