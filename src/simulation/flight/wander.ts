import type { Random } from '../../domain/random.ts';

/** A first-order Gauss-Markov process, sampled every `stepS`. */
export class Wander {
  value: number;
  readonly #random: Random;
  readonly #kept: number;
  readonly #kick: number;

  constructor(random: Random, deviation: number, timeConstantS: number, stepS: number) {
    this.#random = random;
    this.#kept = Math.exp(-stepS / timeConstantS);
    this.#kick = deviation * Math.sqrt(1 - this.#kept ** 2);
    this.value = random.normal(0, deviation);
  }

  next(): number {
    this.value = this.#kept * this.value + this.#random.normal(0, this.#kick);
    return this.value;
  }
}
