import type { Format } from '../format.ts';

export const mavlink: Format = {
  name: 'mavlink',
  recognize: () => 0,
  open: () => Promise.reject(new Error('not built yet')),
};
