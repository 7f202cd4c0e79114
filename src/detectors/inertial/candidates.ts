import { moved } from '../../domain/geodesy.ts';
import type { Candidate, TrackSource } from '../../domain/records.ts';
import type { Filter } from '../../navigation/inertial/filter.ts';
import { spreadOf, varianceOf } from '../../navigation/inertial/kalman.ts';
import { at } from '../../navigation/inertial/states.ts';

/** No fix has ever given an altitude while it is less certain than this. */
const unknownAltitudeM = 1000;

/** The radius that holds 95% of the errors. It would be 1.73 spreads if they were Gaussian; real ones have tails. */
export function radiusOf(filter: Filter): number {
  return 2.7 * spreadOf(filter, at.position);
}

/** North, east, altitude (NaN if unknown) and radius, `aheadS` after the filter's last step. */
export function placeOf(filter: Filter, aheadS = 0): number[] {
  const { x } = filter;
  return [
    x[at.position] + aheadS * x[at.velocity],
    x[at.position + 1] + aheadS * x[at.velocity + 1],
    varianceOf(filter, at.position + 2) < unknownAltitudeM ** 2 ? -x[at.position + 2] : Number.NaN,
    radiusOf(filter),
  ];
}

/** The filter cannot see the slow error of the fixes that it followed, so `fixErrorM` is added to its own. */
export function candidateOf(
  { origin }: Filter,
  timeS: number,
  place: ArrayLike<number>,
  fixErrorM: number,
  source: TrackSource,
): Candidate {
  const { latitudeDeg, longitudeDeg } = moved(origin, place[0], place[1]);
  const altitudeM = Number.isNaN(place[2]) ? null : place[2];
  return {
    timeS,
    latitudeDeg,
    longitudeDeg,
    altitudeM,
    uncertaintyM: Math.sqrt(place[3] ** 2 + fixErrorM ** 2),
    source,
  };
}
