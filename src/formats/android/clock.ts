import { gpsSToUtcMs, leapSecondsAt, secondsPerWeek } from '../../domain/time.ts';
import type { Row } from './row.ts';

/** The time of one set of measurements. */
export interface Tick {
  uptimeS: number;
  /** Null until the phone knows GPS time. */
  utcMs: number | null;
  /** Nanoseconds into the GPS week. */
  ofWeekNs: number | null;
  leapSeconds: number;
  biasS: number | null;
  uncertaintyS: number | null;
  reset: boolean;
}

export interface HardwareClock {
  hardwareNs: bigint | null;
  discontinuities: number | null;
  /** Hardware time minus GPS time, held since the last reset so that code, carrier and Doppler share one clock. */
  heldBiasNs: bigint | null;
  /** Of the last set of measurements, with the rate at which it had been changing. */
  fullBias: { ns: bigint; rate: number } | null;
  /** The steps of the phone's estimate of its bias, which its ranges have not taken. */
  steppedNs: bigint;
  /** How far the hardware clock has got under each of its last biases, the present one first. */
  runs: { biasNs: number; lastNs: number }[];
  /** The operating system's own count since boot. */
  systemS: number | null;
  last: Tick | null;
}

const weekNs = BigInt(secondsPerWeek * 1e9);
const millisecondNs = 1_000_000n;
/** The operating system stamps a measurement up to about this much later. */
const systemLagS = 2;
/** A phone's clock changes its rate by less between two sets of measurements. */
const mostRateChange = 2e-6;
const leastStepNs = 10_000;
/** After a larger step the time itself is another, and ranges on the old clock are out of bounds. */
const mostStepNs = 10_000_000;
/** A clock drifts less in a day. */
const sameRunNs = 1e8;
const mostRuns = 64;

export function startClock(): HardwareClock {
  return {
    hardwareNs: null,
    discontinuities: null,
    heldBiasNs: null,
    fullBias: null,
    steppedNs: 0n,
    runs: [],
    systemS: null,
    last: null,
  };
}

function systemSecondsOf(row: Row): number | null {
  const nanoseconds = row.number('chipsetelapsedrealtimenanos');
  if (nanoseconds) return nanoseconds / 1e9;
  const milliseconds = row.number('elapsedrealtimemillis');
  return milliseconds ? milliseconds / 1000 : null;
}

/** The hardware clock may have stopped or restarted, so other clocks must say how long that took. */
function acrossDiscontinuityS(hardwareS: number, claimedS: number | null, systemS: number | null): number {
  const vouched = claimedS !== null && claimedS > 0 && Math.abs(claimedS - (systemS ?? claimedS)) < systemLagS;
  return vouched ? claimedS : Math.max(0, systemS ?? hardwareS);
}

/** Like a receiver's clock, the held one is brought back by whole milliseconds. True if that was one such step. */
function holdBias(clock: HardwareClock, fullBiasNs: bigint | null, discontinuous: boolean): boolean {
  if (discontinuous || clock.heldBiasNs === null) clock.heldBiasNs = fullBiasNs;
  if (fullBiasNs === null || clock.heldBiasNs === null) return false;
  const stepsMs = (fullBiasNs - clock.heldBiasNs) / millisecondNs;
  clock.heldBiasNs += stepsMs * millisecondNs;
  return stepsMs === 1n || stepsMs === -1n;
}

/**
 * Some phones step FullBiasNanos with no flag, while their hardware clock and the satellites' times run on. Such a step
 * is taken out. A false signal would move the satellites' times, which the ranges then show against the held clock.
 */
function steadyBiasNs(
  clock: HardwareClock,
  givenNs: bigint | null,
  hardwareS: number,
  discontinuous: boolean,
): bigint | null {
  const before = discontinuous || (clock.last?.uncertaintyS ?? 0) > leastStepNs / 1e9 ? null : clock.fullBias;
  if (givenNs === null || before === null || hardwareS <= 0) {
    clock.fullBias = givenNs === null ? null : { ns: givenNs, rate: 0 };
    if (discontinuous) clock.steppedNs = 0n;
    return givenNs && givenNs - clock.steppedNs;
  }
  const movedNs = Number(givenNs - before.ns);
  const surpriseNs = movedNs - 1e9 * before.rate * hardwareS;
  const slackNs = leastStepNs + 1e9 * mostRateChange * hardwareS;
  const wholeNs = 1e6 * Math.round(surpriseNs / 1e6);
  const stepped = Math.abs(surpriseNs) > slackNs;
  if (stepped && Math.abs(surpriseNs) < mostStepNs)
    clock.steppedNs += BigInt(Math.round(Math.abs(surpriseNs - wholeNs) < slackNs ? wholeNs : surpriseNs));
  clock.fullBias = { ns: givenNs, rate: stepped ? before.rate : movedNs / 1e9 / hardwareS };
  return givenNs - clock.steppedNs;
}

/** No signal can set the hardware clock back, and one that has restarted has another bias. */
export function isRepeated({ runs }: HardwareClock, row: Row): boolean {
  const [hardwareNs, biasNs] = [row.number('timenanos') ?? Number.NaN, row.number('fullbiasnanos') ?? 0];
  return runs.some(
    (run, age) =>
      Math.abs(biasNs - run.biasNs) < sameRunNs && (hardwareNs < run.lastNs || (age > 0 && hardwareNs === run.lastNs)),
  );
}

function noteRun(clock: HardwareClock, lastNs: number, biasNs: number): void {
  const earlier = clock.runs.filter((run) => Math.abs(biasNs - run.biasNs) >= sameRunNs);
  clock.runs = [{ biasNs, lastNs }, ...earlier.slice(0, mostRuns)];
}

/** Reads the GnssClock columns of the first row of a new set of measurements. */
export function advanceClock(clock: HardwareClock, row: Row, hardwareNs: bigint): Tick {
  const { last } = clock;
  const hardwareS = Number(hardwareNs - (clock.hardwareNs ?? 0n)) / 1e9;
  const discontinuities = row.number('hardwareclockdiscontinuitycount');
  const discontinuous = last !== null && (discontinuities !== clock.discontinuities || hardwareS < 0);
  const fullBiasNs = steadyBiasNs(clock, row.integer('fullbiasnanos') || null, hardwareS, discontinuous);
  if (clock.fullBias !== null) noteRun(clock, Number(hardwareNs), Number(clock.fullBias.ns));
  const stepped = holdBias(clock, fullBiasNs, discontinuous);
  const held = clock.heldBiasNs;
  const gpsNs = held === null || hardwareNs < held ? null : hardwareNs - held;
  const utcMs = gpsNs === null ? null : gpsSToUtcMs(Number(gpsNs / 1000n) / 1e6);

  const systemS = systemSecondsOf(row);
  const claimedStepS = utcMs !== null && last?.utcMs ? (utcMs - last.utcMs) / 1000 : null;
  const systemStepS = systemS === null || clock.systemS === null ? null : systemS - clock.systemS;
  const stepS = discontinuous ? acrossDiscontinuityS(hardwareS, claimedStepS, systemStepS) : hardwareS;
  const uncertaintyNs = row.number('biasuncertaintynanos');
  const tick: Tick = {
    uptimeS: Math.round(((last?.uptimeS ?? 0) + stepS) * 1e6) / 1e6,
    utcMs,
    ofWeekNs: gpsNs === null ? null : Number(gpsNs % weekNs),
    leapSeconds: leapSecondsAt(utcMs ?? 0),
    biasS:
      fullBiasNs === null || held === null ? null : (Number(fullBiasNs - held) + (row.number('biasnanos') ?? 0)) / 1e9,
    uncertaintyS: uncertaintyNs ? uncertaintyNs / 1e9 : null,
    reset: discontinuous || stepped,
  };
  Object.assign(clock, { hardwareNs, discontinuities, systemS, last: tick });
  return tick;
}
