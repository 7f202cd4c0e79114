import type { Format } from '../format.ts';

const reports = /\{\s*"class"\s*:\s*"[A-Z][A-Z\d]{2,15}".*/g;

/** gpsd also greets in JSON before it relays a receiver's own bytes, so a few reports are not enough. */
function recognize(head: Buffer): number {
  if (!head.includes('"class"')) return 0;
  const reportBytes = (head.toString('latin1').match(reports) ?? []).join('').length;
  return Math.min(1, (3 * reportBytes) / head.length);
}

export const gpsd: Format = {
  name: 'gpsd JSON',
  anonymous: true,
  recognize,
  open: async (context) => (await import('./reader.ts')).gpsdReader(context),
};
