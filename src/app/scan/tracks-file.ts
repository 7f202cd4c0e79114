// The reported and the trusted track of many recordings, with their alerts, in one file.
import { createReadStream, mkdtempSync, openSync, rmSync, writeFileSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { isAlarm } from '../../domain/alerts.ts';
import { formatTime } from '../../domain/time.ts';
import { causeName } from '../../domain/votes.ts';
import { colours, type Feature, type MapFormat } from '../../export/features.ts';
import { geoJson } from '../../export/geojson.ts';
import { gpx } from '../../export/gpx.ts';
import { kml } from '../../export/kml.ts';
import { formatFor, openOutput, unwritable, writing } from '../output-file.ts';
import type { FlightLog } from './flight-log.ts';

/** Features as the file spells them. */
export interface TrackTexts {
  alerts: string[];
  tracks: string[];
}

export interface TracksFile {
  add(texts: TrackTexts): void;
  close(): Promise<void>;
}

export const tracksFormatOf = (path: string): MapFormat =>
  formatFor('--tracks', path, { geojson: geoJson, json: geoJson, kml, gpx });

function tracksOf(file: string, log: FlightLog): Feature[] {
  const { device } = log;
  const both = [
    ['reported', colours.grey, log.dated(log.reported)],
    ['trusted', colours.blue, log.dated(log.trusted)],
  ] as const;
  return both
    .filter(([, , places]) => places.length > 0)
    .map(([kind, colour, places]) => ({
      shape: 'track',
      name: `${device} ${kind}`,
      colour,
      places,
      properties: {
        kind,
        file,
        device,
        start: formatTime(places[0].utcMs),
        finish: formatTime(places[places.length - 1].utcMs),
      },
    }));
}

/** A line from before the first fix is drawn at that fix. */
function alertsOf(file: string, log: FlightLog): Feature[] {
  return log.dated(log.lines).flatMap((line, index) => {
    const { id, state, severity, summary, devices } = line;
    const place = line.position ?? log.trusted[0] ?? log.reported[0];
    if (place === undefined) return [];
    const cause = causeName(line.cause);
    const firingColour = isAlarm(line) ? colours.red : colours.orange;
    return {
      shape: 'point',
      name: state === 'firing' ? `${cause}, ${severity}` : `${cause}, resolved`,
      colour: state === 'firing' ? firingColour : colours.green,
      places: [{ ...place, utcMs: log.lines[index].utcMs ?? line.utcMs }],
      properties: { kind: 'alert', file, device: devices[0], alert: id, state, severity, cause, summary },
    };
  });
}

export function trackTextsOf(format: MapFormat, file: string, logs: FlightLog[]): TrackTexts {
  return {
    alerts: logs.flatMap((log) => alertsOf(file, log)).map(format.feature),
    tracks: logs.flatMap((log) => tracksOf(file, log)).map(format.feature),
  };
}

/** The alerts come first, so the tracks wait in a file that has no name. */
export function openTracksFile(path: string): TracksFile {
  const format = tracksFormatOf(path);
  const what = 'the tracks';
  openOutput(what, path);
  const fd = writing(what, tmpdir(), () => {
    const folder = mkdtempSync(join(tmpdir(), 'fixwatch-'));
    const opened = openSync(join(folder, 'tracks'), 'w+');
    rmSync(folder, { recursive: true });
    return opened;
  });
  const alerts: string[] = [];
  let tracks = 0;
  async function* parts(): AsyncIterable<string | Buffer> {
    yield format.head('flights') +
      alerts.join(format.between) +
      (alerts.length > 0 && tracks > 0 ? format.between : '');
    yield* createReadStream('', { fd, start: 0, highWaterMark: 2 ** 20 });
    yield format.tail;
  }
  return {
    add(texts): void {
      for (const text of texts.alerts) alerts.push(text);
      for (const text of texts.tracks)
        writing(what, tmpdir(), () => writeFileSync(fd, (tracks++ > 0 ? format.between : '') + text));
    },
    close: () => writeFile(path, parts()).catch((error) => Promise.reject(unwritable(what, path, error))),
  };
}
