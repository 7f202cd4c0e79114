import type { Format } from '../format.ts';

export const receiverStream: Format = {
  name: 'receiver-stream',
  recognize: () => 0,
  open: () => Promise.reject(new Error('not built yet')),
};
