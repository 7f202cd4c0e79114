import { closeSync, openSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { FixwatchError, problemOf } from '../../domain/errors.ts';
import type { TrackPoint } from '../../domain/records.ts';
import { addToTrack } from '../../fusion/track.ts';

export interface TrackFile {
  add(points: TrackPoint[]): void;
  close(): Promise<void>;
}

export const trackHeader = 'uptime_s,latitude_deg,longitude_deg,altitude_m,uncertainty_m,source';

const rounded = (value: number | null, digits: number): number | null => value && Number(value.toFixed(digits));

/** A device without an uptime counts from its first record. */
const secondsOf = (point: TrackPoint): number | null => rounded(point.uptimeS ?? point.timeS, 6);

function csvOf(points: TrackPoint[]): string {
  const rows = points.map((point) =>
    [
      secondsOf(point),
      point.latitudeDeg.toFixed(8),
      point.longitudeDeg.toFixed(8),
      rounded(point.altitudeM, 2),
      rounded(point.uncertaintyM, 2),
      point.source,
    ].join(','),
  );
  return [trackHeader, ...rows, ''].join('\n');
}

/** Heights stay out of the coordinates, where RFC 7946 wants them above the ellipsoid. */
function geoJsonOf(points: TrackPoint[]): string {
  const features = points.map((point) => ({
    type: 'Feature',
    geometry: { type: 'Point', coordinates: [rounded(point.longitudeDeg, 8), rounded(point.latitudeDeg, 8)] },
    properties: {
      uptime_s: secondsOf(point),
      altitude_m: rounded(point.altitudeM, 2),
      uncertainty_m: rounded(point.uncertaintyM, 2),
      source: point.source,
    },
  }));
  return `${JSON.stringify({ type: 'FeatureCollection', features })}\n`;
}

function unwritable(path: string, cause: unknown): FixwatchError {
  return new FixwatchError('bad-argument', `cannot write the track to ${path}: ${problemOf(cause)}`, { cause });
}

/** One device's trusted track, as GeoJSON for `.geojson` or `.json` and as CSV otherwise. It is written on `close`. */
export function openTrackFile(path: string): TrackFile {
  try {
    // Fails before the scan rather than after it, and leaves an earlier file as it is until there is a new one.
    closeSync(openSync(path, 'a'));
  } catch (error) {
    throw unwritable(path, error);
  }
  const track: TrackPoint[] = [];

  function add(points: TrackPoint[]): void {
    for (const point of points) {
      const { device } = track[0] ?? point;
      if (point.device !== device) {
        throw new FixwatchError(
          'bad-argument',
          `--track writes one device's track, but the input holds "${device}" and "${point.device}"; scan one at a time`,
        );
      }
      addToTrack(track, point);
    }
  }

  async function close(): Promise<void> {
    await writeFile(path, /\.(geo)?json$/i.test(path) ? geoJsonOf(track) : csvOf(track)).catch((error) => {
      throw unwritable(path, error);
    });
  }

  return { add, close };
}
