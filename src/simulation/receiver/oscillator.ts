import type { Random } from '../../domain/random.ts';
import { Wander } from './wander.ts';

export type OscillatorKind = 'tcxo' | 'ocxo' | 'steered' | 'resetting';

interface Stability {
  /** The largest constant frequency error. */
  offsetSps: number;
  /** Allan deviation at one second. */
  whiteSps: number;
  /** Frequency wander over minutes (draughts) and over hours (the room). */
  draughtSps: number;
  roomSps: number;
}

const crystal: Stability = { offsetSps: 5e-7, whiteSps: 1.5e-10, draughtSps: 2e-9, roomSps: 2e-8 };
const stabilities: Record<OscillatorKind, Stability> = {
  tcxo: crystal,
  resetting: crystal,
  ocxo: { offsetSps: 1e-8, whiteSps: 5e-12, draughtSps: 1e-11, roomSps: 1e-10 },
  steered: { offsetSps: 0, whiteSps: 1e-10, draughtSps: 1e-10, roomSps: 0 },
};
const steeringS = 10;

/** A receiver's clock against GNSS time. */
export class Oscillator {
  biasS: number;
  driftSps = 0;
  /** Whether the last tick stepped the clock by a millisecond. */
  reset = false;
  readonly #kind: OscillatorKind;
  readonly #random: Random;
  readonly #stepS: number;
  readonly #offsetSps: number;
  readonly #draught: Wander;
  readonly #room: Wander;

  constructor(kind: OscillatorKind, random: Random, stepS: number) {
    const { offsetSps, draughtSps, roomSps } = stabilities[kind];
    this.#kind = kind;
    this.#random = random;
    this.#stepS = stepS;
    this.#offsetSps = random.pick([-1, 1]) * random.uniform(0.3, 1) * offsetSps;
    this.#draught = new Wander(random, draughtSps, 200, stepS);
    this.#room = new Wander(random, roomSps, 20_000, stepS);
    this.biasS = kind === 'steered' ? 0 : random.uniform(-4e-4, 4e-4);
    this.driftSps = this.#offsetSps + this.#draught.value + this.#room.value;
  }

  tick(): void {
    const stepS = this.#stepS;
    const beforeSps = this.driftSps;
    this.driftSps = this.#offsetSps + this.#draught.next() + this.#room.next();
    if (this.#kind === 'steered') this.driftSps -= this.biasS / (steeringS + 2 * stepS);
    const whiteS = this.#random.normal(0, stabilities[this.#kind].whiteSps * Math.sqrt(stepS));
    this.biasS += ((beforeSps + this.driftSps) / 2) * stepS + whiteS;
    this.reset = this.#kind === 'resetting' && Math.abs(this.biasS) > 5e-4;
    if (this.reset) this.biasS -= Math.sign(this.biasS) * 1e-3;
  }
}
