import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { expect, it } from 'vitest';
import { utcMsToGpsS } from '../../../src/domain/time.ts';
import { newReadNotes, readAll, readRecording } from '../../../src/sources/recording.ts';
import { scratchFile } from '../../support/files.ts';
import {
  describeWith,
  program,
  python,
  pythonModules,
  recording,
  recordingIndex,
  recordings,
} from '../../support/needs.ts';
import { jsonLines, scratchFolder } from '../../support/pipeline.ts';

const filesOf = (format) =>
  recordingIndex()
    .filter((entry) => format.test(entry.format))
    .map(({ file }) => file);
const unpacked = (file) => gunzipSync(readFileSync(recording(file)));
const measures = { C: 'pseudorangeM', L: 'carrierPhaseCycles', D: 'dopplerHz', S: 'cn0DbHz' };

function georinex(paths) {
  const script = join(import.meta.dirname, 'georinex_values.py');
  return jsonLines(execFileSync(python, [script, ...paths], { encoding: 'utf8', maxBuffer: 2 ** 28 }));
}

/** One line for each value, so that a difference is named. */
const valuesOf = (records, nameOf) =>
  records.flatMap(({ gnssTimeMs, epoch }) =>
    epoch.signals.flatMap((signal) =>
      Object.entries(measures)
        .filter(([, field]) => signal[field] !== null)
        .map(([letter, field]) => {
          const time = utcMsToGpsS(gnssTimeMs).toFixed(1);
          return `${time} ${signal.satellite} ${nameOf(letter, signal.code)} ${signal[field]}`;
        }),
    ),
  );

const differences = (ours, theirs) => {
  const [one, other] = [new Set(ours), new Set(theirs)];
  return { onlyOurs: ours.filter((line) => !other.has(line)), onlyTheirs: theirs.filter((line) => !one.has(line)) };
};
const none = { onlyOurs: [], onlyTheirs: [] };

describeWith([recordings], 'real RINEX files', () => {
  it('all decode with nothing skipped', async () => {
    for (const file of filesOf(/^RINEX/)) {
      const notes = newReadNotes();
      let count = 0;
      for await (const batch of readRecording(recording(file), {}, notes)) count += batch.length;
      expect(count, file).toBeGreaterThan(0);
      expect([...notes.rejects], file).toEqual([]);
    }
  });
});

describeWith([recordings, pythonModules('hatanaka')], "against Hatanaka's program", () => {
  it('every compact file gives the records of its expansion', async () => {
    const expand = 'import sys, hatanaka; open(sys.argv[2], "wb").write(hatanaka.decompress(sys.argv[1]))';
    const plain = join(scratchFolder(), 'plain');
    for (const file of filesOf(/Hatanaka/)) {
      execFileSync(python, ['-c', expand, recording(file), plain]);
      const [ours, theirs] = [await readAll(recording(file), { device: 'plain' }), await readAll(plain)];
      expect(ours.length, file).toBe(theirs.length);
      const differing = ours.findIndex((record, index) => JSON.stringify(record) !== JSON.stringify(theirs[index]));
      expect(ours[differing], file).toEqual(theirs[differing]);
    }
  });
});

describeWith([recordings, pythonModules('georinex')], 'against georinex', () => {
  it('observations agree value for value', async () => {
    const files = [
      'formats/rinex/ac660270.18o.Z',
      'formats/rinex/demo.10o.gz',
      'receivers/07590920.05o.gz',
      'receivers/npaz3550.21d.gz',
      'receivers/ACOR00ESP_R_20213550000_01D_30S_MO.rnx.gz',
    ].map(recording);
    for (const [index, rows] of georinex(files).entries()) {
      const theirs = rows.flatMap(({ gpsS, satellite, values }) =>
        Object.entries(values)
          .filter(([, value]) => value !== 0)
          .map(([type, value]) => `${gpsS.toFixed(1)} ${satellite} ${type.replace(/^P/, 'C').slice(0, 2)} ${value}`),
      );
      const ours = valuesOf(await readAll(files[index]), (letter, code) => letter + code[0]);
      expect(ours.length).toBeGreaterThan(0);
      expect(differences(ours, theirs), files[index]).toEqual(none);
    }
  });

  it('ephemerides agree value for value', async () => {
    const names = {
      ...{ SVclockBias: 'af0S', SVclockDrift: 'af1Sps', SVclockDriftRate: 'af2Sps2', sqrtA: 'sqrtA', M0: 'm0Rad' },
      ...{ Crs: 'crsM', Crc: 'crcM', Cuc: 'cucRad', Cus: 'cusRad', Cic: 'cicRad', Cis: 'cisRad', Io: 'i0Rad' },
      ...{ DeltaN: 'deltaNRadps', Eccentricity: 'eccentricity', Omega0: 'omega0Rad', omega: 'omegaRad' },
      ...{ OmegaDot: 'omegaDotRadps', IDOT: 'iDotRadps', TGD: 'groupDelayS', IODE: 'issueOfData' },
      IODnav: 'issueOfData',
    };
    const files = ['07590920.05n.gz', 'CEDA00USA_R_20182100000_01D_MN.rnx.gz'].map((name) =>
      recording(`navigation/${name}`),
    );
    for (const [index, rows] of georinex(files).entries()) {
      const ours = (await readAll(files[index])).flatMap(({ navigation }) => navigation.ephemeris ?? []);
      expect(ours).toHaveLength(rows.length);
      for (const { gpsS, satellite, values } of rows) {
        const shared = Object.keys(names).filter((name) => name in values);
        expect(ours).toContainEqual(
          expect.objectContaining({
            satellite,
            tocGpsS: gpsS,
            toeGpsS: (values.GPSWeek ?? values.GALWeek) * 604_800 + values.Toe,
            ...Object.fromEntries(shared.map((name) => [names[name], values[name]])),
          }),
        );
      }
    }
  });
});

describeWith([recordings, program('convbin')], 'against RTKLIB', () => {
  it.each([
    'receivers/delf0010.21o.gz',
    'receivers/COM3_190428_124409.obs.gz',
    'receivers/OPEC00NOR_S_20220010000_01D_30S_MO_3.04_croped.rnx.gz',
    'attacks/jammertest-2024-phone-a.24o.gz',
    'formats/android/pixel6.23o.gz',
  ])('%s gives the signals of its conversion to RINEX 3.04', async (file) => {
    const original = scratchFile('original.obs', unpacked(file));
    const converted = `${original}.converted`;
    const options = ['-r', 'rinex', '-v', '3.04', '-od', '-os', '-f', '7'];
    execFileSync('convbin', [...options, '-o', converted, original], { stdio: 'ignore' });
    // RTKLIB keeps Doppler and C/N0 in fewer digits, and one signal for each band.
    const rangesOf = async (path) =>
      valuesOf(await readAll(path), (letter, code) => letter + code[0]).filter((line) => / [CL]\d /.test(line));
    const [ours, theirs] = [await rangesOf(original), await rangesOf(converted)];
    expect(theirs.length).toBeGreaterThan(0.7 * ours.length);
    expect(differences(ours, theirs).onlyTheirs).toEqual([]);
  });
});
