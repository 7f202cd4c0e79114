import type { Format } from '../format.ts';

export const android: Format = {
  name: 'android',
  recognize: () => 0,
  open: () => Promise.reject(new Error('not built yet')),
};
