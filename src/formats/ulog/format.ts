import type { Format } from '../format.ts';

export const ulog: Format = {
  name: 'ulog',
  recognize: () => 0,
  open: () => Promise.reject(new Error('not built yet')),
};
