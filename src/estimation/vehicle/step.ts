import { lengthOf, type Offset, offsetFrom, plus, sizeOf } from '../../domain/geodesy.ts';
import type { Fix } from '../../domain/records.ts';
import { continuousS, timingS } from './observations.ts';

/** An autopilot that stalls reads its receiver up to this late. */
const stallS = 2;

export interface Point {
  fix: Fix;
  timeS: number;
  gnssTimeMs: number | null;
  receivedAtMs: number | null;
  /** The velocity is the receiver's own, comes from the fixes before, or is not known yet and stands at 0. */
  velocity: 'reported' | 'differenced' | 'unknown';
  /** The way that it makes in one second. */
  pace: Offset;
  jumped: boolean;
}

function secondsBetween(fromMs: number | null, toMs: number | null): number {
  return fromMs === null || toMs === null ? 0 : (toMs - fromMs) / 1000;
}

/** The part of the move between two fixes that their velocities do not explain. */
export function stepBetween(from: Point, to: Point): Offset {
  const [moved, paces] = [offsetFrom(from.fix, to.fix), plus(from.pace, to.pace)];
  const seconds = to.timeS - from.timeS;
  // The receiver's own clock is the finer one, and is believed as far as a stall can explain the difference.
  const claimedS = secondsBetween(from.gnssTimeMs, to.gnssTimeMs);
  const [step, claimed] = [plus(moved, paces, -seconds / 2), plus(moved, paces, -claimedS / 2)];
  return claimedS > 0 && Math.abs(claimedS - seconds) < stallS && sizeOf(claimed) < sizeOf(step) ? claimed : step;
}

/** How much of such a step the vehicle can have flown. */
export function reachM(from: Point, to: Point, accelerationMps2: number, topSpeedMps: number): number {
  let seconds = to.timeS - from.timeS;
  // After a reboot that went unseen, more time has passed than the uptime shows.
  if (seconds > continuousS) seconds = Math.max(seconds, secondsBetween(from.receivedAtMs, to.receivedAtMs));
  const speedMps = sizeOf(plus(from.pace, to.pace)) / 2;
  const flatOutM = (speedMps + topSpeedMps) * seconds;
  const fromRestM = (accelerationMps2 * seconds * seconds) / 2;
  // A differenced velocity is half a step old, and one that has changed much since then was not small.
  let swerveM = fromRestM + Math.min(fromRestM, 2 * sizeOf(from.pace) * seconds);
  // Known velocities at both ends leave room only to swerve out and back.
  if (from.velocity === 'reported' && to.velocity === 'reported') swerveM = fromRestM / 2;
  return lengthOf(from.velocity === 'unknown' ? flatOutM : Math.min(swerveM, flatOutM), timingS * speedMps);
}
