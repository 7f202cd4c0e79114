import type { Offset } from '../../domain/geodesy.ts';
import { clamp } from '../../domain/statistics.ts';
import type { Body, Demand } from './airframes.ts';
import type { FixError } from './attacks.ts';

/** From the starting point. */
export interface Waypoint extends Offset {
  /** Above the ground; the flight's height unless given. */
  heightM?: number;
  /** A multirotor's speed on the way here; the flight's speed unless given. */
  speedMps?: number;
  /** How long a multirotor hovers here. */
  holdS?: number;
}

export interface Plan {
  waypoints: readonly Waypoint[];
  heightM: number;
  speedMps: number;
  hovers: boolean;
  /** Starts over after the last waypoint. */
  loop: boolean;
}

const brakingMps2 = 1;

/** Flies the plan by what it believes: the truth plus an error that follows its position source, as a filter would. */
export class Autopilot {
  readonly demand: Demand;
  /** It believes that it has reached the last waypoint. */
  arrived = false;
  readonly #plan: Plan;
  readonly #error: FixError = { northM: 0, eastM: 0, northMps: 0, eastMps: 0 };
  #from: Offset = { northM: 0, eastM: 0 };
  #leg = 0;
  #heldS = 0;

  constructor(plan: Plan, courseRad: number) {
    this.#plan = plan;
    this.demand = { velocityChangeMps: [0, 0, 0], courseRad, believedCourseRad: courseRad };
  }

  get waypoint(): Waypoint {
    return this.#plan.waypoints[this.#leg];
  }

  /** Takes the error of a new position, and of its velocity where it has one. */
  believe(measured: Offset & Partial<FixError>, intervalS: number): void {
    const error = this.#error;
    const share = Math.min(intervalS, 0.5);
    const northM = measured.northM - error.northM;
    const eastM = measured.eastM - error.eastM;
    error.northM += share * northM;
    error.eastM += share * eastM;
    // A jump of the position resets a real filter; it does not become speed.
    error.northMps +=
      share * (measured.northMps === undefined ? 0.3 * clamp(northM, -2, 2) : measured.northMps - error.northMps);
    error.eastMps +=
      share * (measured.eastMps === undefined ? 0.3 * clamp(eastM, -2, 2) : measured.eastMps - error.eastMps);
  }

  steer({ positionM, velocityMps }: Body, stepS: number): void {
    const { demand, waypoint } = this;
    const { hovers, heightM } = this.#plan;
    const error = this.#error;
    error.northM += error.northMps * stepS;
    error.eastM += error.eastMps * stepS;
    const northMps = velocityMps[0] + error.northMps;
    const eastMps = velocityMps[1] + error.eastMps;
    const toNorthM = waypoint.northM - positionM[0] - error.northM;
    const toEastM = waypoint.eastM - positionM[1] - error.eastM;
    const legRad = Math.atan2(waypoint.eastM - this.#from.eastM, waypoint.northM - this.#from.northM);
    const cosLeg = Math.cos(legRad);
    const sinLeg = Math.sin(legRad);
    const aheadM = toNorthM * cosLeg + toEastM * sinLeg;
    const asideM = toEastM * cosLeg - toNorthM * sinLeg;
    const climbM = (waypoint.heightM ?? heightM) + positionM[2];
    demand.velocityChangeMps[2] = -clamp(0.7 * climbM, -1.5, 2.5) - velocityMps[2];

    const last = !this.#plan.loop && this.#leg === this.#plan.waypoints.length - 1;
    if (!hovers) {
      demand.courseRad =
        aheadM > 0 ? legRad + Math.atan(asideM / (3 * this.#plan.speedMps)) : Math.atan2(toEastM, toNorthM);
      demand.believedCourseRad = Math.atan2(eastMps, northMps);
      if (aheadM < (last ? 0 : 2 * this.#plan.speedMps)) this.#advance(last);
      return;
    }
    const stops = last || waypoint.holdS !== undefined;
    const cruiseMps = -positionM[2] < 3 ? 0 : (waypoint.speedMps ?? this.#plan.speedMps);
    const stoppingMps = Math.min(0.6 * Math.abs(aheadM), Math.sqrt(2 * brakingMps2 * Math.abs(aheadM)));
    const aheadMps = Math.sign(aheadM) * Math.min(cruiseMps, stops ? stoppingMps : cruiseMps);
    const asideMps = clamp(0.6 * asideM, -5, 5);
    demand.velocityChangeMps[0] = aheadMps * cosLeg - asideMps * sinLeg - northMps;
    demand.velocityChangeMps[1] = aheadMps * sinLeg + asideMps * cosLeg - eastMps;
    if (aheadM > 10) demand.courseRad = legRad;
    if (this.#heldS > 0 || (stops ? Math.hypot(aheadM, asideM) < 2 : aheadM < 1.5 * cruiseMps)) this.#heldS += stepS;
    if (this.#heldS > (waypoint.holdS ?? 0)) this.#advance(last);
  }

  #advance(last: boolean): void {
    this.arrived = last;
    if (last) return;
    this.#from = this.waypoint;
    this.#leg = (this.#leg + 1) % this.#plan.waypoints.length;
    this.#heldS = 0;
  }
}
