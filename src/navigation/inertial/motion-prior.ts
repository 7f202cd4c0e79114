import { type LatLon, moved, type Offset, offsetFrom } from '../../domain/geodesy.ts';
import { smoothing } from '../../domain/statistics.ts';
import { copyOf, type Filter, foldAttitude } from './filter.ts';
import { row, spreadOf } from './kalman.ts';
import { yawOf } from './rotation.ts';
import { at } from './states.ts';

/**
 * How the vehicle has been moving lately. One that hovers, never slips sideways or keeps to one field tends to go on
 * doing so, which bounds the drift of an outage.
 */
export interface MotionPrior {
  learnedForS: number;
  /** The sensors have contradicted it since the last fix. */
  broken: boolean;
  /** Over the ground, ahead and to the right of the heading. */
  meanMps: number[];
  variances: number[];
  centre: LatLon;
  /** Of the distance from the centre along either axis. */
  roamingM2: number;
  /** How far north and east of the centre it keeps. A vehicle that is going somewhere leaves the centre behind. */
  leadM: number[];
}

const velocityMemoryS = 60;
const placeMemoryS = 60;
const hoverS = 20;
const loiteringMps = 1.7;
/** The prior makes the usual error smaller, but not the worst. */
const brokenFactor = 1.37;
/** A usual speed and heading are themselves off by up to this share. */
const errorPerDistance = 0.13;

export function startPrior({ origin }: Filter): MotionPrior {
  return {
    learnedForS: 0.1,
    broken: false,
    meanMps: [0, 0],
    variances: [4, 4],
    centre: origin,
    roamingM2: 100,
    leadM: [0, 0],
  };
}

/** North and east of the unit vector ahead (0) or to the right (1). */
function directionOf({ rotation }: Filter, axis: number): [number, number] {
  const bearingRad = yawOf(rotation) + (axis * Math.PI) / 2;
  return [Math.cos(bearingRad), Math.sin(bearingRad)];
}

export function learnPrior(prior: MotionPrior, filter: Filter, stepS: number): void {
  const { x } = filter;
  prior.learnedForS += stepS;
  prior.broken = false;
  const share = smoothing(stepS, Math.min(prior.learnedForS, velocityMemoryS));
  for (let axis = 0; axis < 2; axis++) {
    const [north, east] = directionOf(filter, axis);
    const changeMps = north * x[at.velocity] + east * x[at.velocity + 1] - prior.meanMps[axis];
    prior.meanMps[axis] += share * changeMps;
    prior.variances[axis] += share * (changeMps * changeMps - prior.variances[axis]);
  }
  const slowShare = smoothing(stepS, Math.min(prior.learnedForS, placeMemoryS));
  const { northM, eastM } = offsetFrom(prior.centre, moved(filter.origin, x[at.position], x[at.position + 1]));
  prior.leadM[0] += slowShare * (northM - prior.leadM[0]);
  prior.leadM[1] += slowShare * (eastM - prior.leadM[1]);
  prior.centre = moved(prior.centre, slowShare * northM, slowShare * eastM);
  prior.roamingM2 += slowShare * ((northM * northM + eastM * eastM) / 2 - prior.roamingM2);
}

/** For so long, and at so even a velocity, that nothing has shown the filter its heading. */
export function hasHovered({ variances }: MotionPrior, { windKnownForS }: Filter): boolean {
  return windKnownForS > hoverS && variances[0] + variances[1] < 1;
}

/** A prior counts once per `lastsS`, and loses its weight as soon as the sensors show that it has been broken. */
function observeLoosely(filter: Filter, residual: number, variance: number, lastsS: number): void {
  const broken = (residual * residual) / (8 * (variance + row.variance(filter)));
  row.observe(filter, residual, (variance * lastsS * (1 + broken * broken)) / filter.stepS);
}

/** The prior has led `reckoner` where `filter`, which knows only the sensors, says that the vehicle cannot be going. */
function isBroken(reckoner: Filter, filter: Filter): boolean {
  const apart = (north: number): number =>
    Math.hypot(reckoner.x[north] - filter.x[north], reckoner.x[north + 1] - filter.x[north + 1]) /
    spreadOf(filter, north);
  return Math.max(apart(at.position), apart(at.velocity)) > 3;
}

/**
 * Under spoofing, only a vehicle that was loitering and still seems to can be trusted to go on as before. An autopilot
 * that follows a false velocity goes on as before in its fixes, and not in truth.
 */
function outlastsSpoofing({ meanMps }: MotionPrior, { x }: Filter, falsePace: Offset): boolean {
  const trueMps = Math.hypot(x[at.velocity], x[at.velocity + 1]);
  const reportedMps = Math.hypot(x[at.velocity] + falsePace.northM, x[at.velocity + 1] + falsePace.eastM);
  return Math.hypot(...meanMps) < loiteringMps && trueMps ** 2 - reportedMps ** 2 < loiteringMps ** 2;
}

function observePrior(filter: Filter, prior: MotionPrior): void {
  const { x } = filter;
  for (let axis = 0; axis < 2; axis++) {
    const [north, east] = directionOf(filter, axis);
    const variance = prior.variances[axis] + 0.15 ** 2 + (5 / prior.learnedForS) ** 2;
    const meanMps = prior.meanMps[axis];
    // A mean that is small beside the spread is chance.
    const expectedMps = meanMps ** 3 / (meanMps ** 2 + variance / 4);
    row
      .of(at.velocity, north)
      .plus(at.velocity + 1, east)
      .plus(at.attitude + 2, north * x[at.velocity + 1] - east * x[at.velocity]);
    observeLoosely(filter, expectedMps - north * x[at.velocity] - east * x[at.velocity + 1], variance, 2);
  }
  const { northM, eastM } = offsetFrom(filter.origin, prior.centre);
  // It takes about a minute to show that a vehicle keeps to one place.
  const unprovenM = 5 * (60 / prior.learnedForS) ** 2;
  const varianceM2 = prior.roamingM2 + (1.5 * Math.hypot(...prior.leadM)) ** 2 + 2 ** 2 + unprovenM ** 2;
  for (let axis = 0; axis < 2; axis++) {
    row.of(at.position + axis, 1);
    observeLoosely(filter, (axis === 0 ? northM : eastM) - x[at.position + axis], varianceM2, 6);
  }
  foldAttitude(filter);
}

/** Gives the copy of a filter without GNSS that also leans on the prior, for as long as that holds. */
export function reckon(prior: MotionPrior, reckoner: Filter | null, filter: Filter, falsePace?: Offset): Filter | null {
  if (reckoner !== null) observePrior(reckoner, prior);
  prior.broken ||= reckoner !== null && isBroken(reckoner, filter);
  prior.broken ||= falsePace !== undefined && !outlastsSpoofing(prior, filter, falsePace);
  return prior.broken ? null : (reckoner ?? copyOf(filter));
}

/** Widens the radius of a filter that has leaned on the prior for `forS`. */
export function radiusUnderPrior({ meanMps }: MotionPrior, radiusM: number, forS: number): number {
  return Math.hypot(brokenFactor * radiusM, errorPerDistance * Math.hypot(...meanMps) * forS);
}
