// The payloads of UBX messages. Names and units are those of u-blox's interface descriptions.
import type { Ecef } from '../../domain/geodesy.ts';
import type { Fields } from '../fields.ts';

const ecefCm = (p: Fields, at: number): Ecef => [p.i4(at) / 100, p.i4(at + 4) / 100, p.i4(at + 8) / 100];

const utc = (p: Fields, at: number, nano: number) => ({
  year: p.u2(at),
  month: p.u1(at + 2),
  day: p.u1(at + 3),
  hour: p.u1(at + 4),
  min: p.u1(at + 5),
  sec: p.u1(at + 6),
  nano,
});
export type Utc = ReturnType<typeof utc>;

const llh = (p: Fields, at: number) => ({
  lon: p.i4(at),
  lat: p.i4(at + 4),
  height: p.i4(at + 8),
  hMSL: p.i4(at + 12),
  hAcc: p.u4(at + 16),
  vAcc: p.u4(at + 20),
});
export type Llh = ReturnType<typeof llh>;

export const navPvt = (p: Fields) => ({
  iTOW: p.u4(0),
  utc: utc(p, 4, p.i4(16)),
  valid: p.u1(11),
  tAcc: p.u4(12),
  fixType: p.u1(20),
  flags: p.u1(21),
  numSV: p.u1(23),
  llh: llh(p, 24),
  velN: p.i4(48),
  velE: p.i4(52),
  velD: p.i4(56),
  sAcc: p.u4(68),
  invalidLlh: (p.u1(78) & 1) === 1,
});

export const navPosllh = (p: Fields) => ({ iTOW: p.u4(0), llh: llh(p, 4) });

/** With the extra digits added in, in the units of NAV-POSLLH. */
export const navHpposllh = (p: Fields) => ({
  invalidLlh: (p.u1(3) & 1) === 1,
  iTOW: p.u4(4),
  llh: {
    lon: p.i4(8) + p.i1(24) / 100,
    lat: p.i4(12) + p.i1(25) / 100,
    height: p.i4(16) + p.i1(26) / 10,
    hMSL: p.i4(20) + p.i1(27) / 10,
    hAcc: p.u4(28) / 10,
    vAcc: p.u4(32) / 10,
  },
});

/** NAV-POSECEF in metres, or NAV-VELECEF in metres a second. */
export const navEcef = (p: Fields) => ({ iTOW: p.u4(0), ecef: ecefCm(p, 4), accuracy: p.u4(16) / 100 });

export const navSol = (p: Fields) => ({
  iTOW: p.u4(0),
  week: p.i2(8),
  gpsFix: p.u1(10),
  flags: p.u1(11),
  position: ecefCm(p, 12),
  pAcc: p.u4(24),
  velocity: ecefCm(p, 28),
  sAcc: p.u4(40),
  numSV: p.u1(47),
});

export const navVelned = (p: Fields) => ({
  iTOW: p.u4(0),
  velN: p.i4(4),
  velE: p.i4(8),
  velD: p.i4(12),
  sAcc: p.u4(28),
});

export const navStatus = (p: Fields) => ({
  iTOW: p.u4(0),
  gpsFix: p.u1(4),
  flags: p.u1(5),
  spoofDetState: (p.u1(7) >> 3) & 3,
  msss: p.u4(12),
});

export const navDop = (p: Fields) => ({ iTOW: p.u4(0), hDOP: p.u2(12) });

export const navClock = (p: Fields) => ({ iTOW: p.u4(0), clkB: p.i4(4), clkD: p.i4(8), tAcc: p.u4(12) });

export const navTimegps = (p: Fields) => ({
  iTOW: p.u4(0),
  week: p.i2(8),
  leapS: p.i1(10),
  valid: p.u1(11),
  tAcc: p.u4(12),
});

export const navTimeutc = (p: Fields) => ({ iTOW: p.u4(0), tAcc: p.u4(4), utc: utc(p, 12, p.i4(8)), valid: p.u1(19) });

export const navTimels = (p: Fields) => ({ iTOW: p.u4(0), srcOfCurrLs: p.u1(8), currLs: p.i1(9), valid: p.u1(23) });

/** TIM-SVIN and NAV-SVIN end alike. */
export const surveyIn = (p: Fields) => ({ valid: p.u1(p.length - 4) === 1, active: p.u1(p.length - 3) === 1 });

export const timTos = (p: Fields) => ({
  utcTimeValid: (p.u4(4) & 0x80) !== 0,
  utc: utc(p, 8, 0),
  utcUncertainty: p.u4(20),
});

export const navEoe = (p: Fields) => ({ iTOW: p.u4(0) });

export const navSat = (p: Fields) => ({
  iTOW: p.u4(0),
  svs: p.blocks(8, 12, p.u1(5), (at) => ({
    gnssId: p.u1(at),
    svId: p.u1(at + 1),
    cno: p.u1(at + 2),
    elev: p.i1(at + 3),
    azim: p.i2(at + 4),
    prRes: p.i2(at + 6),
    svUsed: (p.u1(at + 8) & 8) !== 0,
  })),
});

export const navSvinfo = (p: Fields) => ({
  iTOW: p.u4(0),
  channels: p.blocks(8, 12, p.u1(4), (at) => ({
    svid: p.u1(at + 1),
    svUsed: (p.u1(at + 2) & 1) !== 0,
    cno: p.u1(at + 4),
    elev: p.i1(at + 5),
    azim: p.i2(at + 6),
    prRes: p.i4(at + 8),
  })),
});

export const navSig = (p: Fields) => ({
  iTOW: p.u4(0),
  sigs: p.blocks(8, 16, p.u1(5), (at) => ({
    gnssId: p.u1(at),
    svId: p.u1(at + 1),
    sigId: p.u1(at + 2),
    freqId: p.u1(at + 3),
    prRes: p.i2(at + 4),
    cno: p.u1(at + 6),
    prUsed: (p.u1(at + 10) & 8) !== 0,
  })),
});

export const rxmRawx = (p: Fields) => ({
  rcvTow: p.f8(0),
  week: p.u2(8),
  leapS: p.i1(10),
  recStat: p.u1(12),
  meas: p.blocks(16, 32, p.u1(11), (at) => ({
    prMes: p.f8(at),
    cpMes: p.f8(at + 8),
    doMes: p.f4(at + 16),
    gnssId: p.u1(at + 20),
    svId: p.u1(at + 21),
    sigId: p.u1(at + 22),
    freqId: p.u1(at + 23),
    locktime: p.u2(at + 24),
    cno: p.u1(at + 26),
    prStdev: p.u1(at + 27) & 15,
    cpStdev: p.u1(at + 28) & 15,
    trkStat: p.u1(at + 30),
  })),
});

export const rxmRaw = (p: Fields) => ({
  iTOW: p.i4(0),
  week: p.i2(4),
  meas: p.blocks(8, 24, p.u1(6), (at) => ({
    cpMes: p.f8(at),
    prMes: p.f8(at + 8),
    doMes: p.f4(at + 16),
    sv: p.u1(at + 20),
    cno: p.i1(at + 22),
    lli: p.u1(at + 23),
  })),
});

export const rxmSfrbx = (p: Fields) => ({
  gnssId: p.u1(0),
  svId: p.u1(1),
  sigId: p.u1(2),
  dwrd: p.blocks(8, 4, p.u1(4), (at) => p.u4(at)),
});

export const rxmSfrb = (p: Fields) => ({ svid: p.u1(1), dwrd: p.blocks(2, 4, 10, (at) => p.u4(at)) });

export const rxmMeasx = (p: Fields) => ({
  gpsTOW: p.u4(4),
  towSet: (p.u1(35) & 3) !== 0,
  svs: p.blocks(44, 24, p.u1(34), (at) => ({
    gnssId: p.u1(at),
    svId: p.u1(at + 1),
    cNo: p.u1(at + 2),
    dopplerHz: p.i4(at + 8) / 5,
  })),
});

export const timTp = (p: Fields) => ({ towMS: p.u4(0), week: p.u2(12), flags: p.u1(14), timeRefGnss: p.u1(15) & 15 });

export const monSys = (p: Fields) => ({ runTime: p.u4(8) });

export const infText = (p: Fields) => String.fromCharCode(...p.blocks(0, 1, p.length, (at) => p.u1(at)));

/** `msgSource` is 0 on a receiver with one antenna. */
const ofMainAntenna = (p: Fields): boolean => (p.u1(2) & 3) <= 1;

/** Some firmware has blocks of 20 bytes, without the state of jamming and in another order. */
export function monRf(p: Fields) {
  const compact = p.length === 4 + 20 * p.u1(1);
  const blocks = p.blocks(4, compact ? 20 : 24, p.u1(1), (at) => ({
    blockId: p.u1(at),
    rfBlockGnssBand: compact ? 0 : p.u1(at + 21),
    jammingState: compact ? 0 : p.u1(at + 1) & 3,
    antStatus: p.u1(at + (compact ? 1 : 2)),
    noisePerMS: p.u2(at + 12),
    agcCnt: p.u2(at + 14),
    jamInd: p.u1(at + (compact ? 3 : 16)),
  }));
  return { ofMainAntenna: ofMainAntenna(p), blocks };
}
export type RfBlock = ReturnType<typeof monRf>['blocks'][number];

export const monSpan = (p: Fields) => ({
  ofMainAntenna: ofMainAntenna(p),
  blocks: p.blocks(4, 272, p.u1(1), (at) => ({
    spectrum: p.blocks(at, 1, 256, (bin) => p.u1(bin)),
    span: p.u4(at + 256),
    center: p.u4(at + 264),
    pga: p.u1(at + 268),
  })),
});

/** u-blox 6 lists 25 pins before jamInd, and later receivers 17. */
export const monHw = (p: Fields): RfBlock => ({
  blockId: 0,
  rfBlockGnssBand: 0,
  jammingState: (p.u1(22) >> 2) & 3,
  antStatus: p.u1(20),
  noisePerMS: p.u2(16),
  agcCnt: p.u2(18),
  jamInd: p.u1(p.length === 68 ? 53 : 45),
});

export function secSig(p: Fields) {
  if (p.u1(0) === 1) return { jammingState: (p.u1(4) >> 1) & 3, spoofingState: (p.u1(8) >> 1) & 7, frequencies: [] };
  const frequencies = p.blocks(4, 4, p.u1(3), (at) => ({ centFreq: p.u4(at) & 0xffffff, jammed: p.u1(at + 3) & 1 }));
  return { jammingState: (p.u1(1) >> 1) & 3, spoofingState: (p.u1(1) >> 4) & 7, frequencies };
}

/** Version 3 widens the monitoring word, which moves all that follows it. */
export function secOsnma(p: Fields) {
  const [timSyncAt, dsmAt] = p.u1(0) >= 3 ? [4, 16] : [3, 12];
  return {
    osnmaEnabled: (p.u1(2) & 1) === 1,
    timSyncStatus: (p.u1(timSyncAt) >> 1) & 7,
    dsmAuthenticationStatus: p.u1(dsmAt) & 63,
    teslaKeyAuthStatus: p.u1(dsmAt + 4) & 7,
    timingAuthResult: (p.u4(dsmAt + 8) >> 12) & 3,
    authStatuses: p.blocks(dsmAt + 12, 4, p.u1(dsmAt + 8) & 63, (at) => p.u2(at) >> 15),
  };
}
