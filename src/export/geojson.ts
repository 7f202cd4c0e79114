// RFC 7946. Heights stay out of the coordinates, where it wants them above the ellipsoid.
import { degreesOf, type Feature, type MapFormat, type Place, piecesOf, timesOf } from './features.ts';

const positionsOf = (places: Place[]): string => places.map((place) => `[${degreesOf(place)}]`).join();

function geometryOf({ shape, places }: Feature, pieces: Place[][]): string {
  const lines = pieces.map((piece) => `[${positionsOf(piece)}]`).join();
  if (places.length === 1) return `{"type":"Point","coordinates":${positionsOf(places)}}`;
  if (shape === 'polygon') return `{"type":"Polygon","coordinates":[${lines}]}`;
  return pieces.length === 1
    ? `{"type":"LineString","coordinates":${lines}}`
    : `{"type":"MultiLineString","coordinates":[${lines}]}`;
}

export const geoJson: MapFormat = {
  mediaType: 'application/geo+json',
  head: (title) => `{"type":"FeatureCollection","name":${JSON.stringify(title)},"features":[\n`,
  feature(feature) {
    const { shape, name, colour, places } = feature;
    const pieces = shape === 'track' ? piecesOf(places) : [places];
    // The colours are those of simplestyle, and `coordTimes` is as togeojson writes a track's times.
    const byShape = {
      point: () => ({ 'marker-color': colour, time: timesOf(places)?.[0] ?? null }),
      track: () => ({ stroke: colour, coordTimes: pieces.length === 1 ? timesOf(places) : pieces.map(timesOf) }),
      polygon: () => ({ fill: colour }),
    };
    const properties = JSON.stringify({ name, ...feature.properties, ...byShape[shape]() });
    return `{"type":"Feature","properties":${properties},"geometry":${geometryOf(feature, pieces)}}`;
  },
  between: ',\n',
  tail: '\n]}\n',
};
