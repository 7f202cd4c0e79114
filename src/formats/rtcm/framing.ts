import { crcOf } from '../crc.ts';
import { badChecksum, type Framing, needsMore, notAFrame } from '../framer.ts';

export const crc24q = crcOf(24, 0x864cfb);

export const rtcmFraming: Framing = {
  name: 'RTCM 3',
  syncByte: 0xd3,
  measure(bytes, start) {
    if (start + 3 > bytes.length) return needsMore;
    if (bytes[start + 1] > 3) return notAFrame;
    const length = ((bytes[start + 1] << 8) | bytes[start + 2]) + 6;
    if (start + length > bytes.length) return needsMore;
    return crc24q(bytes, start, start + length) === 0 ? length : badChecksum;
  },
};
