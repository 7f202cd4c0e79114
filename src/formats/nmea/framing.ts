import { badChecksum, type Framing, needsMore, notAFrame } from '../framer.ts';

/** The standard allows 82; proprietary sentences reach several hundred. */
const maxSentenceBytes = 2048;
const dollar = 0x24;
const star = 0x2a;
const address = /^\$[A-Z]{5},/;

function hexDigit(byte: number): number {
  if (byte >= 0x30 && byte <= 0x39) return byte - 0x30;
  const letter = byte | 0x20;
  return letter >= 0x61 && letter <= 0x66 ? letter - 0x57 : Number.NaN;
}

/** From `$` to the checksum, or to the line end in a sentence that has none. */
export const nmeaFraming: Framing = {
  name: 'NMEA',
  syncByte: dollar,
  measure(bytes, start) {
    const limit = Math.min(bytes.length, start + maxSentenceBytes);
    let checksum = 0;
    for (let at = start + 1; at < limit; at++) {
      const byte = bytes[at];
      if (byte === star) {
        if (at - start < 5) return notAFrame;
        if (at + 2 >= bytes.length) return needsMore;
        return 16 * hexDigit(bytes[at + 1]) + hexDigit(bytes[at + 2]) === checksum ? at + 3 - start : badChecksum;
      }
      if (byte < 0x20 || byte > 0x7e || byte === dollar) {
        if (!address.test(bytes.toString('latin1', start, Math.min(at, start + 7)))) return notAFrame;
        return byte === 0x0d || byte === 0x0a ? at - start : badChecksum;
      }
      checksum ^= byte;
    }
    return limit - start < maxSentenceBytes ? needsMore : notAFrame;
  },
};

/** `pattern` has a 0 for any digit. */
function literal(pattern: string): Framing {
  return {
    name: 'NMEA',
    syncByte: pattern.charCodeAt(0),
    measure(bytes, start) {
      const text = bytes.toString('latin1', start, start + pattern.length).replace(/\d/g, '0');
      if (!pattern.startsWith(text)) return notAFrame;
      return text === pattern ? text.length : needsMore;
    },
  };
}

/** A phone's logger writes each sentence as `NMEA,$...,MILLISECONDS`. */
export const phoneWrapping: Framing[] = [literal('NMEA,'), literal(',0000000000000')];
