import type { Signal } from '../../domain/records.ts';

type Named = Pick<Signal, 'satellite' | 'code'>;

/** A value for each signal. Two look-ups cost far less than joining the names at every epoch. */
export class SignalMap<T> {
  readonly #byCode = new Map<string, Map<string, T>>();
  size = 0;

  get({ satellite, code }: Named): T | undefined {
    return this.#byCode.get(code)?.get(satellite);
  }

  ensure(signal: Named, create: () => T): T {
    const known = this.get(signal);
    if (known !== undefined) return known;
    const value = create();
    const bySatellite = this.#byCode.get(signal.code) ?? new Map<string, T>();
    this.#byCode.set(signal.code, bySatellite.set(signal.satellite, value));
    this.size++;
    return value;
  }
}
