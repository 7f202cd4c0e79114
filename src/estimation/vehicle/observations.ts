import type { Fix, Frame } from '../../domain/records.ts';

/** A receiver's solution converges for about this long after its first fix. */
export const convergeS = 30;
/** How far those fixes may be off. */
export const coldStartM = 100;
/** What multipath does to an honest fix. */
export const ordinaryErrorM = 10;
/** Loggers and links stamp a fix this much too early or late. */
export const timingS = 0.3;
/** Longer than this, the time between two fixes is an outage. */
export const continuousS = 2.5;
/** The error of a plain receiver per unit of HDOP. */
const rangeErrorM = 1.5;

/** The frame's position, if the receiver measured it in three dimensions. */
export function measuredFix({ epoch }: Frame): Fix | null {
  const fix = epoch?.fix;
  return !fix || fix.mode === 'fix2d' || fix.mode === 'deadReckoning' || fix.mode === 'held' ? null : fix;
}

/** For differences between fixes. A fix that comes after newer samples keeps its own uptime, but not its timeS. */
export function fixTimeS(frame: Frame): number {
  return frame.uptimeS ?? frame.timeS;
}

/** What the receiver says of its horizontal error; 0 where it says nothing. */
export function statedErrorM(fix: Fix): number {
  return fix.horizontalAccuracyM ?? rangeErrorM * (fix.hdop ?? 0);
}

/** The mean of a sensor over the frame; null where it gave nothing. */
export function meanOf(frame: Frame, sensor: 'baroAltitudeM' | 'airspeedMps'): number | null {
  let sum = 0;
  let count = 0;
  for (const { sample } of frame.samples) {
    const value = sensor === 'airspeedMps' ? sample.airspeedMps : sample.baroAltitudeM;
    if (value === null) continue;
    sum += value;
    count++;
  }
  return count > 0 ? sum / count : null;
}

/** What the autopilot last said of itself. */
export interface Phase {
  armed: boolean | null;
  airborne: boolean | null;
}

export function startPhase(): Phase {
  return { armed: null, airborne: null };
}

export function followPhase(phase: Phase, frame: Frame): void {
  for (const { sample } of frame.samples) {
    // Not every autopilot reports the take-off that follows arming.
    if (sample.armed === true && phase.armed === false) phase.airborne = null;
    phase.armed = sample.armed ?? phase.armed;
    phase.airborne = sample.airborne ?? phase.airborne;
  }
}

/** Null where the feed does not say. */
export function isFlying({ armed, airborne }: Phase): boolean | null {
  return airborne ?? armed;
}
