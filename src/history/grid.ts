// The cells in which the history keeps where a device was: about a kilometre from south to north.
import { type LatLon, wrapDeg } from '../domain/geodesy.ts';

export const cellsPerDeg = 100;

/** Counted from the South Pole and the antimeridian, so that whole division gives coarser cells. */
export function cellOf({ latitudeDeg, longitudeDeg }: LatLon): [column: number, row: number] {
  const index = (angleDeg: number, halfDeg: number): number =>
    Math.min(Math.floor((angleDeg + halfDeg) * cellsPerDeg + 1e-7), 2 * halfDeg * cellsPerDeg - 1);
  return [index(Math.abs(longitudeDeg) > 180 ? wrapDeg(longitudeDeg) : longitudeDeg, 180), index(latitudeDeg, 90)];
}

export function cornerOf(column: number, row: number): { southDeg: number; westDeg: number } {
  return { southDeg: (row - 90 * cellsPerDeg) / cellsPerDeg, westDeg: (column - 180 * cellsPerDeg) / cellsPerDeg };
}
