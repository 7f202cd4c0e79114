import type { Signal } from '../../domain/records.ts';
import { median } from '../../domain/statistics.ts';

/** Weaker signals are often false locks. */
const weakestDbHz = 18;
const fewestSatellites = 4;

export function hasSoundRange(signal: Signal): signal is Signal & { pseudorangeM: number } {
  return signal.pseudorangeM !== null && (signal.cn0DbHz ?? weakestDbHz) >= weakestDbHz;
}

/** One value for each of an epoch's signals, in a buffer that is used again for the next epoch. */
export class Samples {
  readonly values: number[] = [];
  count = 0;
  readonly #satellites: string[] = [];
  #satelliteCount = 0;
  readonly #deviations: number[] = [];

  clear(): void {
    this.count = 0;
    this.#satelliteCount = 0;
  }

  add(value: number, satellite: string): void {
    this.values[this.count++] = value;
    if (this.enough) return;
    const place = this.#satellites.indexOf(satellite);
    if (place < 0 || place >= this.#satelliteCount) this.#satellites[this.#satelliteCount++] = satellite;
  }

  /** Whether they come from enough satellites for the median to be what all have in common. */
  get enough(): boolean {
    return this.#satelliteCount >= fewestSatellites;
  }

  median(): number {
    return median(this.values, this.count);
  }

  /** A robust standard deviation. */
  spreadAround(centre: number): number {
    for (let index = 0; index < this.count; index++) this.#deviations[index] = Math.abs(this.values[index] - centre);
    return 1.48 * median(this.#deviations, this.count);
  }
}
