import type { Epoch, Frame, Vote } from '../../domain/records.ts';
import { isWeekRollover, leapSecondsAt } from '../../domain/time.ts';
import { defineCheck } from '../check.ts';
import { defineDetector } from '../detector.ts';
import { spellDuration } from '../wording.ts';

interface ClaimState {
  /** The sum of all jumps. */
  offsetS: number;
  /** At the last epoch with a confirmed time. */
  believedOffsetS: number;
  believedAtS: number | null;
  /** The sum of the jumps that nothing explains. */
  wrongS: number;
  /** When the receiver last began to track, and so may lack the leap seconds. */
  startedAtS: number;
  leapSeconds: number | null;
  /** The longest gap that only the claimed time vouches for. It may have been a jump. */
  gapS: number;
  wrongSinceS: number | null;
  confirmed: boolean;
  /** A fault that is over, which is told for a short while. */
  notice: { finding: string; errorS: number; weight: Vote['weight']; untilS: number } | null;
}

const shared = { detector: 'claimed-time', aspect: 'time', unit: 's' } as const;
const jump = defineCheck({ ...shared, check: 'jump', weight: 'decisive', cause: 'spoofing' });
const fault = defineCheck({ ...shared, check: 'known-fault', weight: 'sufficient', cause: 'time_fault' });

const smallestJumpS = 0.75;
/** Over the delays with which autopilots stamp a fix. */
const vehicleJumpS = 1.5;
/** The uptime of some boards runs several percent off. */
const uptimeErrorSps = 0.15;
const openingS = 2;
/** Firmware and feeds go wrong by seconds. A receiver that tracks satellites has to be led further astray. */
const hostileS = 60;
/** Leap seconds are broadcast every 12.5 minutes, and the first time may be missed. */
const almanacS = 1500;
/** No firmware in use was built more leap seconds ago. */
const mostStaleS = 5;
const restartS = 10;
const noticeS = 5;

/** Without satellites a receiver prints whatever its battery clock or its firmware says. */
function hasConfirmedTime({ fix, fixLost, signals, timeValid }: Epoch): boolean {
  if (timeValid === false || fixLost) return false;
  return fix === null ? signals.some((signal) => signal.pseudorangeM !== null) : fix.mode !== 'deadReckoning';
}

function putRight(state: ClaimState): void {
  state.wrongS = 0;
  state.wrongSinceS = null;
  state.confirmed = false;
}

function noteFault(state: ClaimState, frame: Frame, errorS: number, weight: Vote['weight'], finding: string): void {
  putRight(state);
  state.notice = { finding, errorS: Math.abs(errorS), weight, untilS: frame.timeS + noticeS };
}

function isLeapCorrection(state: ClaimState, frame: Frame, wrongS: number): boolean {
  const wholeS = Math.round(wrongS);
  if (Math.abs(wrongS - wholeS) > 0.25) return false;
  const claimed = frame.epoch?.leapSeconds ?? null;
  if (claimed !== null && state.leapSeconds !== null && wholeS === state.leapSeconds - claimed) return true;
  const fromGpsTime = frame.gnssTimeMs !== null && -wholeS === leapSecondsAt(frame.gnssTimeMs);
  return frame.timeS - state.startedAtS <= almanacS && (Math.abs(wholeS) <= mostStaleS || fromGpsTime);
}

/** Names a jump that puts the time right, rather than wrong. */
function explainJump(state: ClaimState, frame: Frame, wrongS: number): void {
  const size = spellDuration(wrongS);
  if (isLeapCorrection(state, frame, wrongS))
    noteFault(state, frame, wrongS, 'sufficient', `its time moved by ${size}, probably from stale leap seconds`);
  else if (isWeekRollover(wrongS) && wrongS > 0)
    noteFault(state, frame, wrongS, 'sufficient', 'its date moved on by 1,024 weeks: it had missed a week rollover');
  else if (state.gapS > 4 * frame.intervalS && Math.abs(wrongS + state.gapS) <= 2 * frame.intervalS) {
    noteFault(state, frame, wrongS, 'sufficient', `its time had been ${size} ahead, and has come back`);
    state.gapS = 0;
  }
}

/** A fault that lasts, or else one that is over. */
function faultVote(state: ClaimState, { epoch, gnssTimeMs, receivedAtMs, timeS }: Frame, wrongS: number): Vote {
  const hostS = gnssTimeMs === null || receivedAtMs === null ? 0 : (gnssTimeMs - receivedAtMs) / 1000;
  const rolledS = [wrongS, hostS].find((offsetS) => offsetS < 0 && isWeekRollover(offsetS));
  const staleS = gnssTimeMs === null ? 0 : leapSecondsAt(gnssTimeMs) - (epoch?.leapSeconds ?? Number.NaN);
  const named = (error: number, weight: Vote['weight'], finding: string): Vote =>
    Object.assign(fault.vote(error, smallestJumpS), { weight, finding, error, explained: true });
  if (rolledS) return named(-rolledS, 'decisive', 'its date is 1,024 weeks behind, probably from a week rollover');
  if (staleS > 0) return named(staleS, 'sufficient', `its UTC is ${staleS} s ahead from stale leap seconds`);
  if (state.notice === null || timeS > state.notice.untilS) return fault.vote(0, smallestJumpS);
  return named(state.notice.errorS, state.notice.weight, state.notice.finding);
}

/** How wrong the time is; 0 until a second epoch confirms it, since one may be corrupt or held up. */
function confirmedErrorS(state: ClaimState, frame: Frame, thresholdS: number): number {
  const movedS = state.offsetS - state.believedOffsetS;
  const undecided = state.wrongSinceS !== null && !state.confirmed;
  // Small moves are jitter and drift, which the time-drift detector judges.
  if (Math.abs(movedS) >= thresholdS || undecided) state.wrongS += movedS;
  // In a file, the next gap is taken for the return of a clock that an explained jump had set back.
  const undone = !frame.independentClock && Math.abs(state.offsetS) < thresholdS;
  if (undone || Math.abs(state.wrongS) < Math.max(thresholdS, Math.min(Math.abs(movedS) / 10, 60))) {
    putRight(state);
    return 0;
  }
  // Without an uptime, the timeline has already held back the first epoch that was behind.
  state.wrongSinceS ??= frame.timeS - (movedS < 0 && frame.uptimeS === null ? frame.stepS / 2 : 0);
  // A fix that is stamped late looks set back until the autopilot has caught up.
  const late = frame.kind === 'vehicle' && state.wrongS < 0 && state.wrongS > -30;
  if (!state.confirmed && frame.timeS - state.wrongSinceS >= (late ? 2 - state.wrongS : 0.5)) {
    state.confirmed = true;
    explainJump(state, frame, state.wrongS);
  }
  return state.confirmed ? state.wrongS : 0;
}

function judge(state: ClaimState, frame: Frame): Vote[] {
  const { epoch, timeS } = frame;
  state.offsetS += frame.claimedJumpS;
  if (frame.rebooted) state.startedAtS = timeS;
  if (!frame.independentClock && frame.stepS > Math.max(2 * frame.intervalS, state.gapS))
    state.gapS = frame.stepS - frame.intervalS;
  if (epoch === null || (frame.gnssTimeMs === null && epoch.timeOfDayS === null))
    return [jump.abstain('no claimed time'), fault.abstain('no claimed time')];
  if (!hasConfirmedTime(epoch)) return [jump.abstain('no confirmed time'), fault.abstain('no confirmed time')];

  const first = state.believedAtS === null;
  const sinceS = timeS - (state.believedAtS ?? 0);
  if (first || sinceS > restartS + 2 * frame.intervalS) state.startedAtS = timeS;
  const driftedS = frame.uptimeS === null ? 0 : uptimeErrorSps * sinceS;
  const thresholdS = (frame.kind === 'vehicle' ? vehicleJumpS : smallestJumpS) + driftedS;
  if (first && Math.abs(state.offsetS) >= thresholdS)
    noteFault(state, frame, state.offsetS, 'flag', 'its time was provisional until it had a fix');
  // An autopilot's log opens with the last fix that it had, whatever its age.
  const opening = first || (frame.kind === 'vehicle' && timeS < openingS);
  const wrongS = opening ? 0 : confirmedErrorS(state, frame, thresholdS);
  state.believedAtS = timeS;
  state.believedOffsetS = state.offsetS;
  if (state.wrongSinceS === null) state.leapSeconds = epoch.leapSeconds;

  const vote = jump.vote(isWeekRollover(wrongS) ? 0 : Math.abs(wrongS), thresholdS);
  vote.smallestError = thresholdS;
  vote.smallestErrorUnit = 's';
  if (vote.statistic > 0) {
    vote.finding = `its time was set ${wrongS < 0 ? 'back' : 'forward'} by ${spellDuration(wrongS)}`;
    vote.onsetS = state.wrongSinceS;
    vote.error = vote.statistic;
    if (vote.statistic < hostileS) vote.cause = 'time_fault';
    if (vote.statistic <= frame.site.timeToleranceS) vote.weight = 'sufficient';
  }
  return [vote, faultVote(state, frame, wrongS)];
}

export const claimedTime = defineDetector({
  name: 'claimed-time',
  doc: 'The time that a device claims, against the time that has passed; stale leap seconds and week rollover.',
  kinds: ['receiver', 'vehicle'],
  stateVersion: 1,
  parameters: {},
  create: () => ({
    start: (): ClaimState => ({
      offsetS: 0,
      believedOffsetS: 0,
      believedAtS: null,
      wrongS: 0,
      startedAtS: 0,
      leapSeconds: null,
      gapS: 0,
      wrongSinceS: null,
      confirmed: false,
      notice: null,
    }),
    judge,
  }),
});
