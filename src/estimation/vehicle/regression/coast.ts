import { type LatLon, lengthOf, moved, type Offset, offsetFrom, sizeOf } from '../../../domain/geodesy.ts';
import { type Candidate, newCandidate } from '../../../domain/records.ts';
import type { TrackedPoint } from './fit.ts';

/** The corrected track: the prediction carried on from the last trusted fix. */
export interface Coast extends Candidate {
  pace: Offset;
  /** On the frame's timeline, as are all times here. */
  startS: number;
  /** How long the velocity had been steady, which is about how long it may be expected to last. */
  steadyS: number;
  /** The speed on the way to a waypoint; 0 if the vehicle was not flying to one. */
  cruiseMps: number;
}

/** Bounds the points of one frame, whatever gap lies before it. */
const maxPoints = 500;
const unforeseenMps2 = 3;
/** A vehicle that hovers may set off at this speed. */
const setOffMps = 4;

/** Within 20 degrees, and fast enough to have a course. */
export function headsFor(at: LatLon, pace: Offset, waypoint: LatLon | null): boolean {
  if (waypoint === null || sizeOf(pace) < 1) return false;
  const { northM, eastM } = offsetFrom(at, waypoint);
  return northM * pace.northM + eastM * pace.eastM > 0.94 * sizeOf(pace) * lengthOf(northM, eastM);
}

export function startCoast(
  { fix }: TrackedPoint,
  pace: Offset,
  startS: number,
  keptS: number,
  waypoint: LatLon | null,
): Coast {
  const place = newCandidate({ ...fix, timeS: startS, uncertaintyM: 4, source: 'lr' });
  const cruiseMps = headsFor(fix, pace, waypoint) ? sizeOf(pace) : 0;
  return { pace, startS, steadyS: Math.max(4, 2 * keptS), cruiseMps, ...place };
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
    if (Number.isFinite(goneS)) Object.assign(coast, moved(coast, goneS * coast.pace.northM, goneS * coast.pace.eastM));
    speedMps = sizeOf(coast.pace);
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
    return newCandidate(coast);
  });
}
