import type { Format } from '../format.ts';

const report = /\{\s*"class"\s*:\s*"[A-Z][A-Z\d]{2,15}"/;

export const gpsd: Format = {
  name: 'gpsd JSON',
  recognize: (head) => (report.test(head.toString('latin1', 0, 8192)) ? 1 : 0),
  open: async (context) => (await import('./reader.ts')).gpsdReader(context),
};
