// https://mavlink.io/en/guide/serialization.html
import { badChecksum, needsMore, notAFrame } from '../framer.ts';

const version1 = 0xfe;
const version2 = 0xfd;
const signatureBytes = 13;

/** Each message that is read: its id, and the CRC_EXTRA that its definition gives. */
const definitions = {
  HEARTBEAT: [0, 50],
  SYSTEM_TIME: [2, 137],
  GPS_RAW_INT: [24, 24],
  SCALED_IMU: [26, 170],
  RAW_IMU: [27, 144],
  SCALED_PRESSURE: [29, 115],
  ATTITUDE: [30, 39],
  ATTITUDE_QUATERNION: [31, 246],
  GLOBAL_POSITION_INT: [33, 104],
  MISSION_ITEM: [39, 254],
  MISSION_CURRENT: [42, 28],
  MISSION_ITEM_INT: [73, 38],
  VFR_HUD: [74, 20],
  POSITION_TARGET_GLOBAL_INT: [87, 150],
  HIGHRES_IMU: [105, 93],
  GPS2_RAW: [124, 87],
  EXTENDED_SYS_STATE: [245, 130],
  GNSS_INTEGRITY: [441, 169],
} as const;

export type MessageName = keyof typeof definitions;

const names: (MessageName | undefined)[] = new Array(512).fill(undefined);
for (const [name, [id]] of Object.entries(definitions)) names[id] = name as MessageName;

/** CRC-16/MCRF4XX. */
const crcTable = Uint16Array.from({ length: 256 }, (_, byte) => {
  let register = byte;
  for (let bit = 0; bit < 8; bit++) register = (register >> 1) ^ (register & 1 ? 0x8408 : 0);
  return register;
});
const lowByteOf = new Uint8Array(256);
for (const entry of crcTable) lowByteOf[entry >> 8] = entry & 255;

export function payloadOffset(bytes: Buffer, start: number): number {
  return bytes[start] === version1 ? 6 : 10;
}

/** Where the sequence number stands; the system and component ids follow it. */
export function sequenceOffset(bytes: Buffer, start: number): number {
  return bytes[start] === version1 ? 2 : 4;
}

/** Undefined for a message that is not read. */
export function nameOf(bytes: Buffer, start: number): MessageName | undefined {
  if (bytes[start] === version1) return names[bytes[start + 5]];
  return bytes[start + 9] === 0 && bytes[start + 8] < 2 ? names[bytes[start + 7] | (bytes[start + 8] << 8)] : undefined;
}

/** The length of the frame that starts here, or why there is none. */
export function measureFrame(bytes: Buffer, start: number): number {
  const magic = bytes[start];
  if (magic !== version1 && magic !== version2) return notAFrame;
  if (start + 3 > bytes.length) return needsMore;
  const flags = magic === version2 ? bytes[start + 2] : 0;
  if (flags > 1) return notAFrame;
  const payloadEnd = start + payloadOffset(bytes, start) + bytes[start + 1];
  const end = payloadEnd + 2 + flags * signatureBytes;
  if (end > bytes.length) return needsMore;
  let crc = 0xffff;
  for (let at = start + 1; at < payloadEnd; at++) crc = (crc >> 8) ^ crcTable[(crc ^ bytes[at]) & 255];
  const lastEntry = (bytes[payloadEnd] | (bytes[payloadEnd + 1] << 8)) ^ (crc >> 8);
  const name = nameOf(bytes, start);
  // Any other message passes if some CRC_EXTRA would fit, which keeps 8 bits of the check and needs no dialect.
  if (name === undefined) return lowByteOf[lastEntry >> 8] === (lastEntry & 255) ? end - start : notAFrame;
  return crcTable[(crc ^ definitions[name][1]) & 255] === lastEntry ? end - start : badChecksum;
}

/** In a .tlog, the arrival time stands before each frame: microseconds since 1970, big-endian. */
export const stampBytes = 8;

/** Counts the fully checked frames at the start of some data, and says whether a stamp stands before them. */
export function surveyFrames(head: Buffer): { checked: number; stamped: boolean } {
  let [checked, frames, stamped, lastEnd] = [0, 0, 0, 0];
  for (let at = 0; at < head.length && checked < 16; at++) {
    const length = measureFrame(head, at);
    if (length <= 0) continue;
    frames++;
    if (nameOf(head, at) !== undefined) checked++;
    if (at - lastEnd === stampBytes) stamped++;
    lastEnd = at + length;
    at = lastEnd - 1;
  }
  return { checked, stamped: 2 * stamped > frames };
}
