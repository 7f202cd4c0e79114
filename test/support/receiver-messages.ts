// Writes receivers' messages from their specifications.
import { crc24q } from '../../src/formats/rtcm/framing.ts';
import { crcCcitt } from '../../src/formats/sbf/framing.ts';

const two = (number) => String(number).padStart(2, '0');

export function nmea(body) {
  const checksum = [...Buffer.from(body, 'latin1')].reduce((sum, byte) => sum ^ byte, 0);
  return `$${body}*${two(checksum.toString(16).toUpperCase())}\r\n`;
}

/** A GSV series of [number, C/N0] pairs. */
export function gsv(talker, satellites, signalId = undefined) {
  const total = Math.max(1, Math.ceil(satellites.length / 4));
  return Array.from({ length: total }, (_, index) => {
    const fields = satellites
      .slice(4 * index, 4 * index + 4)
      .flatMap(([number, cn0]) => [two(number), 10 + ((7 * number) % 70), (37 * number) % 360, cn0]);
    return nmea([`${talker}GSV`, total, index + 1, two(satellites.length), ...fields].concat(signalId ?? []).join());
  });
}

/** Noon on Thursday 12 September 2024, in UTC and in GPS time. */
export const noonMs = Date.UTC(2024, 8, 12, 12);
export const noonWeek = 2331;
export const noonTowS = 4 * 86_400 + 43_200 + 18;

/** The sentences of a still receiver of GPS and GLONASS, so many seconds after noon. */
export function nmeaEpoch(second, { latitude = '4807.0380', startMs = noonMs } = {}) {
  const [year, month, day, ...clock] = new Date(startMs + 1000 * second).toISOString().split(/[-T:Z]/);
  const time = clock.join('').slice(0, -1);
  const sky = (first, count) =>
    Array.from({ length: count }, (_, index) => first + index).map((number) => [
      number,
      32 + Math.round(((7 * number) % 70) / 4) + ((Math.floor(second) + number) % 2),
    ]);
  return [
    nmea(`GNRMC,${time},A,${latitude},N,01131.0000,E,0.0,,${day}${month}${year.slice(2)},,,A`),
    nmea(`GNGGA,${time},${latitude},N,01131.0000,E,1,12,0.9,545.4,M,46.9,M,,`),
    nmea('GNGSA,A,3,01,02,03,04,05,06,,,,,,,1.6,0.9,1.3'),
    ...gsv('GP', sky(1, 10)),
    ...gsv('GL', sky(65, 4)),
  ];
}

export const nmeaLog = (seconds) => Array.from({ length: seconds }, (_, second) => nmeaEpoch(second).join('')).join('');

const writers = {
  u1: 'UInt8',
  i1: 'Int8',
  u2: 'UInt16LE',
  i2: 'Int16LE',
  u4: 'UInt32LE',
  i4: 'Int32LE',
  f4: 'FloatLE',
  f8: 'DoubleLE',
};

/** Zeros, with fields such as `{ u2_8: 2331 }`: a type and an offset. */
export function struct(length, fields = {}) {
  const bytes = Buffer.alloc(length);
  for (const [field, value] of Object.entries(fields)) {
    const [type, offset] = field.split('_');
    bytes[`write${writers[type]}`](value, Number(offset));
  }
  return bytes;
}

export function ubx(classAndId, ...parts) {
  const payload = Buffer.concat(parts);
  const body = Buffer.concat([
    struct(4, { u1_0: classAndId >> 8, u1_1: classAndId & 255, u2_2: payload.length }),
    payload,
  ]);
  const checksum = body.reduce(([a, b], byte) => [(a + byte) & 255, (a + b + byte) & 255], [0, 0]);
  return Buffer.from([0xb5, 0x62, ...body, ...checksum]);
}

/** `body` starts at the block's byte 14. */
export function sbf(number, towS, ...body) {
  const header = struct(14, { u2_0: 0x4024, u2_4: number, u4_8: Math.round(1000 * towS), u2_12: noonWeek });
  const unpadded = Buffer.concat([header, ...body]);
  const block = Buffer.concat([unpadded], 4 * Math.ceil(unpadded.length / 4));
  block.writeUInt16LE(block.length, 6);
  block.writeUInt16LE(crcCcitt(block, 4, block.length), 2);
  return block;
}

/** Big-endian [width, value] fields, padded to whole bytes. */
export function bitFields(fields) {
  const bits = fields.map(([width, value]) => BigInt.asUintN(width, BigInt(value)).toString(2).padStart(width, '0'));
  return Buffer.from(
    bits
      .join('')
      .match(/.{1,8}/g)
      .map((byte) => Number.parseInt(byte.padEnd(8, '0'), 2)),
  );
}

export function rtcm(type, fields) {
  const payload = bitFields([[12, type], ...fields]);
  const frame = Buffer.from([0xd3, payload.length >> 8, payload.length & 255, ...payload, 0, 0, 0]);
  frame.writeUIntBE(crc24q(frame, 0, frame.length - 3), frame.length - 3, 3);
  return frame;
}

export const joined = (...messages) => Buffer.concat(messages.flat(2).map((message) => Buffer.from(message)));

export const navPvt = (second, fields = {}) =>
  ubx(
    0x0107,
    struct(92, {
      ...{ u4_0: 1000 * (noonTowS + second), u2_4: 2024, u1_6: 9, u1_7: 12, u1_8: 12, u1_10: second, u1_11: 7 },
      ...{ u1_20: 3, u1_21: 1, u1_23: 17, i4_24: 115_166_667, i4_28: 481_173_001, i4_32: 592_300, i4_36: 545_400 },
      ...fields,
    }),
  );

/** Each measurement is [gnssId, svId, sigId, C/N0, lock time in ms]. */
export const rxmRawx = (second, measurements, recStat = 1) =>
  ubx(
    0x0215,
    struct(16, { f8_0: noonTowS + second, u2_8: noonWeek, i1_10: 18, u1_11: measurements.length, u1_12: recStat }),
    ...measurements.map(([u1_20, u1_21, u1_22, u1_26, u2_24 = 5000]) =>
      struct(32, { f8_0: 2.1e7 + u1_21, f8_8: 1.1e8, f4_16: -250.5, u1_20, u1_21, u1_22, u2_24, u1_26, u1_30: 7 }),
    ),
  );

/** MSM7 with satellite 5 on signal 2: 70.5 ms of range, closing at 100 m/s, at 45.5 dB-Hz. */
export const msm7 = (type, epochTimeMs, more = false, lock = 500) =>
  rtcm(type, [
    ...[
      [12, 0],
      [30, epochTimeMs],
      [1, more],
      [18, 0],
      [64, 2 ** 59],
      [32, 2 ** 30],
      [1, 1],
    ],
    ...[
      [8, 70],
      [4, 8],
      [10, 512],
      [14, -100],
      [20, 0],
      [24, 0],
      [10, lock],
      [1, 0],
      [10, 728],
      [15, 0],
    ],
  ]);

/** G07 on L1 C/A and, 2 m shorter, on L2 P(Y), with the extras of the first. */
export const sbfMeasurements = (towS, clockJumps = 0) => [
  sbf(
    4027,
    towS,
    struct(6, { u1_0: 1, u1_1: 20, u1_2: 12, u1_4: clockJumps }),
    struct(20, {
      u1_0: 3,
      u1_2: 7,
      u1_3: 5,
      u4_4: 1000,
      i4_8: 15_400_000,
      u2_12: 250,
      u1_15: 140,
      u2_16: 300,
      u1_19: 1,
    }),
    struct(12, { u1_0: 2, u1_1: 254, u1_2: 120, u1_3: 7, u2_6: 63_536 }),
  ),
  sbf(
    4000,
    towS,
    struct(6, { u1_0: 1, u1_1: 16 }),
    struct(16, { u1_0: 3, i2_2: -120, u2_6: 400, u2_8: 9, u2_10: 300, i1_13: 64, u1_15: 4 }),
  ),
];
