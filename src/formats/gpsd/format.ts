import type { Format } from '../format.ts';

const hasClass = /"class"\s*:\s*"[A-Z][A-Z\d]{2,15}"/;

/** gpsd also greets in JSON before it relays a receiver's own bytes, so a few reports are not enough. */
function recognize(head: Buffer): number {
  if (!head.includes('"class"')) return 0;
  const objects = head.toString('latin1').match(/\{\s*".*/g) ?? [];
  const reportBytes = objects.filter((text) => hasClass.test(text)).join('').length;
  return Math.min(1, (3 * reportBytes) / head.length);
}

export const gpsd: Format = {
  name: 'gpsd JSON',
  anonymous: true,
  recognize,
  open: async (context) => (await import('./reader.ts')).gpsdReader(context),
};
