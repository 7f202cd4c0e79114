import { describe, expect, it } from 'vitest';
import { scratchFile } from '../support/files.ts';
import { readLog } from '../support/flight-logs.ts';
import { itReadsRobustly } from '../support/readers.ts';

const header = 'uptime_s,latitude_deg,longitude_deg,altitude_m,fix_type,accel_x_mps2,accel_y_mps2,accel_z_mps2';
const rows = [
  '0.5,47.1234567,8.5,1488.25,3,,,',
  '0.6,,,,,0.1,-0.2,-9.81',
  '1.5,,,,1,,,',
  '2.5,47.1234667,8.5,1488.5,6,0.1,0.2,-9.8',
];
const clean = `${[header, ...rows].join('\n')}\n`;
const withMapping = (yaml, csv) => readLog(csv, { mapping: scratchFile('mapping.yaml', yaml) });

describe('the telemetry CSV', () => {
  it('gives an epoch for each new fix or loss, and a sample for the other sensors', async () => {
    expect((await readLog(clean)).records).toMatchObject([
      {
        kind: 'vehicle',
        uptimeS: 0.5,
        sample: null,
        epoch: { fix: { latitudeDeg: 47.1234567, altitudeM: 1488.25, mode: 'fix3d' } },
      },
      { epoch: null, sample: { accelMps2: { x: 0.1, y: -0.2, z: -9.81 } } },
      { epoch: { fix: null, fixLost: true } },
      { epoch: { fix: { mode: 'rtkFixed' } }, sample: { accelMps2: { z: -9.8 } } },
    ]);
  });

  it.each([
    ['a byte-order mark and CRLF', `\ufeff${clean.replaceAll('\n', '\r\n')}`],
    ['semicolons and decimal commas', clean.replaceAll(',', ';').replaceAll('.', ',')],
    ['bare carriage returns', clean.replaceAll('\n', '\r')],
    ['tabs', clean.replaceAll(',', '\t')],
    ['quoted decimal commas', clean.replace(/-?\d+\.\d+/g, (number) => `"${number.replace('.', ',')}"`)],
    ['grouped thousands', clean.replace(/1(488\.\d+)/g, '"1,$1"')],
    ['other letter case and spaces', clean.toUpperCase().replaceAll(',', ', ')],
    ['a title, a note and empty rows', `Flight 12,,,\nExported,2026\n\n${clean.replaceAll('\n', '\n,,,,,,,\n\n')}`],
    ['its header repeated', clean.replace('1.5,', `${header}\n1.5,`)],
    ['NaN for no value', clean.replace(/,(?=[,\n])/g, ',NaN')],
  ])('is read the same with %s', async (_, text) => {
    expect(await readLog(text)).toEqual(await readLog(clean));
  });

  it('loses only the bad row, and names the first', async () => {
    const read = await readLog(clean.replace('-0.2', 'oops').replace('47.1234667', '471234667'));
    expect(read.records).toHaveLength(2);
    expect(read.rejects).toEqual({ 'bad CSV row': 2 });
    expect(read.warnings).toBe('line 3 was skipped: accel_y_mps2 is "oops", not a number');
  });

  it('does not read a cut last row as a position', async () => {
    const read = await readLog(`${clean}3.5,47.12,8`);
    expect(read.fixes).toHaveLength(2);
    expect(read.warnings).toMatch(/truncated/);
  });

  it('names columns that it does not read, since they may be misspelled', async () => {
    expect((await readLog(clean.replace('altitude_m', 'altitud_m'))).warnings).toMatch(/not read: altitud_m/);
  });

  it('takes a fix that is written again on every row once in flight, and once a second at rest', async () => {
    const held = (latitudeAt) =>
      readLog(
        `uptime_s,latitude_deg,longitude_deg\n${Array.from({ length: 100 }, (_, row) => `${row / 10},${latitudeAt(row)},8\n`).join('')}`,
      );
    expect((await held((row) => 47 + 0.0004 * Math.floor((row + 15) / 20))).fixes).toHaveLength(6);
    expect((await held(() => 47)).fixes).toHaveLength(10);
  });

  it("passes over a comment, and reports a row that begins with a spreadsheet's error", async () => {
    expect((await readLog(`${clean}# landed\n`)).warnings).toBe('');
    expect((await readLog(`${clean}#N/A,47,8,1,3,,,\n`)).warnings).toMatch(/line 6 was skipped/);
    expect((await readLog(`${clean}#DIV/0!,47,8,1,3,,,\n`)).warnings).toMatch(/line 6 was skipped/);
  });

  itReadsRobustly('a flight', Buffer.from(`${header}\n${`${rows.join('\n')}\n`.repeat(10)}`));
});

describe('any other CSV', () => {
  const foreign = 'Time [ms],Lat,Lon,Height,Speed,Track\n1500,471234567,85000000,1000,10,90\n';
  const mapping = `columns:
    uptime_s: {column: "Time [ms]", unit: ms}
    latitude_deg: {column: lat, unit: degE7}
    longitude_deg: {column: lon, unit: degE7}
    altitude_m: {column: Height, unit: ft}
    speed_mps: {column: Speed, unit: kn}
    course_deg: Track`;

  it('asks for a mapping', async () => {
    await expect(readLog(foreign)).rejects.toThrow(/no column holds the time.*Lat, Lon.*--mapping/);
  });

  it('is converted by its mapping', async () => {
    const { records, fixes } = await withMapping(mapping, foreign);
    expect(records[0].uptimeS).toBe(1.5);
    expect(fixes).toMatchObject([
      { latitudeDeg: expect.closeTo(47.1234567, 9), altitudeM: 304.8, velEastMps: expect.closeTo(5.144, 3) },
    ]);
  });

  it.each([
    ['unit: ft', 'unit: yd', /columns.altitude_m.*use one of: m, cm/],
    ['altitude_m:', 'height:', /unknown key "height"/],
    ['column: Height', 'column: Alt', /columns.altitude_m: the file has no column "Alt"; it has Time/],
  ])('says what is wrong with a mapping where %s reads %s', async (right, wrong, message) => {
    await expect(withMapping(mapping.replace(right, wrong), foreign)).rejects.toThrow(message);
  });

  it('gathers observables, one signal per row, into epochs of each device', async () => {
    const { records } = await readLog(`device,gnss_time,satellite,code,cn0_dbhz
      a,2026-01-31 12:00:00,G7,1C,44
      b,2026-01-31 12:00:00,7,,41
      a,2026-01-31 12:00:00,E11,C5Q,39
      a,2026-01-31 12:00:01,G07,1C,45\n`);
    const named = records.map(({ device, kind, epoch }) =>
      [device, kind, ...epoch.signals.map((each) => `${each.satellite} ${each.code}`)].join(),
    );
    expect(named).toEqual(['rx/a,receiver,G07 1C,E11 5Q', 'rx/a,receiver,G07 1C', 'rx/b,receiver,G07 1C']);
  });

  it('reads offsets from a reference clock', async () => {
    const yaml = 'columns: {gnss_time: unix, reference_offset_s: {column: TIC, unit: ns, scale: -1}}';
    expect((await withMapping(yaml, 'unix,TIC\n1700000000,25\n')).records).toMatchObject([
      { kind: 'receiver', gnssTimeMs: 1.7e12, clockOffset: { offsetS: expect.closeTo(-25e-9, 15) } },
    ]);
  });

  it('does not guess at a date whose order is unclear', async () => {
    await expect(readLog('gnss_time,satellite\n01/02/2026 12:00,G07\n')).rejects.toThrow(/line 2.*year first/);
    await expect(readLog('gnss_time,satellite\n46053.5,G07\n')).rejects.toThrow(/between 1980 and 2200/);
  });

  it("recognizes Airdata's export in feet, and marks its position as a filter's", async () => {
    const { fixes } = await readLog(
      'time(millisecond),latitude,longitude,altitude_above_seaLevel(feet), xSpeed(mph),flycState\n100,47,8,1000,10,P-GPS\n',
    );
    expect(fixes).toMatchObject([{ mode: 'fused', altitudeM: 304.8, velNorthMps: expect.closeTo(4.47) }]);
  });

  it("takes the date of Airdata's export, and does without one that a spreadsheet has rewritten", async () => {
    const { records } = await readLog(
      'time(millisecond),datetime(utc),latitude,longitude,flycState\n' +
        '100,2022-07-07 08:10:25,47,8,P-GPS\n200,7/7/2022 8:10,47.1,8,P-GPS\n300,44749.34,47.2,8,P-GPS\n',
    );
    expect(records.map(({ receivedAtMs }) => receivedAtMs)).toEqual([Date.UTC(2022, 6, 7, 8, 10, 25), null, null]);
  });

  it("recognizes a MAVROS export, and turns ROS's axes into an aircraft's", async () => {
    // Facing east, with the nose 20 degrees down.
    const { records } = await readLog(
      ',time,real_lat,real_long,la_x,la_y,la_z,o_x,o_y,o_z,o_w\n0,0.2,47,8,1,2,9.8,0,0.173648,0,0.984808\n',
    );
    expect(records[0].sample).toMatchObject({
      accelMps2: { x: 1, y: -2, z: -9.8 },
      attitude: { pitchDeg: expect.closeTo(-20), yawDeg: 90 },
    });
  });

  it("recognizes rostopic's export of a NavSatFix", async () => {
    const { records } = await readLog(
      '%time,field.header.stamp,field.latitude,field.longitude,field.position_covariance_type\n1,2500000000,47,8,1\n',
    );
    expect(records).toMatchObject([{ uptimeS: 2.5, epoch: { fix: { latitudeDeg: 47 } } }]);
  });
});
