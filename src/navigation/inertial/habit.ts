import { type LatLon, moved, offsetFrom } from '../../domain/geodesy.ts';
import { smoothing } from '../../domain/statistics.ts';
import { type Filter, foldAttitude } from './filter.ts';
import { Row } from './kalman.ts';
import { yawOf } from './rotation.ts';
import { at } from './states.ts';
import { T } from './tune.ts';

/**
 * How the vehicle has been moving lately. One that hovers, never slips sideways or keeps to one field tends to go on
 * doing so, which bounds the drift of an outage. It is no guide under spoofing, which steers the vehicle.
 */
export interface Habit {
  learnedForS: number;
  /** Over the ground, ahead and to the right of the heading. */
  meanMps: number[];
  variances: number[];
  centre: LatLon;
  /** Of the distance from the centre along either axis. */
  roamingM2: number;
}

const row = new Row();

export function startHabit({ origin }: Filter): Habit {
  return { learnedForS: 0, meanMps: [0, 0], variances: [4, 4], centre: origin, roamingM2: 100 };
}

/** North and east of the unit vector ahead (0) or to the right (1). */
function directionOf({ rotation }: Filter, axis: number): [number, number] {
  const bearingRad = yawOf(rotation) + (axis * Math.PI) / 2;
  return [Math.cos(bearingRad), Math.sin(bearingRad)];
}

export function learnHabit(habit: Habit, filter: Filter, stepS: number): void {
  const { x } = filter;
  habit.learnedForS += stepS;
  const share = smoothing(stepS, Math.min(habit.learnedForS, T.ht));
  for (let axis = 0; axis < 2; axis++) {
    const [north, east] = directionOf(filter, axis);
    const changeMps = north * x[at.velocity] + east * x[at.velocity + 1] - habit.meanMps[axis];
    habit.meanMps[axis] += share * changeMps;
    habit.variances[axis] += share * (changeMps * changeMps - habit.variances[axis]);
  }
  const slowShare = smoothing(stepS, Math.min(habit.learnedForS, T.pt));
  const { northM, eastM } = offsetFrom(habit.centre, moved(filter.origin, x[at.position], x[at.position + 1]));
  habit.centre = moved(habit.centre, slowShare * northM, slowShare * eastM);
  habit.roamingM2 += slowShare * ((northM * northM + eastM * eastM) / 2 - habit.roamingM2);
}

/** A habit counts once per `memoryS`, and loses its weight as soon as the sensors show that it has been broken. */
function observeLoosely(filter: Filter, residual: number, variance: number, memoryS: number): void {
  const broken = (residual * residual) / (T.hg * (variance + T.hp * row.variance(filter)));
  row.observe(filter, residual, (variance * memoryS * (1 + broken * broken)) / filter.stepS);
}

export function observeHabit(filter: Filter, habit: Habit): void {
  const { x } = filter;
  for (let axis = 0; axis < 2; axis++) {
    const [north, east] = directionOf(filter, axis);
    const variance = habit.variances[axis] + T.hf ** 2;
    const meanMps = habit.meanMps[axis];
    // A mean that is small beside the spread is chance.
    const expectedMps = meanMps ** 3 / (meanMps ** 2 + T.hz * variance);
    row
      .of(at.velocity, north)
      .plus(at.velocity + 1, east)
      .plus(at.attitude + 2, north * x[at.velocity + 1] - east * x[at.velocity]);
    observeLoosely(filter, expectedMps - north * x[at.velocity] - east * x[at.velocity + 1], variance, T.hr);
  }
  const { northM, eastM } = offsetFrom(filter.origin, habit.centre);
  for (let axis = 0; axis < 2; axis++) {
    row.of(at.position + axis, 1);
    observeLoosely(filter, (axis === 0 ? northM : eastM) - x[at.position + axis], habit.roamingM2 + T.pf ** 2, T.pr);
  }
  foldAttitude(filter);
}
