import { randomFor } from '../../domain/random.ts';
import type { Signal } from '../../domain/records.ts';
import { clamp, smoothing } from '../../domain/statistics.ts';
import { chipM, civilChipM, trackBeating } from './correlator.ts';
import { carrierLengthM } from './distorter.ts';
import type { SignalChange } from './distortion.ts';
import type { Capture, Forgery } from './forgery.ts';

/** The false signal against the true one. */
export interface FalseSignal {
  advantageDb: number;
  codeM: number;
  carrierM: number;
  rateMps: number;
}

type LiftOff = Extract<Capture, { by: 'lift-off' }>;

const reacquisitionS = 2;
/** The longest that a receiver averages its correlators over for one report. */
const averagingS = 1;

/** One tracking channel that receives a false signal. */
export class ForgedChannel {
  /** How far the attacker's aim at this signal's power is off. */
  readonly mismatchDb: number;
  readonly #capture: Capture;
  readonly #wavelengthM: number;
  readonly #chipM: number;
  readonly #phaseCycles: number;
  /** In units of the capture's scatter. */
  readonly #beat: number;
  readonly #misalignment: number;
  #startS = Number.NaN;
  #lastS = Number.NaN;
  #expectedCodeM = Number.NaN;
  #lostUntilS = Number.NEGATIVE_INFINITY;
  #onFalse = false;
  #wholeCycles = 0;
  #carrierCycles = 0;
  #phaseErrorCycles = 0;
  #power = 1;
  #codeErrorM = 0;

  constructor(signal: Signal, { seed, capture, power }: Forgery) {
    const random = randomFor(signal.satellite + signal.code, seed);
    this.#capture = capture;
    this.#wavelengthM = carrierLengthM(signal) ?? 0.2;
    this.#chipM = chipM(signal);
    this.#phaseCycles = random.uniform(-0.5, 0.5);
    this.#beat = random.normal();
    this.#misalignment = random.normal();
    this.mismatchDb = power.mismatchDb * clamp(random.normal(), -2, 2);
  }

  receive(forged: FalseSignal, timeS: number): SignalChange {
    const first = Number.isNaN(this.#startS);
    if (first) this.#startS = timeS;
    const stepS = first ? averagingS : Math.max(1e-3, timeS - this.#lastS);
    this.#lastS = timeS;
    // No code loop follows a jump of more than a chip.
    if (Math.abs(forged.codeM - this.#expectedCodeM - forged.rateMps * stepS) > civilChipM * Math.max(1, stepS))
      this.#lostUntilS = timeS + reacquisitionS;
    this.#expectedCodeM = forged.codeM;
    const { advantageDb: gainDb, codeM, carrierM, rateMps } = forged;
    const change: SignalChange =
      this.#capture.by === 'lift-off'
        ? this.#mix(forged, this.#capture, timeS - this.#startS, stepS)
        : { gainDb, codeM, carrierM, rateMps };
    change.lost = timeS < this.#lostUntilS;
    return change;
  }

  /** The loops follow the stronger of the two signals, and the other disturbs them as an echo. */
  #mix(forged: FalseSignal, liftOff: LiftOff, sinceS: number, stepS: number): SignalChange {
    const ownBeatHz = this.#beat * liftOff.beatHz;
    const beatHz = ownBeatHz + forged.rateMps / this.#wavelengthM;
    const cycles = this.#phaseCycles + ownBeatHz * sinceS + forged.carrierM / this.#wavelengthM;
    const codeM = forged.codeM + this.#misalignment * liftOff.misalignmentM;
    const onFalse = forged.advantageDb > 0;
    const side = onFalse ? -1 : 1;
    const echo = {
      amplitude: 10 ** (-Math.abs(forged.advantageDb) / 20),
      delayChips: (side * codeM) / this.#chipM,
      phaseRad: side * 2 * Math.PI * cycles,
    };
    const tracked = trackBeating(echo, side * beatHz, Math.min(stepS, averagingS), liftOff.spacingChips);
    const phaseErrorCycles = tracked.phaseErrorRad / (2 * Math.PI);
    const carrierCycles = (onFalse ? cycles : 0) + phaseErrorCycles;
    const handedOver = onFalse !== this.#onFalse;
    // The phase loop passes from one signal to the other without counting the cycles between them.
    if (handedOver) this.#wholeCycles = Math.round(this.#carrierCycles - carrierCycles);
    const wobbleHz = handedOver ? 0 : (phaseErrorCycles - this.#phaseErrorCycles) / Math.max(stepS, 0.1);
    this.#onFalse = onFalse;
    this.#carrierCycles = carrierCycles + this.#wholeCycles;
    this.#phaseErrorCycles = phaseErrorCycles;
    const weight = smoothing(stepS, liftOff.smoothingS);
    this.#power += weight * (tracked.power * (onFalse ? 10 ** (forged.advantageDb / 10) : 1) - this.#power);
    this.#codeErrorM += weight * (tracked.codeErrorChips * this.#chipM - this.#codeErrorM);
    return {
      gainDb: 10 * Math.log10(this.#power),
      codeM: (onFalse ? codeM : 0) + this.#codeErrorM,
      carrierM: this.#carrierCycles * this.#wavelengthM,
      rateMps: ((onFalse ? beatHz : 0) + wobbleHz) * this.#wavelengthM,
    };
  }
}
