import { numbering } from '../epochs/satellites.ts';

export const satelliteOfSvid: readonly (string | undefined)[] = numbering(
  ['G', 1, 37, 0],
  ['R', 38, 61, 37],
  ['R', 63, 68, 38],
  ['E', 71, 106, 70],
  ['S', 120, 140, 100],
  ['C', 141, 180, 140],
  ['J', 181, 190, 180],
  ['I', 191, 197, 190],
  ['S', 198, 215, 157],
  ['I', 216, 222, 208],
  ['C', 223, 245, 182],
);

/** By signal number, ten to a line. */
export const codeOfSignal: readonly (string | undefined)[] = `
  1C 1W 2W 2L 5Q 1L 1C 2L 1C 1P
  2P 2C 3Q 1P 5P 5A -- 1C -- 6C
  5Q 7Q 8Q -- 1C 5I 5Q 6L 2I 7I
  6I -- 1L 1Z 7D -- 9A 1P 1E 5P`
  .trim()
  .split(/\s+/)
  .map((code) => (code === '--' ? undefined : code));
