import { lengthOf, noOffset, type Offset, plus, sizeOf } from '../../../domain/geodesy.ts';
import type { Candidate, Fix, Frame } from '../../../domain/records.ts';
import { observeFix, observeGrounded, positionResidual } from '../../../navigation/inertial/aiding.ts';
import type { SensedAir } from '../../../navigation/inertial/air.ts';
import { coast, startFilter } from '../../../navigation/inertial/coast.ts';
import { feel } from '../../../navigation/inertial/felt.ts';
import { type Filter, recentre } from '../../../navigation/inertial/filter.ts';
import { forget, spreadOf } from '../../../navigation/inertial/kalman.ts';
import { hasHovered, learnPrior, reckon, startPrior } from '../../../navigation/inertial/motion-prior.ts';
import { learnPropulsion, startPropulsion } from '../../../navigation/inertial/propulsion.ts';
import { at } from '../../../navigation/inertial/states.ts';
import type { Step, Stepper } from '../../../navigation/inertial/steps.ts';
import { timingS } from '../observations.ts';
import { type CoastingCopy, coastCopy, isSpent, noteFix, startCopy, trailOf } from './coasting.ts';
import { type Exclusion, readmits, startExclusion } from './exclusion.ts';
import { erratic, explain, noteCircumstances, startCircumstances } from './explanations.ts';
import { startKinks, testKink } from './kink.ts';
import { addTest, graver, type Innovation, ratioOf, testVelocity } from './shapes.ts';

export type Monitor = NonNullable<ReturnType<typeof startMonitor>>;

const copyEveryS = 4.5;
const settlingS = 3;
/** Without the autopilot's attitude, a filter that starts in flight has to find level first. */
const levellingS = 15;
/** Without a fix for longer, it is an outage. */
const outageS = 1.6;
const leastLeapM = 15;
/** One stray fix is dropped; only a leap that lasts is a fault. */
const leapLastsS = 0.5;
/** A copy's position is judged only while it is young, for its error has long tails later. */
const youngS = 9;
/** A filter that is this far from the receiver's velocity, for this long, starts afresh. */
const astrayMps = 1.5;
const astrayS = 15;
const longestFaultS = 60;

/** One vehicle's filter, and the copies of it that test the fix. Null until the heading can be told. */
export function startMonitor(step: Step, fix: Fix) {
  const filter = step.mode === null ? null : startFilter(step, fix);
  if (filter === null) return null;
  observeFix(filter, fix);
  return {
    filter,
    /** When it last agreed with the receiver, by and large. */
    soundAtS: step.timeS,
    resting: step.mode === 'rest',
    /** Oldest first. */
    copies: [] as CoastingCopy[],
    nextCopyS: step.timeS + (step.attitude === null ? levellingS : settlingS),
    /** What has been learned of the vehicle, which outlives a filter that goes astray. */
    known: {
      propulsion: startPropulsion(),
      usual: { sudden: 0.16, eased: 0.16, pulled: 1 },
      seen: startCircumstances(),
      kinks: startKinks(),
    },
    prior: startPrior(filter),
    /** While no fix is believed: a copy that also leans on the prior, and gives the track, until the prior is broken. */
    reckoner: null as Filter | null,
    /** The last fix that the filter took. */
    taken: { timeS: step.timeS, residual: noOffset, accuracyM: fix.horizontalAccuracyM },
    leaptAtS: null as number | null,
    exclusion: null as Exclusion | null,
  };
}

function positionTest(filter: Filter, { northM, eastM }: Offset, onsetS: number, spreads: number): Innovation {
  const { x, noise } = filter;
  const jitterM = timingS * lengthOf(x[at.velocity], x[at.velocity + 1]);
  const filterM = spreads * spreadOf(filter, at.position);
  const limit = Math.sqrt(leastLeapM ** 2 + jitterM ** 2 + filterM ** 2 + 16 * noise.fixPosition);
  return { check: 'position', north: northM, east: eastM, limit, onsetS };
}

/** Shows the fix to every copy, and gives the gravest of their position tests and `worst`. */
function testPosition(copies: CoastingCopy[], worst: Innovation, fix: Fix, timeS: number): Innovation {
  for (const copy of copies) noteFix(copy, timeS, fix);
  return copies.reduce((gravest, { filter, first, free, residual, leeway }) => {
    if (timeS - first.timeS > youngS) return gravest;
    // The velocity model misleads a copy whose vehicle is carried by hand, so the free INS must agree.
    const aided = plus(residual, first.residual, -1);
    const unaided = plus(aided, free.lead, -1);
    const strayed = positionTest(filter, sizeOf(unaided) < sizeOf(aided) ? unaided : aided, first.timeS, 8 * leeway);
    return graver(gravest, strayed);
  }, worst);
}

function dropCopies(monitor: Monitor, timeS: number): void {
  monitor.copies = [];
  monitor.nextCopyS = timeS + settlingS;
}

/** The filter goes back to the copy, if there is one. */
function exclude(monitor: Monitor, failed: Innovation, fix: Fix, timeS: number, leap: Offset, to?: CoastingCopy): void {
  const { seen } = monitor.known;
  const explanation = explain(seen, failed, to?.first.soundForS ?? timeS - seen.erraticAtS);
  monitor.filter = to?.filter ?? monitor.filter;
  monitor.exclusion = startExclusion(failed, explanation, positionResidual(monitor.filter, fix), leap, timeS);
  dropCopies(monitor, timeS);
}

function take(monitor: Monitor, fix: Fix, timeS: number): void {
  const { filter } = monitor;
  observeFix(filter, fix);
  learnPrior(monitor.prior, filter, Math.min(timeS - monitor.taken.timeS, outageS));
  monitor.taken = { timeS, residual: positionResidual(filter, fix), accuracyM: fix.horizontalAccuracyM };
  monitor.leaptAtS = monitor.reckoner = null;
  if (timeS < monitor.nextCopyS) return;
  recentre(filter);
  const { usual, seen } = monitor.known;
  monitor.copies.push(startCopy(filter, timeS, fix, usual, timeS - seen.erraticAtS, hasHovered(monitor.prior, filter)));
  monitor.nextCopyS = timeS + copyEveryS;
}

/** Takes the fix if it passes. If not, goes back to a copy from before the onset, and gives its positions since. */
function testFix(monitor: Monitor, fix: Fix, frame: Frame, fixIntervalS: number): Candidate[] {
  const { filter, copies, taken } = monitor;
  const { seen, usual } = monitor.known;
  const { timeS } = frame;
  const leap = plus(positionResidual(filter, fix), taken.residual, -1);
  const leapt = positionTest(filter, leap, monitor.leaptAtS ?? timeS, 6);
  const afterOutage = leapt.onsetS - taken.timeS > outageS;
  if (ratioOf(leapt) >= 1) {
    monitor.leaptAtS = leapt.onsetS;
    // After an outage the filter's own drift is part of the leap, so no later leap can be expected to cancel it.
    if (timeS - leapt.onsetS >= leapLastsS) exclude(monitor, leapt, fix, timeS, afterOutage ? noOffset : leap);
    return [];
  }
  const position = testPosition(copies, leapt, fix, timeS);
  const tests = [...testVelocity(copies, usual, frame, fixIntervalS), position];
  const failed = tests.find((test) => ratioOf(test) >= 1);
  if (failed) {
    // A fit finds the onset only roughly, and the more so the slower the error grows.
    const safeS = failed.onsetS - 0.5 - 0.15 * (timeS - failed.onsetS);
    const copy = copies.findLast(({ first }) => first.timeS <= safeS) ?? copies[0];
    exclude(monitor, failed, fix, timeS, noOffset, copy);
    return trailOf(copy, safeS);
  }
  for (const test of tests) if (test) addTest(frame, test, explain(seen, test, copies[0]?.first.soundForS ?? 0));
  if (afterOutage) forget(filter, at.position, 2, sizeOf(leap) + spreadOf(filter, at.position));
  take(monitor, fix, timeS);
  return [];
}

/** The filter itself may be what is wrong, as after a start with a bad compass. A forged fix never ends this way. */
function isAstray({ exclusion, soundAtS }: Monitor, { timeS, attitude, magUt }: Step): boolean {
  if (exclusion === null) return timeS - soundAtS > astrayS;
  // Where nothing gives the heading, that has more likely been drifting than the receiver.
  const waitS = exclusion.explanation === erratic && (attitude ?? magUt) === null ? 0 : longestFaultS;
  return exclusion.explanation !== null && exclusion.firstLeapM === 0 && timeS - exclusion.failed.onsetS > waitS;
}

/** Moves the filter and all its copies on by one step, without GNSS. */
export function coastAll(monitor: Monitor, stepper: Stepper, air: SensedAir | null, frame: Frame): void {
  const { step, fixIntervalS } = stepper;
  const { filter, reckoner, prior, exclusion, known } = monitor;
  const lost = exclusion !== null || step.timeS - monitor.taken.timeS > Math.max(outageS, 2.5 * fixIntervalS);
  const struck = noteCircumstances(known.seen, frame, step, filter);
  if (struck) forget(filter, at.attitude, 3, 0.1);
  if (struck) forget(filter, at.velocity, 3, 3);
  if (struck || lost || step.mode === null || step.airframeInDoubt) dropCopies(monitor, step.timeS);
  monitor.copies = monitor.copies.filter((copy) => !isSpent(copy, step.timeS));
  coast(filter, step, air, !lost);
  feel(known.kinks.felt, stepper, filter);
  if (step.mode === 'strapdown') learnPropulsion(known.propulsion, filter, step.increment);
  for (const copy of monitor.copies) coastCopy(copy, step, air);
  if (!lost) return;
  if (!step.flying) observeGrounded(filter);
  if (reckoner !== null) coast(reckoner, step, air, false);
  monitor.reckoner = reckon(prior, reckoner, filter, exclusion?.growth);
}

/** After a step that ends at the frame's fix. Gives the positions that revise the track, if any. */
export function offerFix(monitor: Monitor, { step, fixIntervalS }: Stepper, fix: Fix, frame: Frame): Candidate[] {
  const { timeS } = step;
  const { filter, exclusion, known } = monitor;
  if (exclusion !== null || filter.noise.fixVelocity < astrayMps ** 2) monitor.soundAtS = timeS;
  const kink = testKink(known.kinks, fix, timeS, fixIntervalS);
  // Its limit follows the receiver's noise, so an erratic one does not explain it.
  if (kink) addTest(frame, kink, explain(known.seen, kink, Number.POSITIVE_INFINITY));
  const revised = exclusion === null ? testFix(monitor, fix, frame, fixIntervalS) : [];
  const fresh = isAstray(monitor, step) ? startMonitor(step, fix) : null;
  if (fresh !== null) {
    // What the receiver has been like is not forgotten.
    fresh.filter.noise.fixVelocity = Math.min(filter.noise.fixVelocity, 1);
    Object.assign(monitor, fresh, { known });
  } else if (exclusion !== null && readmits(exclusion, filter, fix, timeS)) {
    monitor.exclusion = null;
    forget(filter, at.position, 2, 1000);
    dropCopies(monitor, timeS);
    take(monitor, fix, timeS);
  }
  return fresh === null ? revised : [];
}
