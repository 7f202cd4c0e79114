// What the console and the report both take from a status.
import { instantOf } from '../domain/event-time.ts';
import type { Aspect, Status } from '../domain/records.ts';
import type { Case } from '../sinks/alert-tracker.ts';
import type { CaseView } from './views.ts';

const toMetre = (angleDeg: number): number => Math.round(angleDeg * 1e5) / 1e5;

export function placeOfStatus({ site, trustedPosition }: Status): [number, number] | null {
  const position = site.surveyed ?? trustedPosition;
  return position && [toMetre(position.latitudeDeg), toMetre(position.longitudeDeg)];
}

/** What to add to the device's timeline for the clock of its lines. Silence moves arrival, and not the timeline. */
export function offsetOf(status: Status): number {
  const { clock, atS } = instantOf(status);
  return atS - status.timeS - (clock === 'arrival' ? status.silentForS : 0);
}

function measurableOf({ votes, time, site, trustedPosition }: Status): Aspect[] {
  const showsTime = (time?.smallestStepS ?? Number.POSITIVE_INFINITY) <= site.timeToleranceS;
  const showsPosition =
    trustedPosition !== null || votes.some(({ aspect, abstains }) => aspect === 'position' && abstains === null);
  return [...(showsTime ? (['time'] as const) : []), ...(showsPosition ? (['position'] as const) : [])];
}

/** A device's open alert, as of its status. */
export function caseNow(open: Case, status: Status, silentForS: number | null): CaseView {
  // A second clock measures the error before any check has crossed.
  const timeErrorS = open.latest.timeErrorS ?? status.time?.errorS ?? null;
  return {
    ...open,
    latest: { ...open.latest, timeErrorS },
    now: { lastedS: status.timeS - open.latest.onsetS, silentForS, measurable: measurableOf(status) },
  };
}
