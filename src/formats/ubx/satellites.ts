import { numbering } from '../epochs/satellites.ts';

const byGnssId = [
  numbering(['G', 1, 32, 0]),
  numbering(['S', 120, 158, 100]),
  numbering(['E', 1, 36, 0]),
  numbering(['C', 1, 63, 0]),
  [],
  numbering(['J', 1, 10, 0]),
  numbering(['R', 1, 32, 0]),
  numbering(['I', 1, 14, 0]),
];

/** By gnssId and sigId. */
const codes: Record<number, string>[] = [
  { 0: '1C', 3: '2L', 4: '2S', 6: '5I', 7: '5Q' },
  { 0: '1C' },
  { 0: '1C', 1: '1B', 3: '5I', 4: '5Q', 5: '7I', 6: '7Q', 8: '6B', 9: '6C', 10: '6A' },
  { 0: '2I', 1: '2I', 2: '7I', 3: '7I', 4: '6I', 5: '1P', 6: '1D', 7: '5P', 8: '5D', 10: '6I' },
  {},
  { 0: '1C', 1: '1Z', 4: '2S', 5: '2L', 8: '5I', 9: '5Q', 12: '1E' },
  { 0: '1C', 2: '2C' },
  { 0: '5A' },
];

/** The single numbering of messages from before u-blox 8. */
export const satelliteOfSvid: readonly (string | undefined)[] = numbering(
  ['G', 1, 32, 0],
  ['C', 33, 64, 27],
  ['R', 65, 96, 64],
  ['S', 120, 158, 100],
  ['C', 159, 163, 158],
  ['J', 193, 202, 192],
  ['E', 211, 246, 210],
);

/** Undefined also for a GLONASS satellite whose slot is not known yet. */
export function satelliteOf(gnssId: number, svId: number): string | undefined {
  return byGnssId[gnssId]?.[svId];
}

export function codeOf(gnssId: number, sigId: number): string | undefined {
  return codes[gnssId]?.[sigId];
}

export function glonassChannelOf(gnssId: number, freqId: number): number | null {
  return gnssId === 6 && freqId <= 13 ? freqId - 7 : null;
}
