import { expect, it } from 'vitest';
import { itReadsRobustly, openReader, readBytes } from '../support/readers.ts';
import { nmeaLog, noonMs } from '../support/receiver-messages.ts';

const lines = (...reports) =>
  reports
    .flat()
    .map((report) => `${JSON.stringify(report)}\r\n`)
    .join('');
const tpv = (second, more = {}) => ({
  class: 'TPV',
  device: '/dev/ttyACM0',
  mode: 3,
  time: new Date(noonMs + 1000 * second).toISOString(),
  lat: 48.1,
  lon: 11.5,
  ...more,
});
const sky = (...satellites) => ({ class: 'SKY', device: '/dev/ttyACM0', hdop: 0.8, satellites });
const g07 = { PRN: 7, gnssid: 0, svid: 7, el: 40, az: 100, ss: 44, used: true };
const e11 = { PRN: 311, gnssid: 2, svid: 11, sigid: 6, ss: 39, used: false };
const epoch = (second) => [
  tpv(second),
  sky(g07),
  sky(g07, e11),
  tpv(second, { altMSL: 545, status: 3, jam: 12, clockbias: -250 }),
];

itReadsRobustly('gpsd JSON', lines([0, 1, 2].flatMap(epoch)));

it('keeps the fullest of the reports of one epoch', async () => {
  const { records } = await readBytes(lines(epoch(0), tpv(1, { mode: 1 })));
  expect(records).toMatchObject([
    {
      gnssTimeMs: noonMs,
      epoch: {
        fix: { latitudeDeg: 48.1, altitudeM: 545, mode: 'rtkFixed', hdop: 0.8, satellites: 1 },
        signals: [
          { satellite: 'G07', code: '1C', cn0DbHz: 44, elevationDeg: 40 },
          { satellite: 'E11', code: '7Q' },
        ],
        health: { frontEnds: [{ jammingIndicator: 12 }] },
        clockBiasS: -250e-9,
      },
    },
    { epoch: { fixLost: true, signalsLost: false, health: null, clockBiasS: null } },
  ]);
});

it("gives a pulse as GNSS time minus the host's, to the nanosecond", async () => {
  const pps = {
    class: 'PPS',
    device: '/dev/pps0',
    real_sec: 1_726_142_400,
    real_nsec: 0,
    clock_sec: 1_726_142_399,
    clock_nsec: 999_999_877,
  };
  const [{ device, clockOffset }] = (await readBytes(lines(tpv(0), pps))).records;
  expect(device).toBe('rx');
  expect(clockOffset).toMatchObject({
    reference: 'host (PPS)',
    offsetS: expect.closeTo(123e-9, 12),
    uncertaintyS: 0.01,
  });
});

it('names the receivers of one gpsd apart, whichever reports first', async () => {
  const devices = {
    class: 'DEVICES',
    devices: [{ path: '/dev/ttyACM0' }, { path: '/dev/ttyUSB1' }, { path: '/dev/pps0' }],
  };
  const { records } = await readBytes(lines(devices, tpv(0, { device: '/dev/ttyUSB1' }), tpv(0)));
  expect(records.map(({ device }) => device)).toEqual(['rx/ttyUSB1', 'rx/ttyACM0']);
});

it('takes no accuracy or dilution that is left over from an outage, which would hide a jump', async () => {
  const { epochs } = await readBytes(
    lines(tpv(0, { eph: 2.5 }), { ...sky(g07), hdop: 99.99 }, tpv(4, { eph: 474.952 })),
  );
  expect(epochs.map(({ fix }) => [fix.horizontalAccuracyM, fix.hdop])).toEqual([
    [2.5, null],
    [null, null],
  ]);
});

it('counts no source of corrections as a second receiver', async () => {
  const devices = [
    { path: '/dev/ttyACM0' },
    { path: 'ntrip://caster/MOUNT' },
    { path: '/dev/ttyS1', driver: 'RTCM104V3' },
  ];
  expect((await readBytes(lines({ class: 'DEVICES', devices }, tpv(0)))).records).toMatchObject([{ device: 'rx' }]);
});

it("reads the receiver's own bytes where gpsd only greets before them", async () => {
  expect((await readBytes(lines({ class: 'VERSION', release: '3.22' }) + nmeaLog(3))).epochs).toHaveLength(3);
});

it('learns that a slow gpsd pauses between the reports of one epoch, and gives each epoch once', async () => {
  const { reader, context, records } = await openReader(lines(epoch(0)));
  for (const [index, report] of [0, 1, 2, 3, 4].flatMap(epoch).entries()) {
    context.arrival = { monotonicS: index / 4, receivedAtMs: noonMs };
    reader.push(Buffer.from(lines(report)));
    reader.idle();
  }
  expect(records.map(({ gnssTimeMs }) => gnssTimeMs - noonMs)).toEqual([0, 1000, 2000, 3000]);
  expect(records[3].epoch).toMatchObject({ fix: { altitudeM: 545 }, signals: { length: 2 } });
});

const refclocks = `===============================================================================
   Date (UTC) Time         Refid  DP L P  Raw offset   Cooked offset      Disp.
===============================================================================
2024-09-12 12:00:00.000000 PPS     7 N 1  4.900000e-07 -6.741777e-07  1.000e-06
2024-09-12 12:00:00.120000 NMEA    3 N 0 -1.200000e-01 -1.200011e-01  1.000e-03
2024-09-12 12:00:00.500000 PPS     - N -       -       -6.000000e-07  2.000e-07
`;

itReadsRobustly("chrony's log", refclocks);

it("reads the samples of chrony's reference clocks", async () => {
  const { records, notes } = await readBytes(refclocks);
  expect(records.map(({ clockOffset }) => clockOffset)).toEqual([
    { reference: 'host (PPS)', offsetS: -6.741777e-7, uncertaintyS: 0.01, declared: false },
    { reference: 'host (NMEA)', offsetS: -0.1200011, uncertaintyS: 0.3, declared: false },
  ]);
  expect(notes.rejects.size).toBe(0);
});

it("takes Galileo's signal 4 for E1 from gpsd 3.27, and for E5a beside E1", async () => {
  const codesOf = async (...sigIds) =>
    (await readBytes(lines(tpv(0), sky(...sigIds.map((sigid) => ({ ...e11, sigid })))))).epochs[0].signals.map(
      ({ code }) => code,
    );
  expect([await codesOf(4, 3), await codesOf(0, 4)]).toEqual([
    ['1C', '5I'],
    ['1C', '5Q'],
  ]);
});

it("keeps a pulse's offset apart from the clock's bias", async () => {
  const pulse = (second) => tpv(second, { clockbias: -200 });
  const clock = (second) => tpv(second, { clockbias: 9000 + 180 * second, clockdrift: 180 });
  const { epochs } = await readBytes(lines(pulse(0), clock(0), pulse(1), clock(2), pulse(2)));
  expect(epochs.map(({ clockBiasS }) => clockBiasS)).toEqual([9e-6, null, 9.36e-6]);
});

it.each([0, 30])('loses no sky to reports that come a cycle apart from %i s on', async (fromS) => {
  const cycle = (second) =>
    [0, ...(second < fromS ? [] : [1, 0])].map((aheadS) => tpv(second + aheadS, { lat: 48 + second / 1e6 }));
  const { records } = await readBytes(
    lines(Array.from({ length: 40 }, (_, second) => [...cycle(second), sky(g07)]).flat()),
  );
  expect(records.map(({ gnssTimeMs }) => (gnssTimeMs - noonMs) / 1000)).toEqual(
    Array.from({ length: 41 }, (_, second) => second),
  );
  expect(records.filter(({ epoch }) => epoch.signals.length > 0)).toHaveLength(40);
});

it('reads reports whose keys are sorted otherwise, and counts a number that is given as text', async () => {
  const sorted = (report) => Object.fromEntries(Object.entries(report).reverse());
  const { epochs, notes } = await readBytes(lines(sorted(tpv(0)), sorted(tpv(1, { lat: '48.1' }))));
  expect(epochs.map(({ fix }) => fix?.latitudeDeg)).toEqual([48.1, undefined]);
  expect([...notes.rejects.keys()]).toEqual(['gpsd field that is no number']);
});

it('does not vouch for the time of a view that comes before the first fix', async () => {
  const stale = { ...sky(g07), time: '2019-04-08T11:59:59.000Z' };
  const { records } = await readBytes(lines(stale, [0, 1].flatMap(epoch)));
  expect(records.map(({ epoch }) => epoch.timeValid)).toEqual([false, null, null]);
});
