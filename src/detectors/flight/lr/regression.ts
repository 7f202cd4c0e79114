import type { LatLon, Offset } from '../../../domain/geodesy.ts';

/** A fix, and where it lies in metres along the track's own map. */
export interface TrackedPoint extends LatLon, Offset {
  timeS: number;
  altitudeM: number | null;
}

export interface Velocity {
  northMps: number;
  eastMps: number;
}

/** Least squares of position on time, per axis, over the points from `first` to `last`. */
export function fitVelocity(points: readonly TrackedPoint[], first: number, last: number): Velocity {
  let meanS = 0;
  for (let index = first; index <= last; index++)
    meanS += (points[index].timeS - points[last].timeS) / (last - first + 1);
  let north = 0;
  let east = 0;
  let squares = 0;
  for (let index = first; index <= last; index++) {
    const { timeS, northM, eastM } = points[index];
    const fromMeanS = timeS - points[last].timeS - meanS;
    north += fromMeanS * northM;
    east += fromMeanS * eastM;
    squares += fromMeanS * fromMeanS;
  }
  return squares > 0 ? { northMps: north / squares, eastMps: east / squares } : { northMps: 0, eastMps: 0 };
}
