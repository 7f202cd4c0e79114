// The latch: what the checks have shown stays in evidence until it is proved to be over.
import type { Judged } from '../domain/outputs.ts';
import type { Cause, Frame, Vote } from '../domain/records.ts';
import { clamp } from '../domain/statistics.ts';
import { crossed, forges } from '../domain/votes.ts';
import { residualOf } from '../estimation/estimator.ts';
import { alarmNats } from '../estimation/sequential-test.ts';
import type { FusionRules } from './rules.ts';

/** A check that gave evidence and has not yet shown recovery. */
export interface Held {
  /** Its last vote with evidence, with the error as it is now. */
  vote: Vote;
  onsetS: number;
  crossedAtS: number;
  votedAtS: number;
  /** When its error was last above half its peak. */
  highAtS: number;
  /** The time for which it has voted clear since then. Outages and abstentions do not count. */
  clearForS: number;
  /** It is part of an alert, and was part of a critical one. */
  counts: boolean;
  critical: boolean;
  /** Falling quiet does not end it. */
  latched: boolean;
}

export interface Evidence {
  held: Held[];
  /** When the fix was last lost, and when a check last saw the true signals return. */
  lostAtS: number;
  returnedAtS: number;
  /** When several signals last lost power at once. */
  droppedAtS: number;
}

/** With a few dozen checks, one of them has this much by chance. So it is what a second family pays to be added. */
export const chanceNats = 3;
/** An innocent cause could explain a supporting vote, so it reaches this share of an alarm at most. */
const supportingShare = 0.65;
/** A return upsets the other checks for about this long. */
const returnS = 120;
/** An error that is gone within this time was not led back. */
const suddenS = 10;
/** Longer than a swell of beating signals. */
const steadyS = 30;

export function startEvidence(): Evidence {
  const never = Number.NEGATIVE_INFINITY;
  return { held: [], lostAtS: never, returnedAtS: never, droppedAtS: never };
}

export function standsAlone(vote: Vote): boolean {
  return crossed(vote) && (vote.weight === 'sufficient' || vote.weight === 'decisive');
}

/** A vote's evidence. One that is not in nats has a threshold that was set for the budget, and counts once crossed. */
export function natsIn(vote: Vote): number {
  const share = crossed(vote) ? 1 : vote.unit === 'nats' ? vote.statistic / vote.threshold : 0;
  return share * alarmNats * (vote.weight === 'supporting' ? supportingShare : 1);
}

function take(evidence: Evidence, held: Held | undefined, cast: Vote, timeS: number): void {
  const peakError = Math.max(held?.vote.peakError ?? 0, cast.error ?? 0) || null;
  const vote = { ...cast, peakError, candidates: null };
  const alone = standsAlone(vote);
  const highAtS = held === undefined || (vote.error ?? 0) >= (peakError ?? 0) / 2 ? timeS : held.highAtS;
  const latest = { vote, highAtS, crossedAtS: timeS, votedAtS: timeS, clearForS: 0 };
  if (held)
    Object.assign(held, latest, { counts: held.counts || alone, latched: held.latched || (alone && vote.latches) });
  else {
    const onsetS = Math.min(vote.onsetS ?? timeS, timeS);
    evidence.held.push({ onsetS, counts: alone, critical: false, latched: alone && vote.latches, ...latest });
  }
}

/** Beating is not such a sign: it would come back with an error that a spoofer has led back. */
export function addsPower({ detector, check, latches }: Vote): boolean {
  return latches && detector === 'signal-power' && check !== 'beating';
}

function showsAddedPower({ vote, latched, onsetS, crossedAtS }: Held): boolean {
  return latched && addsPower(vote) && crossedAtS - onsetS > steadyS;
}

/** Whether a check that is clear again has seen the true signals come back, and not a spoofer lead the error back. */
function showsReturn(evidence: Evidence, { vote, onsetS, highAtS, clearForS }: Held, timeS: number): boolean {
  if (!standsAlone(vote) || vote.explained || (vote.error === null && !forges(vote.cause))) return false;
  // The loss by which a spoofer took over is no relock to the true signals.
  if (timeS - evidence.lostAtS < returnS && evidence.lostAtS > onsetS) return true;
  // A carrier that stops following its code steps back too, while the code's error goes on.
  const isAtPeak = ({ vote: other, crossedAtS }: Held): boolean =>
    other !== vote &&
    other.detector === vote.detector &&
    crossedAtS > timeS - suddenS &&
    other.error === other.peakError;
  if (vote.error !== null && evidence.held.some(isAtPeak)) return false;
  const endedAtS = vote.latches ? timeS : timeS - clearForS;
  // A spoofer can step its error back too. If it was seen to add power, that must have gone at the same time.
  const powered = vote.detector !== 'signal-power' && evidence.held.some(showsAddedPower);
  if (powered && evidence.droppedAtS < endedAtS - suddenS) return false;
  return vote.error === null ? vote.latches : timeS - clearForS - highAtS < suddenS;
}

function recover(evidence: Evidence, held: Held, vote: Vote, frame: Frame, rules: FusionRules): void {
  const { timeS, intervalS } = frame;
  // A feed may send what a check needs only every few seconds.
  const sparseS = timeS - evidence.lostAtS > rules.supportS ? rules.supportS : 0;
  held.clearForS += Math.min(timeS - held.votedAtS, Math.max(2 * intervalS, sparseS));
  held.votedAtS = timeS;
  const cleared = held.clearForS >= rules.clearS;
  // Signs in the power that went with an outage were not led back.
  const lostWith = vote.detector === 'signal-power' && Math.abs(held.crossedAtS - evidence.lostAtS) < steadyS;
  const over = held.vote.latches ? vote.returned || (cleared && lostWith) : cleared;
  if (over && showsReturn(evidence, held, timeS)) evidence.returnedAtS = timeS;
  held.latched &&= !vote.returned;
  if (held.vote.error === null) return;
  const error = vote.error ?? (held.latched ? held.vote.error : 0);
  held.vote = { ...held.vote, error, peakError: Math.max(error, held.vote.peakError ?? 0) };
  if (error > (held.vote.peakError ?? 0) / 2) held.highAtS = timeS;
}

/** Of any check, unless one is named. A closure in the loop over the votes would cost an allocation for each. */
function heldOf({ held }: Evidence, detector: string, check?: string): Held | undefined {
  return held.find(({ vote }) => vote.detector === detector && (check === undefined || vote.check === check));
}

/** Takes a frame's votes into the evidence, and drops what no longer counts. `cause` is the open alert's. */
export function holdEvidence(
  evidence: Evidence,
  { frame, ballots }: Judged,
  rules: FusionRules,
  cause: Cause | null,
): void {
  const { timeS, epoch } = frame;
  if (epoch !== null && (epoch.fixLost || epoch.signalsLost)) evidence.lostAtS = timeS;
  if (evidence.held.length > 0 && residualOf(frame, 'cn0-drop') !== null) evidence.droppedAtS = timeS;
  for (const { detector, votes } of ballots) {
    if (rules.shadow.size > 0 && rules.shadow.has(detector)) continue;
    const heard = evidence.held.length > 0 && heldOf(evidence, detector) !== undefined;
    for (const vote of votes) {
      if (vote.abstains !== null) continue;
      const shows = vote.statistic > 0 && natsIn(vote) > chanceNats;
      if (!shows && !heard) continue;
      const held = heldOf(evidence, detector, vote.check);
      // A check whose evidence falls has begun to recover from what it showed.
      if (shows && !(held?.counts && natsIn(vote) < natsIn(held.vote))) take(evidence, held, vote, timeS);
      else if (held) recover(evidence, held, vote, frame, rules);
    }
  }
  if (evidence.held.length === 0) return;
  const standing = evidence.held.filter(({ vote, crossedAtS }) => crossedAtS === timeS && crossed(vote));
  const isLearned = ({ vote }: Held): boolean => rules.learned.has(vote.detector);
  // A model cannot see the true signals return, so it leaves the proof to a physical check that sees the forgery too.
  if (standing.some((held) => !isLearned(held) && standsAlone(held.vote) && forges(held.vote.cause)))
    for (const held of evidence.held) held.latched &&= !isLearned(held);
  // Jamming is not over while a hint of it, such as a level far below the usual, still stands.
  if (cause === 'jamming' && standing.some(({ vote }) => vote.cause === 'jamming'))
    for (const held of evidence.held)
      if (held.vote.cause === 'jamming' || held.vote.cause === 'signal_loss')
        held.clearForS = Math.min(held.clearForS, rules.clearS);
  evidence.held = evidence.held.filter(({ vote, counts, latched, onsetS, crossedAtS, clearForS }) => {
    if (!counts) return timeS - crossedAtS <= (vote.weight === 'flag' ? rules.clearS : rules.supportS);
    const unproved = evidence.returnedAtS < crossedAtS - returnS;
    // A jammer may pause, and the signs of a spoofer come and go.
    const forged = cause !== null && forges(cause) && unproved && vote.unit === 'nats';
    const pauses = (forged || cause === 'jamming') && vote.aspect === 'signal' && frame.kind === 'receiver';
    const pauseS = clamp(forged ? 0 : crossedAtS - onsetS, rules.pauseS / 2, rules.pauseS);
    const clearS = Math.max(rules.clearS, pauses ? pauseS : 0);
    return clearForS < clearS || crossedAtS === timeS || (latched && unproved);
  });
}
