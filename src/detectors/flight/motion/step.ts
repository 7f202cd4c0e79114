import { type Offset, offsetFrom } from '../../../domain/geodesy.ts';
import type { Parameters, Settings } from '../../../domain/parameters.ts';
import type { Fix } from '../../../domain/records.ts';
import { lengthOf } from '../observations.ts';

export const parameters = {
  jumpM: {
    default: 14,
    min: 1,
    max: 10_000,
    unit: 'm',
    doc: 'The smallest jump that counts, unless the site sets its own tolerance.',
  },
  accelerationMps2: {
    default: 15,
    min: 1,
    max: 200,
    unit: 'm/s²',
    doc: 'The hardest manoeuvre that the vehicle can keep up between two fixes.',
  },
  speedMps: {
    default: 45,
    min: 1,
    max: 1000,
    unit: 'm/s',
    doc: 'The speed that the vehicle may reach unseen in an outage, unless it has flown faster.',
  },
} satisfies Parameters;

export type Limits = Settings<typeof parameters>;

/** Loggers and links stamp a fix this much too early or late. */
export const timingS = 0.3;
/** Longer than this, the time between two fixes is an outage. */
export const continuousS = 2.5;
/** An autopilot that stalls reads its receiver up to this late. */
const stallS = 2;

export interface Point {
  fix: Fix;
  timeS: number;
  gnssTimeMs: number | null;
  receivedAtMs: number | null;
  /** The velocity is the receiver's own, comes from the fixes before, or is not known yet and stands at 0. */
  velocity: 'reported' | 'differenced' | 'unknown';
  northMps: number;
  eastMps: number;
  jumped: boolean;
}

/** The part of the move between two fixes that their velocities do not explain. */
export interface Step extends Offset {
  sizeM: number;
  seconds: number;
  /** How much of it the vehicle can have flown. */
  reachM: number;
}

function secondsBetween(fromMs: number | null, toMs: number | null): number {
  return fromMs === null || toMs === null ? 0 : (toMs - fromMs) / 1000;
}

function swerveM(from: Point, to: Point, seconds: number, accelerationMps2: number): number {
  const fromRestM = (accelerationMps2 * seconds * seconds) / 2;
  // Known velocities at both ends leave room only to swerve out and back.
  if (from.velocity === 'reported' && to.velocity === 'reported') return fromRestM / 2;
  // A differenced velocity is half a step old, and one that has changed much since then was not small.
  return fromRestM + Math.min(fromRestM, 2 * lengthOf(from.northMps, from.eastMps) * seconds);
}

export function stepBetween(from: Point, to: Point, limits: Limits, fastestMps: number): Step {
  const moved = offsetFrom(from.fix, to.fix);
  const northMps = (from.northMps + to.northMps) / 2;
  const eastMps = (from.eastMps + to.eastMps) / 2;
  const unexplainedM = (inS: number): number => lengthOf(moved.northM - inS * northMps, moved.eastM - inS * eastMps);
  const seconds = to.timeS - from.timeS;
  // The receiver's own clock is the finer one, and is believed as far as a stall can explain the difference.
  const claimedS = secondsBetween(from.gnssTimeMs, to.gnssTimeMs);
  const finer = claimedS > 0 && Math.abs(claimedS - seconds) < stallS && unexplainedM(claimedS) < unexplainedM(seconds);
  const flownS = finer ? claimedS : seconds;

  // After a reboot that went unseen, more time has passed than the uptime shows.
  const unseenS =
    seconds > continuousS ? Math.max(seconds, secondsBetween(from.receivedAtMs, to.receivedAtMs)) : seconds;
  const speedMps = lengthOf(northMps, eastMps);
  const flatOutM = (speedMps + Math.max(limits.speedMps, 1.5 * fastestMps)) * unseenS;
  const swervedM = from.velocity === 'unknown' ? flatOutM : swerveM(from, to, unseenS, limits.accelerationMps2);
  return {
    northM: moved.northM - flownS * northMps,
    eastM: moved.eastM - flownS * eastMps,
    sizeM: unexplainedM(flownS),
    seconds,
    reachM: lengthOf(Math.min(swervedM, flatOutM), timingS * speedMps),
  };
}
