import type { Random } from '../../domain/random.ts';

/** A first-order Gauss-Markov process, sampled at a fixed step. */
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
    this.value = this.#kept * this.value + this.#kick * quickNormal(this.#random);
    return this.value;
  }
}

/** Unit variance and nearly normal out to 3.5 sigma, at a fraction of the cost of the real thing. */
export function quickNormal(random: Random): number {
  return (random.uniform() + random.uniform() + random.uniform() + random.uniform() - 2) * Math.sqrt(3);
}
