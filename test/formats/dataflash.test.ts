import { describe, expect, it } from 'vitest';
import { dataflashType, readLog } from '../support/flight-logs.ts';
import { itReadsRobustly } from '../support/readers.ts';

const oldGps = dataflashType(
  130,
  'GPS',
  'BIHBcLLeeEefI',
  'Status,TimeMS,Week,NSats,HDop,Lat,Lng,RelAlt,Alt,Spd,GCrs,VZ,T',
);
const newGps = dataflashType(131, 'GPS', 'QBBIHBcLLefff', 'TimeUS,I,Status,GMS,GWk,NSats,HDop,Lat,Lng,Alt,Spd,GCrs,VZ');
const accuracy = dataflashType(132, 'GPA', 'QBCCCB', 'TimeUS,I,HAcc,VAcc,SAcc,VV');
const imu = dataflashType(133, 'IMU', 'QBffffff', 'TimeUS,I,GyrX,GyrY,GyrZ,AccX,AccY,AccZ');
const baro = dataflashType(134, 'BARO', 'Qff', 'TimeUS,Alt,Press');
const event = dataflashType(135, 'EV', 'B', 'Id');
const start = [newGps, accuracy, imu, baro, event].map((type) => type.format);
const gps = (timeS, instance = 0, status = 3) =>
  newGps(timeS * 1e6, instance, status, 345_618_000, 2300, 11, 80, 471234567, 85e6, 48825, 5, 90, -1);
const flight = [
  ...start,
  ...Array.from({ length: 30 }, (_, index) => [
    gps(10 + index / 5),
    imu(1e7 + index * 2e5, 0, 0, 0, 0, 0, 0, -9.75),
  ]).flat(),
];
const text = `ArduCopter V3.1\r\n${'FMT, 130, 45, GPS, BIHBcLLeeEefI, Status,TimeMS,Week,NSats,HDop,Lat,Lng,RelAlt,Alt,Spd,GCrs,VZ,T\r\n'}GPS, 3, 345618000, 2300, 11, 0.80, 47.1234567, 8.5, 1.00, 488.25, 5.00, 90.00, -1.0, 10000\r\n`;

describe('a DataFlash log', () => {
  it('gives the same record from old, new and text logs, with uptime and GPS time apart', async () => {
    const { records } = await readLog([...start, gps(10)]);
    expect(records).toMatchObject([
      {
        uptimeS: 10,
        gnssTimeMs: Date.parse('2024-02-08T00:00:00Z'),
        epoch: { fix: { latitudeDeg: 47.1234567, velEastMps: 5, velDownMps: -1, hdop: 0.8 } },
      },
    ]);
    const old = [
      oldGps.format,
      oldGps(3, 345_618_000, 2300, 11, 80, 471234567, 85e6, 100, 48825, 500, 9000, -1, 10_000),
    ];
    expect((await readLog(old)).records).toEqual(records);
    expect((await readLog(text)).records).toEqual(records);
  });

  it('reads the first of two receivers, with its own accuracy', async () => {
    const { fixes } = await readLog([
      ...start,
      gps(1),
      accuracy(1e6, 0, 150, 250, 30, 1),
      gps(1.1, 1),
      accuracy(1.1e6, 1, 900, 900, 90, 1),
    ]);
    expect(fixes).toMatchObject([{ horizontalAccuracyM: 1.5, verticalAccuracyM: 2.5, speedAccuracyMps: 0.3 }]);
  });

  it('reports a lost fix, whatever position the message still holds', async () => {
    expect((await readLog([...start, gps(1, 0, 1)])).records[0].epoch).toMatchObject({ fix: null, fixLost: true });
  });

  it('shows no step when arming sets the logged barometric altitude back to zero', async () => {
    const { records } = await readLog([...start, baro(1e6, 40, 89_874.6), event(10), baro(2e6, 0, 89_874.6)]);
    expect(records.map(({ sample }) => Math.round(sample.baroAltitudeM))).toEqual([1000, 1000]);
    expect(records[0].sample.armed).toBe(true);
  });

  it('drops a message that the logger left unfinished, and not the one after it', async () => {
    const { records, rejects } = await readLog([
      ...start,
      gps(1),
      gps(2).subarray(0, 24),
      gps(3),
      Buffer.alloc(500, 255),
    ]);
    expect(records.map((record) => record.uptimeS)).toEqual([1, 3]);
    expect(rejects).toEqual({ 'corrupt DataFlash message': 2 });
  });

  it('says when it is cut, and when it has no GNSS data', async () => {
    expect((await readLog([...start, baro(1e6, 0, 1e5), gps(1).subarray(0, 20)])).warnings).toMatch(
      /truncated.*\n.*no GNSS data/,
    );
  });

  itReadsRobustly('binary', Buffer.concat(flight));
  itReadsRobustly('as text', Buffer.from(text.repeat(10)));
});
