import type { Signal } from '../../domain/records.ts';
import { wavelengthM } from '../../domain/signals.ts';
import { SignalMap } from './signal-map.ts';

/** No satellite comes or goes faster, a crystal's drift included. A greater change is a slip or a reset. */
const fastestMps = 5000;

/** How fast each signal's range grows: by its Doppler, or else by its last two readings. */
export class RangeRates {
  readonly #last = new SignalMap<{ atS: number; rangeM: number; rateMps: number }>();

  observe(signals: Signal[], timeS: number): void {
    for (const signal of signals) {
      if (signal.dopplerHz !== null) continue;
      const rangeM = (signal.carrierPhaseCycles ?? 0) * (wavelengthM(signal) ?? 0) || signal.pseudorangeM;
      if (rangeM === null) continue;
      const last = this.#last.ensure(signal, () => ({ atS: timeS, rangeM, rateMps: 0 }));
      const rateMps = (rangeM - last.rangeM) / (timeS - last.atS);
      if (Math.abs(rateMps) < fastestMps) last.rateMps = rateMps;
      last.atS = timeS;
      last.rangeM = rangeM;
    }
  }

  of(signal: Signal, lengthM: number): number {
    return signal.dopplerHz === null ? (this.#last.get(signal)?.rateMps ?? 0) : -signal.dopplerHz * lengthM;
  }
}
