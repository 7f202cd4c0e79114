import type { Format } from '../format.ts';

export const ulog: Format = {
  name: 'PX4 ULog',
  recognize: (head) => (head.toString('latin1', 0, 7) === 'ULog\x01\x12\x35' ? 1 : 0),
  open: async (context) => (await import('./reader.ts')).ulogReader(context),
};
