import type { Offset } from '../../domain/geodesy.ts';
import type { Candidate, Fix } from '../../domain/records.ts';
import { observeFix, positionResidual } from '../../navigation/inertial/aiding.ts';
import type { SensedAir } from '../../navigation/inertial/air.ts';
import { coast, startFilter } from '../../navigation/inertial/coast.ts';
import { copyOf, type Filter, recentre } from '../../navigation/inertial/filter.ts';
import { type Habit, learnHabit, observeHabit, startHabit } from '../../navigation/inertial/habit.ts';
import { forget, spreadOf } from '../../navigation/inertial/kalman.ts';
import { learnPropulsion, type Propulsion, startPropulsion } from '../../navigation/inertial/propulsion.ts';
import { at } from '../../navigation/inertial/states.ts';
import type { Step } from '../../navigation/inertial/steps.ts';
import { T } from '../../navigation/inertial/tune.ts';
import { candidateOf, placeOf } from './candidates.ts';
import { type Charge, type CheckName, type Dispute, hearFix, lengthOf, openDispute } from './dispute.ts';
import { type Excuses, excuseFor, noteImpact, noteReception, startExcuses } from './excuses.ts';
import { type Fit, fitDrift, fitPull, startUsualSizes } from './shapes.ts';
import { coastWitness, confront, isSpent, newWitness, trailOf, type UsualSizes, type Witness } from './witness.ts';

/** One vehicle's filter, and the copies of it that check the fix. */
export interface Monitor {
  filter: Filter;
  /** Oldest first. */
  witnesses: Witness[];
  /** No witness is born before this, while the filter settles. */
  nextBirthS: number;
  habit: Habit;
  propulsion: Propulsion;
  usual: UsualSizes;
  /** During an outage: a copy that also leans on the habit. It gives the track, and is dropped at the next fix. */
  reckoner: Filter | null;
  excuses: Excuses;
  /** When the filter last took a fix, how far that lay from it, and how far it may have been from the truth (95%). */
  fixAtS: number;
  fixResidual: Offset;
  fixErrorM: number;
  /** When the fix leapt away; null while it has not. */
  leaptAtS: number | null;
  /** What each check measured at the last fix; null where it could not. */
  readings: Record<CheckName, Charge | null>;
  dispute: Dispute | null;
}

const birthEveryS = 4.5;
const settlingS = 3;
/** Without a fix for longer, it is an outage. */
const outageS = 1.6;
/** One stray fix is dropped; only a leap that lasts is a fault. */
const leapLastsS = 0.5;
const leastLeapM = 15;
/** Loggers delay a fix by up to this much more than usual. */
const jitterS = 0.3;
/** A witness's position is judged only while it is young, for its error has long tails later. */
const youngS = 9;
const usualFixErrorM = 3;
const noOffset: Offset = { northM: 0, eastM: 0 };

export function startMonitor(step: Step, fix: Fix): Monitor | null {
  const filter = startFilter(step, fix);
  if (filter === null) return null;
  observeFix(filter, fix);
  return {
    filter,
    witnesses: [],
    nextBirthS: step.timeS + settlingS,
    habit: startHabit(filter),
    propulsion: startPropulsion(),
    usual: startUsualSizes(),
    reckoner: null,
    excuses: startExcuses(),
    fixAtS: step.timeS,
    fixResidual: noOffset,
    fixErrorM: usualFixErrorM,
    leaptAtS: null,
    readings: { position: null, drift: null, pull: null },
    dispute: null,
  };
}

const crosses = (charge: Charge | null): charge is Charge => charge !== null && charge.statistic >= charge.threshold;

const minus = (one: Offset, other: Offset): Offset => ({
  northM: one.northM - other.northM,
  eastM: one.eastM - other.eastM,
});

function positionCharge(filter: Filter, away: Offset, onsetS: number, spreads: number): Charge {
  const { x, noise } = filter;
  const jitterM = jitterS * Math.hypot(x[at.velocity], x[at.velocity + 1]);
  const threshold = Math.hypot(
    leastLeapM,
    jitterM,
    spreads * spreadOf(filter, at.position),
    4 * Math.sqrt(noise.fixPosition),
  );
  return { check: 'position', statistic: lengthOf(away), threshold, onsetS, northMps: 0, eastMps: 0 };
}

function velocityCharge(check: CheckName, fit: Fit | null): Charge | null {
  if (fit === null) return null;
  const { northMps, eastMps, thresholdMps, onsetS } = fit;
  return { check, statistic: Math.hypot(northMps, eastMps), threshold: thresholdMps, onsetS, northMps, eastMps };
}

/** Goes back to the youngest witness from before the onset, and gives its positions since then. */
function fallBack(monitor: Monitor, charge: Charge, fix: Fix, timeS: number, leap: Offset): Candidate[] {
  const { witnesses } = monitor;
  // A fit finds the onset only roughly, and the more so the slower the error grows.
  const safeS = charge.onsetS - (leap === noOffset ? 0.5 + 0.15 * (timeS - charge.onsetS) : 0);
  const witness = leap === noOffset ? (witnesses.findLast(({ bornS }) => bornS <= safeS) ?? witnesses[0]) : undefined;
  monitor.filter = witness?.filter ?? monitor.filter;
  monitor.witnesses = [];
  monitor.leaptAtS = null;
  const excuse = excuseFor(monitor.excuses, charge.onsetS, monitor.filter);
  monitor.dispute = openDispute(charge, excuse, positionResidual(monitor.filter, fix), leap, timeS);
  return witness ? trailOf(witness, safeS, monitor.fixErrorM).slice(0, -1) : [];
}

function believe(monitor: Monitor, fix: Fix, timeS: number): void {
  const { filter, witnesses } = monitor;
  observeFix(filter, fix);
  learnHabit(monitor.habit, filter, Math.min(timeS - monitor.fixAtS, outageS));
  monitor.fixAtS = timeS;
  monitor.fixResidual = positionResidual(filter, fix);
  monitor.fixErrorM = fix.horizontalAccuracyM === null ? usualFixErrorM : 2 * fix.horizontalAccuracyM;
  monitor.leaptAtS = null;
  monitor.reckoner = null;
  if (timeS < monitor.nextBirthS) return;
  recentre(filter);
  witnesses.push(newWitness(filter, timeS, fix, { ...monitor.usual }));
  monitor.nextBirthS = timeS + birthEveryS;
}

function dismissWitnesses(monitor: Monitor, timeS: number): void {
  monitor.witnesses.length = 0;
  monitor.nextBirthS = timeS + settlingS;
}

/** Tests the fix, and takes it if it passes. Gives the positions that revise the track when it does not. */
function examine(monitor: Monitor, fix: Fix, timeS: number, fixIntervalS: number): Candidate[] {
  const { filter, witnesses, readings } = monitor;
  const leap = minus(positionResidual(filter, fix), monitor.fixResidual);
  const afterOutage = (monitor.leaptAtS ?? timeS) - monitor.fixAtS > outageS;
  const leapt = positionCharge(filter, leap, monitor.leaptAtS ?? timeS, T.kl);
  if (crosses(leapt)) {
    monitor.leaptAtS ??= timeS;
    if (timeS - monitor.leaptAtS < leapLastsS) return [];
    // After an outage the filter's own drift is part of the leap, so no later leap can be expected to cancel it.
    return fallBack(monitor, leapt, fix, timeS, afterOutage ? { ...noOffset } : leap);
  }
  readings.position = leapt;
  for (const witness of witnesses) {
    confront(witness, timeS, fix);
    if (timeS - witness.bornS > youngS) continue;
    const strayed = positionCharge(witness.filter, minus(witness.residual, witness.firstResidual), witness.bornS, T.kp);
    if (strayed.statistic * readings.position.threshold > readings.position.statistic * strayed.threshold)
      readings.position = strayed;
  }
  readings.drift = velocityCharge('drift', fitDrift(witnesses, monitor.usual, timeS, fixIntervalS));
  readings.pull = velocityCharge('pull', fitPull(witnesses, monitor.usual, timeS, fixIntervalS));
  const charge = [readings.drift, readings.pull, readings.position].find(crosses);
  if (charge) return fallBack(monitor, charge, fix, timeS, noOffset);
  if (afterOutage) forget(filter, at.position, 2, lengthOf(leap) + spreadOf(filter, at.position));
  believe(monitor, fix, timeS);
  return [];
}

function reconcile(monitor: Monitor, dispute: Dispute, fix: Fix, timeS: number): void {
  if (!hearFix(dispute, monitor.filter, fix, timeS)) return;
  monitor.dispute = null;
  monitor.readings = { position: null, drift: null, pull: null };
  forget(monitor.filter, at.position, 2, 1000);
  dismissWitnesses(monitor, timeS);
  believe(monitor, fix, timeS);
}

/** Where the vehicle is, `aheadS` after the last step. */
export function locate(monitor: Monitor, stepAtS: number, aheadS: number): Candidate {
  const filter = monitor.reckoner ?? monitor.filter;
  const source = monitor.fixAtS === stepAtS ? 'gnss' : 'inertial';
  const place = placeOf(filter, aheadS);
  if (monitor.reckoner) place[3] *= T.uh / T.u;
  return candidateOf(filter, stepAtS + aheadS, place, monitor.fixErrorM, source);
}

/** Moves on by one step, which may end at a fix. Gives the positions that revise the track, if any. */
export function advance(
  monitor: Monitor,
  step: Step,
  air: SensedAir | null,
  fix: Fix | null,
  fixIntervalS: number,
): Candidate[] {
  const { timeS } = step;
  const { filter, dispute } = monitor;
  const lost = timeS - monitor.fixAtS > Math.max(outageS, 2.5 * fixIntervalS);
  if (noteImpact(monitor.excuses, step)) {
    forget(filter, at.attitude, 3, 0.1);
    forget(filter, at.velocity, 3, 3);
    dismissWitnesses(monitor, timeS);
  } else if (lost || step.mode === null) dismissWitnesses(monitor, timeS);
  if (monitor.witnesses.some((witness) => isSpent(witness, timeS))) {
    monitor.witnesses = monitor.witnesses.filter((witness) => !isSpent(witness, timeS));
  }
  if (dispute !== null || monitor.leaptAtS !== null) monitor.reckoner = null;
  else if (lost) monitor.reckoner ??= copyOf(filter);

  coast(filter, step, air, !lost && dispute === null);
  if (step.mode === 'strapdown') learnPropulsion(monitor.propulsion, filter, step.increment);
  for (const witness of monitor.witnesses) coastWitness(witness, step, air);
  if (monitor.reckoner !== null) {
    coast(monitor.reckoner, step, air, false);
    observeHabit(monitor.reckoner, monitor.habit);
  }
  if (fix === null) return [];
  noteReception(monitor.excuses, fix, timeS, fixIntervalS);
  if (dispute === null) return examine(monitor, fix, timeS, fixIntervalS);
  reconcile(monitor, dispute, fix, timeS);
  return [];
}
