import type { Format } from '../format.ts';
import { Framer } from '../framer.ts';
import { nmeaFraming } from '../nmea/framing.ts';
import { rtcmFraming } from '../rtcm/framing.ts';
import { sbfFraming } from '../sbf/framing.ts';
import { ubxFraming } from '../ubx/framing.ts';

/** Other formats can wrap a few such frames, so the score grows with the share of the bytes that are framed. */
function recognize(head: Buffer): number {
  let framed = 0;
  const framer = new Framer([sbfFraming, nmeaFraming, ubxFraming, rtcmFraming], {
    frame(_framing, _bytes, _start, length) {
      framed += length;
    },
    corrupt() {},
    skipped() {},
  });
  framer.push(head);
  framer.end();
  return framed === 0 ? 0 : Math.min(0.95, 0.2 + (2 * framed) / head.length);
}

export const receiverStream: Format = {
  name: 'NMEA/UBX/RTCM 3/SBF',
  anonymous: true,
  recognize,
  open: async (context) => (await import('./reader.ts')).receiverStreamReader(context),
};
