// Writes ULog, DataFlash and MAVLink as their specifications describe them, and reads bytes back into records.
import { readBytes } from './readers.ts';

const writers = {
  B: [1, 'writeUInt8'],
  h: [2, 'writeInt16LE'],
  H: [2, 'writeUInt16LE'],
  i: [4, 'writeInt32LE'],
  I: [4, 'writeUInt32LE'],
  Q: [8, 'writeBigUInt64LE'],
  f: [4, 'writeFloatLE'],
  d: [8, 'writeDoubleLE'],
};

/** Little-endian, with the type letters of Python's struct. */
export const pack = (types, ...values) =>
  Buffer.concat(
    [...types].map((type, index) => {
      const [size, method] = writers[type];
      const bytes = Buffer.alloc(size);
      const value = 'fd'.includes(type) ? values[index] : Math.round(values[index] ?? 0);
      bytes[method](type === 'Q' ? BigInt(value) : (value ?? 0));
      return bytes;
    }),
  );

const joined = (...parts) => Buffer.concat(parts.map((part) => Buffer.from(part)));
const padded = (text, length) => Buffer.from(text.padEnd(length, '\0'), 'latin1');

const ulogMessage = (type, ...parts) => joined(pack('H', joined(...parts).length), type, ...parts);
export const ulog = {
  header: joined('ULog\x01\x12\x35\x01', pack('Q', 0)),
  flags: (incompatible, appendedAt = 0) => ulogMessage('B', pack('QQQQQ', 0, incompatible, appendedAt, 0, 0)),
  format: (text) => ulogMessage('F', text),
  subscribe: (id, name, instance = 0) => ulogMessage('A', pack('BH', instance, id), name),
  data: (id, types, ...values) => ulogMessage('D', pack(`H${types}`, id, ...values)),
};

/** A message type: its FMT message, and what writes one message from stored (not scaled) values. */
export function dataflashType(id, name, types, labels) {
  const stored = types.replace(/[Le]/g, 'i').replace(/c/g, 'h').replace(/E/g, 'I').replace(/C/g, 'H');
  const message = (...values) => joined([0xa3, 0x95, id], pack(stored, ...values));
  const format = joined(
    [0xa3, 0x95, 0x80, id, message().length],
    padded(name, 4),
    padded(types, 16),
    padded(labels, 64),
  );
  return Object.assign(message, { format });
}

function checksum(bytes) {
  let crc = 0xffff;
  for (const byte of bytes) {
    let mixed = (byte ^ crc) & 255;
    mixed = (mixed ^ (mixed << 4)) & 255;
    crc = (crc >> 8) ^ (mixed << 8) ^ (mixed << 3) ^ (mixed >> 4);
  }
  return pack('H', crc);
}

/** One MAVLink component, which numbers its frames. */
export function mavlinkSender({ system = 1, component = 1, version = 2, signed = false, sequence = 0 } = {}) {
  let count = sequence;
  function frame(id, extra, whole) {
    const payload = version === 1 ? whole : whole.subarray(0, Math.max(1, whole.findLastIndex(Boolean) + 1));
    const ids = [count++ & 255, system, component];
    const header =
      version === 1 ? [payload.length, ...ids, id] : [payload.length, Number(signed), 0, ...ids, id & 255, id >> 8, 0];
    const crc = checksum([...header, ...payload, extra]);
    return joined([version === 1 ? 0xfe : 0xfd], header, payload, crc, Buffer.alloc(signed ? 13 : 0, 7));
  }
  return {
    frame,
    heartbeat: ({ type = 2, autopilot = 3, armed = true } = {}) =>
      frame(0, 50, pack('IBBBBB', 0, type, autopilot, armed ? 128 : 0, 4, 3)),
    gps: (timeS, { latitudeDeg = 47, fixType = 3, speedMps = 0, courseDeg = 0 } = {}) =>
      frame(
        24,
        24,
        pack(
          'QiiiHHHHBB',
          timeS * 1e6,
          latitudeDeg * 1e7,
          8e7,
          500_000,
          90,
          65535,
          speedMps * 100,
          courseDeg * 100,
          fixType,
          12,
        ),
      ),
    attitude: (timeS, rollRad = 0) => frame(30, 39, pack('Iffffff', timeS * 1000, rollRad, 0, 0, 0, 0, 0)),
  };
}

/** A frame as a .tlog stores it. */
export const stamped = (arrivalS, frame) => joined(pack('Q', (1.7e9 + arrivalS) * 1e6).reverse(), frame);

/** Reads text, bytes or a list of messages. */
export async function readLog(content, options = {}) {
  const { records, epochs, notes } = await readBytes(
    Array.isArray(content) ? Buffer.concat(content) : content,
    options,
  );
  const fixes = epochs.flatMap(({ fix }) => fix ?? []);
  return { records, fixes, warnings: [...notes.warnings].join('\n'), rejects: Object.fromEntries(notes.rejects) };
}
