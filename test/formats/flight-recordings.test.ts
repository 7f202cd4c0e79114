import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { expect, it } from 'vitest';
import { readAll } from '../../src/sources/recording.ts';
import { scratchFile } from '../support/files.ts';
import { describeWith, python, pythonModules, recording, recordings } from '../support/needs.ts';

/** One of each generation and layout. */
const files = [
  'attacks/px4-sitl-ramp.ulg.gz',
  'flights/px4-hover-clean.ulg.gz',
  'flights/ekf_failure.ulg.gz',
  'flights/motor_failure.ulg.gz',
  'formats/flight/sample_appended_multiple.ulg.gz',
  'flights/pxf_copter_6-11-2014_GPS_issues1.BIN.gz',
  'formats/flight/test.BIN.gz',
  'formats/flight/mechanical_fail.log.gz',
  'flights/2018-09-17_16-44-06.tlog.gz',
  'formats/flight/vtol.tlog.gz',
  'flights/umn-thor-75.csv.gz',
];

/** Null stands for a value that the other decoder does not give. */
const differs = (theirs, ours) =>
  theirs.some((value, index) => value !== null && !(Math.abs(value - ours[index]) < 1e-9));

describeWith([recordings, pythonModules('pyulog', 'pymavlink')], 'flight logs', () => {
  it.each(files)('%s gives the fixes and IMU samples that an independent decoder gives', async (file) => {
    const plain = scratchFile(basename(file, '.gz'), gunzipSync(readFileSync(recording(file))));
    execFileSync(python, [join(import.meta.dirname, 'flight-decoders.py'), plain, `${plain}.json`], {
      stdio: 'ignore',
    });
    const theirs = JSON.parse(readFileSync(`${plain}.json`, 'utf8'));
    const records = await readAll(plain);
    const ours = {
      fixes: records.flatMap(({ uptimeS, epoch }) => {
        const fix = epoch?.fix;
        return fix ? [[uptimeS, fix.latitudeDeg, fix.longitudeDeg, fix.altitudeM, fix.velEastMps, fix.satellites]] : [];
      }),
      imu: records.flatMap(({ uptimeS, sample }) =>
        sample?.accelMps2 ? [[uptimeS, sample.accelMps2.z, sample.gyroRadps.x]] : [],
      ),
    };
    expect(theirs.fixes.length + theirs.imu.length).toBeGreaterThan(0);
    for (const kind of ['fixes', 'imu']) {
      expect(ours[kind].length, kind).toBe(theirs[kind].length);
      expect(theirs[kind].filter((values, index) => differs(values, ours[kind][index])).slice(0, 3), kind).toEqual([]);
    }
  });
});
