// OGC KML 2.2, with Google's extension for tracks.
import { formatTime } from '../domain/time.ts';
import { colours, degreesOf, type Feature, type MapFormat, piecesOf, timesOf } from './features.ts';
import { escaped, rounded } from './text.ts';

/** Viewers show names and values as HTML, once the XML has been read. */
const shown = (text: string): string => escaped(text.replaceAll('<', '&lt;'));

function styleOf(colour: string): string {
  const blueGreenRed = colour.slice(5) + colour.slice(3, 5) + colour.slice(1, 3);
  const solid = `<color>ff${blueGreenRed}</color>`;
  return `<Style id="c${colour.slice(1)}"><IconStyle>${solid}</IconStyle><LineStyle>${solid}<width>2</width></LineStyle><PolyStyle><color>80${blueGreenRed}</color></PolyStyle></Style>\n`;
}

function pieceOf({ shape, places }: Feature): string {
  const high = places.every(({ altitudeM }) => typeof altitudeM === 'number');
  const mode = high ? '<altitudeMode>absolute</altitudeMode>' : '';
  const tuples = (separator: string): string[] =>
    places.map((place) => {
      const [longitude, latitude] = degreesOf(place);
      return longitude + separator + latitude + (high ? separator + rounded(place.altitudeM as number, 2) : '');
    });
  const times = shape === 'track' ? timesOf(places) : null;
  if (times !== null) {
    const whens = times.map((time) => `<when>${time}</when>\n`).join('');
    return `<gx:Track>${mode}\n${whens}${tuples(' ')
      .map((tuple) => `<gx:coord>${tuple}${high ? '' : ' 0'}</gx:coord>\n`)
      .join('')}</gx:Track>`;
  }
  const coordinates = `<coordinates>${tuples(',').join(' ')}</coordinates>`;
  if (places.length === 1) return `<Point>${mode}${coordinates}</Point>`;
  return shape === 'track'
    ? `<LineString>${mode}${coordinates}</LineString>`
    : `<Polygon><outerBoundaryIs><LinearRing>${coordinates}</LinearRing></outerBoundaryIs></Polygon>`;
}

function geometryOf(feature: Feature): string {
  const pieces = feature.shape === 'track' ? piecesOf(feature.places) : [];
  if (pieces.length <= 1) return pieceOf(feature);
  const dated = timesOf(feature.places) !== null;
  const all = pieces.map((places) => pieceOf({ ...feature, places })).join('');
  return dated ? `<gx:MultiTrack>${all}</gx:MultiTrack>` : `<MultiGeometry>${all}</MultiGeometry>`;
}

function whenOf({ shape, places, during }: Feature): string {
  if (during) return `<TimeSpan><begin>${formatTime(during[0])}</begin><end>${formatTime(during[1])}</end></TimeSpan>`;
  const times = shape === 'point' ? timesOf(places) : null;
  return times === null ? '' : `<TimeStamp><when>${times[0]}</when></TimeStamp>`;
}

export const kml: MapFormat = {
  mediaType: 'application/vnd.google-earth.kml+xml',
  head: (title) => `<?xml version="1.0" encoding="UTF-8"?>
<kml xmlns="http://www.opengis.net/kml/2.2" xmlns:gx="http://www.google.com/kml/ext/2.2">
<Document><name>${shown(title)}</name>
${Object.values(colours).map(styleOf).join('')}`,
  feature(feature) {
    const data = Object.entries(feature.properties).map(([name, value]) =>
      value === null
        ? ''
        : `<Data name="${name}"><value>${typeof value === 'string' ? shown(value) : value}</value></Data>`,
    );
    const style = `<styleUrl>#c${feature.colour.slice(1)}</styleUrl>`;
    return `<Placemark><name>${shown(feature.name)}</name>${whenOf(feature)}${style}<ExtendedData>${data.join('')}</ExtendedData>${geometryOf(feature)}</Placemark>\n`;
  },
  between: '',
  tail: '</Document>\n</kml>\n',
};
