import { expect, it } from 'vitest';
import { alertsOf } from '../../support/pipeline.ts';
import { itReadsRobustly, openReader, readBytes } from '../../support/readers.ts';
import { gsv, nmea, nmeaEpoch, nmeaLog, noonMs } from '../../support/receiver-messages.ts';

const namesOf = ({ signals }) => signals.map(({ satellite, code }) => `${satellite} ${code}`);
const rmc = (time, status = 'A', date = '120924') =>
  nmea(`GPRMC,${time},${status},4807.038,S,01131.000,W,10,90,${date},,`);

itReadsRobustly('NMEA', nmeaLog(5));

it('makes one record of the sentences of one epoch', async () => {
  const { records } = await readBytes(nmeaLog(2));
  expect(records.map(({ gnssTimeMs }) => gnssTimeMs)).toEqual([noonMs, noonMs + 1000]);
  const { fix, signals } = records[0].epoch;
  expect(fix).toMatchObject({ altitudeM: 545.4, geoidSeparationM: 46.9, satellites: 12, hdop: 0.9, velNorthMps: 0 });
  expect(fix.latitudeDeg).toBeCloseTo(48.1173, 9);
  expect(signals).toHaveLength(14);
  expect(signals[0]).toMatchObject({ satellite: 'G01', cn0DbHz: 35, elevationDeg: 17, azimuthDeg: 37, used: true });
  expect(signals[13]).toMatchObject({ satellite: 'R04', used: false });
});

it('reads the southern and western hemispheres, and knots', async () => {
  const [{ fix }] = (await readBytes(rmc('120000'))).epochs;
  expect([fix.latitudeDeg, fix.longitudeDeg, fix.velEastMps].map((value) => value.toFixed(4))).toEqual([
    '-48.1173',
    '-11.5167',
    '5.1444',
  ]);
});

it('keys on constellation, satellite and signal, and takes no signal id for a satellite', async () => {
  const sky = [
    gsv(
      'GP',
      [
        [7, 40],
        [46, 39],
      ],
      1,
    ),
    gsv('GP', [[7, 35]], 6),
    gsv('GA', [[7, 41]], 7),
    gsv('GB', [[45, 42]], 'B'),
    gsv('BD', [[207, 43]]),
    gsv(
      'GP',
      [
        [7, ''],
        [9, ''],
      ],
      0,
    ),
    nmea('GLGSV,1,1,02,71,10,020,30,,,,47,1'),
    nmea('PQGSV,1,1,01,04,10,020,32,0,4'),
  ];
  const [epoch] = (await readBytes(rmc('120000') + sky.flat().join(''))).epochs;
  expect(namesOf(epoch).sort()).toEqual([
    'C04 2I',
    'C07 2I',
    'C45 7I',
    'E07 1C',
    'G07 1C',
    'G07 2L',
    'G09 1C',
    'R07 1C',
    'S33 1C',
  ]);
});

it.each([0, 1, 2])('reports no signals for an epoch that lacks sentence %i of a GSV series', async (lost) => {
  const log = [nmeaEpoch(0), nmeaEpoch(1).toSpliced(3 + lost, 1), nmeaEpoch(2)];
  const { epochs } = await readBytes(log.flat().join(''));
  expect(epochs.map(({ signals }) => signals.length)).toEqual([14, 0, 14]);
  expect(epochs[1]).toMatchObject({ signalsLost: false, fix: { satellites: 12 } });
});

it('doubts a series that is missing once, and believes one that stays away', async () => {
  const log = [nmeaEpoch(0), nmeaEpoch(1).slice(0, -1), nmeaEpoch(2).slice(0, -1)];
  const { epochs } = await readBytes(log.flat().join(''));
  expect(epochs.map(({ signalsPartial }) => signalsPartial)).toEqual([false, true, false]);
});

it('raises nothing on a link that loses one sentence in seven', async () => {
  const lines = nmeaLog(400).split('\n');
  const lossy = lines.filter((_, index) => index < 800 || (index * index + 3 * index) % 53 > 7);
  expect(lossy.length).toBeLessThan(lines.length - 200);
  expect(await alertsOf((await readBytes(lossy.join('\n'))).records, { fixed: true })).toEqual([]);
});

it('tells lost signals and a lost fix from a feed that does not report them', async () => {
  const log = [rmc('120000'), rmc('120001', 'V'), ...gsv('GP', [[7, '']]), nmea('GPZDA,120003,12,09,2024,,')];
  const { epochs } = await readBytes(log.join(''));
  expect(epochs.map(({ fixLost, signalsLost }) => [fixLost, signalsLost])).toEqual([
    [false, false],
    [true, true],
    [false, false],
  ]);
});

it('calls the time provisional until the first fix, and again after a cold start', async () => {
  const log = [
    rmc('', 'V', ''),
    rmc('', 'V', ''),
    rmc('115959', 'V'),
    rmc('120000'),
    rmc('120001', 'V'),
    rmc('000012', 'V', '060180'),
  ];
  const { epochs } = await readBytes(log.join(''));
  expect(epochs.map(({ timeValid }) => timeValid)).toEqual([false, false, false, null, null, false]);
});

it('takes no date from the wall clock, and follows a given one past midnight', async () => {
  const log = ['235959', '000000']
    .map((time) => nmea(`GPGGA,${time},4807.038,N,01131.000,E,1,08,0.9,545.4,M,,M,,`))
    .join('');
  const dateless = await readBytes(log);
  expect(dateless.records.map(({ gnssTimeMs, epoch }) => [gnssTimeMs, epoch.timeOfDayS])).toEqual([
    [null, 86_399],
    [null, 0],
  ]);
  expect([...dateless.notes.warnings].join()).toContain('--date');
  const { records } = await readBytes(log, { date: Date.UTC(2024, 8, 12) });
  expect(records.map(({ gnssTimeMs }) => gnssTimeMs)).toEqual([Date.UTC(2024, 8, 13) - 1000, Date.UTC(2024, 8, 13)]);
});

it.each([
  ['Unix line ends', (text) => text.replaceAll('\r', '')],
  ['no line ends', (text) => text.replace(/\s/g, '')],
  ['a byte-order mark and a banner', (text) => `\uFEFF=~=~= PuTTY log 2024.09.12 $ cat /dev/ttyUSB0 =~=~=\r\n${text}`],
  ['a time before each sentence', (text) => text.replaceAll('$', '[2024-09-12 14:00:00.123] $')],
  ["a phone's wrapping", (text) => text.replace(/\$.*/g, 'NMEA,$&,1726142400000')],
  ['empty rows', (text) => text.replaceAll('\n', '\n\r\n')],
  ['lower-case checksums', (text) => text.replace(/\*../g, (checksum) => checksum.toLowerCase())],
  ['no checksums', (text) => text.replace(/\*../g, '')],
])('gives the same records with %s', async (_, save) => {
  expect((await readBytes(save(nmeaLog(3)))).records).toEqual((await readBytes(nmeaLog(3))).records);
});

it("does not count a phone's wrapping as stray bytes", async () => {
  const { notes } = await readBytes(nmeaLog(3).replace(/\$.*/g, 'NMEA,$&,1726142400000'));
  expect([...notes.rejects, ...notes.warnings]).toEqual([]);
});

it('counts a bad checksum, and reads a truncated file up to the cut', async () => {
  const { records, notes } = await readBytes(nmeaLog(3).replace('545.4', '945.4').slice(0, -20));
  expect(records.map(({ epoch }) => epoch.fix.altitudeM)).toEqual([null, 545.4, 545.4]);
  expect(notes.rejects.get('bad NMEA checksum')).toBe(1);
  expect([...notes.warnings].join()).toContain('truncated');
});

it('closes an epoch at a pause after its last sentence, and not at one inside it', async () => {
  const { reader, context, records } = await openReader(nmeaLog(1));
  const send = (sentences, monotonicS) => {
    context.arrival = { monotonicS, receivedAtMs: noonMs };
    reader.push(Buffer.from(sentences.join('')));
    reader.idle();
    return records.length;
  };
  expect([send(nmeaEpoch(0), 10), send(nmeaEpoch(1).slice(0, 4), 11), send(nmeaEpoch(1).slice(4), 11.3)]).toEqual([
    0, 1, 2,
  ]);
  expect(records.map(({ monotonicS, epoch }) => [monotonicS, epoch.signals.length])).toEqual([
    [10, 14],
    [11, 14],
  ]);
});

it('goes on giving epochs while the time stands still', async () => {
  expect((await readBytes(nmeaEpoch(0).join('').repeat(10))).epochs).toHaveLength(5);
});

it('does not take a live clock that stands still for messages that come late', async () => {
  const { reader, context, records } = await openReader(nmeaLog(1));
  for (const [monotonicS, second] of [0, 1, 1, 1, 1].entries()) {
    context.arrival = { monotonicS, receivedAtMs: noonMs };
    reader.push(Buffer.from(nmeaEpoch(second).join('')));
    reader.idle();
  }
  expect(records).toHaveLength(5);
});

it('reads a GSV series whose totals stand in its first sentence alone', async () => {
  const shortened = nmeaEpoch(0).map((line) => nmea(line.slice(1, -5).replace(/^(GPGSV),3,([23]),10/, '$1,,$2,')));
  expect((await readBytes(shortened.join(''))).records).toEqual((await readBytes(nmeaLog(1))).records);
});

it.each([
  ['never has', 0],
  ['stops having', 20],
])('judges the fix beside a sky report that %s any C/N0', async (_, blankFromS) => {
  const epochAt = (second) => {
    const sentences = nmeaEpoch(second, { latitude: second < 60 ? '4807.0380' : '4811.0380' });
    return second < blankFromS
      ? sentences
      : [...sentences.slice(0, 2), ...gsv('GP', [[7, '']]), ...gsv('GL', [[65, '']])];
  };
  const { records } = await readBytes(Array.from({ length: 70 }, (_, second) => epochAt(second).join('')).join(''));
  expect(records[40].epoch.signalsLost).toBe(false);
  const last = (await alertsOf(records)).at(-1);
  expect(last).toMatchObject({ state: 'firing', severity: 'critical', affects: expect.arrayContaining(['position']) });
});
