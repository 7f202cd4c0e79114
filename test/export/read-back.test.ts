// Each export, as GDAL and GPSBabel read it.
import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { parse } from 'csv-parse/sync';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { distanceM, wrapDeg } from '../../src/domain/geodesy.ts';
import { positionStep } from '../../src/simulation/flight/attacks.ts';
import { simulateFlight } from '../../src/simulation/flight/simulator.ts';
import { asJsonLines } from '../support/files.ts';
import { describeWith, program } from '../support/needs.ts';
import { fixwatch, jsonLines } from '../support/pipeline.ts';

const startTimeMs = Date.UTC(2026, 4, 3, 9);
const odd = '=A1 <b>&"é\u0001.jsonl';

const flight = (latitudeDeg, attacks = []) => [
  ...simulateFlight({ durationS: 40, imuHz: 20, startTimeMs, origin: { latitudeDeg, longitudeDeg: -8.555 }, attacks }),
];

const pointOf = (latitudeDeg, longitudeDeg, timeMs) =>
  `${Number(latitudeDeg).toFixed(6)} ${Number(longitudeDeg).toFixed(6)} ${timeMs}`;
const gdalMs = (text) => Date.parse(text.replaceAll('/', '-').replace(' ', 'T').replace(/\+00$/, 'Z'));

describeWith([program('ogrinfo'), program('ogr2ogr'), program('gpsbabel')], 'the exports of a folder', () => {
  const flights = {};
  let cwd;
  let lines;
  const run = (name, ...args) => execFileSync(name, args, { cwd, encoding: 'utf8', stdio: 'pipe', maxBuffer: 2 ** 28 });
  const gdal = (file, ...layer) => JSON.parse(run('ogr2ogr', '-f', 'GeoJSON', '/vsistdout/', file, ...layer)).features;
  const babel = (kind, format, file) =>
    parse(run('gpsbabel', kind, '-i', format, '-f', file, '-o', 'unicsv,utc=0,prec=8', '-F', '-'), {
      columns: true,
    }).map((row) => pointOf(row.Latitude, row.Longitude, row.Date ? gdalMs(`${row.Date} ${row.Time}Z`) : null));
  const fixesOf = (name) =>
    flights[name]
      .filter(({ epoch }) => epoch?.fix)
      .map(({ epoch: { fix }, gnssTimeMs }) =>
        pointOf(fix.latitudeDeg.toFixed(8), fix.longitudeDeg.toFixed(8), gnssTimeMs && Math.round(gnssTimeMs)),
      );
  const alertPoints = () =>
    lines.map(({ position, utc }) =>
      pointOf(position.latitudeDeg.toFixed(8), position.longitudeDeg.toFixed(8), Date.parse(utc)),
    );
  const geoJsonTracks = () =>
    gdal('tracks.geojson')
      .filter(({ geometry }) => geometry.type === 'LineString')
      .map(({ properties: { device, kind, coordTimes }, geometry: { coordinates } }) => ({
        device,
        kind,
        points: coordinates.map(([east, north], index) =>
          pointOf(north, east, coordTimes ? Date.parse(coordTimes[index]) : null),
        ),
      }));

  beforeAll(() => {
    cwd = mkdtempSync(join(tmpdir(), 'fixwatch-'));
    mkdirSync(join(cwd, 'logs'));
    flights[odd] = flight(47.005, [positionStep({ startS: 25, sizeM: 3000 })]);
    flights['clean.jsonl'] = flight(-33.005);
    flights['undated.jsonl'] = flight(10.005).map((record) => ({ ...record, gnssTimeMs: null }));
    for (const [name, records] of Object.entries(flights)) writeFileSync(join(cwd, 'logs', name), asJsonLines(records));
    writeFileSync(join(cwd, 'logs', 'wrong.bin'), 'no log');
    for (const outputs of [
      '--tracks tracks.geojson --map map.geojson --flights flights.json --history past',
      '--tracks tracks.kml --map map.kml --flights logs/flights.csv',
      '--tracks tracks.gpx --flights logs/flights.csv --history past',
    ]) {
      const { status, stdout, stderr } = fixwatch(['scan', '--json', 'logs', ...outputs.split(' ')], { cwd });
      expect({ status, problems: stderr.trim().split('\n') }).toEqual({
        status: 2,
        problems: [expect.stringContaining('wrong.bin')],
      });
      lines = jsonLines(stdout);
    }
    expect(lines).not.toEqual([]);
  });
  afterAll(() => rmSync(cwd, { recursive: true }));

  it('have one row for each log, as JSON and as CSV', () => {
    const rows = JSON.parse(readFileSync(join(cwd, 'flights.json'), 'utf8'));
    expect(rows).toMatchObject([
      { device: odd, verdict: 'alarm', alarms: 1, latitude_deg: expect.closeTo(47.005, 3) },
      {
        verdict: 'clean',
        start: expect.stringMatching(/^2026-05-03T(09:00:00|08:59:59)/),
        duration_s: expect.closeTo(40, 0),
      },
      {
        verdict: 'clean',
        start: null,
        not_checked: expect.arrayContaining([expect.stringMatching(/^claimed-time \(/)]),
      },
      { verdict: 'not-judged', problem: expect.any(String) },
    ]);
    const read = gdal('logs/flights.csv').map(({ properties }) => properties);
    expect(read[0].device).toBe(`'${odd}`);
    const facts = ({ verdict, start, latitude_deg }) => [verdict, start || null, Number(latitude_deg)];
    expect(read.map(facts)).toEqual(rows.map(facts));
  });

  it('have every fix with its time, a trusted track that ignores the spoofer, and the alerts, in GeoJSON', () => {
    const tracks = geoJsonTracks();
    expect(tracks.map(({ kind }) => kind).join()).toBe('reported,trusted,'.repeat(3).slice(0, -1));
    for (const { device, kind, points } of tracks) if (kind === 'reported') expect(points).toEqual(fixesOf(device));
    const [reported, trusted] = tracks.map(({ points }) => points.at(-1).split(' ').map(Number));
    const apartM = distanceM(
      ...[reported, trusted].map(([latitudeDeg, longitudeDeg]) => ({ latitudeDeg, longitudeDeg })),
    );
    expect(Math.abs(apartM - 3000)).toBeLessThan(150);
    expect(Math.abs(trusted[2] - reported[2])).toBeLessThan(500);
    const alerts = gdal('tracks.geojson').filter(({ properties }) => properties.kind === 'alert');
    expect(
      alerts.map(
        ({
          geometry: {
            coordinates: [east, north],
          },
          properties,
        }) => pointOf(north, east, gdalMs(properties.time)),
      ),
    ).toEqual(alertPoints());
  });

  it('have the same in GPX and KML', () => {
    const points = geoJsonTracks().flatMap((track) => track.points);
    const inGdal = (features, time) =>
      features.map(({ geometry: { coordinates }, properties }) =>
        pointOf(coordinates[1], coordinates[0], properties[time] ? gdalMs(properties[time]) : null),
      );
    expect(inGdal(gdal('tracks.gpx', 'track_points'), 'time')).toEqual(points);
    expect(inGdal(gdal('tracks.gpx', 'waypoints'), 'time')).toEqual(alertPoints());
    expect(inGdal(gdal('tracks.kml').slice(0, lines.length), 'timestamp')).toEqual(alertPoints());
    for (const format of ['gpx', 'kml']) {
      expect(babel('-t', format, `tracks.${format}`).slice(-points.length)).toEqual(points);
      expect(babel('-w', format, `tracks.${format}`).slice(0, lines.length)).toEqual(alertPoints());
    }
  });

  it.each([startTimeMs, null])('cut a track at the antimeridian, with a start at %s', (startMs) => {
    const ship = Array.from({ length: 20 }, (_, second) => ({
      gnssTime: startMs && new Date(startMs + 1000 * second).toISOString(),
      uptimeS: second,
      fix: { latitudeDeg: -17 + 1e-5 * second, longitudeDeg: wrapDeg(179.99905 + 1e-4 * second) },
    }));
    writeFileSync(join(cwd, 'ship'), ship.map((line) => `${JSON.stringify(line)}\n`).join(''));
    for (const [file, ...layer] of [['ship.geojson'], ['ship.kml'], ['ship.gpx', 'tracks']]) {
      fixwatch(['scan', 'ship', '--tracks', file], { cwd });
      const { type, coordinates } = gdal(file, ...layer)[0].geometry;
      expect([type, ...coordinates.map((piece) => piece.length)]).toEqual(['MultiLineString', 11, 11]);
      const [west, east] = coordinates;
      expect(west.at(-1).slice(0, 2)).toEqual([expect.closeTo(180, 6), expect.closeTo(-16.999905, 7)]);
      expect(east[0].slice(0, 2)).toEqual([expect.closeTo(-180, 6), expect.closeTo(-16.999905, 7)]);
    }
  });

  it('have a row for each take-off, with its own verdict', () => {
    const origin = { latitudeDeg: 47, longitudeDeg: 8 };
    const attacks = [positionStep({ startS: 85, sizeM: 3000 })];
    const records = [...simulateFlight({ durationS: 130, imuHz: 20, startTimeMs, origin, attacks })];
    const [bootS] = records.map(({ uptimeS }) => uptimeS);
    const stays = [
      [20, 23],
      [40, 60],
      [100, 115],
    ];
    for (const { sample, uptimeS } of records)
      if (sample) sample.airborne = !stays.some(([fromS, toS]) => uptimeS - bootS >= fromS && uptimeS - bootS < toS);
    writeFileSync(join(cwd, 'day'), asJsonLines(records));
    fixwatch(['scan', 'day', '--flights', 'day.json'], { cwd });
    expect(JSON.parse(readFileSync(join(cwd, 'day.json'), 'utf8'))).toMatchObject([
      { flight: 1, verdict: 'clean', duration_s: expect.closeTo(60, 0) },
      { flight: 2, verdict: 'alarm', duration_s: expect.closeTo(55, 0), first_alarm_s: expect.closeTo(25, -0.5) },
      { flight: 3, verdict: 'alarm', first_alarm_s: 0 },
    ]);
  });

  it('have a map of what was attacked and what was clean, which the history gives too', () => {
    const cellsOf = (file) =>
      gdal(file).map(({ properties, geometry }) => ({
        state: properties.state,
        corners: geometry.coordinates[0].map((corner) => corner.slice(0, 2)),
        times: [properties.first_seen, properties.last_attack].map((time) => (time ? gdalMs(time) : null)),
      }));
    const cells = cellsOf('map.geojson');
    expect(cells.map(({ state, corners }) => [state, corners[0], corners[2]])).toEqual([
      ['clean', [-8.56, -33.01], [-8.55, -33]],
      ['clean', [-8.56, 10], [-8.55, 10.01]],
      ['spoofing', [-8.56, 47], [-8.55, 47.01]],
    ]);
    expect(cells[1].times).toEqual([null, null]);
    expect(cells[2].times[1] - startTimeMs).toBeGreaterThan(30_000);
    expect(cellsOf('map.kml')).toEqual(cells);
    expect(run('ogrinfo', '-so', '-al', 'map.kml')).toContain('Feature Count: 3');
    fixwatch(['history', '--state', 'past', '--map', 'past.geojson'], { cwd });
    const past = jsonLines(fixwatch(['history', '--json', '--state', 'past'], { cwd }).stdout);
    expect(past).toMatchObject([...lines, { state: 'resolved', summary: expect.stringContaining('without evidence') }]);
    expect(readFileSync(join(cwd, 'past.geojson'), 'utf8')).toBe(readFileSync(join(cwd, 'map.geojson'), 'utf8'));
  });
});
