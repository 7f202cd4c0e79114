import { secondsPerDay } from '../domain/time.ts';

export const falseAlarmsPerDay = 0.01;
/** A CUSUM of log-likelihood ratios reaches h once in at least e^h readings, and takes one reading a second. */
export const alarmNats: number = Math.log(secondsPerDay / falseAlarmsPerDay);
/** Beyond this many spreads a residual is likelier under an attack than without one. */
export const gateSigmas = 3;
/** Of the Student's t that clean residuals are taken to follow. */
const freedom = 5;
/** One reading may be a glitch, however far off. */
const mostPerSecondNats: number = 0.6 * alarmNats;
/** An attack may pause, so one quiet reading says little. A pulsed jammer may be off for three quarters of the time. */
const quietPerSecondNats = { steady: -1, pulsed: Math.log(3 / 4) };
/** Bounds the time that evidence takes to drain. */
const mostNats: number = 1.75 * alarmNats;

/** Where a residual that sums a whole window is an alarm by itself. Such a sum is close to Gaussian. */
export const alarmSigmas: number = Math.sqrt(2 * alarmNats + gateSigmas ** 2);

/** The generalized log-likelihood ratio of a window's residual, against the largest that the gate lets pass. */
export function windowNatsOf(sigmas: number): number {
  return Math.min(Math.max(0, (sigmas * sigmas - gateSigmas ** 2) / 2), mostNats);
}

/** Page's CUSUM on one residual. */
export interface SequentialTest {
  nats: number;
  /** When the present run of evidence began. */
  onsetS: number;
}

export function startTest(): SequentialTest {
  return { nats: 0, onsetS: 0 };
}

/** The log-likelihood ratio of a residual of any size beyond the gate, against heavy-tailed noise. */
export function natsOf(sigmas: number): number {
  return ((freedom + 1) / 2) * Math.log((freedom + sigmas * sigmas) / (freedom + gateSigmas * gateSigmas));
}

/** The residual, in spreads, that gives this log-likelihood ratio. */
export function sigmasOf(nats: number): number {
  return Math.sqrt(Math.max(0, (freedom + gateSigmas * gateSigmas) * Math.exp((2 * nats) / (freedom + 1)) - freedom));
}

/**
 * Takes a residual in spreads; one below 0 counts as 0. The readings within one second count as one. A `pulsed` test
 * is of a mean over many signals, which is close to Gaussian, and waits for the next pulse until it has crossed.
 */
export function accumulate(test: SequentialTest, sigmas: number, timeS: number, stepS: number, pulsed = false): number {
  if (test.nats === 0) test.onsetS = timeS;
  if (test.nats === 0 && sigmas <= gateSigmas) return 0;
  const nats = pulsed && sigmas > gateSigmas ? windowNatsOf(sigmas) : natsOf(Math.max(0, sigmas));
  const leastPerSecondNats = quietPerSecondNats[pulsed && test.nats < alarmNats ? 'pulsed' : 'steady'];
  // A slow feed gives chance fewer tries, so each of its readings counts double.
  const gained = Math.min(nats * Math.min(stepS, 2), mostPerSecondNats * Math.min(stepS, 1));
  // A slow feed's quiet reading stands for all the seconds since the last.
  test.nats = Math.min(Math.max(0, test.nats + Math.max(gained, leastPerSecondNats * stepS)), mostNats);
  return test.nats;
}
