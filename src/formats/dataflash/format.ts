import type { Format } from '../format.ts';

export const dataflash: Format = {
  name: 'dataflash',
  recognize: () => 0,
  open: () => Promise.reject(new Error('not built yet')),
};
