import { speedOfLightMps } from '../../domain/geodesy.ts';
import type { Signal } from '../../domain/records.ts';
import { wavelengthM } from '../../domain/signals.ts';

const millisecondM = speedOfLightMps * 1e-3;

/** NaN for a signal without both, or with an unknown wavelength. */
export function codeMinusCarrierM(signal: Signal): number {
  const { pseudorangeM, carrierPhaseCycles } = signal;
  if (pseudorangeM === null || !carrierPhaseCycles) return Number.NaN;
  return pseudorangeM - carrierPhaseCycles * (wavelengthM(signal) ?? Number.NaN);
}

/** Many receivers apply their millisecond resets to the code alone. Those are for the clock model to judge. */
export function withoutResets(stepM: number): number {
  return stepM - millisecondM * Math.round(stepM / millisecondM);
}

/** Faster feeds are thinned to about one epoch a second, which loses nothing that a clock does. */
export function spacingOf(intervalS: number): number {
  return intervalS * Math.max(1, Math.round(1 / intervalS));
}

export function isDue(sinceS: number, intervalS: number): boolean {
  return sinceS > Math.min(1, spacingOf(intervalS)) - Math.min(intervalS, 1) / 2;
}
