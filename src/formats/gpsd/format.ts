import type { Format } from '../format.ts';

export const gpsd: Format = {
  name: 'gpsd',
  recognize: () => 0,
  open: () => Promise.reject(new Error('not built yet')),
};
