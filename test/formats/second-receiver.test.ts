import { describe, expect, it } from 'vitest';
import { isAlarm } from '../../src/domain/alerts.ts';
import { dataflashType, mavlinkSender, pack, readLog, stamped, ulog } from '../support/flight-logs.ts';
import { alertsOf } from '../support/pipeline.ts';

const labels = 'Status,GMS,GWk,NSats,HDop,Lat,Lng,Alt,Spd,GCrs,VZ,U';
const shared = dataflashType(131, 'GPS', 'QBBIHBcLLefffB', `TimeUS,I,${labels}`);
const apart = ['GPS', 'GPS2'].map((name, index) =>
  dataflashType(132 + index, name, 'QBIHBcLLefffB', `TimeUS,${labels}`),
);
const logged = (timeS, { latitudeDeg, used, week = 2300, towS = 1000 + timeS }) => [
  3,
  1000 * towS,
  week,
  12,
  80,
  1e7 * latitudeDeg,
  8e7,
  50_000,
  0,
  0,
  0,
  Number(used),
];
const gpsFields = 'uint64_t timestamp;int32_t lat;int32_t lon;uint8_t fix_type;';
const topic = (id, timeS, { latitudeDeg }) => ulog.data(id, 'QiiB', 1e6 * timeS, 1e7 * latitudeDeg, 8e7, 3);
const vehicle = mavlinkSender();

/** Each writes the two receivers' fixes of one instant. */
const formats = {
  DataFlash: {
    head: [shared.format],
    write: (timeS, fixes) => fixes.map((fix, index) => shared(1e6 * timeS, index, ...logged(timeS, fix))),
  },
  'DataFlash before 4.1': {
    head: apart.map(({ format }) => format),
    write: (timeS, fixes) => fixes.map((fix, index) => apart[index](1e6 * timeS, ...logged(timeS, fix))),
  },
  ULog: {
    head: [
      ulog.header,
      ...['vehicle_gps_position', 'sensor_gps'].map((name) => ulog.format(`${name}:${gpsFields}`)),
      ...[0, 1].map((instance) => ulog.subscribe(instance, 'sensor_gps', instance)),
      ulog.subscribe(2, 'vehicle_gps_position'),
    ],
    write: (timeS, fixes) => [
      ...fixes.map((fix, index) => topic(index, timeS, fix)),
      topic(
        2,
        timeS,
        fixes.find(({ used }) => used),
      ),
    ],
  },
  // No message says which is in use, so the first is unless it has no fix.
  MAVLink: {
    head: [],
    write: (timeS, [first, second]) =>
      [
        vehicle.attitude(timeS),
        vehicle.gps(timeS, first),
        vehicle.frame(
          124,
          87,
          pack('QiiiIHHHHBB', 1e6 * timeS, 1e7 * second.latitudeDeg, 8e7, 5e5, 0, 90, 0, 0, 0, 3, 12),
        ),
      ].map((frame) => stamped(timeS, frame)),
  },
};

const flight = ({ head, write }, fixesAt, count = 600) =>
  readLog([...head, ...Array.from({ length: count }, (_, index) => write(10 + index / 5, fixesAt(index / 5))).flat()]);
const north = (metres) => 47 + metres / 111_200;

describe.each(Object.entries(formats))('two receivers in %s', (_, format) => {
  it('are judged by the one in use, with the other beside it', async () => {
    const unused = { latitudeDeg: north(2), used: false, fixType: 1 };
    const { records } = await flight(format, () => [unused, { latitudeDeg: 47, used: true }], 20);
    const epochs = records.flatMap(({ epoch }) => epoch ?? []).slice(-15);
    expect(epochs.map(({ fix }) => fix.latitudeDeg)).toEqual(Array(15).fill(47));
    if (format !== formats.MAVLink) expect(epochs.at(-2).otherFix.latitudeDeg).toBeCloseTo(north(2), 6);
  });

  it('raise nothing while they agree, and an alarm when one is slowly led away', async () => {
    const alertsWith = async (pulledMps) => {
      const pulledM = (timeS) => pulledMps * Math.max(0, timeS - 20);
      const fixesAt = (timeS) => [
        { latitudeDeg: north(3 + Math.sin(timeS / 7)), used: true },
        { latitudeDeg: north(-pulledM(timeS)), used: false },
      ];
      return alertsOf((await flight(format, fixesAt)).records);
    };
    expect(await alertsWith(0)).toEqual([]);
    const last = (await alertsWith(1.5)).at(-1);
    expect(last).toSatisfy(isAlarm);
    expect(last.summary).toContain('two receivers');
  });
});

it.each([-4, 4])("a log's week number may turn %i fixes after its time of week", async (lateBy) => {
  const fixAt = (timeS) => ({
    latitudeDeg: 47,
    used: true,
    towS: (604_796 + timeS) % 604_800,
    week: timeS < 4 + lateBy / 5 ? 2300 : 2301,
  });
  const { records } = await flight(formats.DataFlash, (timeS) => [fixAt(timeS)], 40);
  expect(records.map(({ gnssTimeMs }) => Math.round(gnssTimeMs - records[0].gnssTimeMs))).toEqual(
    records.map((_, index) => 200 * index),
  );
});
