import type { Format } from '../format.ts';
import { surveyFrames } from './frames.ts';

function recognize(head: Buffer): number {
  const { checked } = surveyFrames(head.subarray(0, 32_768));
  // One checksum can match by chance in other binary data, but hardly in a single datagram.
  return checked > 1 || (checked === 1 && head.length < 2048) ? 0.95 : 0;
}

export const mavlink: Format = {
  name: 'MAVLink',
  recognize,
  open: async (context, head) => (await import('./reader.ts')).mavlinkReader(context, surveyFrames(head).stamped),
};
