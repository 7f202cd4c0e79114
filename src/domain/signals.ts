import { speedOfLightMps } from './geodesy.ts';
import type { Epoch, Signal } from './records.ts';

/** By the first letter of a RINEX satellite name. */
export const constellationNames: Readonly<Record<string, string>> = {
  G: 'GPS',
  R: 'GLONASS',
  E: 'Galileo',
  C: 'BeiDou',
  J: 'QZSS',
  I: 'NavIC',
  S: 'SBAS',
};

const names = new Map<string, string[]>();

/** `G07`. The same string each time, which keeps look-ups by satellite cheap. */
export function satelliteName(constellation: string, number: number): string {
  let known = names.get(constellation);
  if (!known) {
    known = [];
    names.set(constellation, known);
  }
  known[number] ??= `${constellation}${String(number).padStart(2, '0')}`;
  return known[number];
}

/** The carrier of a RINEX 3 code, by constellation and band digit (RINEX 4.01, tables 10 to 16). */
export function carrierFrequencyHz(signal: Pick<Signal, 'satellite' | 'code' | 'glonassChannel'>): number | null {
  const constellation = signal.satellite[0];
  const channel = signal.glonassChannel;
  switch (signal.code[0]) {
    case '1':
      if (constellation !== 'R') return 1575.42e6;
      return channel === null ? null : 1602e6 + channel * 562_500;
    case '2':
      if (constellation === 'C') return 1561.098e6;
      if (constellation !== 'R') return 1227.6e6;
      return channel === null ? null : 1246e6 + channel * 437_500;
    case '3':
      return 1202.025e6;
    case '4':
      return 1600.995e6;
    case '5':
      return 1176.45e6;
    case '6':
      if (constellation === 'R') return 1248.06e6;
      return constellation === 'C' ? 1268.52e6 : 1278.75e6;
    case '7':
      return 1207.14e6;
    case '8':
      return 1191.795e6;
    case '9':
      return 2492.028e6;
    default:
      return null;
  }
}

export function wavelengthM(signal: Pick<Signal, 'satellite' | 'code' | 'glonassChannel'>): number | null {
  const frequencyHz = carrierFrequencyHz(signal);
  return frequencyHz === null ? null : speedOfLightMps / frequencyHz;
}

/** Carriers near enough to each other for one jammer to cover them. */
export type Band = 'L1' | 'L2' | 'L5' | 'E6';

export function bandOf(signal: Pick<Signal, 'satellite' | 'code'>): Band {
  const digit = signal.code[0];
  if (digit === '2') return signal.satellite[0] === 'C' ? 'L1' : 'L2';
  if (digit === '6') return 'E6';
  return digit === '1' || digit === '4' ? 'L1' : 'L5';
}

/** The band of a frequency in or near it. */
export function bandAt(frequencyHz: number): Band {
  if (frequencyHz > 1400e6) return 'L1';
  if (frequencyHz > 1252e6) return 'E6';
  return frequencyHz > 1215e6 ? 'L2' : 'L5';
}

/** Whether an epoch has anything to judge. */
export function hasFixOrSignals(epoch: Epoch | null): boolean {
  return epoch !== null && (epoch.fix !== null || epoch.signals.length > 0);
}
