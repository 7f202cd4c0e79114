import type { Ephemeris } from '../../domain/records.ts';
import { satelliteName } from '../../domain/signals.ts';
import {
  ephemerisOf,
  galileoScales,
  galileoSecondsOf,
  gpsScales,
  gpsSecondsOf,
  type Layout,
  readFields,
} from '../broadcast/layout.ts';
import type { Bits } from '../fields.ts';

const clock: Layout = ['tocGpsS', 'af2Sps2', 'af1Sps', 'af0S'];
const orbit: Layout = [
  'crsM',
  'deltaNRadps',
  'm0Rad',
  'cucRad',
  'eccentricity',
  'cusRad',
  'sqrtA',
  'toeGpsS',
  'cicRad',
  'omega0Rad',
  'cisRad',
  'i0Rad',
  'crcM',
  'omegaRad',
  'omegaDotRadps',
];

/** Message 1019. Its week may be that of the broadcast or that of the orbit, so a known time goes before it. */
export function gpsEphemeris(bits: Bits, nearGpsS: number | null): Ephemeris {
  const satellite = satelliteName('G', bits.unsigned(6));
  const week = bits.unsigned(10);
  const fields = readFields(bits, gpsScales, [6, 'iDotRadps', 'issueOfData', ...clock, 10, ...orbit, 'groupDelayS']);
  return ephemerisOf(satellite, fields, bits.unsigned(6) === 0, nearGpsS ?? gpsSecondsOf(week, fields.toeGpsS, null));
}

/** Messages 1045 (F/NAV) and 1046 (I/NAV, whose clock goes with the second group delay). */
export function galileoEphemeris(bits: Bits, inav: boolean, nearGpsS: number | null): Ephemeris {
  const satellite = satelliteName('E', bits.unsigned(6));
  const week = bits.unsigned(12);
  const layout: Layout = ['issueOfData', 8, 'iDotRadps', ...clock, ...orbit, inav ? 10 : 0, 'groupDelayS'];
  const fields = readFields(bits, galileoScales, layout);
  const healthy = bits.unsigned(inav ? 6 : 3) === 0;
  return ephemerisOf(satellite, fields, healthy, nearGpsS ?? galileoSecondsOf(week, fields.toeGpsS));
}
