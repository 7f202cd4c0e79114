// Several clocks and senders in one stream.
import { describe, expect, it } from 'vitest';
import { toEcef } from '../../../src/domain/geodesy.ts';
import { msm7Of, nmeaTime, receiverRun } from '../../support/feed-writers.ts';
import { alertsOf } from '../../support/pipeline.ts';
import { openReader, readBytes } from '../../support/readers.ts';
import {
  joined,
  msm7,
  navPvt,
  nmea,
  nmeaEpoch,
  noonMs,
  noonTowS,
  rtcm,
  rxmRawx,
} from '../../support/receiver-messages.ts';

const range = (count) => Array.from({ length: count }, (_, index) => index);
const timeAt = (second) => nmeaTime(noonMs + 1000 * second);
const secondsOf = (records) => records.map(({ gnssTimeMs }) => (gnssTimeMs - noonMs) / 1000);
const read = (count, epochAt) => readBytes(joined(range(count).map(epochAt).flat(2)), { date: noonMs });

/** With a pause after each second's messages. */
async function readLive(count, epochAt) {
  const { reader, context, records } = await openReader(joined(nmeaEpoch(0)));
  for (const second of range(count)) {
    context.arrival = { monotonicS: second, receivedAtMs: noonMs + 1000 * second };
    reader.push(joined(epochAt(second)));
    reader.idle();
  }
  reader.end();
  return { records };
}

const voidRmc = (second) => nmea(`GPRMC,${timeAt(second).time},V,,,,,,,${timeAt(second).date},,,N`);
const zda = (second, zone = '') => nmea(`GPZDA,${timeAt(second).time},${timeAt(second).calendar},${zone},00`);
const gga = (second, quality = 1, latitude = '4807.0380') =>
  nmea(`GNGGA,${timeAt(second).time},${latitude},N,01131.0000,E,${quality},12,0.9,545.4,M,46.9,M,,`);

describe.each([
  ['a talker without a fix that is behind', (second) => [...nmeaEpoch(second), voidRmc(second - 4e7)]],
  ['one that is ahead and comes first', (second) => [voidRmc(second + 7200), ...nmeaEpoch(second)]],
  ['one whose clock stands still', (second) => [...nmeaEpoch(second), voidRmc(-5000)]],
  ['one that is faster', (second) => [nmeaEpoch(second), range(5).map((fifth) => voidRmc(second + 900 + fifth / 5))]],
  ['one with the right time on another day', (second) => [voidRmc(second - 864_000), ...nmeaEpoch(second)]],
  ['one with no time', (second) => [...nmeaEpoch(second), range(3).map(() => nmea('GPRMC,,V,,,,,,,,,,N'))]],
  ['ZDA in local time', (second) => [...nmeaEpoch(second), zda(second + 3600, '-01')]],
  ['ZDA in local time with no zone', (second) => [zda(second - 18_000), ...nmeaEpoch(second)]],
  ['GGA in GPS time', (second) => nmeaEpoch(second).with(1, gga(second + 18))],
  ['GGA a second late', (second) => nmeaEpoch(second).with(1, gga(second - 1))],
])('beside %s', (_, epochAt) => {
  it.each([
    ['a file', read],
    ['a live feed', readLive],
  ])('%s gives one whole epoch a second', async (_, readFeed) => {
    const { records } = await readFeed(40, epochAt);
    const settled = records.filter(({ epoch }) => epoch.signals.length === 14 && epoch.fix !== null).slice(-30);
    expect(secondsOf(settled).map((second, index, all) => second - all[0] - index)).toEqual(Array(30).fill(0));
    expect(secondsOf(settled)[29]).toBeOneOf([38, 39]);
    expect(records.length).toBeLessThan(47);
    expect((await alertsOf(records, { fixed: true })).filter(({ severity }) => severity !== 'info')).toEqual([]);
  });
});

it('takes the UTC date from a ZDA whose local one is a day ahead', async () => {
  const { records } = await read(3, (second) => [gga(second), zda(second + 13 * 3600, '-13')]);
  expect(secondsOf(records)).toEqual([0, 1, 2]);
});

it('follows a talker without a fix once it is alone', async () => {
  const { epochs } = await read(60, (second) => (second < 10 ? nmeaEpoch(second) : voidRmc(second - 4e7)));
  expect(epochs.at(-1).fixLost).toBe(true);
});

it('keeps raw measurements that come after the next fix in their own epoch', async () => {
  const { records } = await read(8, (second) => [navPvt(second + 1), rxmRawx(second, [[0, 7, 0, 30 + second]])]);
  const whole = records.filter(({ epoch }) => epoch.fix !== null && epoch.signals.length > 0);
  expect(secondsOf(whole)).toEqual([1, 2, 3, 4, 5, 6, 7]);
  expect(whole.map(({ epoch }) => epoch.signals[0].cn0DbHz)).toEqual([31, 32, 33, 34, 35, 36, 37]);
});

it('reports a fix whose time is set back while the raw measurements run on', async () => {
  const fixAt = (second) =>
    second < 20 ? navPvt(second) : navPvt(second, { u4_0: 1000 * (noonTowS + second - 3600), u1_8: 11 });
  const { records } = await read(40, (second) => [fixAt(second), rxmRawx(second, [[0, 7, 0, 40]])]);
  expect((await alertsOf(records)).at(-1).summary).toContain('set back by 1 h');
});

it.each([
  ['BeiDou in GPS time', 1127, 0],
  ['Galileo 18 s behind', 1097, -18],
])('makes one epoch of RTCM with %s', async (_, type, offS) => {
  const epochAt = (second) => [
    msm7(1077, 1000 * (noonTowS + second), true),
    msm7(type, 1000 * (noonTowS + second + offS)),
  ];
  const { records } = await read(5, epochAt);
  expect(secondsOf(records)).toEqual(range(5));
  expect(records.map(({ epoch }) => epoch.signals.length)).toEqual([2, 2, 2, 2, 2]);
});

const run = receiverRun(90);
function stationAt(northM) {
  const point = toEcef({ latitudeDeg: 48.1173 + northM / 111_200, longitudeDeg: 11 + 31 / 60 }, 592);
  const [x, y, z] = point.map((metres) => Math.round(1e4 * metres));
  return rtcm(1005, [
    [22, 0],
    [38, x],
    [2, 0],
    [38, y],
    [2, 0],
    [38, z],
  ]);
}
const withStation = (northM, fixAt) => (second) => [
  msm7Of(run[second], 0),
  fixAt(second),
  second % 10 === 5 ? stationAt(northM) : [],
];

it.each([
  ['an RTK rover 15 m from its base', 15, 4],
  ['a rover 3 km away that has no RTK fix yet', 3000, 1],
])("takes no base's ranges for those of %s, and says so", async (_, northM, quality) => {
  const { epochs, notes } = await read(
    90,
    withStation(northM, (second) => gga(second, quality)),
  );
  const ranged = epochs.findLastIndex(({ signals }) => signals.length > 0);
  expect(ranged).toBeLessThan(quality === 4 ? 0 : 6);
  expect(epochs[ranged + 1].restarted).toBe(ranged >= 0);
  expect(epochs.filter(({ stationPosition }) => stationPosition !== null)).toEqual([]);
  expect([...notes.warnings].join()).toContain("a base station's");
});

it("keeps a base's own ranges when its fix is led away", async () => {
  const { epochs } = await read(
    90,
    withStation(3, (second) => gga(second, 1, second < 40 ? '4807.0380' : '4809.0000')),
  );
  expect(epochs.every(({ signals }) => signals.length > 0)).toBe(true);
});

it('follows one of two stations, and the other once the first is gone', async () => {
  const { epochs, notes } = await read(20, (second) => [
    second < 10 ? msm7Of(run[second], 1) : [],
    msm7Of(run[second], 2),
  ]);
  expect(epochs.map(({ stationId }) => stationId).join('')).toBe('1111111111222222222');
  expect(notes.rejects.get('RTCM observations of a second station')).toBe(11);
});

it('says that it leaves out observations that have no C/N0', async () => {
  const { notes } = await read(3, (second) => [gga(second), msm7(1073, 1000 * second)]);
  expect([...notes.rejects.keys()].join()).toContain('MSM4');
});
