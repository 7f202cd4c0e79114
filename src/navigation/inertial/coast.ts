import { radPerDeg } from '../../domain/geodesy.ts';
import type { Fix } from '../../domain/records.ts';
import { magneticHeading, observeBarometer, observeHeading } from './aiding.ts';
import { learnGusts, observeAir, type SensedAir } from './air.ts';
import { type Filter, foldAttitude, forgetWind, newFilter } from './filter.ts';
import { forget, hold, release } from './kalman.ts';
import { propagate, propagateAtRest, propagateBlind, propagateByTilt } from './propagation.ts';
import { setEuler, yawOf } from './rotation.ts';
import { at } from './states.ts';
import type { Step } from './steps.ts';

/** Above this speed, a vehicle with no compass is taken to point where it goes. */
const headedMps = 3;

/** The autopilot's yaw comes first: it is from the same magnetometer, but calibrated and turned to true north. */
function headingOf({ rotation }: Filter, { attitude, magUt }: Step): number | null {
  if (attitude !== null && attitude.yawDeg !== null) return attitude.yawDeg * radPerDeg;
  return magUt === null ? null : magneticHeading(rotation, magUt);
}

/** Takes the attitude from the autopilot, or else from gravity and the compass. False when nothing gives the heading. */
function align(filter: Filter, step: Step, otherwiseRad: number): boolean {
  const { attitude, increment } = step;
  const [forward, right, down] = increment.sums;
  const rollRad = attitude ? attitude.rollDeg * radPerDeg : Math.atan2(-right, -down);
  const pitchRad = attitude ? attitude.pitchDeg * radPerDeg : Math.atan2(forward, Math.hypot(right, down));
  setEuler(filter.rotation, rollRad, pitchRad, otherwiseRad);
  const headingRad = headingOf(filter, step);
  if (headingRad !== null) setEuler(filter.rotation, rollRad, pitchRad, headingRad - filter.x[at.compassOffset]);
  forget(filter, at.attitude, 2, attitude === null ? 0.25 : 0.08);
  forget(filter, at.attitude + 2, 1, headingRad === null ? 0.6 : 0.2);
  return headingRad !== null;
}

/** Null until the heading can be told. */
export function startFilter(step: Step, fix: Fix): Filter | null {
  const filter = newFilter(fix);
  const northMps = fix.velNorthMps ?? 0;
  const eastMps = fix.velEastMps ?? 0;
  filter.x.set([northMps, eastMps], at.velocity);
  return align(filter, step, Math.atan2(eastMps, northMps)) || Math.hypot(northMps, eastMps) > headedMps
    ? filter
    : null;
}

/** Moves a filter on by one step with everything but GNSS. One that GNSS has just corrected `adapts` to the vehicle. */
export function coast(filter: Filter, step: Step, air: SensedAir | null, adapts: boolean): void {
  const { mode, increment, attitude } = step;
  const own = hold(filter);
  if (mode === null || step.blindS > 0) {
    propagateBlind(filter, increment.durationS, Math.max(step.blindS, increment.durationS), step.flying);
    if (mode !== null) align(filter, step, yawOf(filter.rotation));
  } else if (mode === 'rest') {
    propagateAtRest(filter, increment.durationS);
  } else if (mode === 'tilt' && attitude !== null) {
    propagateByTilt(filter, increment, attitude);
  } else {
    propagate(filter, increment);
    const headingRad = step.slowSensorsDue ? headingOf(filter, step) : null;
    if (headingRad !== null) observeHeading(filter, headingRad);
    if (air !== null) observeAir(filter, air, adapts);
    else forgetWind(filter);
  }
  if (adapts && (air !== null || mode === 'tilt')) learnGusts(filter);
  if (step.slowSensorsDue && step.baroAltitudeM !== null) observeBarometer(filter, step.baroAltitudeM);
  release(filter, own);
  foldAttitude(filter);
}
