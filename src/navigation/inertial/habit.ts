import { type LatLon, moved, offsetFrom } from '../../domain/geodesy.ts';
import { smoothing } from '../../domain/statistics.ts';
import { type Filter, foldAttitude } from './filter.ts';
import { Row, spreadOf } from './kalman.ts';
import { yawOf } from './rotation.ts';
import { at } from './states.ts';

/**
 * How the vehicle has been moving lately. One that hovers, never slips sideways or keeps to one field tends to go on
 * doing so, which bounds the drift of an outage.
 */
export interface Habit {
  learnedForS: number;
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
const placeMemoryS = 20;
const loiteringMps = 1.7;

const row = new Row();

export function startHabit({ origin }: Filter): Habit {
  return { learnedForS: 0.1, meanMps: [0, 0], variances: [4, 4], centre: origin, roamingM2: 100, leadM: [0, 0] };
}

/** North and east of the unit vector ahead (0) or to the right (1). */
function directionOf({ rotation }: Filter, axis: number): [number, number] {
  const bearingRad = yawOf(rotation) + (axis * Math.PI) / 2;
  return [Math.cos(bearingRad), Math.sin(bearingRad)];
}

export function learnHabit(habit: Habit, filter: Filter, stepS: number): void {
  const { x } = filter;
  habit.learnedForS += stepS;
  const share = smoothing(stepS, Math.min(habit.learnedForS, velocityMemoryS));
  for (let axis = 0; axis < 2; axis++) {
    const [north, east] = directionOf(filter, axis);
    const changeMps = north * x[at.velocity] + east * x[at.velocity + 1] - habit.meanMps[axis];
    habit.meanMps[axis] += share * changeMps;
    habit.variances[axis] += share * (changeMps * changeMps - habit.variances[axis]);
  }
  const slowShare = smoothing(stepS, Math.min(habit.learnedForS, placeMemoryS));
  const { northM, eastM } = offsetFrom(habit.centre, moved(filter.origin, x[at.position], x[at.position + 1]));
  habit.leadM[0] += slowShare * (northM - habit.leadM[0]);
  habit.leadM[1] += slowShare * (eastM - habit.leadM[1]);
  habit.centre = moved(habit.centre, slowShare * northM, slowShare * eastM);
  habit.roamingM2 += slowShare * ((northM * northM + eastM * eastM) / 2 - habit.roamingM2);
}

/** A habit counts once per `lastsS`, and loses its weight as soon as the sensors show that it has been broken. */
function observeLoosely(filter: Filter, residual: number, variance: number, lastsS: number): void {
  const broken = (residual * residual) / (8 * (variance + row.variance(filter)));
  row.observe(filter, residual, (variance * lastsS * (1 + broken * broken)) / filter.stepS);
}

/** The habit has led `reckoner` where `filter`, which knows only the sensors, says that the vehicle cannot be going. */
export function isBroken(reckoner: Filter, filter: Filter): boolean {
  const apart = (north: number): number =>
    Math.hypot(reckoner.x[north] - filter.x[north], reckoner.x[north + 1] - filter.x[north + 1]) /
    spreadOf(filter, north);
  return Math.max(apart(at.position), apart(at.velocity)) > 3;
}

/**
 * Under spoofing, only a vehicle that was loitering and still seems to can be trusted to keep its habit. An autopilot
 * that follows a false velocity keeps the habit in its fixes, and breaks it in truth.
 */
export function outlastsSpoofing({ meanMps }: Habit, { x }: Filter, [falseNorthMps, falseEastMps]: number[]): boolean {
  const trueMps = Math.hypot(x[at.velocity], x[at.velocity + 1]);
  const reportedMps = Math.hypot(x[at.velocity] + falseNorthMps, x[at.velocity + 1] + falseEastMps);
  return Math.hypot(...meanMps) < loiteringMps && trueMps ** 2 - reportedMps ** 2 < loiteringMps ** 2;
}

export function observeHabit(filter: Filter, habit: Habit): void {
  const { x } = filter;
  for (let axis = 0; axis < 2; axis++) {
    const [north, east] = directionOf(filter, axis);
    const variance = habit.variances[axis] + 0.15 ** 2 + (5 / habit.learnedForS) ** 2;
    const meanMps = habit.meanMps[axis];
    // A mean that is small beside the spread is chance.
    const expectedMps = meanMps ** 3 / (meanMps ** 2 + variance / 4);
    row
      .of(at.velocity, north)
      .plus(at.velocity + 1, east)
      .plus(at.attitude + 2, north * x[at.velocity + 1] - east * x[at.velocity]);
    observeLoosely(filter, expectedMps - north * x[at.velocity] - east * x[at.velocity + 1], variance, 2);
  }
  const { northM, eastM } = offsetFrom(filter.origin, habit.centre);
  // It takes about a minute to show that a vehicle keeps to one place.
  const unprovenM = 5 * (60 / habit.learnedForS) ** 2;
  const varianceM2 = habit.roamingM2 + (1.5 * Math.hypot(...habit.leadM)) ** 2 + 2 ** 2 + unprovenM ** 2;
  for (let axis = 0; axis < 2; axis++) {
    row.of(at.position + axis, 1);
    observeLoosely(filter, (axis === 0 ? northM : eastM) - x[at.position + axis], varianceM2, 6);
  }
  foldAttitude(filter);
}
