// How wrong a receiver's time is, and how wrong it could be without an alarm.
import type { Judged } from '../domain/outputs.ts';
import type { ClockComparison, Frame, TimeIntegrity } from '../domain/records.ts';
import { residualOf } from '../estimation/estimator.ts';
import { marginOf } from '../site/second-clocks.ts';
import type { AlertingState } from './alerting.ts';
import { standsAlone } from './evidence.ts';
import type { FusionRules } from './rules.ts';

/** The best that the receiver's own checks have lately shown. */
export interface Sensitivity {
  stepS: number | null;
  stepAtS: number;
  rateSps: number | null;
  rateAtS: number;
}

/** A step of this many spreads brings the sequential test to an alarm before the filter's sum has faded. */
const stepSpreads = 10;
/** Feeds may send raw measurements only every few epochs. */
const keptS = 15;
/** So that the noise of the readings does not call for a new status each second. */
const headroom = 1.1;
const hourS = 3600;
const none = Number.POSITIVE_INFINITY;
const orNull = (value: number): number | null => (value === none ? null : value);

export function startSensitivity(): Sensitivity {
  return { stepS: null, stepAtS: 0, rateSps: null, rateAtS: 0 };
}

export function noteSensitivity(known: Sensitivity, { frame, ballots }: Judged, { shadow }: FusionRules): void {
  let stepS = none;
  let rateSps = none;
  for (const { detector, votes } of ballots) {
    for (const { aspect, abstains, check, smallestError, smallestErrorUnit } of votes) {
      if (aspect !== 'time' || abstains !== null || smallestError === null || shadow.has(detector)) continue;
      if (check === 'jump' || check === 'offset') stepS = Math.min(stepS, smallestError);
      if (check === 'ranges') stepS = Math.min(stepS, stepSpreads * (residualOf(frame, 'oscillator')?.spread ?? none));
      // Code against carrier is left out: a spoofer can move both together.
      if (smallestErrorUnit === 's/s' && (check === 'ranges' || check === 'drift'))
        rateSps = Math.min(rateSps, smallestError);
    }
  }
  const oldestS = frame.timeS - Math.max(keptS, 3 * frame.intervalS);
  if (stepS <= (known.stepS ?? none) || known.stepAtS < oldestS) {
    known.stepS = orNull(stepS);
    known.stepAtS = frame.timeS;
  }
  if (rateSps <= (known.rateSps ?? none) || known.rateAtS < oldestS) {
    known.rateSps = orNull(rateSps);
    known.rateAtS = frame.timeS;
  }
}

/** Once a reading is overdue, a step that the receiver's own checks would miss may have come too. */
function boundOf(clock: ClockComparison, { stepS, rateSps }: Sensitivity, { intervalS }: Frame): number {
  if (!clock.independent) return none;
  const overdue = clock.ageS > 2 * Math.max(1, clock.periodS, intervalS);
  const sinceS = overdue ? (stepS ?? none) + (rateSps ?? none) * clock.ageS : 0;
  return Math.max(Math.abs(clock.offsetS), Math.abs(clock.latestS)) + marginOf(clock) + sinceS;
}

/** A shadowed or failed detector raises no alarm, so its clocks vouch for nothing. */
function believedClocks({ frame, ballots }: Judged, { shadow }: FusionRules): ClockComparison[] {
  if (!frame.comparisons?.length || frame.control === 'silence') return [];
  const tested = ballots.some(
    ({ detector, votes }) =>
      !shadow.has(detector) && votes.some((vote) => vote.detector === detector && vote.check === 'pull'),
  );
  const believed = tested ? frame.comparisons.filter(({ outvotedBy }) => outvotedBy === null) : [];
  return believed.sort((one, other) => marginOf(one) - marginOf(other));
}

export function smallestStepOf(known: Sensitivity, judged: Judged, rules: FusionRules): number | null {
  const sharpest = believedClocks(judged, rules).find(({ independent }) => independent);
  return sharpest ? Math.min(known.stepS ?? none, marginOf(sharpest)) : known.stepS;
}

/** Whether the level that the last status gave no longer covers the error. */
export function hasOutgrown(toldS: number | null, known: Sensitivity, judged: Judged, rules: FusionRules): boolean {
  return toldS !== null && believedClocks(judged, rules).every((clock) => boundOf(clock, known, judged.frame) > toldS);
}

export function timeIntegrityOf(
  known: Sensitivity,
  { open, evidence }: AlertingState,
  judged: Judged,
  rules: FusionRules,
): TimeIntegrity {
  const { frame } = judged;
  const { timeToleranceS, holdoverS } = frame.site;
  const clocks = believedClocks(judged, rules);
  const shownS = evidence.held.flatMap(({ vote }) =>
    vote.aspect === 'time' && standsAlone(vote) ? (vote.error ?? []) : [],
  );
  const measured = clocks.find(({ independent }) => independent) ?? (shownS.length > 0 ? undefined : clocks[0]);
  const protectionS = orNull(headroom * Math.min(...clocks.map((clock) => boundOf(clock, known, frame))));
  const smallestStepS = smallestStepOf(known, judged, rules);
  // The slowest pull that the oscillator shows is also the error of rate with which it would coast.
  const lastsS = holdoverS ?? (known.rateSps === null ? null : timeToleranceS / known.rateSps);
  const troubled = open !== null && open.severity !== 'info' && open.cause !== 'silent';
  return {
    errorS: measured ? Math.abs(measured.offsetS) : shownS.length > 0 ? Math.max(...shownS) : null,
    reference: measured?.reference ?? null,
    protectionS,
    smallestStepS,
    hourlyPullS: protectionS === null ? orNull((known.stepS ?? none) + hourS * (known.rateSps ?? none)) : null,
    holdoverLeftS: troubled && lastsS !== null ? Math.max(0, lastsS - (frame.timeS - open.onsetS)) : null,
  };
}
