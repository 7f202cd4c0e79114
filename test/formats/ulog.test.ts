import { describe, expect, it } from 'vitest';
import { readLog, ulog } from '../support/flight-logs.ts';
import { itReadsRobustly } from '../support/readers.ts';

const { header, format, subscribe, data } = ulog;
const gpsFields =
  'uint64_t timestamp;int32_t lat;int32_t lon;int32_t alt;uint8_t fix_type;uint8_t jamming_state;uint8_t[2] _padding0;';
const start = [
  header,
  format(`vehicle_gps_position:${gpsFields}`),
  format(`sensor_gps:${gpsFields}`),
  format('vehicle_air_data:uint64_t timestamp;float baro_alt_meter;'),
  format('vehicle_global_position:uint64_t timestamp;double lat;double lon;'),
  subscribe(0, 'vehicle_gps_position'),
  subscribe(1, 'vehicle_air_data'),
  subscribe(2, 'vehicle_global_position'),
  subscribe(3, 'sensor_gps'),
];
const gps = (timeS, { id = 0, fixType = 3, jamming = 0 } = {}) =>
  data(id, 'QiiiBB', timeS * 1e6, 471234567, 85e6, 488_250, fixType, jamming);
const baro = (timeS) => data(1, 'Qf', timeS * 1e6, 490.5);
const flight = [
  ...start,
  ...Array.from({ length: 30 }, (_, index) => [gps(10 + index / 5), baro(10.1 + index / 5)]).flat(),
];
const timesOf = ({ records }) => records.map((record) => record.uptimeS);

describe('a ULog', () => {
  it('gives the same fix from scaled integers and from the degrees of newer firmware', async () => {
    const newer = [
      header,
      format(
        'sensor_gps:uint64_t timestamp;double latitude_deg;double longitude_deg;double altitude_msl_m;uint8_t fix_type;',
      ),
      subscribe(9, 'sensor_gps'),
      data(9, 'QdddB', 1e7, 47.1234567, 8.5, 488.25, 3),
    ];
    const { records } = await readLog([...start, gps(10)]);
    expect(records).toMatchObject([
      { kind: 'vehicle', uptimeS: 10, epoch: { fix: { latitudeDeg: 47.1234567, altitudeM: 488.25 } } },
    ]);
    expect((await readLog(newer)).records).toEqual(records);
  });

  it('finds the receiver inside vehicle_gnss, and prefers that to the slower sensor_gnss', async () => {
    const { records } = await readLog([
      header,
      format('vehicle_gnss:uint64_t timestamp;sensor_gnss receiver;'),
      format(
        'sensor_gnss:uint64_t timestamp;double latitude;double longitude;float vel_east;int32_t noise;uint8_t fix_type;',
      ),
      subscribe(0, 'vehicle_gnss'),
      subscribe(1, 'sensor_gnss'),
      data(0, 'QQddfiB', 1e6, 1e6, 47.5, 8.5, 2, 101, 3),
      data(1, 'QddfiB', 1.1e6, 47.5, 8.5, 2, 101, 3),
    ]);
    expect(records).toMatchObject([
      { epoch: { fix: { latitudeDeg: 47.5, velEastMps: 2 }, health: { frontEnds: [{ noiseLevel: 101 }] } } },
    ]);
  });

  it("never takes the filter's position for a fix, and says that there is no GNSS data", async () => {
    const { fixes, warnings } = await readLog([...start, baro(1), data(2, 'Qdd', 1e6, 47, 8)]);
    expect(fixes).toEqual([]);
    expect(warnings).toMatch(/no GNSS data/);
  });

  it('brings a time that is older than its fix forward by its stated age', async () => {
    const utcMs = Date.UTC(2026, 0, 31);
    const { records } = await readLog([
      header,
      format('sensor_gps:uint64_t timestamp;uint64_t time_utc_usec;int32_t timestamp_time_relative;uint8_t fix_type;'),
      subscribe(0, 'sensor_gps'),
      ...[0, 1, 2].map((ageS) => data(0, 'QQiB', (10 + ageS) * 1e6, 1000 * utcMs, -ageS * 1e6, 3)),
    ]);
    expect(records.map(({ gnssTimeMs }) => gnssTimeMs - utcMs)).toEqual([0, 1000, 2000]);
  });

  it('reads one GPS topic where both are logged', async () => {
    expect(timesOf(await readLog([...start, gps(1), gps(1.1, { id: 3 }), gps(2)]))).toEqual([1, 2]);
  });

  it('puts topics in the order of time, and merges those of one instant', async () => {
    const read = await readLog([...start, baro(1.1), baro(1.2), gps(1.05), gps(1.2)]);
    expect(timesOf(read)).toEqual([1.05, 1.1, 1.2]);
    expect(read.records[2]).toMatchObject({ epoch: { fixLost: false }, sample: { baroAltitudeM: 490.5 } });
  });

  it('keeps a gap in the log, and drops a lone timestamp that the next message takes back', async () => {
    const read = await readLog([...start, gps(1), gps(9000), gps(2), gps(60), gps(61)]);
    expect(timesOf(read)).toEqual([1, 2, 60, 61]);
    expect(read.rejects).toEqual({ 'bad timestamp': 1 });
  });

  it('reads jamming state 2 as u-blox means it, and as MAVLink does in firmware that has taken over its states', async () => {
    const newer = [
      header,
      format('sensor_gps:uint64_t timestamp;uint8_t jamming_state;uint8_t authentication_state;'),
      subscribe(0, 'sensor_gps'),
      data(0, 'QBB', 1e6, 2, 2),
    ];
    expect((await readLog([...start, gps(1, { jamming: 2 })])).records[0].epoch.health.jamming).toBe('indicated');
    expect((await readLog(newer)).records[0].epoch).toMatchObject({
      fixLost: true,
      health: { jamming: 'mitigated', authenticationFailed: null },
    });
  });

  it('finds the waypoint in a nested message', async () => {
    const { records } = await readLog([
      header,
      format('position_setpoint_triplet:uint64_t timestamp;position_setpoint previous;position_setpoint current;'),
      format('position_setpoint:double lat;double lon;float alt;bool valid;'),
      ...start.slice(1),
      subscribe(7, 'position_setpoint_triplet'),
      data(7, 'QddfBddfB', 0, 1, 1, 1, 1, 47.5, 8.5, 520, 1),
      gps(500),
    ]);
    expect(records).toMatchObject([
      { uptimeS: 500, sample: { waypoint: { latitudeDeg: 47.5, longitudeDeg: 8.5, altitudeM: 520 } } },
    ]);
  });

  it('reads on after garbage, and up to a cut', async () => {
    const read = await readLog([...start, gps(1), Buffer.alloc(300, 'D'), gps(2), gps(3).subarray(0, 9)]);
    expect(timesOf(read)).toEqual([1, 2]);
    expect(read.rejects).toEqual({ 'corrupt ULog message': 1 });
    expect(read.warnings).toMatch(/truncated/);
  });

  it('finds the definitions that follow a corrupt one', async () => {
    expect(
      timesOf(await readLog([header, format('broken:\x01\x02'), Buffer.alloc(9, 'Z'), ...start.slice(1), gps(1)])),
    ).toEqual([1]);
  });

  it('reads data that was appended in the middle of a message', async () => {
    const body = Buffer.concat([...start.slice(1), gps(1), gps(2).subarray(0, 11)]);
    const appendedAt = header.length + ulog.flags(1).length + body.length;
    expect(timesOf(await readLog([header, ulog.flags(1, appendedAt), body, gps(3)]))).toEqual([1, 3]);
  });

  it('is refused if it sets a flag that changes its meaning', async () => {
    await expect(readLog([header, ulog.flags(2), ...start.slice(1)])).rejects.toThrow(/flags/);
  });

  it('survives a format that contains itself', async () => {
    const loop = format(`sensor_gps:${'sensor_gps again;'.repeat(200)}`);
    expect((await readLog([header, loop, subscribe(0, 'sensor_gps')])).rejects).toEqual({
      'corrupt ULog message': 1,
    });
  });

  itReadsRobustly('a flight', Buffer.concat(flight));
});
