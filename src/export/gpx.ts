// GPX 1.1. It has no polygons, and wants all points before the first track.
import { formatTime } from '../domain/time.ts';
import { degreesOf, type MapFormat, type Place, piecesOf } from './features.ts';
import { escaped, rounded, type Value } from './text.ts';

const element = (name: string, value: Value | undefined): string =>
  value === null || value === undefined ? '' : `<${name}>${escaped(String(value))}</${name}>`;

function pointOf(name: 'wpt' | 'trkpt', place: Place, rest = ''): string {
  const [longitude, latitude] = degreesOf(place);
  const known = element('ele', rounded(place.altitudeM ?? null, 2)) + element('time', formatTime(place.utcMs ?? null));
  return `<${name} lat="${latitude}" lon="${longitude}">${known}${rest}</${name}>\n`;
}

export const gpx: MapFormat = {
  mediaType: 'application/gpx+xml',
  head: (title) => `<?xml version="1.0" encoding="UTF-8"?>
<gpx version="1.1" creator="fixwatch" xmlns="http://www.topografix.com/GPX/1/1">
<metadata>${element('name', title)}</metadata>
`,
  feature({ shape, name, places, properties: { summary, file, kind } }) {
    const about = element('name', name) + element('desc', summary) + element('src', file) + element('type', kind);
    if (shape === 'point') return pointOf('wpt', places[0], about);
    const segments = piecesOf(places).map(
      (piece) => `<trkseg>\n${piece.map((place) => pointOf('trkpt', place)).join('')}</trkseg>`,
    );
    return `<trk>${about}${segments.join('')}</trk>\n`;
  },
  between: '',
  tail: '</gpx>\n',
};
