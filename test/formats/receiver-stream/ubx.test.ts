import { expect, it } from 'vitest';
import { isAlarm } from '../../../src/domain/alerts.ts';
import { utcMsToGpsS } from '../../../src/domain/time.ts';
import { alertsOf } from '../../support/pipeline.ts';
import { itReadsRobustly, readBytes } from '../../support/readers.ts';
import {
  bitFields,
  joined,
  msm7,
  navPvt,
  nmeaEpoch,
  noonMs,
  noonTowS,
  noonWeek,
  rxmRawx,
  struct,
  ubx,
} from '../../support/receiver-messages.ts';

const navSat = (second) =>
  ubx(
    0x0135,
    struct(8, { u4_0: 1000 * (noonTowS + second), u1_5: 1 }),
    struct(12, { u1_0: 2, u1_1: 11, u1_2: 39, i1_3: 62, i2_4: 111, i2_6: -13, u4_8: 8 }),
  );
const mixedEpoch = (second) => [
  rxmRawx(second - 0.003, [
    [0, 1, 0, 44],
    [0, 1, 3, 38],
    [2, 11, 1, 40],
  ]),
  navPvt(second),
  navSat(second),
  msm7(1077, 1000 * (noonTowS + second)),
  ...nmeaEpoch(second),
];
const monRf = (state) =>
  ubx(0x0a38, struct(4, { u1_1: 1 }), struct(24, { u1_1: state, u1_2: 4, u2_12: 90, u2_14: 8191, u1_16: 33 }));
const healthAfter = async (...messages) => (await readBytes(joined(navPvt(0), ...messages))).epochs[0].health;

itReadsRobustly('UBX, NMEA and RTCM 3 mixed', joined([1, 2, 3].map(mixedEpoch)));

it('merges all descriptions of an epoch into one record, with each signal once', async () => {
  const { records } = await readBytes(joined([1, 2].map(mixedEpoch)));
  expect(records).toHaveLength(2);
  const { fix, signals } = records[1].epoch;
  expect(fix).toMatchObject({ latitudeDeg: 48.1173001, satellites: 17, hdop: 0.9, geoidSeparationM: 46.9 });
  expect(signals).toHaveLength(16);
  expect(signals.slice(0, 3)).toMatchObject([
    { satellite: 'G01', code: '1C', cn0DbHz: 44, pseudorangeM: 21_000_001, dopplerHz: -250.5, elevationDeg: 17 },
    { satellite: 'G01', code: '2L', cn0DbHz: 38, elevationDeg: 17 },
    { satellite: 'E11', code: '1B', cn0DbHz: 40, elevationDeg: 62, used: true, residualM: -1.3 },
  ]);
});

it("keeps the receiver's time tag, also through an epoch without raw measurements", async () => {
  const { records } = await readBytes(joined(mixedEpoch(1), mixedEpoch(2).slice(1), mixedEpoch(3)));
  expect(records.map(({ gnssTimeMs }) => gnssTimeMs - noonMs)).toEqual([997, 1997, 2997]);
  expect(utcMsToGpsS(records[0].gnssTimeMs, records[0].epoch.leapSeconds)).toBeCloseTo(
    noonWeek * 604_800 + noonTowS + 0.997,
    6,
  );
});

it('marks a slip where the lock time fell, and a clock reset', async () => {
  const log = [
    rxmRawx(0, [[0, 1, 0, 44, 5000]]),
    rxmRawx(1, [[0, 1, 0, 44, 6000]]),
    rxmRawx(2, [[0, 1, 0, 44, 700]], 3),
  ];
  const { epochs } = await readBytes(joined(log));
  expect(epochs.map(({ signals, clockReset }) => [signals[0].slipped, clockReset])).toEqual([
    [false, false],
    [false, false],
    [true, true],
  ]);
});

it('tells a held position, a lost fix and a provisional time', async () => {
  const { epochs } = await readBytes(joined(navPvt(0, { u1_20: 5 }), navPvt(1, { u1_21: 0, u1_11: 3 })));
  expect(epochs).toMatchObject([
    { fix: { mode: 'held' }, timeValid: true },
    { fix: null, fixLost: true, timeValid: false },
  ]);
});

it('takes the jamming state from SEC-SIG where MON-RF leaves it at 0', async () => {
  expect(await healthAfter(monRf(0))).toMatchObject({
    jamming: null,
    antenna: 'open',
    frontEnds: [{ agcPercent: 100, noiseLevel: 90, jammingIndicator: 33 }],
  });
  expect(await healthAfter(ubx(0x2709, struct(4, { u1_0: 2, u1_1: 0b0011101 })), monRf(0))).toMatchObject({
    jamming: 'indicated',
    spoofing: 'clear',
  });
  expect(await healthAfter(ubx(0x2709, struct(12, { u1_0: 1, u1_4: 0b111, u1_8: 0b101 })), monRf(1))).toMatchObject({
    jamming: 'critical',
    spoofing: 'indicated',
  });
});

it.each([
  [60, 45],
  [68, 53],
])('finds the jamming indicator in a MON-HW of %i bytes', async (length, offset) => {
  expect((await healthAfter(ubx(0x0a09, struct(length, { [`u1_${offset}`]: 77 })))).frontEnds[0].jammingIndicator).toBe(
    77,
  );
});

it('reports a TESLA key that failed authentication', async () => {
  const osnma = (keyStatus) => ubx(0x270a, struct(28, { u1_2: 1, u1_12: 1, u1_16: keyStatus }));
  expect([
    (await healthAfter(osnma(1))).authenticationFailed,
    (await healthAfter(osnma(2))).authenticationFailed,
  ]).toEqual([false, true]);
});

it('reads the ionosphere and an announced leap second from subframe 4', async () => {
  const page = bitFields([
    [8, 0x8b],
    [35, 0],
    [3, 4],
    [4, 1],
    [6, 56],
    [8, -3],
    [24, 0],
    [8, 5],
    [96, 0],
    [8, 18],
    [8, noonWeek + 16],
    [8, 2],
    [8, 19],
    [16, 0],
  ]);
  const words = Array.from({ length: 10 }, (_, index) => struct(4, { u4_0: page.readUIntBE(3 * index, 3) * 64 }));
  const { records } = await readBytes(
    joined(navPvt(0), navPvt(1), ubx(0x0213, struct(8, { u1_1: 9, u1_4: 10 }), ...words)),
  );
  expect(records.flatMap(({ navigation }) => navigation ?? [])).toMatchObject([
    { satellite: 'G09', ionosphere: { alpha: [-3 * 2 ** -30, 0, 0, 0], beta: [5 * 2 ** 11, 0, 0, 0] } },
    { leapSeconds: { current: 18, future: 19, effectiveGpsS: (noonWeek + 16) * 604_800 + 2 * 86_400 + 19 } },
  ]);
});

it('finds the frames that a false header would have swallowed, and skips a message that is shorter than it says', async () => {
  const falseHeader = Buffer.from([0xb5, 0x62, 1, 7, 150, 0]);
  const { epochs, notes } = await readBytes(
    joined(falseHeader, navPvt(0), navPvt(1), ubx(0x0135, struct(8, { u1_5: 9 }))),
  );
  expect(epochs).toHaveLength(2);
  expect([notes.rejects.get('bad UBX checksum'), notes.rejects.get('malformed UBX message')]).toEqual([1, 1]);
});

it.each([
  ['all is authentic', {}, false],
  ['keys are missing', { u4_16: 6, u4_20: 0, u4_24: 0 }, null],
  ['the root key fails', { u4_16: 4 }, true],
  ['the TESLA key fails', { u4_20: 2 }, true],
  ['the TESLA key is of the past', { u4_20: 4 }, true],
  ['the timing fails', { u4_24: 0x2001 }, true],
  ["a satellite's data fails", { u2_28: 0x8405 }, true],
  ['the time shows a replay', { u1_4: 9 }, true],
])('reads SEC-OSNMA version 3 where %s', async (_, fields, failed) => {
  const healthy = { u1_0: 3, u2_2: 13, u1_4: 7, u4_16: 1, u4_20: 0x2490_2c99, u4_24: 0x1041, u2_28: 0x0405, u1_30: 11 };
  const { records, epochs } = await readBytes(joined(navPvt(0), ubx(0x270a, struct(32, { ...healthy, ...fields }))));
  expect(epochs[0].health.authenticationFailed).toBe(failed);
  expect((await alertsOf(records)).filter(isAlarm).map(({ cause }) => cause)).toEqual(failed ? ['spoofing'] : []);
});

it('reads MON-RF with blocks of 20 bytes', async () => {
  const block = (u1_0) => struct(20, { u1_0, u1_1: 2, u1_3: 15, u2_12: 69, u2_14: 8191 });
  const frontEnd = { agcPercent: 100, noiseLevel: 69, jammingIndicator: 15 };
  expect(await healthAfter(ubx(0x0a38, struct(4, { u1_1: 2 }), block(0), block(1)))).toMatchObject({
    frontEnds: [frontEnd, frontEnd],
    antenna: 'ok',
    jamming: null,
  });
});

it("takes a radio path's band from MON-SPAN, and the power in its spectrum", async () => {
  const spectrum = (u4_264, level) => [Buffer.alloc(256, level), struct(16, { u4_0: 128e6, u4_8: u4_264, u1_12: 20 })];
  const span = ubx(0x0a31, struct(4, { u1_1: 2 }), ...spectrum(1191e6, 80), ...spectrum(1583e6, 160));
  const rf = ubx(0x0a38, struct(4, { u1_1: 2 }), struct(24, { u2_12: 50 }), struct(24, { u1_0: 1, u2_12: 90 }));
  const { frontEnds } = await healthAfter(joined(span, rf));
  expect(frontEnds.map(({ band, noiseLevel }) => `${band} ${noiseLevel}`)).toEqual([
    'L5 spectrum 1',
    'L1 spectrum 10',
    'L5 50',
    'L1 90',
  ]);
  expect(frontEnds[1].spectrum).toEqual({ centreHz: 1583e6, spanHz: 128e6, levelsQuarterDb: Array(256).fill(160) });
});

it('names the bands that SEC-SIG calls jammed', async () => {
  const message = ubx(0x2709, struct(12, { u1_0: 2, u1_1: 3, u1_3: 2, u4_4: 1_575_420, u4_8: 2 ** 24 + 1_227_600 }));
  expect(await healthAfter(message)).toMatchObject({ jamming: 'indicated', jammedBands: ['L2'] });
});

it('takes C/N0 and Doppler from RXM-MEASX', async () => {
  const head = struct(44, { u4_4: 1000 * noonTowS, u1_34: 1, u1_35: 2 });
  const { epochs } = await readBytes(
    joined(navPvt(0), ubx(0x0214, head, struct(24, { u1_1: 7, u1_2: 41, i4_8: -1250 }))),
  );
  expect(epochs).toMatchObject([{ signals: [{ satellite: 'G07', code: '1C', cn0DbHz: 41, dopplerHz: -250 }] }]);
});

it('takes the time from TIM-TP only where nothing else has one', async () => {
  const pulse = (second) => ubx(0x0d01, struct(16, { u4_0: 1000 * (noonTowS + second), u2_12: noonWeek }));
  const secondsIn = async (epochAt) =>
    (await readBytes(joined([0, 1, 2].map(epochAt)))).records.map(({ gnssTimeMs }) => (gnssTimeMs - noonMs) / 1000);
  expect(await secondsIn(pulse)).toEqual([1, 2]);
  expect(await secondsIn((second) => [pulse(second + 1), navPvt(second)])).toEqual([0, 1, 2]);
});
