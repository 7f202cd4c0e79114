import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { expect, it } from 'vitest';
import { speedOfLightMps, toEcef } from '../../../src/domain/geodesy.ts';
import { utcMsToGpsS } from '../../../src/domain/time.ts';
import { sightOf } from '../../../src/navigation/orbit.ts';
import { newReadNotes, readAll, readRecording } from '../../../src/sources/recording.ts';
import {
  describeWith,
  program,
  python,
  pythonModules,
  recording,
  recordingIndex,
  recordings,
} from '../../support/needs.ts';
import { fixwatch, jsonLines, scratchFolder } from '../../support/pipeline.ts';
import { readBytes } from '../../support/readers.ts';

/** FIXWATCH_WHOLE_FILES=1 compares every byte, which takes minutes. */
const maxBytes = process.env.FIXWATCH_WHOLE_FILES ? 2 ** 30 : 150_000;
const bytesOf = (file) => gunzipSync(readFileSync(recording(file))).subarray(0, maxBytes);
const filesOf = (format) =>
  recordingIndex()
    .filter((entry) => format.test(entry.format))
    .map(({ file }) => file);
const gpsSOf = ({ gnssTimeMs, epoch }) => utcMsToGpsS(gnssTimeMs, epoch.leapSeconds);
const tenthsOfWeek = (gpsS) => Math.round(10 * gpsS) % 6_048_000;

/** Null is "not given", and is not compared. */
const agrees = (ours, theirs, toleranceOf) =>
  Object.entries(theirs).every(
    ([name, value]) =>
      value === null ||
      value === ours[name] ||
      (ours[name] !== null && Math.abs(ours[name] - value) <= toleranceOf(name, value)),
  );

function expectAgreement(name, rows, disagrees, leastCount) {
  expect(rows.filter(disagrees).slice(0, 3)).toEqual([]);
  expect(rows.length).toBeGreaterThanOrEqual(leastCount);
  if (process.env.FIXWATCH_WHOLE_FILES) process.stderr.write(`${name}: ${rows.length} compared\n`);
}

describeWith([recordings], "receivers' recordings", () => {
  it('all decode, and scan names each that has nothing to judge', async () => {
    const empty = [];
    for (const file of filesOf(/^(NMEA|UBX|RTCM3|SBF|gpsd)/)) {
      const notes = newReadNotes();
      let usable = 0;
      for await (const batch of readRecording(recording(file), {}, notes))
        usable += batch.filter(({ epoch }) => epoch?.fix || epoch?.signals.length).length;
      expect(notes.messages.size, file).toBeGreaterThan(0);
      expect(
        [...notes.rejects.keys()].filter((reason) => reason.startsWith('malformed')),
        file,
      ).toEqual([]);
      if (usable === 0) empty.push(recording(file));
    }
    expect(empty.filter((file) => !file.includes('/formats/'))).toEqual([]);
    const { status, stderr } = fixwatch(['scan', ...empty]);
    expect(status).toBe(2);
    expect(empty.filter((file) => !stderr.includes(`${file}: no GNSS fixes or signals`))).toEqual([]);
  });

  it('give Galileo orbits that fit the ranges which the same receiver measured', async () => {
    const start = gunzipSync(readFileSync(recording('attacks/jammertest-2024-drive.ubx.gz'))).subarray(0, 600_000);
    const { records } = await readBytes(start);
    const orbits = new Map(
      records.flatMap(({ navigation }) => navigation?.ephemeris ?? []).map((orbit) => [orbit.satellite, orbit]),
    );
    const last = records.findLast(({ epoch }) => epoch?.fix && epoch.signals[0]?.pseudorangeM);
    const { fix, signals } = last.epoch;
    const antenna = toEcef(fix, fix.altitudeM + fix.geoidSeparationM);
    const offsetsM = signals
      .filter(
        ({ satellite, code, elevationDeg }) =>
          satellite[0] === 'E' && code === '1C' && elevationDeg > 15 && orbits.has(satellite),
      )
      .map(({ satellite, pseudorangeM }) => {
        const { rangeM, clockBiasS } = sightOf(orbits.get(satellite), gpsSOf(last) + 0.003, antenna);
        return pseudorangeM - rangeM + speedOfLightMps * clockBiasS;
      });
    expect(offsetsM.length).toBeGreaterThan(5);
    // What is left is the receiver's clock, which is common to all, and the atmosphere.
    expect(Math.max(...offsetsM) - Math.min(...offsetsM)).toBeLessThan(20);
  });

  it('agree with gpsd on every NMEA fix and every C/N0 of GPS', async () => {
    const fixes = [];
    const levels = [];
    for (const file of filesOf(/^NMEA$/).filter((each) => existsSync(recording(each.replace('.gz', '.chk.gz'))))) {
      // For these receivers gpsd gives the position of a proprietary message.
      if (/ericsson|l76k/.test(file)) continue;
      const theirs = await readAll(recording(file.replace('.gz', '.chk.gz')));
      const ofDay = ({ gnssTimeMs, epoch }) => Math.round(gnssTimeMs ?? 1000 * epoch.timeOfDayS) % 86_400_000;
      const ours = new Map(
        (await readAll(recording(file))).filter(({ epoch }) => epoch).map((record) => [ofDay(record), record.epoch]),
      );
      const epochs = [...ours.values()];
      // Without a time, gpsd's reports cannot be told from those of the next epoch.
      const placed = theirs.filter(
        ({ gnssTimeMs, epoch }, index) => gnssTimeMs && epoch.fix && theirs[index - 1]?.epoch.fix,
      );
      for (const record of placed) {
        const epoch = ours.get(ofDay(record));
        const { latitudeDeg, longitudeDeg, altitudeM } = record.epoch.fix;
        fixes.push({ file, ours: epoch?.fix, theirs: { latitudeDeg, longitudeDeg, altitudeM } });
        // gpsd may report a sky before the fix that it belongs to, and with no time.
        const skies = [epoch, epochs[epochs.indexOf(epoch) + 1]].map((each) => each?.signals ?? []);
        for (const { satellite, code, cn0DbHz } of skies.every((sky) => sky.length > 0) ? record.epoch.signals : []) {
          const read = skies
            .flat()
            .filter((each) => each.satellite === satellite && each.code === code)
            .map((each) => each.cn0DbHz);
          if (satellite[0] === 'G' && code === '1C' && cn0DbHz)
            levels.push({ file, satellite, ours: read, theirs: cn0DbHz });
        }
      }
    }
    expectAgreement(
      'gpsd fixes',
      fixes,
      ({ ours, theirs }) => !ours || !agrees(ours, theirs, (name) => (name === 'altitudeM' ? 1e-4 : 1e-9)),
      350,
    );
    expectAgreement('gpsd C/N0', levels, ({ ours, theirs }) => !ours.includes(theirs), 1000);
  });
});

describeWith([recordings, pythonModules('pyubx2', 'pysbf2', 'pyrtcm')], 'the Python decoders', () => {
  const candidatesOf = ({ epoch }, part) => {
    if (part === 'fix') return epoch.fix ? [epoch.fix] : [];
    if (part === 'frontEnd') return epoch.health?.frontEnds ?? [];
    return part === 'clock' ? [epoch] : epoch.signals.filter(({ satellite }) => satellite.startsWith(part));
  };
  // NAV-HPPOSLLH adds digits to NAV-PVT's position.
  const tolerances = {
    latitudeDeg: 6e-8,
    longitudeDeg: 6e-8,
    altitudeM: 6e-4,
    horizontalAccuracyM: 6e-4,
    pseudorangeM: 1e-6,
  };

  it.each([
    [
      'pyubx2',
      [
        'attacks/jammertest-2024-drive.ubx.gz',
        'receivers/F9T-L2-5min.ubx.gz',
        'receivers/2025-04-20_15-raw_data_1.ubx.gz',
        'formats/gpsd/ublox-x20p.log.gz',
        'formats/gpsd/ublox-neo-m8p.log.gz',
      ],
    ],
    [
      'pysbf2',
      ['log_0000.sbf', 'pygpsdata_x5_measurements.log', 'pygpsdata_x5status.log'].map(
        (file) => `formats/sbf/${file}.gz`,
      ),
    ],
    ['pyrtcm', ['receivers/week-rollover-STR17.rtcm3.gz', 'formats/rtcm/msm7.rtcm.gz']],
  ])('%s reads the same values', async (decoder, files) => {
    const script = join(import.meta.dirname, 'decoder_values.py');
    const output = execFileSync(python, [script, maxBytes, ...files.map(recording)], {
      encoding: 'utf8',
      maxBuffer: 2 ** 30,
    });
    for (const [index, rows] of jsonLines(output).entries()) {
      const records = (await readBytes(bytesOf(files[index]), { date: Date.UTC(2018, 6, 14) })).records.filter(
        ({ epoch }) => epoch,
      );
      const byTime = new Map(records.map((record) => [tenthsOfWeek(gpsSOf(record)), [record]]));
      const disagrees = ([towS, part, values]) =>
        !(towS === null ? records : (byTime.get(tenthsOfWeek(towS)) ?? []))
          .flatMap((record) => candidatesOf(record, part))
          .some((ours) => agrees(ours, values, (name, value) => tolerances[name] ?? 1e-9 * Math.abs(value)));
      expectAgreement(`${decoder} ${files[index]}`, rows, disagrees, 3);
    }
  });
});

describeWith([recordings, program('convbin')], "RTKLIB's convbin", () => {
  async function convert(file, format, day) {
    const [input, obs, nav] = ['input', 'out.obs', 'out.nav'].map((name) => join(scratchFolder(), name));
    writeFileSync(input, bytesOf(file));
    const time = ['-tr', day.replaceAll('-', '/'), '12:00:00'];
    execFileSync(
      'convbin',
      ['-r', format, ...time, '-v', '3.04', '-od', '-os', '-f', '6', '-o', obs, '-n', nav, input],
      { stdio: 'ignore' },
    );
    const read = (path) => (existsSync(path) ? readAll(path) : []);
    return {
      theirs: [...(await read(obs)), ...(await read(nav))],
      ours: (await readBytes(bytesOf(file), { date: Date.parse(day) })).records,
    };
  }

  it.each([
    ['attacks/jammertest-2024-drive.ubx.gz', 'ubx', '2024-09-12'],
    ['formats/ubx/pygpsdata_testobsnavdata.log.gz', 'ubx', '2026-04-13'],
    ['formats/gpsd/ublox-aek-4t.log.gz', 'ubx', '2007-12-23'],
    ['formats/sbf/log_0000.sbf.gz', 'sbf', '2025-04-01'],
    ['receivers/week-rollover-STR17.rtcm3.gz', 'rtcm3', '2018-07-14'],
    ['formats/rtcm/trimble.rtcm.gz', 'rtcm3', '2017-12-29'],
    ['formats/rtcm/leica.rtcm.gz', 'rtcm3', '2018-01-02'],
  ])('reads the same measurements from %s', async (file, format, day) => {
    const { ours, theirs } = await convert(file, format, day);
    const byTime = new Map(
      ours.filter(({ epoch }) => epoch).map((record) => [gpsSOf(record).toFixed(3), record.epoch]),
    );
    // It loses count of the weeks after a BeiDou time that is out of range.
    const ofThatDay = theirs.filter(({ epoch, gnssTimeMs }) => epoch && gnssTimeMs < Date.parse(day) + 86_400_000);
    const rows = ofThatDay.flatMap((record) =>
      record.epoch.signals.map(({ satellite, code, pseudorangeM, carrierPhaseCycles, dopplerHz, cn0DbHz }) => ({
        satellite,
        code,
        // RTKLIB 2.4.3 writes the C/N0 of SBF in a wrong unit.
        theirs: { pseudorangeM, carrierPhaseCycles, dopplerHz, cn0DbHz: format === 'sbf' ? null : cn0DbHz },
        // RTKLIB writes X for some signals of which the receiver names the component.
        ours: byTime
          .get(gpsSOf(record).toFixed(3))
          ?.signals.filter((each) => each.satellite === satellite && each.code[0] === code[0]),
      })),
    );
    // RINEX has three decimals.
    const disagrees = (row) =>
      !row.ours?.some((signal) => agrees(signal, row.theirs, (name) => (name === 'cn0DbHz' ? 0.25 : 0.0011)));
    expectAgreement(`convbin ${file}`, rows, disagrees, 30);
  });

  it.each([
    ['formats/ubx/pygpsdata_testobsnavdata.log.gz', 'ubx', '2026-04-13'],
    ['formats/gpsd/ublox-x20p.log.gz', 'ubx', '2026-03-07'],
    ['formats/sbf/log_0000.sbf.gz', 'sbf', '2025-04-01'],
    ['formats/gpsd/rtcm3.2.log.gz', 'rtcm3', '2016-04-06'],
    ['formats/rtcm/wn-rollover2.rtcm.gz', 'rtcm3', '2019-04-16'],
  ])('reads the same orbits from %s', async (file, format, day) => {
    const { ours, theirs } = await convert(file, format, day);
    const orbitsOf = (records) => records.flatMap(({ navigation }) => navigation?.ephemeris ?? []);
    // It reads no Galileo pages from these receivers.
    const rows = orbitsOf(ours)
      .filter(({ satellite }) => format !== 'ubx' || satellite[0] !== 'E')
      .map((orbit) => ({ orbit, theirs: orbitsOf(theirs).filter(({ satellite }) => satellite === orbit.satellite) }));
    // From SBF it mistakes I/NAV for F/NAV, which goes with another group delay.
    const comparable = (orbit) =>
      format === 'sbf' && orbit.satellite[0] === 'E' ? { ...orbit, groupDelayS: null } : orbit;
    const disagrees = (row) =>
      !row.theirs.some((orbit) =>
        agrees(row.orbit, comparable(orbit), (name, value) => (name.endsWith('GpsS') ? 0 : 1e-11 * Math.abs(value))),
      );
    expectAgreement(`convbin orbits ${file}`, rows, disagrees, 1);
  });
});
