import { isAlarm } from '../domain/alerts.ts';
import type { Judged } from '../domain/outputs.ts';
import type { Aspect, AspectTrust, Site, Status, Trust, Vote } from '../domain/records.ts';
import { forges } from '../domain/votes.ts';
import { residualOf } from '../estimation/estimator.ts';
import type { AlertingState } from './alerting.ts';
import { standsAlone } from './evidence.ts';
import type { FusionRules } from './rules.ts';

/** When each aspect was last judged by any check. */
export type CheckedAt = Record<Aspect, number>;

/** Feeds spread their messages over a few epochs, so a check may skip some. */
const freshIntervals = 3;

/** Transport, and the difference between two hosts' clocks. */
const slackS = 2;

/** For how long a status can be believed. `statusS` is how often an unchanged one is repeated. */
export function lifetimeS({ intervalS }: Pick<Status, 'intervalS'>, statusS: number): number {
  return statusS + freshIntervals * Math.max(1, intervalS) + slackS;
}

export function sameTrust(one: AspectTrust, other: AspectTrust | null): boolean {
  return one.position === other?.position && one.time === other.time && one.signal === other.signal;
}

/** That records arrive says nothing about what is in them. */
export function isJudgement({ abstains, cause }: Vote): boolean {
  return abstains === null && cause !== 'silent' && cause !== 'id_clash';
}

export function noteChecks(checkedAtS: CheckedAt, { frame, ballots }: Judged, rules: FusionRules): void {
  for (const { detector, votes } of ballots) {
    if (rules.shadow.has(detector)) continue;
    for (const vote of votes) {
      if (!isJudgement(vote)) continue;
      const { aspect } = vote;
      if (aspect === 'signal') checkedAtS.signal = frame.timeS;
      else if (aspect === 'time') checkedAtS.time = frame.timeS;
      else checkedAtS.position = frame.timeS;
    }
  }
}

/** Whether the inventory asks for more than the checks could show. */
export function isTooCoarse({ timeToleranceS, timeToleranceStated }: Site, smallestStepS: number | null): boolean {
  return timeToleranceStated && (smallestStepS === null || smallestStepS > timeToleranceS);
}

export function trustOf(
  { open, evidence }: AlertingState,
  checkedAtS: CheckedAt,
  { frame, ballots }: Judged,
  { shadow }: FusionRules,
  smallestStepS: number | null,
): AspectTrust {
  const blind =
    frame.control === 'silence' || ballots.some(({ failure, detector }) => failure !== null && !shadow.has(detector));
  const oldestS = frame.timeS - freshIntervals * Math.max(1, frame.intervalS);

  function of(aspect: Aspect, atS: number): Trust {
    if (frame.maintenance) return 'untrusted';
    if (open !== null && open.severity !== 'info') {
      const shown = evidence.held.some(({ vote }) => vote.aspect === aspect && standsAlone(vote));
      if (open.cause === 'silent') return 'unknown';
      if (forges(open.cause)) return 'untrusted';
      if (shown && isAlarm(open)) return 'untrusted';
      // Time and position both rest on the signals.
      if (shown || open.affects.includes('signal') || open.cause === 'signal_loss') return 'suspect';
    }
    return blind || atS < oldestS ? 'unknown' : 'trusted';
  }

  const undecided = isTooCoarse(frame.site, smallestStepS) || residualOf(frame, 'unlearned-clock') !== null;
  return {
    position: of('position', checkedAtS.position),
    time: of('time', undecided ? Number.NEGATIVE_INFINITY : checkedAtS.time),
    signal: of('signal', checkedAtS.signal),
  };
}
