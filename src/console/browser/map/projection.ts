import { metresPerDegree, radPerDeg } from '../../../domain/geodesy.ts';
import { clamp } from '../../../domain/statistics.ts';

/** Mercator, in degrees of longitude: east and south are positive. */
export type Point = [x: number, y: number];

export interface Camera {
  centre: Point;
  pxPerDeg: number;
}

export interface Viewport extends Camera {
  width: number;
  height: number;
}

export interface Outline {
  points: Point[];
  least: Point;
  most: Point;
}

const maxLatitudeDeg = 85;
const [leastPxPerDeg, mostPxPerDeg] = [0.5, 400_000];
/** Clear of the buttons and the scale. */
const marginPx = 56;

export function project(latitudeDeg: number, longitudeDeg: number): Point {
  return [
    longitudeDeg,
    -Math.asinh(Math.tan(clamp(latitudeDeg, -maxLatitudeDeg, maxLatitudeDeg) * radPerDeg)) / radPerDeg,
  ];
}

export function latitudeOf([, y]: Point): number {
  return -Math.atan(Math.sinh(y * radPerDeg)) / radPerDeg;
}

export function degPerMetre(point: Point): number {
  return 1 / metresPerDegree(latitudeOf(point)).eastM;
}

export function outlineOf(points: Point[]): Outline {
  const corner = (pick: (one: number, other: number) => number): Point =>
    points.reduce((best, [x, y]) => [pick(best[0], x), pick(best[1], y)], points[0] ?? [0, 0]);
  return { points, least: corner(Math.min), most: corner(Math.max) };
}

export function onScreen({ centre, pxPerDeg, width, height }: Viewport, [x, y]: Point): Point {
  return [width / 2 + (x - centre[0]) * pxPerDeg, height / 2 + (y - centre[1]) * pxPerDeg];
}

export function onMap({ centre, pxPerDeg, width, height }: Viewport, [x, y]: Point): Point {
  return [centre[0] + (x - width / 2) / pxPerDeg, centre[1] + (y - height / 2) / pxPerDeg];
}

/** Zooms by `factor`, so that what was at the pixel `from` comes to lie at `to`. */
export function moved(view: Viewport, from: Point, to: Point, factor: number): Camera {
  const pxPerDeg = clamp(view.pxPerDeg * factor, leastPxPerDeg, mostPxPerDeg);
  const [x, y] = onMap(view, from);
  return { centre: [x - (to[0] - view.width / 2) / pxPerDeg, y - (to[1] - view.height / 2) / pxPerDeg], pxPerDeg };
}

export function fitted(points: Point[], width: number, height: number): Camera {
  if (points.length === 0) return { centre: [0, -20], pxPerDeg: Math.max(leastPxPerDeg, width / 360) };
  const { least, most } = outlineOf(points);
  // A lone site is shown with the country around it.
  const spanDeg = (axis: number): number => (points.length === 1 ? 5 : Math.max(0.005, most[axis] - least[axis]));
  const fit = Math.min((width - 2 * marginPx) / spanDeg(0), (height - 2 * marginPx) / spanDeg(1));
  // Whole steps keep the ground still while vehicles move.
  const pxPerDeg = 2 ** (Math.floor(4 * Math.log2(Math.max(leastPxPerDeg, fit))) / 4);
  const middle = (axis: number): number => (20 * Math.round(((least[axis] + most[axis]) * pxPerDeg) / 40)) / pxPerDeg;
  return { centre: [middle(0), middle(1)], pxPerDeg };
}
