import { type LatLon, moved, offsetFrom } from '../../../domain/geodesy.ts';
import { type Candidate, newCandidate } from '../../../domain/records.ts';
import { lengthOf } from '../observations.ts';
import type { Velocity } from './regression.ts';

/** The corrected track: the prediction carried on from the last trusted fix. */
export interface Coast extends LatLon, Velocity {
  altitudeM: number | null;
  /** On the frame's timeline, as are all times here. */
  startS: number;
  timeS: number;
  /** How long the velocity had been steady, which is about how long it may be expected to last. */
  steadyS: number;
  /** The speed on the way to a waypoint; 0 if the vehicle was not flying to one. */
  cruiseMps: number;
  uncertaintyM: number;
}

/** Bounds the points of one frame, whatever gap lies before it. */
const maxPoints = 500;
const unforeseenMps2 = 3;
/** A vehicle that hovers may set off at this speed. */
const setOffMps = 4;

/** Within 20 degrees, and fast enough to have a course. */
export function headsFor(at: LatLon, { northMps, eastMps }: Velocity, waypoint: LatLon | null): boolean {
  const speedMps = lengthOf(northMps, eastMps);
  if (waypoint === null || speedMps < 1) return false;
  const { northM, eastM } = offsetFrom(at, waypoint);
  return northM * northMps + eastM * eastMps > 0.94 * speedMps * lengthOf(northM, eastM);
}

function advance(coast: Coast, timeS: number, waypoint: LatLon | null): void {
  const stepS = timeS - coast.timeS;
  const ageS = timeS - coast.startS;
  let speedMps = coast.cruiseMps;
  if (speedMps > 0 && waypoint !== null) {
    const { northM, eastM } = offsetFrom(coast, waypoint);
    const share = Math.min(1, (speedMps * stepS) / (lengthOf(northM, eastM) || 1));
    Object.assign(coast, moved(coast, share * northM, share * eastM));
  } else {
    const goneS = coast.steadyS * Math.exp(-ageS / coast.steadyS) * Math.expm1(stepS / coast.steadyS);
    if (Number.isFinite(goneS)) Object.assign(coast, moved(coast, goneS * coast.northMps, goneS * coast.eastMps));
    speedMps = lengthOf(coast.northMps, coast.eastMps);
  }
  const spreadMps = coast.cruiseMps > 0 ? setOffMps / 2 + speedMps / 2 : setOffMps + speedMps;
  coast.uncertaintyM += stepS * Math.min(unforeseenMps2 * ageS, spreadMps);
  coast.timeS = timeS;
}

/** Moves the prediction up to `untilS`, and gives its points on the way, `intervalS` apart. */
export function coastTo(coast: Coast, untilS: number, intervalS: number, waypoint: LatLon | null): Candidate[] {
  const count = Math.min(Math.max(1, Math.round((untilS - coast.timeS) / intervalS)), maxPoints);
  const stepS = (untilS - coast.timeS) / count;
  return Array.from({ length: count }, (_, index) => {
    advance(coast, untilS - (count - 1 - index) * stepS, waypoint);
    return newCandidate({ ...coast, source: 'lr' });
  });
}
