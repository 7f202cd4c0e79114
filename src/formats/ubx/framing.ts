import { badChecksum, type Framing, needsMore, notAFrame } from '../framer.ts';

/** RXM-RAWX with all of its 255 measurements has 8,176. */
const maxPayloadBytes = 8192;

export const ubxFraming: Framing = {
  name: 'UBX',
  syncByte: 0xb5,
  measure(bytes, start) {
    if (start + 1 < bytes.length && bytes[start + 1] !== 0x62) return notAFrame;
    if (start + 6 > bytes.length) return needsMore;
    const payloadBytes = bytes[start + 4] | (bytes[start + 5] << 8);
    if (payloadBytes > maxPayloadBytes) return notAFrame;
    const end = start + 6 + payloadBytes;
    if (end + 2 > bytes.length) return needsMore;
    let sum = 0;
    let sumOfSums = 0;
    for (let at = start + 2; at < end; at++) {
      sum = (sum + bytes[at]) | 0;
      sumOfSums = (sumOfSums + sum) | 0;
    }
    return bytes[end] === (sum & 255) && bytes[end + 1] === (sumOfSums & 255) ? payloadBytes + 8 : badChecksum;
  },
};
