// Writes the GPS L1 part of a simulated receiver in each format, as a list of messages for each epoch.
import { speedOfLightMps } from '../../src/domain/geodesy.ts';
import { utcMsToGpsS } from '../../src/domain/time.ts';
import { recordToJson } from '../../src/formats/jsonl/write.ts';
import { simulateReceiver } from '../../src/simulation/receiver/receiver.ts';
import { header as androidHeader } from '../formats/android/log.ts';
import { plainRinex } from '../formats/rinex/writer.ts';
import { nmea, noonMs, noonWeek, rtcm, sbf, struct, ubx } from './receiver-messages.ts';

const cycleM = speedOfLightMps / 1575.42e6;
const metresPerMs = speedOfLightMps / 1000;
const numberOf = ({ satellite }) => Number(satellite.slice(1));
const towOf = ({ gnssTimeMs }) => Math.round(1000 * (utcMsToGpsS(gnssTimeMs) % 604_800)) / 1000;
const line = (value) => `${JSON.stringify(value)}\n`;

/** One run of a receiver that was switched on at `bootS`. Each run has a clock of its own. */
export function receiverRun(durationS, bootS = -1000, run = 0) {
  const offsetM = run * 1.37e-4 * speedOfLightMps;
  const records = simulateReceiver({
    profile: 'ublox',
    oscillator: 'ocxo',
    durationS,
    startMs: noonMs,
    ephemerides: false,
  });
  return Array.from(records, ({ gnssTimeMs, epoch, ...record }, second) => {
    const signals = epoch.signals
      .filter(({ satellite, code, carrierPhaseCycles }) => satellite[0] === 'G' && code === '1C' && carrierPhaseCycles)
      .sort((one, other) => numberOf(one) - numberOf(other))
      .map((signal) => ({
        ...signal,
        pseudorangeM: signal.pseudorangeM + offsetM,
        carrierPhaseCycles: signal.carrierPhaseCycles + offsetM / cycleM,
        lockTimeS: Math.min(60, Math.max(0, second - bootS)),
      }));
    const own = { signals, clockBiasS: epoch.clockBiasS + offsetM / speedOfLightMps, runTimeS: second - bootS };
    return { ...record, gnssTimeMs: Math.round(gnssTimeMs), epoch: { ...epoch, ...own }, run, first: second === bootS };
  });
}

export function nmeaTime(timeMs) {
  const [year, month, day, ...clock] = new Date(timeMs).toISOString().split(/[-T:Z]/);
  return { time: clock.join('').slice(0, -1), date: `${day}${month}${year.slice(2)}`, calendar: [day, month, year] };
}

const minutes = (degrees, width) => (100 * Math.floor(degrees) + 60 * (degrees % 1)).toFixed(5).padStart(width, '0');

function nmeaMessages({ gnssTimeMs, epoch: { fix, signals }, first }) {
  const { time, date } = nmeaTime(gnssTimeMs);
  const place = `${minutes(fix.latitudeDeg, 10)},N,${minutes(fix.longitudeDeg, 11)},E`;
  const total = Math.ceil(signals.length / 4);
  const inView = (signal) => [numberOf(signal), signal.elevationDeg, signal.azimuthDeg, signal.cn0DbHz].map(Math.round);
  return [
    ...(first ? [nmea('GPTXT,01,01,02,u-blox ag - www.u-blox.com')] : []),
    nmea(`GPRMC,${time},A,${place},0.0,,${date},,,A`),
    nmea(`GPGGA,${time},${place},1,${signals.length},0.9,${fix.altitudeM.toFixed(1)},M,46.9,M,,`),
    ...Array.from({ length: total }, (_, index) =>
      nmea(['GPGSV', total, index + 1, signals.length, signals.slice(4 * index, 4 * index + 4).flatMap(inView)].join()),
    ),
  ];
}

/** Another unit on the same bus, with no fix and a clock that is `aheadS` off. */
function voidTalker({ gnssTimeMs }, aheadS) {
  const { time, date } = nmeaTime(gnssTimeMs + 1000 * aheadS);
  return nmea(`GNRMC,${time},V,,,,,,,${date},,,N`);
}

function ubxMessages(record) {
  const { fix, signals, clockBiasS, runTimeS } = record.epoch;
  const u4_0 = Math.round(1000 * towOf(record));
  const place = { i4_4: 1e7 * fix.longitudeDeg, i4_8: 1e7 * fix.latitudeDeg, i4_12: 1000 * fix.altitudeM, u4_20: 1500 };
  const measurement = (signal) =>
    struct(32, {
      ...{ f8_0: signal.pseudorangeM, f8_8: signal.carrierPhaseCycles, f4_16: signal.dopplerHz, u1_30: 7 },
      ...{ u1_21: numberOf(signal), u2_24: 1000 * signal.lockTimeS, u1_26: Math.round(signal.cn0DbHz) },
    });
  const rawx = struct(16, { f8_0: towOf(record), u2_8: noonWeek, i1_10: 18, u1_11: signals.length, u1_12: 1 });
  return [
    ubx(0x0215, rawx, ...signals.map(measurement)),
    ubx(0x0103, struct(16, { u4_0, u1_4: 3, u1_5: 13, u4_12: 1000 * Math.max(0, runTimeS) })),
    ubx(0x0102, struct(28, { u4_0, ...place, i4_16: place.i4_12 })),
    ubx(0x0122, struct(20, { u4_0, i4_4: Math.round(1e9 * clockBiasS) })),
  ];
}

export function msm7Of(record, stationId) {
  const { signals } = record.epoch;
  const rough = signals.map(({ pseudorangeM }) => Math.round((1024 * pseudorangeM) / metresPerMs));
  const fine = (rangeM, index, bits) => Math.round((rangeM / metresPerMs - rough[index] / 1024) * 2 ** bits);
  const rates = signals.map(({ dopplerHz }) => -dopplerHz * cycleM);
  // A whole number of cycles brings the carrier within the field's reach of the code.
  const carrierM = ({ carrierPhaseCycles, pseudorangeM }) =>
    cycleM * (carrierPhaseCycles - 2000 * Math.round((carrierPhaseCycles - pseudorangeM / cycleM) / 2000));
  const each = (width, value) => signals.map((signal, index) => [width, value(signal, index)]);
  const mask = signals.reduce((bits, signal) => bits | (1n << BigInt(64 - numberOf(signal))), 0n);
  return rtcm(1077, [
    [12, stationId],
    [30, Math.round(1000 * towOf(record))],
    [19, 0],
    [64, mask],
    [32, 2 ** 30],
    ...each(1, () => 1),
    ...each(8, (_, index) => rough[index] >> 10),
    ...each(4, () => 0),
    ...each(10, (_, index) => rough[index] & 1023),
    ...each(14, (_, index) => Math.round(rates[index])),
    ...each(20, ({ pseudorangeM }, index) => fine(pseudorangeM, index, 29)),
    ...each(24, (signal, index) => fine(carrierM(signal), index, 31)),
    ...each(10, ({ lockTimeS }) => Math.min(8 * lockTimeS, 400)),
    ...each(1, () => 0),
    ...each(10, ({ cn0DbHz }) => Math.round(16 * cn0DbHz)),
    ...each(15, (_, index) => Math.round(1e4 * (rates[index] - Math.round(rates[index])))),
  ]);
}

function sbfMessages(record) {
  const { signals, runTimeS } = record.epoch;
  const channel = (signal, u1_0) => {
    const codeMm = Math.round(1000 * signal.pseudorangeM);
    const carrier = Math.round(1000 * (signal.carrierPhaseCycles - codeMm / 1000 / cycleM));
    const wrapped = carrier - 4e6 * Math.round(carrier / 4e6);
    return struct(20, {
      ...{ u1_0, u1_2: numberOf(signal), u1_3: Math.floor(codeMm / 2 ** 32), u4_4: codeMm % 2 ** 32 },
      ...{ i4_8: Math.round(1e4 * signal.dopplerHz), u2_12: wrapped & 65_535, i1_14: wrapped >> 16 },
      ...{ u1_15: Math.round(4 * (signal.cn0DbHz - 10)), u2_16: signal.lockTimeS },
    });
  };
  return [
    sbf(4027, towOf(record), struct(6, { u1_0: signals.length, u1_1: 20, u1_2: 12 }), ...signals.map(channel)),
    sbf(4014, towOf(record), struct(18, { u4_2: Math.max(0, runTimeS) })),
  ];
}

function tpvOf({ gnssTimeMs, epoch: { fix } }, aheadS = 0) {
  const time = new Date(gnssTimeMs + 1000 * aheadS).toISOString();
  return line({ class: 'TPV', device: 'gps', mode: 3, time, lat: fix.latitudeDeg, lon: fix.longitudeDeg });
}

function gpsdMessages(record) {
  const entry = (signal) => ({ gnssid: 0, svid: numberOf(signal), el: signal.elevationDeg, ss: signal.cn0DbHz });
  return [
    ...(record.first ? [line({ class: 'DEVICE', path: 'gps', activated: 0 })] : []),
    tpvOf(record),
    line({ class: 'SKY', device: 'gps', satellites: record.epoch.signals.map(entry) }),
  ];
}

function androidMessages(record) {
  const { signals, runTimeS, clockBiasS, fix } = record.epoch;
  const gpsNs = BigInt(Math.round(utcMsToGpsS(record.gnssTimeMs))) * 10n ** 9n;
  const hardwareNs = BigInt(runTimeS + 5) * 10n ** 9n;
  // The phone knows GPS time, so only the change of its clock's bias is left in its ranges.
  const biasNs = Math.round(1e9 * clockBiasS);
  const clock = [0, hardwareNs, hardwareNs - gpsNs + BigInt(biasNs), 0, 20, record.run];
  const row = (signal) => {
    const sentNs = Math.round(1e9 * (towOf(record) - signal.pseudorangeM / speedOfLightMps));
    const ranges = [sentNs, 15, signal.cn0DbHz, -signal.dopplerHz * cycleM, 0, 0, 1_575_420_030, 1, 'C', ''];
    return `${['Raw', ...clock, numberOf(signal), 16_431, ...ranges]}\n`;
  };
  return [`Fix,GPS,${fix.latitudeDeg},${fix.longitudeDeg},560,0,4,0,${record.gnssTimeMs}\n`, ...signals.map(row)];
}

const rinexHead = plainRinex(3, []);
const rinexEpoch = ({ gnssTimeMs, epoch, first }) =>
  plainRinex(3, [{ gnssTimeMs, signals: epoch.signals }])
    .slice(rinexHead.length)
    .replace(/^(.{31})0/, first ? '$11' : '$&');
const jsonLine = ({ run: _, first: __, ...record }) => `${recordToJson(record, 'receiver')}\n`;
const csvRows = ({ gnssTimeMs, epoch: { fix, signals } }, aheadS = 0) =>
  signals
    .map(({ satellite, cn0DbHz }) => [
      new Date(gnssTimeMs + 1000 * aheadS).toISOString(),
      fix.latitudeDeg,
      fix.longitudeDeg,
      satellite,
      cn0DbHz,
    ])
    .map((row) => `${row}\n`)
    .join('');

/** `second` gives what another sender or clock, `aheadS` off, adds to an epoch, where a format can hold one. */
export const feedWriters = {
  NMEA: { messages: nmeaMessages, second: voidTalker },
  UBX: { messages: ubxMessages, second: voidTalker },
  RTCM: { messages: (record) => [msm7Of(record, record.run)], second: (record) => msm7Of(record, 99) },
  SBF: { messages: sbfMessages, second: voidTalker },
  gpsd: { messages: gpsdMessages, second: (record) => tpvOf(record, 1) + tpvOf(record) },
  RINEX: { head: rinexHead, messages: (record) => [rinexEpoch(record)] },
  GnssLogger: {
    head: `${androidHeader.join('\n')}\n`,
    messages: androidMessages,
    second: (record, aheadS) => `NMEA,${voidTalker(record, aheadS).trim()},${record.gnssTimeMs}\n`,
  },
  CSV: {
    head: 'gnss_time,latitude_deg,longitude_deg,satellite,cn0_dbhz\n',
    messages: (record) => [csvRows(record)],
    second: (record, aheadS) => csvRows(record, -Math.abs(aheadS)),
  },
  'JSON Lines': {
    messages: (record) => [jsonLine(record)],
    second: (record, aheadS) => jsonLine({ ...record, gnssTimeMs: record.gnssTimeMs - 1000 * Math.abs(aheadS) }),
  },
};
