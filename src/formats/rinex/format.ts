import type { Format } from '../format.ts';

export const rinex: Format = {
  name: 'RINEX',
  recognize: (head) => (/RINEX VERSION \/ TYPE/i.test(head.toString('latin1', 0, 8192)) ? 1 : 0),
  open: async (context) => (await import('./reader.ts')).rinexReader(context),
};
