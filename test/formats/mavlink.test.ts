import { describe, expect, it } from 'vitest';
import { isAlarm } from '../../src/domain/alerts.ts';
import { mavlinkSender, pack, readLog, stamped } from '../support/flight-logs.ts';
import { alertsOf } from '../support/pipeline.ts';
import { itReadsRobustly } from '../support/readers.ts';

/** A hover at 5 Hz, as [arrival, frame] pairs. */
function hover({ fromS = 0, toS = 20, bootS = 100, latitudeAt = () => 47, ...sender } = {}) {
  const vehicle = mavlinkSender(sender);
  return Array.from({ length: Math.round(5 * (toS - fromS)) }, (_, index) => {
    const [arrivalS, uptimeS] = [fromS + index / 5, bootS + index / 5];
    const frames = [vehicle.attitude(uptimeS), vehicle.gps(uptimeS, { latitudeDeg: latitudeAt(arrivalS) })];
    return [...frames, ...(index % 5 ? [] : [vehicle.heartbeat()])].map((frame) => [arrivalS, frame]);
  }).flat();
}
const tlog = (...flights) =>
  flights
    .flat()
    .sort(([one], [other]) => one - other)
    .map((pair) => stamped(...pair));

describe('MAVLink', () => {
  it('gives the same records from version 1, version 2 and signed frames', async () => {
    const read = async (sender) => (await readLog(hover({ toS: 1, ...sender }).map(([, frame]) => frame))).records;
    const records = await read({ version: 1 });
    expect(records[1]).toMatchObject({
      device: 'rx/1',
      uptimeS: 100,
      gnssTimeMs: null,
      epoch: { fix: { latitudeDeg: 47, hdop: 0.9, satellites: 12 } },
    });
    expect(await read({})).toEqual(records);
    expect(await read({ signed: true })).toEqual(records);
  });

  it('is recognized from a single datagram', async () => {
    expect((await readLog(mavlinkSender().heartbeat())).records).toMatchObject([
      { sample: { armed: true, airframe: 'multirotor' } },
    ]);
  });

  it('makes a device of each vehicle, and none of a ground station or a gimbal', async () => {
    const [station, gimbal] = [mavlinkSender({ system: 255, component: 190 }), mavlinkSender({ component: 154 })];
    const others = [
      station.heartbeat({ type: 6, autopilot: 8 }),
      gimbal.heartbeat({ type: 26, autopilot: 8 }),
      gimbal.attitude(5, 1),
    ];
    const { records } = await readLog(
      tlog(
        hover(),
        hover({ system: 7 }),
        others.map((frame) => [1, frame]),
      ),
    );
    expect([...new Set(records.map((record) => record.device))]).toEqual(['rx/1', 'rx/7']);
    expect(records.filter((record) => record.sample?.attitude?.rollDeg)).toEqual([]);
  });

  it('keeps boot time, claimed time and arrival apart', async () => {
    const vehicle = mavlinkSender();
    const { records } = await readLog([stamped(0, vehicle.attitude(50)), stamped(0.25, vehicle.gps(1.8e9))]);
    expect(records[1]).toMatchObject({ uptimeS: 50.25, gnssTimeMs: 1.8e12, receivedAtMs: 1.7e12 + 250 });
  });

  it('takes a time_usec that counts from elsewhere for no second sender', async () => {
    const vehicle = mavlinkSender();
    const frames = Array.from({ length: 20 }, (_, timeS) => [vehicle.gps(5 + timeS), vehicle.attitude(4300 + timeS)]);
    const { records, rejects } = await readLog(frames.flat());
    expect([records.length, records.at(-2).uptimeS, rejects]).toEqual([40, 4318, {}]);
  });

  it('raises no alarm for a new site after a pause, though the uptime has not gone back', async () => {
    const { records } = await readLog(
      tlog(hover(), hover({ fromS: 7200, toS: 7220, bootS: 140, latitudeAt: () => 47.5 })),
    );
    expect((await alertsOf(records)).filter(isAlarm)).toEqual([]);
  });

  it('does not follow a corrupt arrival stamp', async () => {
    const vehicle = mavlinkSender();
    const { records } = await readLog([
      stamped(0, vehicle.attitude(50)),
      stamped(9e5, vehicle.heartbeat()),
      stamped(0.5, vehicle.attitude(50.5)),
    ]);
    expect(records.map((record) => record.uptimeS)).toEqual([50, 50, 50.5]);
  });

  it('does not take a repeated message for a new fix', async () => {
    const vehicle = mavlinkSender();
    expect((await readLog([vehicle.gps(5), vehicle.gps(5), vehicle.gps(6)])).fixes).toHaveLength(2);
  });

  it('follows the mission that a ground station uploads', async () => {
    const [vehicle, station] = [mavlinkSender(), mavlinkSender({ system: 255, component: 190 })];
    const item = station.frame(73, 38, pack('ffffiifHHBBBBB', 0, 0, 0, 0, 475e6, 85e6, 30, 2, 16, 1, 1, 3, 0, 1));
    const { records } = await readLog([item, vehicle.attitude(1), vehicle.frame(42, 28, pack('H', 2))]);
    expect(records.at(-1).sample.waypoint).toEqual({ latitudeDeg: 47.5, longitudeDeg: 8.5, altitudeM: null });
  });

  it('passes GNSS_INTEGRITY on with the next fix, where state 2 means mitigated', async () => {
    const vehicle = mavlinkSender();
    const { records } = await readLog([vehicle.frame(441, 169, pack('IHHBBBB', 0, 0, 0, 0, 3, 2, 3)), vehicle.gps(1)]);
    expect(records[0].epoch.health).toMatchObject({
      jamming: 'mitigated',
      spoofing: 'indicated',
      authenticationFailed: false,
    });
  });

  it("reads PX4's HIGHRES_IMU in place of a coarser copy, its landed state, and a plane's airspeed", async () => {
    const vehicle = mavlinkSender();
    const { records } = await readLog([
      vehicle.heartbeat({ type: 1, autopilot: 12 }),
      vehicle.frame(
        105,
        93,
        pack('QfffffffffffffH', 2e6, 0, 0, -9.75, 0.5, 0, 0, 0.25, 0, 0, 898.746, 0, 0, 20, 0x3ff),
      ),
      vehicle.frame(26, 170, pack('Ihhhhhhhhh', 2000, 0, 0, -994)),
      vehicle.frame(74, 20, pack('ffffhH', 17.5, 20)),
      vehicle.frame(245, 130, pack('BB', 0, 2)),
    ]);
    expect(records.map(({ sample }) => sample)).toMatchObject([
      { airframe: 'fixedWing' },
      { accelMps2: { z: -9.75 }, gyroRadps: { x: 0.5 }, magUt: { x: 25 }, baroAltitudeM: expect.closeTo(1000, 0) },
      { airspeedMps: 17.5 },
      { airborne: true },
    ]);
  });

  it('passes over messages of unknown dialects, and counts corrupt frames', async () => {
    const vehicle = mavlinkSender();
    const broken = vehicle.gps(2).fill(0, 20, 22);
    const read = await readLog([vehicle.gps(1), vehicle.frame(42_000, 99, vehicle.gps(9)), broken, vehicle.gps(3)]);
    expect(read.records.map((record) => record.uptimeS)).toEqual([1, 3]);
    expect(read.rejects).toEqual({ 'corrupt MAVLink frame': 1 });
  });

  it('takes a reboot at another site for no clash and no alarm', async () => {
    const read = await readLog(tlog(hover(), hover({ fromS: 300, toS: 320, bootS: 4, latitudeAt: () => 48 })));
    expect(read.fixes).toHaveLength(200);
    expect(await alertsOf(read.records)).toEqual([]);
  });

  it('does not take the search for satellites after a reboot for a lost fix', async () => {
    const vehicle = mavlinkSender();
    const searching = [290, 295, 299].map((arrivalS) => [arrivalS, vehicle.gps(0, { fixType: 1 })]);
    const { records } = await readLog(tlog(hover(), searching, hover({ fromS: 300, toS: 320, bootS: 12 })));
    expect(await alertsOf(records)).toEqual([]);
  });

  it('passes a jump of one vehicle on at once', async () => {
    const { records } = await readLog(tlog(hover({ latitudeAt: (timeS) => (timeS < 10 ? 47 : 47.01) })));
    expect((await alertsOf(records)).find(isAlarm).uptimeS).toBe(110);
  });

  it.each([
    ['booted at different times', { bootS: 900, sequence: 77 }],
    ['booted together', { bootS: 105, sequence: 55 }],
  ])('reports two vehicles under one id, %s, and follows the first', async (_, second) => {
    const read = await readLog(
      tlog(hover({ toS: 60 }), hover({ fromS: 5.1, toS: 25.1, latitudeAt: () => 47.01, ...second })),
    );
    expect(new Set(read.fixes.map((fix) => fix.latitudeDeg))).toEqual(new Set([47]));
    expect(read.records.filter((record) => record.control === 'clash').length).toBeGreaterThan(7);
    expect(await alertsOf(read.records)).toMatchObject([
      { state: 'firing', severity: 'warning', cause: 'id_clash' },
      { state: 'resolved' },
    ]);
  });

  itReadsRobustly('as a .tlog', Buffer.concat(tlog(hover({ toS: 4 }))));
  itReadsRobustly('as bare frames', Buffer.concat(hover({ toS: 4, version: 1 }).map(([, frame]) => frame)));
});
