import { numbering } from '../epochs/satellites.ts';

export interface Constellation {
  letter: string;
  /** By satellite id. */
  satellites: readonly (string | undefined)[];
  /** By MSM signal id. */
  codes: readonly (string | undefined)[];
}

/** Each run of codes starts at the signal id of its key. */
function constellation(letter: string, count: number, offset: number, runs: Record<number, string>): Constellation {
  const codes = new Array<string | undefined>(33).fill(undefined);
  for (const [first, run] of Object.entries(runs))
    codes.splice(Number(first), run.split(' ').length, ...run.split(' '));
  return { letter, satellites: numbering([letter, 1, count, offset]), codes };
}

/** In the order of the MSM message numbers, from 1071 in steps of ten. */
export const constellations: readonly Constellation[] = [
  constellation('G', 32, 0, { 2: '1C 1P 1W', 8: '2C 2P 2W', 15: '2S 2L 2X', 22: '5I 5Q 5X', 30: '1S 1L 1X' }),
  constellation('R', 32, 0, { 2: '1C 1P', 8: '2C 2P', 14: '3I 3Q 3X' }),
  constellation('E', 50, 0, {
    2: '1C 1A 1B 1X 1Z',
    8: '6C 6A 6B 6X 6Z',
    14: '7I 7Q 7X',
    18: '8I 8Q 8X',
    22: '5I 5Q 5X',
  }),
  constellation('S', 39, -19, { 2: '1C', 22: '5I 5Q 5X' }),
  constellation('J', 10, 0, { 2: '1C 1E', 9: '6S 6L 6X', 15: '2S 2L 2X', 22: '5I 5Q 5X', 30: '1S 1L 1X' }),
  constellation('C', 63, 0, { 2: '2I 2Q 2X', 8: '6I 6Q 6X', 14: '7I 7Q 7X', 22: '5D 5P 5X 7D', 30: '1D 1P 1X' }),
  constellation('I', 14, 0, { 8: '9A', 22: '5A' }),
];
