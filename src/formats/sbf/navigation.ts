import { secondsPerWeek } from '../../domain/time.ts';
import type { Broadcasts } from '../broadcast/broadcasts.ts';
import { ephemerisOf, type OrbitFields } from '../broadcast/layout.ts';
import type { Fields } from '../fields.ts';
import * as sbf from './blocks.ts';
import { satelliteOfSvid } from './satellites.ts';

const inavSource = 2;

function takeOrbit(block: Fields, broadcasts: Broadcasts, healthy: boolean, fields: OrbitFields): void {
  const satellite = satelliteOfSvid[block.u1(14)];
  const { tow, wnc } = sbf.timeStamp(block);
  if (satellite === undefined || tow === null || wnc === null) return;
  broadcasts.ephemeris(ephemerisOf(satellite, fields, healthy, wnc * secondsPerWeek + tow / 1000));
}

export function gpsNav(b: Fields, broadcasts: Broadcasts): void {
  takeOrbit(b, broadcasts, b.u1(20) === 0, {
    issueOfData: b.u1(24),
    groupDelayS: b.f4(28),
    tocGpsS: b.u4(32),
    af2Sps2: b.f4(36),
    af1Sps: b.f4(40),
    af0S: b.f4(44),
    crsM: b.f4(48),
    deltaNRadps: Math.PI * b.f4(52),
    m0Rad: Math.PI * b.f8(56),
    cucRad: b.f4(64),
    eccentricity: b.f8(68),
    cusRad: b.f4(76),
    sqrtA: b.f8(80),
    toeGpsS: b.u4(88),
    cicRad: b.f4(92),
    omega0Rad: Math.PI * b.f8(96),
    cisRad: b.f4(104),
    i0Rad: Math.PI * b.f8(108),
    crcM: b.f4(116),
    omegaRad: Math.PI * b.f8(120),
    omegaDotRadps: Math.PI * b.f4(128),
    iDotRadps: Math.PI * b.f4(132),
  });
}

export function galNav(b: Fields, broadcasts: Broadcasts): void {
  // Four bits a signal: one that says that the status is known, and three that are zero in good health.
  const health = b.u2(130);
  const healthy = [0, 4, 8].every((shift) => ((health >> shift) & 1) === 0 || ((health >> shift) & 14) === 0);
  const groupDelayS = b.f4(b.u1(15) === inavSource ? 140 : 136);
  takeOrbit(b, broadcasts, healthy, {
    sqrtA: b.f8(16),
    m0Rad: Math.PI * b.f8(24),
    eccentricity: b.f8(32),
    i0Rad: Math.PI * b.f8(40),
    omegaRad: Math.PI * b.f8(48),
    omega0Rad: Math.PI * b.f8(56),
    omegaDotRadps: Math.PI * b.f4(64),
    iDotRadps: Math.PI * b.f4(68),
    deltaNRadps: Math.PI * b.f4(72),
    cucRad: b.f4(76),
    cusRad: b.f4(80),
    crcM: b.f4(84),
    crsM: b.f4(88),
    cicRad: b.f4(92),
    cisRad: b.f4(96),
    toeGpsS: b.u4(100),
    tocGpsS: b.u4(104),
    af2Sps2: b.f4(108),
    af1Sps: b.f4(112),
    af0S: b.f8(116),
    issueOfData: b.u2(128),
    groupDelayS: Math.abs(groupDelayS) < 1 ? groupDelayS : 0,
  });
}

export function gpsIon(block: Fields, broadcasts: Broadcasts): void {
  const { prn, alpha, beta } = sbf.gpsIon(block);
  const satellite = satelliteOfSvid[prn];
  if (satellite !== undefined) broadcasts.ionosphere(satellite, alpha, beta);
}

export function gpsUtc(block: Fields, broadcasts: Broadcasts): void {
  const utc = sbf.gpsUtc(block);
  const satellite = satelliteOfSvid[utc.prn];
  if (satellite !== undefined) broadcasts.leapSeconds(satellite, utc);
}

export function rawLnav(block: Fields, broadcasts: Broadcasts): void {
  const { svid, crcPassed, navBits } = sbf.rawNavigation(block, 10);
  const satellite = satelliteOfSvid[svid];
  if (satellite !== undefined && crcPassed) broadcasts.lnavSubframe(satellite, navBits, 6);
}

export function rawInav(block: Fields, broadcasts: Broadcasts): void {
  const { svid, crcPassed, navBits } = sbf.rawNavigation(block, 8);
  const satellite = satelliteOfSvid[svid];
  if (satellite !== undefined && crcPassed) broadcasts.inavPage(satellite, navBits, 114);
}
