import { speedOfLightMps } from '../../domain/geodesy.ts';
import { Random } from '../../domain/random.ts';
import type { Epoch, InputRecord, Signal } from '../../domain/records.ts';
import { wavelengthM } from '../../domain/signals.ts';
import { secondsPerDay } from '../../domain/time.ts';
import { advance, startTimeline } from '../../features/timeline.ts';
import type { Distortion, Script } from './distortion.ts';
import { displaceFix, FalseGeometry, noChange, noOffset } from './false-geometry.ts';
import { distortHealth, distortPower, limitFix } from './reception.ts';

/** Lower figures are placeholders or noise. */
const weakestTrackedDbHz = 12;

/** Applies a script to one receiver's records, one at a time. */
export class Distorter {
  readonly #script: Script;
  readonly #timeline = startTimeline();
  readonly #geometry = new FalseGeometry();
  readonly #random = new Random(1);
  /** When each signal that was dropped came back; infinite until it does. */
  readonly #regainedAtS = new Map<string, number>();
  /** Left at the last epoch that listed signals; infinite when none was dropped. */
  #satellites = Number.POSITIVE_INFINITY;
  /** Lowered to the weakest signal that the receiver has shown it can track. */
  #trackingLimitDbHz = 24;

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
    const distortion = this.#script(this.#timeline.timeS);
    const { epoch, clockOffset, gnssTimeMs, navigation } = record;
    for (const { cn0DbHz } of epoch?.signals ?? [])
      if (cn0DbHz !== null && cn0DbHz >= weakestTrackedDbHz && cn0DbHz < this.#trackingLimitDbHz)
        this.#trackingLimitDbHz = cn0DbHz;
    if (distortion === null)
      return epoch === null || this.#regainedAtS.size === 0 ? record : { ...record, epoch: this.#distort(epoch, {}) };
    if (distortion.lost && navigation !== null && !navigation.fromFile && epoch === null) return null;
    const { claimedShiftS = 0, codeDelayS = 0 } = distortion;
    return {
      ...record,
      gnssTimeMs: gnssTimeMs === null ? null : gnssTimeMs + 1000 * claimedShiftS,
      epoch: epoch && this.#distort(epoch, distortion),
      clockOffset: clockOffset && { ...clockOffset, offsetS: clockOffset.offsetS + claimedShiftS - codeDelayS },
    };
  }

  #distort(original: Epoch, distortion: Distortion): Epoch {
    const epoch = { ...original, health: original.health && distortHealth(original.health, distortion) };
    if (original.signals.length > 0) {
      epoch.signals = original.signals.flatMap((signal) => this.#receive(signal, distortion) ?? []);
      const tracked = epoch.signals.filter((signal) => signal.cn0DbHz !== null || signal.pseudorangeM !== null);
      const dropped = epoch.signals.length < original.signals.length;
      this.#satellites = dropped ? new Set(tracked.map(({ satellite }) => satellite)).size : Number.POSITIVE_INFINITY;
      epoch.signalsLost = epoch.signals.length === 0;
    }
    limitFix(epoch, distortion.lost ? 0 : distortion.fadeDb ? this.#satellites : Number.POSITIVE_INFINITY);
    const { offset, offsetRate = noOffset } = distortion;
    if (epoch.fix !== null && offset && epoch.fix.mode !== 'held')
      epoch.fix = displaceFix(epoch.fix, offset, offsetRate);
    distortTime(epoch, distortion);
    return epoch;
  }

  #receive(original: Signal, distortion: Distortion): Signal | null {
    const signal = { ...original };
    const name = signal.satellite + signal.code;
    const { timeS } = this.#timeline;
    if (distortion.lost || !distortPower(signal, distortion, this.#trackingLimitDbHz, this.#random)) {
      this.#regainedAtS.set(name, Number.POSITIVE_INFINITY);
      return null;
    }
    const regainedAtS = this.#regainedAtS.get(name);
    if (regainedAtS === Number.POSITIVE_INFINITY) {
      this.#regainedAtS.set(name, timeS);
      signal.slipped = signal.carrierPhaseCycles !== null;
    }
    if (regainedAtS !== undefined && signal.lockTimeS !== null)
      signal.lockTimeS = Math.min(signal.lockTimeS, Math.max(0, timeS - regainedAtS));
    this.#lengthen(signal, distortion);
    return signal;
  }

  #lengthen(signal: Signal, distortion: Distortion): void {
    const { codeDelayS = 0, carrierDelayS = 0, carrierDelayRateSps = 0, offset, offsetRate = noOffset } = distortion;
    const { rangeM, rateMps } = offset ? this.#geometry.changeOf(signal.satellite, offset, offsetRate) : noChange;
    if (signal.pseudorangeM !== null) signal.pseudorangeM += rangeM + speedOfLightMps * codeDelayS;
    // An unknown GLONASS channel is taken as the middle one, which is off by a quarter of a percent at most.
    const lengthM = wavelengthM({ ...signal, glonassChannel: signal.glonassChannel ?? 0 });
    if (lengthM === null) return;
    if (signal.carrierPhaseCycles !== null)
      signal.carrierPhaseCycles += (rangeM + speedOfLightMps * carrierDelayS) / lengthM;
    if (signal.dopplerHz !== null) signal.dopplerHz -= (rateMps + speedOfLightMps * carrierDelayRateSps) / lengthM;
  }
}

function distortTime(epoch: Epoch, distortion: Distortion): void {
  const { codeDelayS = 0, carrierDelayRateSps = 0, claimedShiftS = 0, leapSecondsShift = 0 } = distortion;
  if (epoch.clockBiasS !== null) epoch.clockBiasS += codeDelayS;
  if (epoch.clockDriftSps !== null) epoch.clockDriftSps += carrierDelayRateSps;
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
