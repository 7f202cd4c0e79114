// When a frame happened, by the clocks that an attacker has had least to do with.
import type { Alert, Frame } from '../domain/records.ts';
import { isDated } from '../domain/time.ts';
import { forges } from '../domain/votes.ts';

export interface UtcClock {
  /** UTC at the zero of that session's monotonic clock. */
  host: { session: string; zeroMs: number } | null;
  /** UTC at the zero of the timeline, and when the receiver last confirmed it. */
  zeroMs: number | null;
  confirmedAtS: number;
}

/** Beyond the jitter of any feed. */
export const stepMs = 2000;
/** By then a forged step of time has raised its alert. */
const believedAfterS = 30;

export function startUtcClock(): UtcClock {
  return { host: null, zeroMs: null, confirmedAtS: 0 };
}

/** A timing site's host may follow its receiver. */
function byArrival(clock: UtcClock, { session, monotonicS }: Frame, receivedAtMs: number, doubted: boolean): number {
  if (monotonicS === null) return receivedAtMs;
  const zeroMs = receivedAtMs - 1000 * monotonicS;
  if (clock.host?.session !== session) clock.host = { session, zeroMs };
  else if (!doubted) clock.host.zeroMs = zeroMs;
  const heldMs = Math.round(clock.host.zeroMs + 1000 * monotonicS);
  return Math.abs(heldMs - receivedAtMs) > stepMs ? heldMs : receivedAtMs;
}

function byClaim(clock: UtcClock, { gnssTimeMs, epoch, timeS, rebooted }: Frame, doubted: boolean): number | null {
  const claimedMs = isDated(gnssTimeMs) && epoch?.timeValid !== false ? gnssTimeMs : null;
  // The timeline leaves out the time for which a device was off.
  if (rebooted && !doubted) clock.confirmedAtS = Number.NEGATIVE_INFINITY;
  if (claimedMs !== null && !epoch?.fixLost) {
    const zeroMs = claimedMs - 1000 * timeS;
    const agrees = Math.abs(zeroMs - (clock.zeroMs ?? zeroMs)) < stepMs;
    if (clock.zeroMs === null || (!doubted && (agrees || timeS - clock.confirmedAtS > believedAfterS))) {
      clock.zeroMs = zeroMs;
      clock.confirmedAtS = timeS;
    }
  }
  return clock.zeroMs === null ? claimedMs : Math.round(clock.zeroMs + 1000 * timeS);
}

/** Arrival where there is one, or else GNSS time. Under an alert on time, the last good one is carried forward. */
export function utcOf(clock: UtcClock, frame: Frame, open: Alert | null): number | null {
  const doubted = open !== null && open.severity !== 'info' && (forges(open.cause) || open.affects.includes('time'));
  const { receivedAtMs } = frame;
  return isDated(receivedAtMs) ? byArrival(clock, frame, receivedAtMs, doubted) : byClaim(clock, frame, doubted);
}
