import { speedOfLightMps } from '../../domain/geodesy.ts';
import { Random } from '../../domain/random.ts';
import type { Epoch, InputRecord, Signal } from '../../domain/records.ts';
import { wavelengthM } from '../../domain/signals.ts';
import { secondsPerDay } from '../../domain/time.ts';
import { advance, startTimeline } from '../../features/timeline.ts';
import type { Distortion, Scene, Script, SignalChange } from './distortion.ts';
import { displaceFix, FalseGeometry, noChange, noOffset } from './false-geometry.ts';
import { LinesOfSight } from './lines-of-sight.ts';
import { RangeRates } from './range-rates.ts';
import { amplify, distortHealth, distortPower, learnTracking, limitFix, startTracking } from './reception.ts';
import { SignalMap } from './signal-map.ts';
import { shiftSolution, solveShift } from './solution-shift.ts';

/** Of a signal that has been dropped or has slipped. */
interface Lock {
  /** When the lock began; infinite while the signal is away. */
  sinceS: number;
  slipCycles: number;
}

const newLock = (): Lock => ({ sinceS: Number.NEGATIVE_INFINITY, slipCycles: 0 });

/** An unknown GLONASS channel is taken as the middle one, which is off by a quarter of a percent at most. */
export function carrierLengthM(signal: Signal): number | null {
  return wavelengthM(signal) ?? wavelengthM({ ...signal, glonassChannel: 0 });
}

/** Applies a script to one receiver's records, one at a time. */
export class Distorter {
  readonly #script: Script;
  readonly #timeline = startTimeline();
  readonly #geometry = new FalseGeometry();
  readonly #lines = new LinesOfSight(this.#geometry);
  readonly #scene: Scene = {
    signals: [],
    reportsClock: false,
    lineOfSight: (satellite) => this.#lines.to(satellite, this.timeS, this.#scene.signals),
  };
  readonly #random = new Random(1);
  readonly #tracking = startTracking();
  readonly #rates = new RangeRates();
  readonly #locks = new SignalMap<Lock>();
  /** Left at the last epoch that listed signals; infinite when none was dropped. */
  #satellites = Number.POSITIVE_INFINITY;
  /** What the changes of single signals did to the clock solution at the last epoch. */
  #solvedDelayS = 0;
  #resetUntold = false;

  constructor(script: Script) {
    this.#script = script;
  }

  /** Of the last record, since the first. */
  get timeS(): number {
    return this.#timeline.timeS;
  }

  /** A changed copy, the record itself where nothing changes, or null for one that would never have been sent. */
  apply(record: InputRecord): InputRecord | null {
    advance(this.#timeline, record);
    this.#geometry.observe(record);
    const { epoch, clockOffset, gnssTimeMs, navigation } = record;
    if (epoch?.signals.length) {
      this.#scene.signals = epoch.signals;
      learnTracking(this.#tracking, epoch.signals);
      this.#rates.observe(epoch.signals, this.timeS);
    }
    if (epoch !== null && epoch.clockBiasS !== null) this.#scene.reportsClock = true;
    const distortion = this.#script(this.#timeline.timeS, this.#scene);
    if (distortion?.clockReset) this.#resetUntold = true;
    if (distortion === null) return epoch === null || this.#locks.size === 0 ? record : this.#relocked(record, epoch);
    if (distortion.lost && navigation !== null && !navigation.fromFile && epoch === null) return null;
    const { claimedShiftS = 0, codeDelayS = 0 } = distortion;
    const distorted = epoch && this.#distort(epoch, distortion);
    if (distortion.silent && epoch !== null) return null;
    const delayS = codeDelayS + (distortion.changeOf ? this.#solvedDelayS : 0);
    return {
      ...record,
      gnssTimeMs: gnssTimeMs === null ? null : gnssTimeMs + 1000 * claimedShiftS,
      epoch: distorted,
      clockOffset: clockOffset && { ...clockOffset, offsetS: clockOffset.offsetS + claimedShiftS - delayS },
    };
  }

  /** Once a distortion is over, only the signals that it dropped or slipped still differ. */
  #relocked(record: InputRecord, epoch: Epoch): InputRecord {
    const signals = epoch.signals.map((original) => {
      const lock = this.#locks.get(original);
      if (lock === undefined || isSpent(lock, original, this.timeS)) return original;
      const signal = { ...original };
      relock(signal, lock, this.timeS);
      return signal;
    });
    return { ...record, epoch: { ...epoch, signals } };
  }

  #distort(original: Epoch, distortion: Distortion): Epoch {
    const epoch = { ...original, health: original.health && distortHealth(original.health, distortion) };
    const changes = distortion.changeOf && this.#scene.signals.map(distortion.changeOf);
    const shift = changes && solveShift(this.#scene, changes, original.fix?.mode === 'held');
    if (original.signals.length > 0) {
      epoch.signals = [];
      for (let index = 0; index < original.signals.length; index++) {
        const signal = this.#receive(original.signals[index], distortion, changes?.[index] ?? null);
        if (signal !== null) epoch.signals.push(signal);
      }
      const dropped = epoch.signals.length < original.signals.length;
      this.#satellites = dropped ? countTracked(epoch.signals) : Number.POSITIVE_INFINITY;
      epoch.signalsLost = epoch.signals.length === 0;
    }
    const faded = distortion.fadeDb !== undefined || changes !== undefined;
    limitFix(epoch, distortion.lost ? 0 : faded ? this.#satellites : Number.POSITIVE_INFINITY);
    const { offset, offsetRate = noOffset } = distortion;
    if (epoch.fix !== null && offset && epoch.fix.mode !== 'held')
      epoch.fix = displaceFix(epoch.fix, offset, offsetRate);
    if (shift) shiftSolution(epoch, shift);
    this.#solvedDelayS = (shift?.ranges.clockM ?? 0) / speedOfLightMps;
    distortTime(epoch, distortion);
    if (this.#resetUntold && epoch.clockBiasS !== null) {
      epoch.clockReset = true;
      this.#resetUntold = false;
    }
    return epoch;
  }

  #receive(original: Signal, distortion: Distortion, change: SignalChange | null): Signal | null {
    const signal = { ...original };
    const tracked =
      !distortion.lost &&
      !change?.lost &&
      distortPower(signal, distortion, this.#tracking.limitDbHz, this.#random) &&
      amplify(signal, change?.gainDb ?? 0, this.#tracking, this.#random);
    if (!tracked || change?.flagged) this.#locks.ensure(signal, newLock).sinceS = Number.POSITIVE_INFINITY;
    if (!tracked) return null;
    if (change?.slipCycles) this.#locks.ensure(signal, newLock).slipCycles += change.slipCycles;
    const lock = this.#locks.get(signal);
    if (lock !== undefined) relock(signal, lock, this.timeS);
    this.#lengthen(signal, distortion, change);
    return signal;
  }

  #lengthen(signal: Signal, distortion: Distortion, change: SignalChange | null): void {
    const { codeDelayS = 0, carrierDelayS = 0, carrierDelayRateSps = 0, offset, offsetRate = noOffset } = distortion;
    const { clockShiftS = 0, clockShiftRateSps = 0 } = distortion;
    const moved = offset ? this.#geometry.changeOf(signal.satellite, offset, offsetRate) : noChange;
    const lengthM = carrierLengthM(signal);
    // A clock that is ahead also takes its measurements early.
    const rangeM = moved.rangeM + clockShiftS * (speedOfLightMps - this.#rates.of(signal, lengthM ?? 0));
    if (signal.pseudorangeM !== null)
      signal.pseudorangeM += rangeM + speedOfLightMps * codeDelayS + (change?.codeM ?? 0);
    if (lengthM === null) return;
    if (signal.carrierPhaseCycles !== null)
      signal.carrierPhaseCycles += (rangeM + speedOfLightMps * carrierDelayS + (change?.carrierM ?? 0)) / lengthM;
    const rateMps = moved.rateMps + speedOfLightMps * (carrierDelayRateSps + clockShiftRateSps);
    if (signal.dopplerHz !== null) signal.dopplerHz -= (rateMps + (change?.rateMps ?? 0)) / lengthM;
  }
}

function countTracked(signals: Signal[]): number {
  const tracked = signals.filter((signal) => signal.cn0DbHz !== null || signal.pseudorangeM !== null);
  return new Set(tracked.map(({ satellite }) => satellite)).size;
}

function isSpent({ sinceS, slipCycles }: Lock, { lockTimeS }: Signal, timeS: number): boolean {
  return slipCycles === 0 && timeS - sinceS >= (lockTimeS ?? 0);
}

function relock(signal: Signal, lock: Lock, timeS: number): void {
  if (lock.sinceS === Number.POSITIVE_INFINITY) {
    lock.sinceS = timeS;
    signal.slipped = signal.carrierPhaseCycles !== null;
  }
  if (signal.lockTimeS !== null) signal.lockTimeS = Math.min(signal.lockTimeS, timeS - lock.sinceS);
  if (signal.carrierPhaseCycles !== null) signal.carrierPhaseCycles += lock.slipCycles;
}

function distortTime(epoch: Epoch, distortion: Distortion): void {
  const { codeDelayS = 0, carrierDelayRateSps = 0, claimedShiftS = 0, leapSecondsShift = 0 } = distortion;
  const { clockShiftS = 0, clockShiftRateSps = 0 } = distortion;
  if (epoch.clockBiasS !== null) epoch.clockBiasS += codeDelayS + clockShiftS;
  if (epoch.clockDriftSps !== null) epoch.clockDriftSps += carrierDelayRateSps + clockShiftRateSps;
  if (epoch.leapSeconds !== null) epoch.leapSeconds += leapSecondsShift;
  if (distortion.provisional) epoch.timeValid = false;
  if (epoch.timeOfDayS === null) return;
  const shiftedS = epoch.timeOfDayS + claimedShiftS;
  epoch.timeOfDayS = shiftedS - secondsPerDay * Math.floor(shiftedS / secondsPerDay);
}

export function* distortAll(records: Iterable<InputRecord>, script: Script): Generator<InputRecord> {
  const distorter = new Distorter(script);
  for (const record of records) {
    const distorted = distorter.apply(record);
    if (distorted !== null) yield distorted;
  }
}
