import type { Offset } from '../../domain/geodesy.ts';
import type { Candidate, Fix } from '../../domain/records.ts';
import { observeFix, observeGrounded, positionResidual } from '../../navigation/inertial/aiding.ts';
import type { SensedAir } from '../../navigation/inertial/air.ts';
import { coast, startFilter } from '../../navigation/inertial/coast.ts';
import { copyOf, type Filter, recentre } from '../../navigation/inertial/filter.ts';
import {
  type Habit,
  isBroken,
  learnHabit,
  observeHabit,
  outlastsSpoofing,
  startHabit,
} from '../../navigation/inertial/habit.ts';
import { forget, spreadOf } from '../../navigation/inertial/kalman.ts';
import { learnPropulsion, type Propulsion, startPropulsion } from '../../navigation/inertial/propulsion.ts';
import { at } from '../../navigation/inertial/states.ts';
import type { Step } from '../../navigation/inertial/steps.ts';
import { candidateOf, placeOf } from './candidates.ts';
import { type Charge, crosses, hearWitnesses, leapCharge, lengthOf, minus, type Readings } from './charges.ts';
import { type Dispute, hearFix, openDispute } from './dispute.ts';
import { type Excuses, excuseFor, noteMotion, noteReception, startExcuses } from './excuses.ts';
import { startUsualSizes } from './shapes.ts';
import { coastWitness, isSpent, newWitness, trailOf, type UsualSizes, type Witness } from './witness.ts';

/** One vehicle's filter, and the copies of it that check the fix. */
export interface Monitor {
  filter: Filter;
  /** When it last agreed with the receiver, by and large. */
  soundAtS: number;
  /** Oldest first. */
  witnesses: Witness[];
  /** No witness is born before this, while the filter settles. */
  nextBirthS: number;
  habit: Habit;
  propulsion: Propulsion;
  usual: UsualSizes;
  /** While no fix is believed: a copy that also leans on the habit, and gives the track. */
  reckoner: Filter | null;
  habitBroken: boolean;
  excuses: Excuses;
  /** When the filter last took a fix, how far that lay from it, and how far it may have been from the truth (95%). */
  fixAtS: number;
  fixResidual: Offset;
  fixErrorM: number;
  /** When the fix leapt away; null while it has not. */
  leaptAtS: number | null;
  /** At the last fix. */
  readings: Readings;
  dispute: Dispute | null;
}

const birthEveryS = 4.5;
const settlingS = 3;
/** Without the autopilot's attitude, a filter that starts in flight has to find level first. */
const levellingS = 15;
/** Without a fix for longer, it is an outage. */
const outageS = 1.6;
/** One stray fix is dropped; only a leap that lasts is a fault. */
const leapLastsS = 0.5;
/** A habit makes the usual error smaller, but not the worst. */
const brokenHabitFactor = 1.37;
/** A habit of speed and heading is itself off by up to this share. */
const errorPerDistance = 0.13;
/** A filter that is this far from the receiver's velocity, for this long, starts afresh. */
const astrayMps = 1.5;
const astrayS = 15;
const longestFaultS = 60;
const usualFixErrorM = 3;
const noOffset: Offset = { northM: 0, eastM: 0 };

export function startMonitor(step: Step, fix: Fix): Monitor | null {
  const filter = startFilter(step, fix);
  if (filter === null) return null;
  observeFix(filter, fix);
  return {
    filter,
    soundAtS: step.timeS,
    witnesses: [],
    nextBirthS: step.timeS + (step.attitude === null ? levellingS : settlingS),
    habit: startHabit(filter),
    propulsion: startPropulsion(),
    usual: startUsualSizes(),
    reckoner: null,
    habitBroken: false,
    excuses: startExcuses(),
    fixAtS: step.timeS,
    fixResidual: noOffset,
    fixErrorM: usualFixErrorM,
    leaptAtS: null,
    readings: { position: null, drift: null, pull: null },
    dispute: null,
  };
}

/** Goes back to the youngest witness from before the onset, and gives its positions since then. */
function fallBack(monitor: Monitor, charge: Charge, fix: Fix, timeS: number): Candidate[] {
  // A fit finds the onset only roughly, and the more so the slower the error grows.
  const safeS = charge.onsetS - 0.5 - 0.15 * (timeS - charge.onsetS);
  const witness = monitor.witnesses.findLast(({ bornS }) => bornS <= safeS) ?? monitor.witnesses[0];
  // The filter itself has been taught to find the receiver erratic; the witness knows how it was before.
  const excuse = excuseFor(monitor.excuses, charge.onsetS, witness.filter);
  monitor.filter = witness.filter;
  monitor.dispute = openDispute(charge, excuse, positionResidual(witness.filter, fix), noOffset, timeS);
  dismissWitnesses(monitor, timeS);
  return trailOf(witness, safeS, monitor.fixErrorM).slice(0, -1);
}

/** The filter has taken none of the fixes since the leap, so there is nothing to go back on. */
function disputeLeap(monitor: Monitor, charge: Charge, fix: Fix, timeS: number, leap: Offset): void {
  const { filter } = monitor;
  const excuse = excuseFor(monitor.excuses, charge.onsetS, filter);
  monitor.dispute = openDispute(charge, excuse, positionResidual(filter, fix), leap, timeS);
  dismissWitnesses(monitor, timeS);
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
  monitor.habitBroken = false;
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
  const { filter, witnesses } = monitor;
  const leap = minus(positionResidual(filter, fix), monitor.fixResidual);
  const sinceS = monitor.leaptAtS ?? timeS;
  const afterOutage = sinceS - monitor.fixAtS > outageS;
  const leapt = leapCharge(filter, leap, sinceS);
  if (crosses(leapt)) {
    monitor.leaptAtS = sinceS;
    // After an outage the filter's own drift is part of the leap, so no later leap can be expected to cancel it.
    if (timeS - sinceS >= leapLastsS) disputeLeap(monitor, leapt, fix, timeS, afterOutage ? noOffset : leap);
    return [];
  }
  monitor.readings = hearWitnesses(witnesses, monitor.usual, leapt, fix, timeS, fixIntervalS);
  const { drift, pull, position } = monitor.readings;
  const charge = [drift, pull, position].find(crosses);
  if (charge) return fallBack(monitor, charge, fix, timeS);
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

/** The filter itself may be what is wrong, as after a start with a bad compass. A forged fix never ends this way. */
function isAstray({ dispute, soundAtS }: Monitor, timeS: number): boolean {
  if (dispute !== null)
    return dispute.excuse !== null && dispute.firstLeapM === 0 && timeS - dispute.onsetS > longestFaultS;
  return timeS - soundAtS > astrayS;
}

function restart(monitor: Monitor, step: Step, fix: Fix): void {
  const fresh = step.mode === null ? null : startMonitor(step, fix);
  if (fresh === null) return;
  // What the receiver has been like is not forgotten.
  fresh.filter.noise.fixVelocity = Math.min(monitor.filter.noise.fixVelocity, 1);
  Object.assign(monitor, fresh, { excuses: monitor.excuses, propulsion: monitor.propulsion, usual: monitor.usual });
}

/** Where the vehicle is, `aheadS` after the last step. */
export function locate(monitor: Monitor, stepAtS: number, aheadS: number, atFix: boolean): Candidate {
  const filter = monitor.reckoner ?? monitor.filter;
  const source = atFix && monitor.fixAtS === stepAtS ? 'gnss' : 'inertial';
  const place = placeOf(filter, aheadS);
  if (monitor.reckoner !== null) {
    const travelledM = Math.hypot(...monitor.habit.meanMps) * (stepAtS - monitor.fixAtS);
    place[3] = Math.hypot(brokenHabitFactor * place[3], errorPerDistance * travelledM);
  }
  return candidateOf(filter, stepAtS + aheadS, place, monitor.fixErrorM, source);
}

/** After the filter's own step: moves the reckoner on, for as long as the habit holds. */
function reckon(monitor: Monitor, step: Step, air: SensedAir | null): void {
  const { filter, reckoner, habit, dispute } = monitor;
  if (reckoner !== null) {
    coast(reckoner, step, air, false);
    observeHabit(reckoner, habit);
    monitor.habitBroken = isBroken(reckoner, filter);
  }
  if (dispute !== null && !outlastsSpoofing(habit, filter, dispute.growthMps)) monitor.habitBroken = true;
  monitor.reckoner = monitor.habitBroken ? null : (reckoner ?? copyOf(filter));
}

function coastAll(monitor: Monitor, step: Step, air: SensedAir | null, fixIntervalS: number): void {
  const { timeS } = step;
  const { filter } = monitor;
  const lost = monitor.dispute !== null || timeS - monitor.fixAtS > Math.max(outageS, 2.5 * fixIntervalS);
  const struck = noteMotion(monitor.excuses, step);
  if (struck) {
    forget(filter, at.attitude, 3, 0.1);
    forget(filter, at.velocity, 3, 3);
  }
  if (struck || lost || step.mode === null) dismissWitnesses(monitor, timeS);
  monitor.witnesses = monitor.witnesses.filter((witness) => !isSpent(witness, timeS));

  coast(filter, step, air, !lost);
  if (step.mode === 'strapdown') learnPropulsion(monitor.propulsion, filter, step.increment);
  for (const witness of monitor.witnesses) coastWitness(witness, step, air);
  if (!lost) return;
  if (!step.flying) observeGrounded(filter);
  reckon(monitor, step, air);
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
  coastAll(monitor, step, air, fixIntervalS);
  if (fix === null) return [];
  noteReception(monitor.excuses, fix, timeS, fixIntervalS);
  if (monitor.dispute !== null || monitor.filter.noise.fixVelocity < astrayMps ** 2) monitor.soundAtS = timeS;
  if (isAstray(monitor, timeS)) restart(monitor, step, fix);
  if (monitor.dispute === null) return examine(monitor, fix, timeS, fixIntervalS);
  reconcile(monitor, monitor.dispute, fix, timeS);
  return [];
}
