import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { speedOfLightMps } from '../../../src/domain/geodesy.ts';
import { carrierFrequencyHz, wavelengthM } from '../../../src/domain/signals.ts';
import { utcMsToGpsS } from '../../../src/domain/time.ts';
import { readAll } from '../../../src/sources/recording.ts';
import { describeWith, python, pythonModules, recording, recordingIndex, recordings } from '../../support/needs.ts';
import { jsonLines } from '../../support/pipeline.ts';
import { itReadsRobustly, readBytes } from '../../support/readers.ts';
import { nmeaEpoch } from '../../support/receiver-messages.ts';
import { agc, fix, log, raw, startMs, travelNs } from './log.ts';

const read = async (text) => (await readBytes(text)).records;
const signalOf = async (given) => (await read(log(raw(given))))[0].epoch.signals[0];
const rangeM = expect.closeTo((travelNs / 1e9) * speedOfLightMps, 3);

itReadsRobustly(
  'GnssLogger',
  log(...[0, 1, 2, 3, 4].flatMap((atS) => [fix(atS), raw({ atS }), raw({ atS, svid: 9 }), agc({ atS })])),
);

it.each([
  [0, { biasNs: 4e12 }],
  [0, { hardwareS: 9052 }],
  [1, { hardwareS: 9052 }],
  [2, { hardwareS: 2 }],
])('takes no time from row %i of a set when it alone has %o', async (damaged, damage) => {
  const set = (atS) =>
    [7, 8, 9].map((svid, index) => raw({ atS, svid, ...(atS === 2 && index === damaged && damage) }));
  const { records, notes } = await readBytes(log(...[0, 1, 2, 3].flatMap(set)));
  expect(records.map(({ gnssTimeMs, uptimeS }) => [gnssTimeMs - startMs, uptimeS])).toEqual(
    [0, 1, 2, 3].map((atS) => [1000 * atS, 50 + atS]),
  );
  expect(notes.rejects.get('damaged GnssLogger row')).toBe(1);
});

describe('measurements', () => {
  it('become range, Doppler and carrier as RINEX has them', async () => {
    expect(await signalOf({})).toMatchObject({
      satellite: 'G07',
      code: '1C',
      cn0DbHz: 41.5,
      pseudorangeM: rangeM,
      dopplerHz: expect.closeTo(1000, 2),
      carrierPhaseCycles: expect.closeTo(2000, 2),
    });
  });

  it.each([
    ['C07', '2I', { system: 5, carrierHz: 1_561_097_980, codeType: '', sentNs: 986e9 - travelNs }],
    ['R07', '1C', { system: 3, carrierHz: 1_600_875_000, state: 227, sentNs: 11_782e9 - travelNs }],
    ['E07', '1C', { system: 6, state: 3106, sentNs: 1e8 - travelNs }],
    ['J02', '5Q', { system: 4, svid: 194, carrierHz: 1_176_450_050, codeType: 'Q' }],
  ])('of %s %s are read on their own time scale', async (satellite, code, given) => {
    expect(await signalOf(given)).toMatchObject({ satellite, code, pseudorangeM: rangeM });
  });

  it('give no range while it is ambiguous, and no carrier while it is invalid', async () => {
    expect(await signalOf({ state: 7 })).toMatchObject({ pseudorangeM: null, cn0DbHz: 41.5 });
    expect(await signalOf({ state: 16_431 + 16 })).toMatchObject({ pseudorangeM: null });
    expect(await signalOf({ carrierState: 16 })).toMatchObject({ carrierPhaseCycles: null });
    expect(await signalOf({ carrierState: 5 })).toMatchObject({ slipped: true });
  });

  it('take their place in the sky from the status rows', async () => {
    const [{ epoch }] = await read(log('Status,,1,7,1575420030,120,35,1', raw()));
    expect(epoch.signals).toMatchObject([{ azimuthDeg: 120, elevationDeg: 35, used: true }]);
  });

  it('are lost when only the gain is reported', async () => {
    const [, { epoch }] = await read(log(raw(), agc({ atS: 1 })));
    expect(epoch).toMatchObject({ signalsLost: true, health: { frontEnds: [{ band: 'L1', agcDb: -3.5 }] } });
  });
});

describe('the hardware clock', () => {
  it('runs free, so that a new estimate of its bias does not move the ranges', async () => {
    const [, second] = await read(log(raw(), raw({ atS: 1, biasNs: 100 })));
    expect(second).toMatchObject({ uptimeS: 51, gnssTimeMs: startMs + 1000 });
    expect(second.epoch).toMatchObject({ clockBiasS: 1e-7, clockReset: false, signals: [{ pseudorangeM: rangeM }] });
  });

  it('goes on as an uptime when the chip restarts', async () => {
    const [, second] = await read(log(raw(), raw({ atS: 60, hardwareS: 5, discontinuities: 1 })));
    expect(second).toMatchObject({ uptimeS: 110, epoch: { clockReset: true, signals: [{ pseudorangeM: rangeM }] } });
  });

  it.each([0, 1])('does not follow a claimed time that jumps, with %i discontinuities', async (discontinuities) => {
    const [, second] = await read(log(raw(), raw({ atS: 3601, hardwareS: 51, systemS: 901, discontinuities })));
    expect(second).toMatchObject({ uptimeS: 51, gnssTimeMs: startMs + 3_601_000 });
  });
});

describe('fixes', () => {
  it('of the GNSS provider join the measurements of their time, or stand alone', async () => {
    const records = await read(log(fix(-2), fix(0), fix(1, 'NLP'), raw(), raw({ atS: 1 }), fix(2, 'FLP'), fix(3)));
    expect(records.map(({ uptimeS, epoch }) => [uptimeS, epoch.fix !== null, epoch.signals.length])).toEqual([
      [48, true, 0],
      [50, true, 1],
      [51, false, 1],
      [53, true, 0],
    ]);
    expect(records[0].epoch.fix).toMatchObject({ latitudeDeg: 48.1, velEastMps: 2, horizontalAccuracyM: 4 });
  });

  it('are all read from a log without measurements', async () => {
    expect(await read(log(...Array.from({ length: 300 }, (_, atS) => fix(atS))))).toHaveLength(300);
  });
});

describe('a log as people save it', () => {
  const clean = log(fix(0), raw(), raw({ svid: 9 }), raw({ atS: 1 }), raw({ atS: 1, svid: 9 }));

  it.each([
    ['CRLF and a byte-order mark', `\ufeff${clean.replaceAll('\n', '\r\n')}`],
    ['a title and empty rows', `My walk\n${clean.replaceAll('\n', '\n\n')}`],
    ['lower case', clean.toLowerCase()],
    ['quoted cells', clean.replace(/[^,\n]+/g, '"$&"')],
    ['no final line end', clean.trimEnd()],
  ])('gives the same with %s', async (_, text) => {
    expect(await read(text)).toEqual(await read(clean));
  });

  it('is refused with the cause after a spreadsheet', async () => {
    await expect(read(clean.replaceAll(',', ';'))).rejects.toThrow('not separated by commas');
  });

  it('loses only the last epoch when cut, and counts a garbled row', async () => {
    const { records, notes } = await readBytes(clean.replace('41.5', 'x1.5').slice(0, -30));
    expect(records).toHaveLength(1);
    expect([...notes.warnings]).toEqual([expect.stringContaining('truncated')]);
    expect([...notes.rejects]).toEqual([['damaged GnssLogger row', 1]]);
  });
});

describeWith([recordings, pythonModules()], 'real logs', () => {
  it('agree value for value with a computation in exact fractions', async () => {
    const files = recordingIndex()
      .filter(({ format }) => /GnssLogger/.test(format))
      .map(({ file }) => recording(file));
    const script = join(import.meta.dirname, 'pseudoranges.py');
    const results = jsonLines(execFileSync(python, [script, ...files], { encoding: 'utf8', maxBuffer: 2 ** 28 }));
    for (const [index, rows] of results.entries()) {
      let ranges = 0;
      for (const { gnssTimeMs, epoch } of await readAll(files[index])) {
        const ofEpoch = rows.filter(({ gpsS }) => Math.abs(gpsS - utcMsToGpsS(gnssTimeMs)) < 0.002);
        for (const signal of epoch.signals.filter(({ cn0DbHz }) => cn0DbHz !== null)) {
          const row = ofEpoch.find(
            ({ satellite, carrierHz }) =>
              satellite === signal.satellite && (!carrierHz || Math.abs(carrierHz - carrierFrequencyHz(signal)) < 1e5),
          );
          const offM = [
            signal.pseudorangeM && signal.pseudorangeM - epoch.clockBiasS * speedOfLightMps - row.pseudorangeM,
            signal.dopplerHz && signal.dopplerHz * wavelengthM(signal) + row.rateMps,
            signal.carrierPhaseCycles && signal.carrierPhaseCycles * wavelengthM(signal) - row.carrierM,
            signal.cn0DbHz - row.cn0DbHz,
          ];
          expect(Math.hypot(...offM), `${files[index]} ${signal.satellite}`).toBeLessThan(1e-4);
          if (signal.pseudorangeM !== null) ranges++;
        }
      }
      expect(ranges, files[index]).toBeGreaterThan(rows.length / 2);
    }
  });
});

describe('a step of FullBiasNanos without a flag', () => {
  const stepping = (biasNs, sentBackNs) =>
    read(
      log(
        ...[0, 1, 2, 3].flatMap((atS) =>
          [7, 9].map((svid) =>
            raw({ atS, svid, ...(atS > 1 && { biasNs, sentNs: (1000 + atS) * 1e9 - travelNs - sentBackNs }) }),
          ),
        ),
      ),
    );

  it.each([1_000_000, -2_000_000, 300_000])('of %i ns is taken out', async (biasNs) => {
    const epochs = (await stepping(biasNs, 0)).map(({ epoch }) => epoch);
    expect(epochs).toMatchObject(
      Array(4).fill({ clockBiasS: 0, clockReset: false, signals: [{ pseudorangeM: rangeM }, {}] }),
    );
  });

  it("stays in the ranges when the satellites' times step with it", async () => {
    const { epoch } = (await stepping(1_000_000, 1_000_000))[2];
    expect(epoch.clockReset).toBe(false);
    expect(epoch.signals[0].pseudorangeM).toBeCloseTo(((travelNs + 1e6) / 1e9) * speedOfLightMps, 3);
  });
});

describe('NMEA rows', () => {
  const rows = (atS) => nmeaEpoch(atS, { startMs }).map((line) => `NMEA,${line.trim()},${startMs + 1000 * atS}`);
  const logOf = (rowsAt) => read(log(...Array.from({ length: 70 }, (_, atS) => rowsAt(atS)).flat()));

  it('give the signals of a phone without raw measurements, beside its Fix rows', async () => {
    const records = await logOf((atS) => [...rows(atS), fix(atS)]);
    expect(records.map(({ epoch }) => [epoch.signals.length, epoch.fix.horizontalAccuracyM])).toEqual(
      Array(70).fill([14, 4]),
    );
  });

  it('give only the fixes of a phone whose raw measurements begin a little later', async () => {
    const records = await logOf((atS) => [...rows(atS), ...(atS < 5 ? [] : [raw({ atS }), raw({ atS, svid: 9 })])]);
    expect(Math.max(...records.map(({ epoch }) => epoch.signals.length))).toBe(2);
    expect(records.filter(({ epoch }) => epoch.fix !== null).length).toBeGreaterThan(60);
  });
});
