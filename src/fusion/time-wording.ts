import { spellDuration } from '../detectors/wording.ts';
import type { Site, Status, TimeIntegrity } from '../domain/records.ts';
import { isTooCoarse } from './trust.ts';

/** Why a stated tolerance cannot be checked, and what to switch on; null if it can. */
export function coarsenessOf({ site, time }: Pick<Status, 'site' | 'time'>): string | null {
  if (!time || !isTooCoarse(site, time.smallestStepS)) return null;
  const shown = time.smallestStepS === null ? 'no step of time' : `no step under ${spellDuration(time.smallestStepS)}`;
  return (
    `its feed shows ${shown}, and the tolerance is ${spellDuration(site.timeToleranceS)}; switch on raw measurements or the ` +
    'clock solution (UBX-RXM-RAWX, UBX-NAV-CLOCK, SBF MeasEpoch, RTCM MSM), or add a second clock with ?uncertainty='
  );
}

function boundOf({ protectionS, hourlyPullS }: TimeIntegrity, { timeToleranceS }: Site): string {
  const tolerance = `the tolerance of ${spellDuration(timeToleranceS)}`;
  if (protectionS !== null)
    return `its protection level is ${spellDuration(protectionS)}, ${protectionS > timeToleranceS ? 'beyond' : 'within'} ${tolerance}`;
  const reach = hourlyPullS === null ? '' : `, and could reach ${spellDuration(hourlyPullS)} in an hour`;
  return `with no independent clock a slow pull is unbounded${reach}, against ${tolerance}`;
}

/** Clauses for a person. */
export function describeTime(time: TimeIntegrity, site: Site): string {
  const { errorS, reference, holdoverLeftS } = time;
  return [
    errorS !== null &&
      `its time is off by ${spellDuration(errorS)}${reference === null ? '' : ` against "${reference}"`}`,
    boundOf(time, site),
    holdoverLeftS !== null && `${holdoverLeftS > 0 ? spellDuration(holdoverLeftS) : 'no time'} is left in holdover`,
  ]
    .filter(Boolean)
    .join('; ');
}
