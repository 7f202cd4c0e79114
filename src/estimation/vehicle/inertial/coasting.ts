import { lengthOf, moved, noOffset, plus } from '../../../domain/geodesy.ts';
import type { Candidate, Fix, TrackSource } from '../../../domain/records.ts';
import { laggedVelocity, positionResidual } from '../../../navigation/inertial/aiding.ts';
import type { SensedAir } from '../../../navigation/inertial/air.ts';
import { coast } from '../../../navigation/inertial/coast.ts';
import { copyOf, type Filter } from '../../../navigation/inertial/filter.ts';
import { spreadOf, varianceOf } from '../../../navigation/inertial/kalman.ts';
import { mechanize } from '../../../navigation/inertial/propagation.ts';
import { at } from '../../../navigation/inertial/states.ts';
import type { Step } from '../../../navigation/inertial/steps.ts';

export type CoastingCopy = ReturnType<typeof startCopy>;
/** The mean square of each shape's fitted size on this vehicle, in (m/s)^2. */
export type UsualSizes = Record<'sudden' | 'eased' | 'pulled', number>;

/** The fix's velocity less the copy's and the free INS's, north and east; the copy's motion; a shape's share of its size. */
export const columns = { ageS: 0, aided: 1, free: 3, manoeuvred: 5, place: 6, share: 10, count: 11 };
const lifeS = 19;
const poorFeedLeeway = 1.45;
/** From this rate on, attitudes follow a multirotor's sway. */
const swayHz = 3;
/** For a feed without velocity, positions are differenced over about this long. */
const differenceS = 0.5;
/** No fix has ever given an altitude while it is less certain than this. */
const unknownAltitudeM = 1000;

/** The radius that holds 95% of the errors. It would be 1.73 spreads if they were Gaussian; real ones have tails. */
export const radiusOf = (filter: Filter): number => 2.7 * spreadOf(filter, at.position);

/** North, east, altitude (NaN if unknown) and radius, `aheadS` after the filter's last step. */
export function placeOf(filter: Filter, aheadS = 0): number[] {
  const ahead = (axis: number): number => filter.x[at.position + axis] + aheadS * filter.x[at.velocity + axis];
  const known = varianceOf(filter, at.position + 2) < unknownAltitudeM ** 2;
  return [ahead(0), ahead(1), known ? -ahead(2) : Number.NaN, radiusOf(filter)];
}

export function candidateOf(
  { origin }: Filter,
  timeS: number,
  place: ArrayLike<number>,
  source: TrackSource,
): Candidate {
  const { latitudeDeg, longitudeDeg } = moved(origin, place[0], place[1]);
  const altitudeM = Number.isNaN(place[2]) ? null : place[2];
  return { timeS, latitudeDeg, longitudeDeg, altitudeM, uncertaintyM: place[3], source };
}

/** A copy of the filter that gets no more fixes, so that no spoofer can teach it anything. */
export function startCopy(
  filter: Filter,
  timeS: number,
  fix: Fix,
  usual: UsualSizes,
  soundForS: number,
  hovered: boolean,
) {
  const velocityMps = [filter.x[at.velocity], filter.x[at.velocity + 1]];
  const residual = positionResidual(filter, fix);
  // A long hover does not show the heading, and the filter takes noise for news of it.
  const turnRad = hovered ? 6 * Math.sqrt(varianceOf(filter, at.attitude + 2)) : 0;
  return {
    filter: copyOf(filter),
    /** As things were when it was made. */
    first: { timeS, velocityMps, downM: filter.x[at.position + 2], residual, usual: { ...usual }, soundForS, turnRad },
    /** An INS that runs beside it with no aid at all. Its error grows fast but smoothly, whatever the wind does. */
    free: { rotation: filter.rotation.slice(), velocityMps: [...velocityMps], lead: noOffset },
    /** The velocity model has aided it all its life. */
    aided: true,
    /** It has felt accelerations itself, and not only inferred them from attitude. */
    felt: true,
    winged: false,
    resting: false,
    smoothedS: fix.velNorthMps === null ? differenceS : 0,
    /** Widens its limits when the feed lacks a fast IMU, the autopilot's attitude or the fix's velocity. */
    leeway: fix.velNorthMps === null ? poorFeedLeeway : 1,
    /** Widens them when the attitude that carries it comes too seldom to show all of the vehicle's sway. */
    aliasing: 1,
    /** The sum of its changes of velocity, whatever their direction, and the furthest that they have taken it. */
    manoeuvredMps: 0,
    reachMps: 0,
    /** Of the last fix from it, in position and in speed. */
    residual,
    offMps: 0,
    /** One row of `columns` per fix. */
    rows: new Float32Array(columns.count * Math.ceil((1.25 * lifeS) / Math.min(filter.stepS, 0.2))),
    filled: 0,
  };
}

export const isSpent = ({ first, filled, rows }: CoastingCopy, timeS: number): boolean =>
  timeS - first.timeS > lifeS || filled === rows.length;

export function coastCopy(copy: CoastingCopy, step: Step, air: SensedAir | null): void {
  const { filter, free, first } = copy;
  coast(filter, step, air, false);
  const forceMps = step.mode === 'strapdown' ? mechanize(free.rotation, filter, step.increment) : null;
  const [northMps, eastMps] = [filter.x[at.velocity], filter.x[at.velocity + 1]];
  free.velocityMps[0] = forceMps === null ? northMps : free.velocityMps[0] + forceMps[0];
  free.velocityMps[1] = forceMps === null ? eastMps : free.velocityMps[1] + forceMps[1];
  free.lead = plus(
    free.lead,
    { northM: free.velocityMps[0] - northMps, eastM: free.velocityMps[1] - eastMps },
    filter.stepS,
  );
  copy.aided &&= step.mode !== 'strapdown' || (air !== null && air.forwardMps !== null);
  copy.resting = step.mode === 'rest';
  copy.felt &&= forceMps !== null;
  copy.winged ||= step.airspeedMps !== null;
  if (step.attitude === null || step.slowImu) copy.leeway = poorFeedLeeway;
  if (step.mode === 'tilt') copy.aliasing = Math.max(copy.aliasing, (swayHz / step.attitudeHz) ** 1.5);
  copy.manoeuvredMps += lengthOf(filter.accelerationsMps2[0], filter.accelerationsMps2[1]) * filter.stepS;
  copy.reachMps = Math.max(copy.reachMps, lengthOf(northMps - first.velocityMps[0], eastMps - first.velocityMps[1]));
}

/** Notes how the fix differs from what the copy expects. */
export function noteFix(copy: CoastingCopy, timeS: number, fix: Fix): void {
  const { filter, rows, filled: row, residual: before } = copy;
  const last = (column: number): number => (row > 0 ? rows[row - columns.count + column] : 0);
  copy.residual = positionResidual(filter, fix);
  copy.filled += columns.count;
  const { northM, eastM } = plus(copy.residual, before, -1);
  rows[row] = timeS - copy.first.timeS;
  rows[row + columns.manoeuvred] = copy.manoeuvredMps;
  rows.set(placeOf(filter), row + columns.place);
  for (let axis = 0; axis < 2; axis++) {
    const reportedMps = axis === 0 ? fix.velNorthMps : fix.velEastMps;
    const movedM = last(columns.aided + axis) * differenceS + (axis === 0 ? northM : eastM);
    const offMps =
      reportedMps === null
        ? movedM / (differenceS + rows[row] - last(columns.ageS))
        : reportedMps - laggedVelocity(filter, axis);
    rows[row + columns.aided + axis] = offMps;
    rows[row + columns.free + axis] = offMps + filter.x[at.velocity + axis] - copy.free.velocityMps[axis];
  }
  copy.offMps = lengthOf(rows[row + columns.aided], rows[row + columns.aided + 1]);
}

/** Where the copy has been at each fix since `fromS`, but for the last. */
export function trailOf({ filter, first, rows, filled }: CoastingCopy, fromS: number): Candidate[] {
  const trail: Candidate[] = [];
  for (let row = 0; row < filled - columns.count; row += columns.count) {
    // Ages are kept in single precision; rounding gives back the time of the step.
    const timeS = first.timeS + Math.round(rows[row] * 1e4) / 1e4 - 1e-4;
    if (timeS >= fromS) trail.push(candidateOf(filter, timeS, rows.subarray(row + columns.place), 'inertial'));
  }
  return trail;
}
