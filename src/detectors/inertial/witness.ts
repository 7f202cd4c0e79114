import type { Offset } from '../../domain/geodesy.ts';
import type { Candidate, Fix } from '../../domain/records.ts';
import { laggedVelocity, positionResidual } from '../../navigation/inertial/aiding.ts';
import type { SensedAir } from '../../navigation/inertial/air.ts';
import { coast } from '../../navigation/inertial/coast.ts';
import { copyOf, type Filter } from '../../navigation/inertial/filter.ts';
import { mechanize } from '../../navigation/inertial/propagation.ts';
import type { Rotation } from '../../navigation/inertial/rotation.ts';
import { at } from '../../navigation/inertial/states.ts';
import type { Step } from '../../navigation/inertial/steps.ts';
import { candidateOf, placeOf } from './candidates.ts';

/** The mean square of each shape's fitted size on this vehicle, in (m/s)^2. */
export type UsualSizes = Record<'sudden' | 'eased' | 'pulled', number>;

/** A copy of the filter that gets no fix after its birth, so that no spoofer can teach it anything. */
export interface Witness {
  filter: Filter;
  bornS: number;
  /** The velocity model has aided it all its life. */
  aided: boolean;
  /** It has felt accelerations itself, and not only inferred them from attitude. */
  felt: boolean;
  winged: boolean;
  /** Widens its limits when the feed lacks a fast IMU, the autopilot's attitude or the fix's velocity. */
  leeway: number;
  /** As they were at its birth. */
  usual: UsualSizes;
  /** The sum of its changes of velocity, whatever their direction. */
  manoeuvredMps: number;
  /** Its velocity at its birth, and the furthest that it has been from that. */
  firstVelocityMps: number[];
  reachMps: number;
  firstDownM: number;
  /** An INS that runs beside it with no aid at all. Its error grows fast but smoothly, whatever the wind does. */
  freeRotation: Rotation;
  freeVelocityMps: number[];
  /** How far it has run from the filter. */
  freeLead: Offset;
  /** The fix's distance from it at its birth, which is no news, and at the last fix. */
  firstResidual: Offset;
  residual: Offset;
  /** Rows of `residualColumns`, one per fix. */
  residuals: Float32Array;
  fixes: number;
  /** Rows of age and place, one per step. */
  trail: Float32Array;
  steps: number;
}

/** Age, then the fix's velocity minus that of the filter and of the free INS, north and east, then `manoeuvredMps`. */
export const residualColumns = { ageS: 0, aided: 1, free: 3, manoeuvred: 5, count: 6 } as const;
const trailColumns = 5;
const witnessLifeS = 19;
const poorFeedLeeway = 1.45;
/** For a feed without velocity, positions are differenced over about this long. */
const differenceS = 0.5;

export function newWitness(filter: Filter, timeS: number, fix: Fix, usual: UsualSizes): Witness {
  const rows = Math.ceil((1.25 * witnessLifeS) / Math.min(filter.stepS, 0.2));
  const residual = positionResidual(filter, fix);
  const velocityMps = [filter.x[at.velocity], filter.x[at.velocity + 1]];
  return {
    filter: copyOf(filter),
    bornS: timeS,
    aided: true,
    felt: true,
    winged: false,
    leeway: fix.velNorthMps === null ? poorFeedLeeway : 1,
    usual,
    manoeuvredMps: 0,
    firstVelocityMps: [...velocityMps],
    reachMps: 0,
    firstDownM: filter.x[at.position + 2],
    freeRotation: filter.rotation.slice(),
    freeVelocityMps: velocityMps,
    freeLead: { northM: 0, eastM: 0 },
    firstResidual: residual,
    residual,
    residuals: new Float32Array(rows * residualColumns.count),
    fixes: 0,
    trail: new Float32Array(rows * trailColumns),
    steps: 0,
  };
}

export function isSpent({ bornS, steps, trail }: Witness, timeS: number): boolean {
  return timeS - bornS > witnessLifeS || (steps + 1) * trailColumns > trail.length;
}

export function coastWitness(witness: Witness, step: Step, air: SensedAir | null): void {
  const { filter, freeVelocityMps } = witness;
  coast(filter, step, air, false);
  const forceMps = step.mode === 'strapdown' ? mechanize(witness.freeRotation, filter, step.increment) : null;
  for (let axis = 0; axis < 2; axis++) {
    freeVelocityMps[axis] = forceMps === null ? filter.x[at.velocity + axis] : freeVelocityMps[axis] + forceMps[axis];
  }
  witness.freeLead.northM += (freeVelocityMps[0] - filter.x[at.velocity]) * filter.stepS;
  witness.freeLead.eastM += (freeVelocityMps[1] - filter.x[at.velocity + 1]) * filter.stepS;
  witness.felt &&= forceMps !== null;
  if (step.attitude === null || step.slowImu) witness.leeway = poorFeedLeeway;
  witness.winged ||= step.airspeedMps !== null;
  witness.manoeuvredMps +=
    Math.sqrt(filter.accelerationsMps2[0] ** 2 + filter.accelerationsMps2[1] ** 2) * filter.stepS;
  const [northMps, eastMps] = witness.firstVelocityMps;
  witness.reachMps = Math.max(
    witness.reachMps,
    Math.sqrt((filter.x[at.velocity] - northMps) ** 2 + (filter.x[at.velocity + 1] - eastMps) ** 2),
  );
  witness.aided &&= step.mode === 'tilt' || (air !== null && air.forwardMps !== null);
  witness.trail.set([step.timeS - witness.bornS, ...placeOf(filter)], trailColumns * witness.steps++);
}

/** Notes how the fix differs from what the witness expects. */
export function confront(witness: Witness, timeS: number, fix: Fix): void {
  const { filter, residuals } = witness;
  const row = residualColumns.count * witness.fixes++;
  const lastRow = row - residualColumns.count;
  const before = witness.residual;
  const residual = positionResidual(filter, fix);
  const ageS = timeS - witness.bornS;
  const sinceS = ageS - (row > 0 ? residuals[lastRow] : 0);
  witness.residual = residual;
  residuals[row] = ageS;
  residuals[row + residualColumns.manoeuvred] = witness.manoeuvredMps;
  for (let axis = 0; axis < 2; axis++) {
    const reportedMps = axis === 0 ? fix.velNorthMps : fix.velEastMps;
    const movedM = axis === 0 ? residual.northM - before.northM : residual.eastM - before.eastM;
    const lastMps = row > 0 ? residuals[lastRow + residualColumns.aided + axis] : 0;
    const offMps =
      reportedMps === null
        ? (lastMps * differenceS + movedM) / (differenceS + sinceS)
        : reportedMps - laggedVelocity(filter, axis);
    residuals[row + residualColumns.aided + axis] = offMps;
    residuals[row + residualColumns.free + axis] =
      offMps + filter.x[at.velocity + axis] - witness.freeVelocityMps[axis];
  }
}

/** Where the witness has been since `fromS`. */
export function trailOf({ filter, bornS, trail, steps }: Witness, fromS: number, fixErrorM: number): Candidate[] {
  const candidates: Candidate[] = [];
  for (let row = 0; row < steps * trailColumns; row += trailColumns) {
    // Ages are kept in single precision; rounding gives back the time of the step.
    const timeS = bornS + Math.round(trail[row] * 1e4) / 1e4 - 1e-4;
    if (timeS >= fromS) candidates.push(candidateOf(filter, timeS, trail.subarray(row + 1), fixErrorM, 'inertial'));
  }
  return candidates;
}
