import type { Epoch, InputRecord } from '../domain/records.ts';
import { clamp } from '../domain/statistics.ts';
import { isWeekRollover, leapSecondsAt, reorderS, secondsPerDay, unwrap } from '../domain/time.ts';
import { type EpochOrder, isOutOfTurn, rememberEpoch, startEpochOrder } from './epoch-order.ts';
import { elapsedByRanges, type RangeClock, startRangeClock, windRangeClock } from './range-clock.ts';
import { hasRestarted, type RestartSigns } from './restart.ts';

/** A device's own time axis. It only moves forward, and a claimed time moves it only as far as other clocks allow. */
export interface Timeline {
  timeS: number;
  session: string;
  uptimeS: number | null;
  monotonicS: number | null;
  receivedAtMs: number | null;
  /** How far arrival has run ahead of the timeline: records that were held up may still fill this. */
  backlogS: number;
  /** Rises while epochs take as long to arrive as they claim. From 0 down the feed may be a replay, and is read as a file. */
  paced: number;
  claimedS: number | null;
  claimedAtS: number;
  dated: boolean;
  /** Epochs without any time have moved the timeline by guesswork since the last claim. */
  guessed: boolean;
  /** The receiver has yet to find the time, so a long step is the setting of its clock. */
  provisional: boolean;
  /** The sum of the jumps so far. */
  claimedOffsetS: number;
  epochAtS: number | null;
  intervalS: number;
  epochs: number;
  order: EpochOrder;
  ranges: RangeClock;
  rangesAtS: number;
  restart?: RestartSigns;
  /** Gathered for the next frame. */
  claimedJumpS: number;
  rebooted: boolean;
  afterLateEpoch?: boolean;
}

/** Network and serial buffers delay a record by up to about this much. */
const arrivalJitterS = 2;
/** Twice the interval of the slowest feeds. */
const longestStepAtStartS = 60;

export function startTimeline(): Timeline {
  return {
    timeS: 0,
    session: '',
    uptimeS: null,
    monotonicS: null,
    receivedAtMs: null,
    backlogS: 0,
    paced: 0,
    claimedS: null,
    claimedAtS: 0,
    dated: false,
    guessed: false,
    provisional: false,
    claimedOffsetS: 0,
    epochAtS: null,
    intervalS: 1,
    epochs: 0,
    order: startEpochOrder(),
    ranges: startRangeClock(),
    rangesAtS: 0,
    claimedJumpS: 0,
    rebooted: false,
    afterLateEpoch: false,
  };
}

/** Unlike `timeS`, it goes on while the device is silent. */
export function elapsedOf({ timeS, backlogS }: Timeline): number {
  return timeS + backlogS;
}

/** With announced leap seconds taken out, so that they are no jump. */
function claimedSecondsOf({ gnssTimeMs }: InputRecord, epoch: Epoch): number | null {
  return gnssTimeMs === null ? epoch.timeOfDayS : gnssTimeMs / 1000 + leapSecondsAt(gnssTimeMs);
}

function claimedStepOf(line: Timeline, record: InputRecord, claimedS: number | null): number | null {
  if (claimedS === null || line.claimedS === null || line.dated !== (record.gnssTimeMs !== null)) return null;
  return line.dated ? claimedS - line.claimedS : unwrap(claimedS - line.claimedS, secondsPerDay, 0);
}

function takeArrivalStep(line: Timeline, { session, monotonicS, receivedAtMs }: InputRecord): number | null {
  let stepS: number | null = null;
  // Monotonic clocks of two sessions cannot be compared, so the wall clock bridges a restart.
  if (monotonicS !== null && line.monotonicS !== null && session === line.session) stepS = monotonicS - line.monotonicS;
  else if (receivedAtMs !== null && line.receivedAtMs !== null) stepS = (receivedAtMs - line.receivedAtMs) / 1000;
  if (monotonicS !== null) line.session = session;
  line.monotonicS = monotonicS ?? line.monotonicS;
  line.receivedAtMs = receivedAtMs ?? line.receivedAtMs;
  return stepS;
}

function stepByUptime(line: Timeline, uptimeS: number, stepS: number): number {
  if (stepS < 0 && stepS > -reorderS) return 0;
  line.uptimeS = uptimeS;
  if (stepS >= 0) return stepS;
  line.rebooted = true;
  line.claimedS = null;
  return Math.max(line.backlogS, line.intervalS);
}

/** The time since the last frame by the satellites' ranges, which are asked only when the claim is unusual. */
function stepByRanges(line: Timeline, epoch: Epoch, claimedS: number): number | null {
  if (Math.abs(claimedS - line.intervalS) < 0.25) return null;
  const elapsedS = elapsedByRanges(line.ranges, epoch.signals);
  if (elapsedS === null) return null;
  const stepS = elapsedS - (line.timeS - line.rangesAtS);
  if (stepS < line.intervalS / 2) return null;
  // A claim that is wrong by whole seconds keeps its fraction, which is more exact than the ranges.
  const [offClaimS, offUsualS] = [claimedS, line.intervalS].map((eachS) => Math.abs(eachS - stepS));
  if (offClaimS < Math.min(0.5 + 0.05 * elapsedS, Math.max(0.5, offUsualS))) return claimedS;
  return Math.max(0, claimedS - Math.round(claimedS - (offUsualS < 0.05 * elapsedS ? line.intervalS : stepS)));
}

function stepByClaim(line: Timeline, epoch: Epoch, claimedStepS: number | null, arrivalKnown: boolean): number {
  const usualS = line.epochAtS === null ? 0 : line.intervalS * (1 + line.order.doubted);
  const overdue = arrivalKnown && line.backlogS > usualS + arrivalJitterS;
  const fallbackS = overdue ? line.backlogS : usualS;
  if (claimedStepS === null) return fallbackS;
  const stepS = claimedStepS - (line.timeS - line.claimedAtS);
  const measuredS = stepByRanges(line, epoch, stepS);
  if (measuredS !== null) return measuredS;
  if (claimedStepS < 0 || (claimedStepS === 0 && (overdue || line.order.doubted > 0))) return fallbackS;
  if (arrivalKnown) return stepS <= line.backlogS + line.intervalS + arrivalJitterS ? Math.max(0, stepS) : fallbackS;
  // A clock that was set back and now returns has not been away for that long.
  const returnedS = stepS + line.claimedOffsetS;
  if (line.claimedOffsetS < -line.intervalS && returnedS > 0) return returnedS;
  return isWeekRollover(stepS) || (line.provisional && stepS > longestStepAtStartS) ? usualS : Math.max(0, stepS);
}

function learnInterval(line: Timeline): void {
  const gapS = line.epochAtS === null ? 0 : line.timeS - line.epochAtS;
  line.epochAtS = line.timeS;
  if (gapS < 0.001) return;
  // Limited growth keeps an outage from passing for the feed's rate.
  if (line.epochs === 0 || (line.epochs < 5 && gapS < line.intervalS)) line.intervalS = gapS;
  else line.intervalS += 0.2 * (Math.min(gapS, 2 * line.intervalS) - line.intervalS);
  line.epochs++;
}

function takeClaim(line: Timeline, record: InputRecord, claimedS: number): void {
  const claimedStepS = claimedStepOf(line, record, claimedS);
  const jumpS = claimedStepS === null ? 0 : claimedStepS - (line.timeS - line.claimedAtS);
  const overGuessed = line.guessed && jumpS < 0 && (claimedStepS ?? 0) >= 0;
  line.guessed = false;
  // Below a microsecond it is the rounding of the times themselves.
  if (Math.abs(jumpS) > 1e-6 && !overGuessed) {
    line.claimedJumpS += jumpS;
    line.claimedOffsetS += jumpS;
  }
  line.claimedS = claimedS;
  line.claimedAtS = line.timeS;
  line.dated = record.gnssTimeMs !== null;
}

/** A stall counts once, however many epochs it held up, so that it does not make a replay pass for a live feed. */
function judgePace(line: Timeline, stepS: number, arrivalStepS: number): void {
  const leastS = 0.6 * stepS;
  line.paced = clamp(line.paced + (line.backlogS <= leastS ? -1 : Number(arrivalStepS > leastS)), -5, 5);
}

function move(line: Timeline, stepS: number): void {
  line.timeS += stepS;
  line.backlogS = Math.max(0, line.backlogS - stepS);
}

/** Moves a timeline that has no uptime to go by. False for a repeated or late epoch, which leaves it where it is. */
function followClaim(line: Timeline, record: InputRecord, epoch: Epoch, arrivalStepS: number | null): boolean {
  const arrivalKnown = arrivalStepS !== null && line.paced > 0;
  const claimedS = claimedSecondsOf(record, epoch);
  const claimedStepS = claimedStepOf(line, record, claimedS);
  const behind = claimedS !== null && claimedStepS !== null && claimedStepS <= 0;
  const waitedS = arrivalKnown ? arrivalStepS : 0;
  if (behind && isOutOfTurn(line, claimedS, epoch, -claimedStepS, waitedS)) {
    line.afterLateEpoch = true;
    return false;
  }
  const stepS = stepByClaim(line, epoch, claimedStepS, arrivalKnown);
  if (stepS > 0) judgePace(line, stepS, arrivalStepS ?? 0);
  move(line, stepS);
  if (claimedS === null) line.guessed = true;
  else rememberEpoch(line.order, claimedS, epoch, arrivalKnown);
  const sinceRangesS = line.timeS - line.rangesAtS;
  // On a slow feed an odd step may be seconds wrong, and rates taken from it would prove every later step wrong too.
  const doubtful = line.intervalS > 2 && Math.abs(sinceRangesS - line.intervalS) >= 0.25;
  if (sinceRangesS > 0 && windRangeClock(line.ranges, epoch.signals, doubtful ? Number.NaN : sinceRangesS))
    line.rangesAtS = line.timeS;
  return true;
}

/** Moves the timeline to the record. False if its epoch is a repeat or comes too late to be judged. */
export function advance(line: Timeline, record: InputRecord): boolean {
  const { epoch, uptimeS } = record;
  // Such a record may be stamped on another host, whose wall clock says nothing about this device.
  if (record.control !== null && record.monotonicS === null && epoch === null) return true;
  const arrivalStepS = takeArrivalStep(line, record);
  line.backlogS = Math.max(0, line.backlogS + (arrivalStepS ?? 0));
  line.rebooted ||= epoch?.restarted === true;
  // An uptime that has not come since the last epoch would hold the timeline still.
  if (uptimeS === null && epoch !== null && line.epochAtS === line.timeS) line.uptimeS = null;

  if (line.uptimeS === null) {
    line.uptimeS = uptimeS;
    if (record.sample !== null && arrivalStepS !== null && uptimeS === null) move(line, line.backlogS);
    else if (epoch !== null && !followClaim(line, record, epoch, arrivalStepS)) return false;
  } else if (uptimeS !== null) {
    move(line, stepByUptime(line, uptimeS, uptimeS - line.uptimeS));
    if (record.kind === 'receiver' && uptimeS < line.uptimeS) return false;
  }
  if (epoch === null) return true;
  if (record.kind === 'receiver' && hasRestarted(line, record.gnssTimeMs, epoch)) line.rebooted = true;
  line.provisional = (line.provisional || line.epochAtS === null) && (epoch.fixLost || epoch.timeValid === false);
  learnInterval(line);
  const claimedS = claimedSecondsOf(record, epoch);
  if (claimedS !== null) takeClaim(line, record, claimedS);
  return true;
}
