import type { OscillatorKind } from './oscillator.ts';

export type ProfileName = 'nmea' | 'ublox' | 'geodetic' | 'septentrio' | 'phone';

/** What a kind of receiver tracks, how well, and what its feed carries. */
export interface Profile {
  /** RINEX codes by constellation. */
  codes: Record<string, string[]>;
  oscillator: OscillatorKind;
  maskDeg: number;
  zenithCn0DbHz: number;
  /** How much weaker a signal is at the horizon. */
  horizonLossDb: number;
  fadingDb: number;
  cn0ResolutionDb: number;
  /** At 45 dB-Hz. */
  codeNoiseM: number;
  dopplerNoiseMps: number;
  /** Null for a feed without fixes. */
  fixErrorM: number | null;
  /** Pseudorange, carrier and Doppler. */
  raw: boolean;
  angles: boolean;
  /** Clock bias and drift. */
  clock: boolean;
  /** How the front end reports its gain, if it does. */
  gain: 'percent' | 'db' | null;
  /** Variances and multipath corrections. */
  trackingDetail: boolean;
  /** The steepest steady slope of code against carrier. */
  codeSlopeMps: number;
  /** The code's clock moves in steps of this size; 0 when it moves freely. */
  codeStepM: number;
}

const ublox: Profile = {
  codes: { G: ['1C', '2L'], E: ['1C', '7Q'] },
  oscillator: 'resetting',
  maskDeg: 8,
  zenithCn0DbHz: 48,
  horizonLossDb: 14,
  fadingDb: 1,
  cn0ResolutionDb: 1,
  codeNoiseM: 0.25,
  dopplerNoiseMps: 0.02,
  fixErrorM: 1,
  raw: true,
  angles: true,
  clock: true,
  gain: 'percent',
  trackingDetail: false,
  codeSlopeMps: 0.06,
  codeStepM: 0,
};

const geodetic: Profile = {
  ...ublox,
  codes: { G: ['1C', '2W'], E: ['1C', '5Q'] },
  oscillator: 'steered',
  maskDeg: 5,
  zenithCn0DbHz: 51,
  fadingDb: 0.6,
  cn0ResolutionDb: 0.25,
  codeNoiseM: 0.15,
  fixErrorM: null,
  angles: false,
  clock: false,
  gain: null,
  codeSlopeMps: 0,
};

export const profiles: Readonly<Record<ProfileName, Profile>> = {
  ublox,
  geodetic,
  nmea: {
    ...ublox,
    codes: { G: ['1C'], E: ['1C'] },
    fadingDb: 1.5,
    fixErrorM: 1.8,
    raw: false,
    clock: false,
    gain: null,
  },
  septentrio: {
    ...geodetic,
    oscillator: 'resetting',
    fixErrorM: 0.6,
    angles: true,
    clock: true,
    gain: 'db',
    trackingDetail: true,
  },
  phone: {
    ...ublox,
    codes: { G: ['1C'], E: ['1C'] },
    oscillator: 'tcxo',
    maskDeg: 10,
    zenithCn0DbHz: 41,
    horizonLossDb: 10,
    fadingDb: 3,
    cn0ResolutionDb: 0.125,
    codeNoiseM: 1.2,
    dopplerNoiseMps: 0.04,
    fixErrorM: 3,
    clock: false,
    gain: 'db',
    codeSlopeMps: 0.7,
    codeStepM: 30,
  },
};
