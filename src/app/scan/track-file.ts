import { FixwatchError } from '../../domain/errors.ts';
import type { TrackPoint } from '../../domain/records.ts';
import { rounded } from '../../export/text.ts';
import { addToTrack } from '../../fusion/track.ts';
import { openOutput } from '../output-file.ts';

export interface TrackFile {
  add(points: TrackPoint[]): void;
  close(): void;
}

export const trackHeader = 'uptime_s,latitude_deg,longitude_deg,altitude_m,uncertainty_m,source';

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

/** One device's trusted track, as GeoJSON for `.geojson` or `.json` and as CSV otherwise. It is written on `close`. */
export function openTrackFile(path: string): TrackFile {
  const write = openOutput('the track', path);
  const track: TrackPoint[] = [];

  function add(points: TrackPoint[]): void {
    for (const point of points) {
      const { device } = track[0] ?? point;
      if (point.device !== device) {
        throw new FixwatchError(
          'bad-argument',
          `--track writes one device's track, but the input holds "${device}" and "${point.device}"; scan one at a time, or use --tracks`,
        );
      }
      addToTrack(track, point);
    }
  }

  return { add, close: () => write(/\.(geo)?json$/i.test(path) ? geoJsonOf(track) : csvOf(track)) };
}
