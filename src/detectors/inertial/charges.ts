import type { Offset } from '../../domain/geodesy.ts';
import type { Fix } from '../../domain/records.ts';
import type { Filter } from '../../navigation/inertial/filter.ts';
import { spreadOf } from '../../navigation/inertial/kalman.ts';
import { at } from '../../navigation/inertial/states.ts';
import { type Fit, fitDrift, fitPull } from './shapes.ts';
import { confront, type UsualSizes, type Witness } from './witness.ts';

export type CheckName = 'position' | 'drift' | 'pull';

/** What one check has measured against the fix. */
export interface Charge {
  check: CheckName;
  statistic: number;
  threshold: number;
  onsetS: number;
  /** The false velocity, where one was measured. */
  northMps: number;
  eastMps: number;
}

/** Null where a check could not measure. */
export type Readings = Record<CheckName, Charge | null>;

const leastLeapM = 15;
/** Loggers delay a fix by up to this much more than usual. */
const jitterS = 0.3;
/** A witness's position is judged only while it is young, for its error has long tails later. */
const youngS = 9;

export const crosses = (charge: Charge | null): charge is Charge =>
  charge !== null && charge.statistic >= charge.threshold;

export const lengthOf = ({ northM, eastM }: Offset): number => Math.sqrt(northM * northM + eastM * eastM);

export function minus(one: Offset, other: Offset): Offset {
  return { northM: one.northM - other.northM, eastM: one.eastM - other.eastM };
}

function positionCharge(filter: Filter, away: Offset, onsetS: number, spreads: number): Charge {
  const { x, noise } = filter;
  const jitterM2 = jitterS ** 2 * (x[at.velocity] ** 2 + x[at.velocity + 1] ** 2);
  const threshold = Math.sqrt(
    leastLeapM ** 2 + jitterM2 + (spreads * spreadOf(filter, at.position)) ** 2 + 16 * noise.fixPosition,
  );
  return { check: 'position', statistic: lengthOf(away), threshold, onsetS, northMps: 0, eastMps: 0 };
}

/** Of a fix that has moved by `leap` since the filter last took one, beyond what the filter expected. */
export function leapCharge(filter: Filter, leap: Offset, onsetS: number): Charge {
  return positionCharge(filter, leap, onsetS, 6);
}

function velocityCharge(check: CheckName, fit: Fit | null): Charge | null {
  if (fit === null) return null;
  const { northMps, eastMps, thresholdMps, onsetS } = fit;
  return { check, statistic: Math.hypot(northMps, eastMps), threshold: thresholdMps, onsetS, northMps, eastMps };
}

/** Shows the fix to every witness. The reading of position is the graver of theirs and `leapt`. */
export function hearWitnesses(
  witnesses: Witness[],
  usual: UsualSizes,
  leapt: Charge,
  fix: Fix,
  timeS: number,
  fixIntervalS: number,
): Readings {
  let position = leapt;
  for (const witness of witnesses) {
    confront(witness, timeS, fix);
    if (timeS - witness.bornS > youngS) continue;
    // The velocity model misleads a witness whose vehicle is carried by hand, so the free INS must agree.
    const aided = minus(witness.residual, witness.firstResidual);
    const free = minus(aided, witness.freeLead);
    const strayed = positionCharge(
      witness.filter,
      lengthOf(free) < lengthOf(aided) ? free : aided,
      witness.bornS,
      8 * witness.leeway,
    );
    if (strayed.statistic / strayed.threshold > position.statistic / position.threshold) position = strayed;
  }
  return {
    position,
    drift: velocityCharge('drift', fitDrift(witnesses, usual, timeS, fixIntervalS)),
    pull: velocityCharge('pull', fitPull(witnesses, usual, timeS, fixIntervalS)),
  };
}
