// SBF blocks, with offsets from the sync bytes. Names and units are those of Septentrio's reference guides.
import type { Ecef } from '../../domain/geodesy.ts';
import type { Fields } from '../fields.ts';

/** Null for a field's Do-Not-Use value. */
const unless = (doNotUse: number, value: number): number | null => (value === doNotUse ? null : value);
const real = (value: number): number | null => (value < -1.9e10 ? null : value);

export const timeStamp = (b: Fields) => ({ tow: unless(0xffffffff, b.u4(8)), wnc: unless(0xffff, b.u2(12)) });

/** Signal numbers past 30 go on in the top bits of another byte. */
const signalNumber = (type: number, extension: number): number =>
  (type & 31) === 31 ? 32 + (extension >> 3) : type & 31;

/** A high part and 16 low bits. The most negative value is Do-Not-Use. */
const split = (msb: number, msbBits: number, lsb: number): number | null =>
  unless(-(1 << (msbBits + 15)), 65_536 * msb + lsb);

const type2 = (b: Fields, at: number) => ({
  antenna: b.u1(at) >> 5,
  signal: signalNumber(b.u1(at), b.u1(at + 5)),
  lockTime: unless(255, b.u1(at + 1)),
  cn0: unless(255, b.u1(at + 2)),
  codeOffset: split((b.u1(at + 3) << 29) >> 29, 3, b.u2(at + 6)),
  carrier: split(b.i1(at + 4), 8, b.u2(at + 8)),
  dopplerOffset: split(b.i1(at + 3) >> 3, 5, b.u2(at + 10)),
  halfCycle: (b.u1(at + 5) & 4) !== 0,
});
export type Type2 = ReturnType<typeof type2>;

/** The channel's first signal is given in the form of the others, with no offsets. */
const type1 = (b: Fields, at: number) => ({
  rxChannel: b.u1(at),
  svid: b.u1(at + 2),
  code: unless(0, (b.u1(at + 3) & 15) * 2 ** 32 + b.u4(at + 4)),
  doppler: unless(-(2 ** 31), b.i4(at + 8)),
  freqNr: b.u1(at + 18) >> 3,
  signals: [
    {
      antenna: b.u1(at + 1) >> 5,
      signal: signalNumber(b.u1(at + 1), b.u1(at + 18)),
      lockTime: unless(65_535, b.u2(at + 16)),
      cn0: unless(255, b.u1(at + 15)),
      codeOffset: 0,
      carrier: split(b.i1(at + 14), 8, b.u2(at + 12)),
      dopplerOffset: 0,
      halfCycle: (b.u1(at + 18) & 4) !== 0,
    },
  ] as Type2[],
});
export type Type1 = ReturnType<typeof type1>;

export function measEpoch(b: Fields) {
  const [count, sb1Length, sb2Length] = [b.u1(14), b.u1(15), b.u1(16)];
  if (count > 0 && (sb1Length < 20 || sb2Length < 12)) throw new RangeError('sub-blocks overlap');
  const channels: Type1[] = [];
  for (let at = 20; channels.length < count; ) {
    const channel = type1(b, at);
    const n2 = b.u1(at + 19);
    channel.signals.push(...b.blocks(at + sb1Length, sb2Length, n2, (sub) => type2(b, sub)));
    channels.push(channel);
    at += sb1Length + n2 * sb2Length;
  }
  return { scrambled: (b.u1(17) & 128) !== 0, cumClkJumps: b.u1(18), channels };
}

export function measExtra(b: Fields) {
  const size = Math.max(12, b.u1(15));
  // N counts modulo 256.
  const count = b.u1(14) + 256 * Math.floor(((b.length - 20) / size - b.u1(14)) / 256);
  return b.blocks(20, size, count, (at) => ({
    rxChannel: b.u1(at),
    antenna: b.u1(at + 1) >> 5,
    signal: signalNumber(b.u1(at + 1), size >= 16 ? b.u1(at + 15) : 0),
    mpCorrection: b.i2(at + 2),
    codeVar: unless(65_535, b.u2(at + 6)),
    carrierVar: unless(65_535, b.u2(at + 8)),
    lockTime: unless(65_535, b.u2(at + 10)),
    carMpCorr: size >= 14 ? b.i1(at + 13) : null,
    cn0HighRes: size >= 16 ? b.u1(at + 15) & 7 : 0,
  }));
}

/** PVTGeodetic (latitude, longitude and height; north, east and up) or PVTCartesian. */
export const pvt = (b: Fields) => ({
  type: b.u1(14) & 15,
  twoDimensional: (b.u1(14) & 128) !== 0,
  position: real(b.f8(16)) === null ? null : ([b.f8(16), b.f8(24), b.f8(32)] as Ecef),
  undulation: real(b.f4(40)),
  velocity: real(b.f4(44)) === null ? null : ([b.f4(44), b.f4(48), b.f4(52)] as Ecef),
  rxClkBias: real(b.f8(60)),
  rxClkDrift: real(b.f4(68)),
  nrSv: unless(255, b.u1(74)),
  hAccuracy: b.length >= 94 ? unless(65_535, b.u2(90)) : null,
  vAccuracy: b.length >= 94 ? unless(65_535, b.u2(92)) : null,
});

export const dop = (b: Fields) => ({ hdop: unless(0, b.u2(20)) });

export const receiverTime = (b: Fields) => ({ deltaLs: unless(-128, b.i1(20)), syncLevel: b.u1(21) });

export const receiverStatus = (b: Fields) => ({
  upTime: b.u4(16),
  antennaOvercurrent: (b.u4(24) & 32) !== 0,
  agcStates: b.blocks(32, b.u1(29), b.u1(28), (at) => ({
    frontEnd: b.u1(at) & 31,
    antenna: b.u1(at) >> 5,
    gain: unless(-128, b.i1(at + 1)),
  })),
});

export const rfStatus = (b: Fields) => ({
  misleading: (b.u1(16) & 1) !== 0,
  inauthentic: (b.u1(16) & 2) !== 0,
  modes: b.blocks(20, b.u1(15), b.u1(14), (at) => b.u1(at + 6) & 15),
});

export const galAuthStatus = (b: Fields) => ({
  status: b.u2(14) & 7,
  /** Of the Galileo and GPS masks: some satellite is active and not authentic. */
  someInauthentic: [20, 24, 36, 40].some((at) => (b.u4(at) & ~b.u4(at + 8)) !== 0),
});

export const satVisibility = (b: Fields) =>
  b.blocks(16, b.u1(15), b.u1(14), (at) => ({
    svid: b.u1(at),
    azimuthDeg: b.u2(at + 2) === 65_535 ? null : b.u2(at + 2) / 100,
    elevationDeg: b.i2(at + 4) === -32_768 ? null : b.i2(at + 4) / 100,
  }));

export function channelStatus(b: Fields): ReturnType<typeof satVisibility> {
  let next = 20;
  return Array.from({ length: b.u1(14) }, () => {
    const at = next;
    next += b.u1(15) + b.u1(at + 9) * b.u1(16);
    return { svid: b.u1(at), azimuthDeg: unless(511, b.u2(at + 4) & 511), elevationDeg: unless(-128, b.i1(at + 8)) };
  });
}

/** GPSRawCA, QZSRawL1CA and GALRawINAV. */
export const rawNavigation = (b: Fields, words: number) => ({
  svid: b.u1(14),
  crcPassed: b.u1(15) === 1,
  navBits: b.blocks(20, 4, words, (at) => b.u4(at)),
});

export const gpsIon = (b: Fields) => ({
  prn: b.u1(14),
  alpha: b.blocks(16, 4, 4, (at) => b.f4(at)),
  beta: b.blocks(32, 4, 4, (at) => b.f4(at)),
});

export const gpsUtc = (b: Fields) => ({
  prn: b.u1(14),
  deltaTLs: b.i1(33),
  wnLsf: b.u1(34),
  dn: b.u1(35),
  deltaTLsf: b.i1(36),
});
