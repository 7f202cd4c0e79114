import { numbering, primaryCode } from '../epochs/satellites.ts';

/** The numbers of NMEA 0183 and the common extensions to it, for talkers that mix constellations. */
const mixed = numbering(
  ['G', 1, 32, 0],
  ['S', 33, 64, 13],
  ['R', 65, 99, 64],
  ['S', 120, 158, 100],
  ['J', 193, 200, 192],
  ['C', 201, 263, 200],
  ['E', 301, 336, 300],
  ['C', 401, 463, 400],
);
const glonass = numbering(['R', 1, 32, 0], ['R', 65, 99, 64]);
const galileo = numbering(['E', 1, 36, 0], ['E', 101, 136, 100], ['E', 301, 336, 300]);
const beidou = numbering(['C', 1, 63, 0], ['C', 101, 163, 100], ['C', 201, 263, 200], ['C', 401, 463, 400]);
const qzss = numbering(['J', 1, 10, 0], ['J', 193, 202, 192]);
const navic = numbering(['I', 1, 14, 0]);

export type Numbering = typeof mixed;

export const numberingOfTalker: ReadonlyMap<string, Numbering> = new Map(
  Object.entries({
    GP: mixed,
    GN: mixed,
    PQ: mixed,
    GL: glonass,
    GA: galileo,
    GB: beidou,
    BD: beidou,
    GQ: qzss,
    QZ: qzss,
    GI: navic,
  }),
);

/** By the system id of NMEA 4.10 and 4.11. */
export const numberingOfSystem: readonly (Numbering | undefined)[] = [
  undefined,
  mixed,
  glonass,
  galileo,
  beidou,
  qzss,
  navic,
];

/** By signal id, from 1 (NMEA 4.11). Where an id covers data and pilot, the pilot, which is what receivers track. */
const codes: Record<string, string[]> = {
  G: ['1C', '1P', '1M', '2W', '2S', '2L', '5I', '5Q', '1L'],
  S: ['1C', '', '', '', '', '', '5I', '5Q'],
  R: ['1C', '1P', '2C', '2P'],
  E: ['5Q', '7Q', '8Q', '6A', '6C', '1A', '1C'],
  C: ['2I', '2Q', '1P', '1A', '5P', '7D', '8P', '6I', '6Q', '6A', '7I', '7Q'],
  J: ['1C', '1S', '1L', '1Z', '2S', '2L', '5I', '5Q', '6S', '6E'],
  I: ['5A', '9A', '5B', '9B', '1P'],
};

/** Id 0 means "all signals". Undefined for an id that the standard does not have. */
export function codeOf(satellite: string, signalId: number): string | undefined {
  return signalId === 0 ? primaryCode(satellite) : codes[satellite[0]][signalId - 1] || undefined;
}
