import { crcOf } from '../crc.ts';
import { badChecksum, type Framing, needsMore, notAFrame } from '../framer.ts';

export const crcCcitt = crcOf(16, 0x1021);
/** The largest real blocks, of baseband samples, have about half of this. */
const maxBlockBytes = 16_384;

export const sbfFraming: Framing = {
  name: 'SBF',
  syncByte: 0x24,
  measure(bytes, start) {
    if (start + 1 < bytes.length && bytes[start + 1] !== 0x40) return notAFrame;
    if (start + 8 > bytes.length) return needsMore;
    const length = bytes.readUInt16LE(start + 6);
    if (length < 16 || length % 4 !== 0 || length > maxBlockBytes) return notAFrame;
    if (start + length > bytes.length) return needsMore;
    return crcCcitt(bytes, start + 4, start + length) === bytes.readUInt16LE(start + 2) ? length : badChecksum;
  },
};
