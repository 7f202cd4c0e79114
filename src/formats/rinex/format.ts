import type { Format } from '../format.ts';

export const rinex: Format = {
  name: 'rinex',
  recognize: () => 0,
  open: () => Promise.reject(new Error('not built yet')),
};
