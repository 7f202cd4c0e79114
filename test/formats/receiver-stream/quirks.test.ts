// Receivers differ in what they send and when. None of it may read as a fault.
import { expect, it } from 'vitest';
import { alertsOf } from '../../support/pipeline.ts';
import { readBytes } from '../../support/readers.ts';
import { joined, navPvt, nmea, nmeaEpoch, noonMs, struct, ubx } from '../../support/receiver-messages.ts';

const clock = (second, startMs = noonMs) =>
  new Date(startMs + 1000 * second).toISOString().slice(11, 22).replaceAll(':', '');
const seconds = (count) => Array.from({ length: count }, (_, second) => second);
const gga = (second, { talker = 'GN', quality = 1, hdop = 0.9, latitude = '4807.0380', startMs = noonMs } = {}) =>
  nmea(`${talker}GGA,${clock(second, startMs)},${latitude},N,01131.0000,E,${quality},12,${hdop},545.4,M,46.9,M,,`);
const afterFix = (second, ...extra) => nmeaEpoch(second).toSpliced(2, 0, ...extra);
const untimed = () => [nmea('GNRMC,,V,,,,,,,,,,N'), nmea('GNGGA,,,,,,0,,,,M,,M,,'), ...nmeaEpoch(0).slice(3)];

const quirks = {
  'a GNS for each constellation after the combined one': (second) =>
    afterFix(second, nmea(`GPGNS,${clock(second)},,,,,,8,,,,1.0,23`), nmea(`GLGNS,${clock(second)},,,,,,4,,,,1.0,23`)),
  'no fix from GLONASS alone': (second) => [
    gga(second, { talker: 'GL', quality: 0, latitude: '0000.0000' }),
    ...nmeaEpoch(second),
  ],
  'a ZDA that names the next pulse': (second) => afterFix(second, nmea(`GPZDA,${clock(second + 1)},12,09,2024,,`)),
  'a ZDA that names the moment of sending': (second) =>
    afterFix(second, nmea(`GPZDA,${clock(second + 0.13)},12,09,2024,,`)),
  'a GST of the previous fix': (second) => afterFix(second, nmea(`GPGST,${clock(second - 1)},1,1,1,0,1.2,1.6,3`)),
  'a GST before the fix': (second) => [nmea(`GPGST,${clock(second)},1,1,1,0,1.2,1.6,3`), ...nmeaEpoch(second)],
  'a GLL of the previous fix': (second) =>
    afterFix(second, nmea(`GPGLL,4807.038,N,01131.000,E,${clock(second - 1)},A`)),
  "a plotter's late copy of the fix": (second) =>
    afterFix(second, gga(second - 4, { talker: 'II', latitude: '4807.1000' })),
  'a checksum on RMC only': (second) =>
    nmeaEpoch(second).map((line, index) => (index ? line.replace(/\*../, '') : line)),
  'status D in RMC': (second) =>
    nmeaEpoch(second).with(0, nmea(nmeaEpoch(second)[0].slice(1, -5).replace(',A,', ',D,'))),
};

it.each(Object.keys(quirks))('gives one whole epoch a second with %s', async (quirk) => {
  const { records } = await readBytes(joined(seconds(5).map(quirks[quirk])));
  expect(records.map(({ gnssTimeMs }) => gnssTimeMs - noonMs)).toEqual([0, 1000, 2000, 3000, 4000]);
  for (const { epoch } of records) {
    expect(epoch.fix.latitudeDeg).toBeCloseTo(48.1173, 6);
    expect(epoch.signals).toHaveLength(14);
  }
});

it('takes the date from a ZDA that is already past midnight', async () => {
  const startMs = Date.UTC(2024, 8, 12, 23, 59, 58);
  const epoch = (second) => [
    gga(second, { startMs }),
    nmea(`GPZDA,${clock(second + 1, startMs)},${second < 1 ? 12 : 13},09,2024,,`),
  ];
  const { records } = await readBytes(joined(seconds(4).map(epoch)));
  expect(records.map(({ gnssTimeMs }) => gnssTimeMs - startMs)).toEqual([0, 1000, 2000, 3000]);
});

it.each([-1, 1])('bears with a date that turns %i s after midnight', async (lateS) => {
  const startMs = Date.UTC(2024, 8, 12, 23, 59, 57);
  const rmc = (second) =>
    nmea(`GPRMC,${clock(second, startMs)},A,4807.038,N,01131.000,E,0,0,${second < 3 + lateS ? 12 : 13}0924,,`);
  const { records } = await readBytes(joined(seconds(6).map(rmc)));
  expect(records.map(({ gnssTimeMs }) => (gnssTimeMs - startMs) / 1000)).toEqual(seconds(6));
});

it('raises nothing when the constellations take turns, or signals come more rarely than the time', async () => {
  const inTurn = (second) => nmeaEpoch(second).filter((line) => !line.startsWith(second % 2 ? '$GPGSV' : '$GLGSV'));
  const rarely = (second) => [
    nmea(`GPZDA,${clock(second)},12,09,2024,,`),
    ...nmeaEpoch(second).slice(second % 10 ? 99 : 3),
  ];
  for (const epoch of [inTurn, rarely])
    expect(await alertsOf((await readBytes(joined(seconds(120).map(epoch)))).records)).toEqual([]);
});

it('allows for a position that is rounded to hundredths of a minute', async () => {
  const epoch = (second) =>
    nmea(`GPRMC,${clock(second)},A,4807.03,N,01131.0${second % 100 < 90 ? 0 : 4},E,0.0,0.0,120924,0.0,E`);
  const { records, epochs } = await readBytes(joined(seconds(300).map(epoch)));
  expect(epochs[0].fix.horizontalAccuracyM).toBeCloseTo(18.5, 1);
  expect(await alertsOf(records, { fixed: true })).toEqual([]);
});

it.each([1, 5])('finds no jump in the time after epochs that have none, at %i Hz', async (rateHz) => {
  const timed = (fromS) => seconds(20 * rateHz).map((index) => nmeaEpoch(fromS + index / rateHz));
  const lost = seconds(10 * rateHz).map(untimed);
  const { records } = await readBytes(joined(lost, timed(0), lost, lost, timed(25)));
  const causes = (await alertsOf(records)).map(({ cause }) => cause);
  expect(new Set(causes)).toEqual(new Set(['signal_loss']));
});

const surveyIn = (valid, active) => ubx(0x0d04, struct(28, { u1_24: valid, u1_25: active }));
const modesOf = async (...messages) => (await readBytes(joined(...messages))).epochs.map(({ fix }) => fix.mode);

it('knows time mode in NMEA by a finished survey, or by a position that stands with no dilution', async () => {
  expect(await modesOf(gga(0), surveyIn(0, 1), gga(1), gga(2), surveyIn(1, 0), gga(3))).toEqual([
    'fix3d',
    'fix3d',
    'held',
    'held',
  ]);
  const hdop = 99.99;
  expect(await modesOf(gga(0, { hdop }), gga(1, { hdop }), gga(2, { hdop, latitude: '4807.5000' }))).toEqual([
    'fix3d',
    'held',
    'fix3d',
  ]);
});

it('takes the date and the uncertainty of the time from TIM-TOS', async () => {
  const tos = ubx(0x0d12, struct(56, { u4_4: 0xc0, u2_8: 2024, u1_10: 9, u1_11: 12, u1_12: 12, u4_20: 25 }));
  const { records } = await readBytes(joined(gga(0), tos));
  expect(records).toMatchObject([{ gnssTimeMs: noonMs, epoch: { timeAccuracyS: 25e-9 } }]);
});

it('takes no position from a time-only fix that has none', async () => {
  const { epochs } = await readBytes(
    joined(navPvt(0, { u1_20: 5, i4_24: 0, i4_28: 0 }), navPvt(1, { u1_20: 5, u1_78: 1 })),
  );
  expect(epochs).toMatchObject([
    { fix: null, fixLost: false },
    { fix: null, fixLost: false },
  ]);
});
