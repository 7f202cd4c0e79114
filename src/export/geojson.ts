// RFC 7946. Heights stay out of the coordinates, where it wants them above the ellipsoid.
import { degreesOf, type Feature, type MapFormat, timesOf } from './features.ts';

function geometryOf({ shape, places }: Feature): string {
  const positions = places.map((place) => `[${degreesOf(place)}]`).join();
  if (places.length === 1) return `{"type":"Point","coordinates":${positions}}`;
  return shape === 'track'
    ? `{"type":"LineString","coordinates":[${positions}]}`
    : `{"type":"Polygon","coordinates":[[${positions}]]}`;
}

export const geoJson: MapFormat = {
  mediaType: 'application/geo+json',
  head: (title) => `{"type":"FeatureCollection","name":${JSON.stringify(title)},"features":[\n`,
  feature(feature) {
    const { shape, name, colour, places } = feature;
    // The colours are those of simplestyle, and `coordTimes` is as togeojson writes a track's times.
    const byShape = {
      point: () => ({ 'marker-color': colour, time: timesOf(places)?.[0] ?? null }),
      track: () => ({ stroke: colour, coordTimes: timesOf(places) }),
      polygon: () => ({ fill: colour }),
    };
    const properties = JSON.stringify({ name, ...feature.properties, ...byShape[shape]() });
    return `{"type":"Feature","properties":${properties},"geometry":${geometryOf(feature)}}`;
  },
  between: ',\n',
  tail: '\n]}\n',
};
