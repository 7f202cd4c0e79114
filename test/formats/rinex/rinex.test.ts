import { describe, expect, it } from 'vitest';
import { broadcastAt } from '../../../src/simulation/receiver/constellation.ts';
import { itReadsRobustly, readBytes } from '../../support/readers.ts';
import { asText, compactRinex, headerLine, navigationRinex, plainRinex, stationEpochs } from './writer.ts';

async function read(text) {
  const { records, notes } = await readBytes(text);
  return { records, warnings: [...notes.warnings], rejects: Object.fromEntries(notes.rejects) };
}

const epochs = stationEpochs();
const written = epochs.map(({ gnssTimeMs, signals }) => ({ gnssTimeMs, epoch: { signals } }));
const orbits = broadcastAt(2400 * 604_800).filter((_, index) => index % 18 === 0);
const observationFiles = {
  'RINEX 2': plainRinex(2.11, epochs),
  'RINEX 3': plainRinex(3.04, epochs),
  'RINEX 4': plainRinex(4.01, epochs),
  'compact RINEX 2': compactRinex(2.11, epochs),
  'compact RINEX 3': compactRinex(3.04, epochs),
};

describe.each(Object.entries(observationFiles))('%s', (name, text) => {
  itReadsRobustly(name, text);

  it('gives what was written', async () => {
    expect(await read(text)).toMatchObject({ records: written, warnings: [], rejects: {} });
  });

  it.each([
    ['CRLF', (clean) => clean.replaceAll('\n', '\r\n')],
    ['a byte-order mark', (clean) => `\ufeff${clean}`],
    ['a banner on top', (clean) => `=~=~= PuTTY log =~=~=\n\n${clean}`],
    ['a blank after every line', (clean) => clean.replaceAll('\n', '\n\n')],
    ['blank lines at the end', (clean) => `${clean}\n\n`],
    ['labels in lower case', (clean) => clean.replace(/(?<=^.{60})[A-Z#][A-Z #/]+$/gm, (label) => label.toLowerCase())],
  ])('gives the same with %s', async (_name, resave) => {
    expect(await read(resave(text))).toEqual(await read(text));
  });

  it('gives the whole epochs of a truncated file, and a warning', async () => {
    const { records, warnings } = await read(text.slice(0, -137));
    expect(records).toMatchObject(written.slice(0, -1));
    expect(warnings).toEqual([expect.stringContaining('truncated')]);
  });

  it('does not gather an epoch that never ends', async () => {
    const { records, rejects } = await read(text + 'G01 junk that is no number\n'.repeat(60_000));
    expect(records.length).toBeGreaterThanOrEqual(written.length - 1);
    expect(rejects['RINEX line outside an epoch']).toBeGreaterThan(10_000);
  });

  it('reads files that were joined', async () => {
    expect((await read(text + text)).records).toMatchObject([...written, ...written]);
  });

  it('never gives values to the wrong satellite after a lost line', async () => {
    const lines = text.split('\n');
    lines.splice(-5, 1);
    const { records, warnings } = await read(lines.join('\n'));
    expect(records).toMatchObject(written.slice(0, -1));
    expect(warnings).toHaveLength(1);
  });
});

describe('observation headers', () => {
  const file = (header, ...body) =>
    asText([
      headerLine('     3.02           OBSERVATION DATA    M', 'RINEX VERSION / TYPE'),
      ...header.map(([content, label]) => headerLine(content, label)),
      headerLine('', 'END OF HEADER'),
      ...body,
    ]);
  const types = (list) => [list, 'SYS / # / OBS TYPES'];
  const noon = (count, flag = 0) => `> 2024 03 01 12 00  0.0000000  ${flag}  ${count}`;

  it('apply scale factors, GLONASS channels, the old name of BeiDou B1I and the declared position', async () => {
    const header = [
      types('R    2 C1C S1C'),
      types('C    1 C1I'),
      ['R   10   1 S1C', 'SYS / SCALE FACTOR'],
      ['  1 R03 -4', 'GLONASS SLOT / FRQ #'],
      ['  6378237.0000        0.0000        0.0000', 'APPROX POSITION XYZ'],
    ];
    const { records } = await read(file(header, noon(2), 'R 3  20000000.125         415.000', 'C11  22000000.500'));
    expect(records[0].epoch).toMatchObject({
      stationPosition: { latitudeDeg: 0, longitudeDeg: 0, altitudeM: 100 },
      signals: [
        { satellite: 'R03', code: '1C', pseudorangeM: 20_000_000.125, cn0DbHz: 41.5, glonassChannel: -4 },
        { satellite: 'C11', code: '2I', pseudorangeM: 22_000_000.5 },
      ],
    });
  });

  it.each([
    ['GPS', '11:59:42'],
    ['BDT', '11:59:56'],
    ['GLO', '12:00:00'],
  ])('turn %s time into UTC', async (system, utc) => {
    const header = [types('G    1 C1C'), [system.padStart(51), 'TIME OF FIRST OBS']];
    const { records } = await read(file(header, noon(0)));
    expect(records).toMatchObject([{ gnssTimeMs: Date.parse(`2024-03-01T${utc}Z`), epoch: { signalsLost: true } }]);
  });

  it('may change in the middle of the file', async () => {
    const event = [`>${' '.repeat(30)}4  1`, headerLine(...types('G    1 S2W'))];
    const { records } = await read(file([types('G    1 C1C')], ...event, noon(1), 'G01        41.000'));
    expect(records).toMatchObject([{ epoch: { signals: [{ code: '2W', cn0DbHz: 41, pseudorangeM: null }] } }]);
  });

  it('are refused with the cause when they cannot be used', async () => {
    await expect(read(file([]))).rejects.toThrow('lists no observation types');
    await expect(read(observationFiles['RINEX 3'].slice(0, 120))).rejects.toThrow('no END OF HEADER');
    await expect(read(file([]).replace('OBSERVATION', 'METEOROLOGY'))).rejects.toThrow('neither observations nor');
    const endless = [types('G    1 C1C'), ...Array(20).fill(types(`      ${' C1C'.repeat(13)}`))];
    await expect(read(file(endless))).rejects.toThrow('more than 200 observation types');
  });
});

describe('navigation files', () => {
  for (const version of [2.11, 3.04, 4.01]) itReadsRobustly(`version ${version}`, navigationRinex(version, orbits));

  const rounded = (orbit) =>
    Object.fromEntries(
      Object.entries(orbit).map(([name, value]) => [name, typeof value === 'number' ? +value.toPrecision(13) : value]),
    );

  it.each([2.11, 3.04, 4.01])('give the orbits of version %s, marked as from a file', async (version) => {
    const given = orbits.filter(({ satellite }) => version >= 3 || satellite[0] === 'G');
    const { records } = await read(navigationRinex(version, given));
    expect(records.slice(1).map(({ navigation }) => navigation.ephemeris)).toEqual(given.map(rounded));
    expect(records.every(({ navigation }) => navigation.fromFile)).toBe(true);
  });

  it('give leap seconds and the ionosphere from the header', async () => {
    const { records } = await read(
      navigationRinex(3.04, orbits, [
        headerLine('GPSA   1.0000D-08  2.0000E-08 -3.0000e-08  0.0000D+00', 'IONOSPHERIC CORR'),
        headerLine('GPSB   9.0000D+04  0.0000D+00 -2.0000D+05  1.0000D+05', 'IONOSPHERIC CORR'),
        headerLine('    17    18  1929     7', 'LEAP SECONDS'),
      ]),
    );
    expect(records[0].navigation).toMatchObject({
      ionosphere: { alpha: [1e-8, 2e-8, -3e-8, 0], beta: [9e4, 0, -2e5, 1e5] },
      leapSeconds: { current: 17, future: 18, effectiveGpsS: 1930 * 604_800 },
    });
  });

  it('skip and count a damaged record, and warn of a cut one', async () => {
    const text = navigationRinex(3.04, orbits).replace('5.153600', '5.15?600').slice(0, -150);
    const { records, rejects, warnings } = await read(text);
    expect(records).toHaveLength(orbits.length - 1);
    expect(rejects).toEqual({ 'damaged RINEX navigation record': 1 });
    expect(warnings).toEqual([expect.stringContaining('truncated')]);
  });

  it('say so when they hold nothing usable', async () => {
    const { warnings } = await read(navigationRinex(3.04, [{ ...orbits[0], satellite: 'C11' }]));
    expect(warnings).toEqual([expect.stringContaining('no GPS, Galileo or QZSS orbits')]);
  });
});
