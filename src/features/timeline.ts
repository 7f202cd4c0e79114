import type { InputRecord } from '../domain/records.ts';
import { leapSecondsAt, secondsPerDay } from '../domain/time.ts';

/** A device's own time axis. It only moves forward, and a claimed time moves it only as far as other clocks allow. */
export interface Timeline {
  timeS: number;
  session: string;
  uptimeS: number | null;
  monotonicS: number | null;
  receivedAtMs: number | null;
  /** How far arrival has run ahead of the timeline: records that were held up may still fill this. */
  backlogS: number;
  claimedS: number | null;
  claimedAtS: number;
  dated: boolean;
  /** The sum of the jumps so far. */
  claimedOffsetS: number;
  epochAtS: number | null;
  intervalS: number;
  epochs: number;
  /** Gathered for the next frame. */
  claimedJumpS: number;
  rebooted: boolean;
}

/** Network and serial buffers delay a record by up to about this much. */
const arrivalJitterS = 2;
/** Messages of one vehicle come slightly out of order; a larger step back is a reboot. */
const reorderS = 3;

export function startTimeline(): Timeline {
  return {
    timeS: 0,
    session: '',
    uptimeS: null,
    monotonicS: null,
    receivedAtMs: null,
    backlogS: 0,
    claimedS: null,
    claimedAtS: 0,
    dated: false,
    claimedOffsetS: 0,
    epochAtS: null,
    intervalS: 1,
    epochs: 0,
    claimedJumpS: 0,
    rebooted: false,
  };
}

/** With announced leap seconds taken out, so that they are no jump. */
function claimedSecondsOf({ gnssTimeMs, epoch }: InputRecord): number | null {
  if (epoch === null) return null;
  return gnssTimeMs === null ? epoch.timeOfDayS : gnssTimeMs / 1000 + leapSecondsAt(gnssTimeMs);
}

function claimedStepOf(line: Timeline, record: InputRecord, claimedS: number | null): number | null {
  if (claimedS === null || line.claimedS === null || line.dated !== (record.gnssTimeMs !== null)) return null;
  const stepS = claimedS - line.claimedS;
  return line.dated ? stepS : stepS - secondsPerDay * Math.round(stepS / secondsPerDay);
}

function takeArrivalStep(line: Timeline, { session, monotonicS, receivedAtMs }: InputRecord): number | null {
  let stepS: number | null = null;
  // Monotonic clocks of two sessions cannot be compared, so the wall clock bridges a restart.
  if (monotonicS !== null && line.monotonicS !== null && session === line.session) stepS = monotonicS - line.monotonicS;
  else if (receivedAtMs !== null && line.receivedAtMs !== null) stepS = (receivedAtMs - line.receivedAtMs) / 1000;
  if (monotonicS !== null) {
    line.session = session;
    line.monotonicS = monotonicS;
  }
  line.receivedAtMs = receivedAtMs ?? line.receivedAtMs;
  return stepS === null ? null : Math.max(0, stepS);
}

function stepByUptime(line: Timeline, uptimeS: number): number {
  if (line.uptimeS === null) {
    line.uptimeS = uptimeS;
    return 0;
  }
  const stepS = uptimeS - line.uptimeS;
  if (stepS < 0 && stepS > -reorderS) return 0;
  line.uptimeS = uptimeS;
  if (stepS >= 0) return stepS;
  line.rebooted = true;
  line.claimedS = null;
  return Math.max(line.backlogS, line.intervalS);
}

function stepByClaim(line: Timeline, claimedStepS: number | null, arrivalKnown: boolean): number {
  const usualS = line.epochAtS === null ? 0 : line.intervalS;
  const fallbackS = arrivalKnown && line.backlogS > usualS + arrivalJitterS ? line.backlogS : usualS;
  if (claimedStepS === null || claimedStepS < 0) return fallbackS;
  const stepS = Math.max(0, claimedStepS - (line.timeS - line.claimedAtS));
  if (arrivalKnown) return stepS <= line.backlogS + line.intervalS + arrivalJitterS ? stepS : fallbackS;
  // A clock that was set back and now returns has not been away for that long.
  const returnedS = stepS + line.claimedOffsetS;
  return line.claimedOffsetS < -line.intervalS && returnedS > 0 ? returnedS : stepS;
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

/** Moves the timeline to the record. */
export function advance(line: Timeline, record: InputRecord): void {
  const arrivalStepS = takeArrivalStep(line, record);
  line.backlogS += arrivalStepS ?? 0;
  const claimedS = claimedSecondsOf(record);

  let stepS = 0;
  if (record.uptimeS !== null) stepS = stepByUptime(line, record.uptimeS);
  else if (line.uptimeS !== null) stepS = 0;
  else if (record.sample !== null && arrivalStepS !== null) stepS = line.backlogS;
  else if (record.epoch !== null)
    stepS = stepByClaim(line, claimedStepOf(line, record, claimedS), arrivalStepS !== null);
  line.timeS += stepS;
  line.backlogS = Math.max(0, line.backlogS - stepS);

  if (record.epoch !== null) learnInterval(line);
  if (claimedS === null) return;
  const claimedStepS = claimedStepOf(line, record, claimedS);
  const jumpS = claimedStepS === null ? 0 : claimedStepS - (line.timeS - line.claimedAtS);
  // Below a microsecond it is the rounding of the times themselves.
  if (Math.abs(jumpS) > 1e-6) {
    line.claimedJumpS += jumpS;
    line.claimedOffsetS += jumpS;
  }
  line.claimedS = claimedS;
  line.claimedAtS = line.timeS;
  line.dated = record.gnssTimeMs !== null;
}
