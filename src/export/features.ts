// Things on a map, whatever the format that they are written in.
import { type LatLon, wrapDeg } from '../domain/geodesy.ts';
import { formatTime } from '../domain/time.ts';
import type { Value } from './text.ts';

export interface Place extends LatLon {
  /** Above mean sea level. */
  altitudeM?: number | null;
  utcMs?: number | null;
}

export interface Feature {
  shape: 'point' | 'track' | 'polygon';
  name: string;
  /** As `#rrggbb`. */
  colour: string;
  /** A polygon's go round anticlockwise, and end with the first. */
  places: Place[];
  /** The period of a polygon. */
  during?: [fromMs: number, toMs: number];
  properties: Record<string, Value>;
}

/** A file is its head, its features with `between` them, and its tail. */
export interface MapFormat {
  mediaType: string;
  head(title: string): string;
  feature(feature: Feature): string;
  between: string;
  tail: string;
}

const batchFeatures = 100;

export const colours = { red: '#d7263d', orange: '#f49d37', green: '#2e933c', grey: '#8d8d8d', blue: '#1f6feb' };

const longitudeOf = ({ longitudeDeg }: LatLon): number =>
  Math.abs(longitudeDeg) > 180 ? wrapDeg(longitudeDeg) : longitudeDeg;

/** To a millimetre, and without an exponent. */
export function degreesOf(place: LatLon): [longitude: string, latitude: string] {
  const text = (angleDeg: number): string =>
    angleDeg !== 0 && Math.abs(angleDeg) < 1e-6 ? angleDeg.toFixed(8) : String(Math.round(angleDeg * 1e8) / 1e8);
  return [text(longitudeOf(place)), text(place.latitudeDeg)];
}

/** GPX allows no longitude of 180, so a cut lies a millimetre short of it. */
const edgeDeg = 179.99999999;

/** Cuts a track at the antimeridian (RFC 7946, 3.1.9), where a map would draw a line round the world. */
export function piecesOf(places: Place[]): Place[][] {
  const pieces: Place[][] = [[]];
  for (const [index, place] of places.entries()) {
    const before = places[index - 1] ?? place;
    const [fromDeg, toDeg] = [longitudeOf(before), longitudeOf(place)];
    if (Math.abs(toDeg - fromDeg) > 180) {
      const side = Math.sign(fromDeg);
      const share = (180 * side - fromDeg) / (toDeg + 360 * side - fromDeg) || 0;
      const between = (from?: number | null, to?: number | null): number | null =>
        from == null || to == null ? null : from + share * (to - from);
      const utcMs = between(before.utcMs, place.utcMs);
      const cut = {
        latitudeDeg: between(before.latitudeDeg, place.latitudeDeg) as number,
        altitudeM: between(before.altitudeM, place.altitudeM),
        utcMs: utcMs && Math.round(utcMs),
      };
      pieces[pieces.length - 1].push({ ...cut, longitudeDeg: side * edgeDeg });
      pieces.push([{ ...cut, longitudeDeg: -side * edgeDeg }]);
    }
    pieces[pieces.length - 1].push(place);
  }
  return pieces;
}

/** Null unless each place has one. */
export function timesOf(places: Place[]): string[] | null {
  const times = places.map(({ utcMs }) => formatTime(utcMs ?? null));
  return times.includes(null) ? null : (times as string[]);
}

/** In batches that become bytes at once, since the text of all would keep the garbage collector busy. */
export function documentOf<Item>(
  format: MapFormat,
  title: string,
  items: Item[],
  featureOf: (item: Item) => Feature,
): Buffer {
  const parts = [Buffer.from(format.head(title))];
  for (let start = 0; start < items.length; start += batchFeatures) {
    const texts = items.slice(start, start + batchFeatures).map((item) => format.feature(featureOf(item)));
    parts.push(Buffer.from((start > 0 ? format.between : '') + texts.join(format.between)));
  }
  return Buffer.concat([...parts, Buffer.from(format.tail)]);
}
