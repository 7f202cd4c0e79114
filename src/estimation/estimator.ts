import type { Candidate, DeviceKind, Frame, Residual, SignalResiduals } from '../domain/records.ts';

/**
 * Predicts a device's measurements, once for all detectors, and adds the residuals to the frame.
 * State is plain data, as a detector's is. No verdict comes back to it: it stops learning on its own outliers.
 */
export interface Estimator<State = unknown> {
  /** Detectors that need an estimator of the same name share it. */
  name: string;
  kinds: readonly DeviceKind[];
  /** Raise it when saved state can no longer be read. */
  stateVersion: number;
  /** Estimators whose results it reads. */
  after?: readonly Estimator[];
  start(): State;
  estimate(state: State, frame: Frame): void;
}

export function blankResidual(name: string, value = 0, spread = 1): Residual {
  const [bearingRad, onsetS, slowestRate] = [null, null, null];
  return { name, value, spread, bearingRad, onsetS, slowestRate, subject: null, count: 0, explanation: null };
}

/** Adds a residual to the frame, unless its spread is still unknown, and gives it for the rest to be filled in. */
export function addResidual(frame: Frame, name: string, value: number, spread: number): Residual {
  const residual = blankResidual(name, value, spread);
  if (spread !== Number.POSITIVE_INFINITY) frame.residuals.push(residual);
  return residual;
}

/** Offers positions for the trusted track. */
export function offer(frame: Frame, name: string, candidates: Candidate[]): void {
  frame.candidates ??= {};
  frame.candidates[name] = candidates;
}

export function residualOf({ residuals }: Frame, name: string): Residual | null {
  for (const residual of residuals) if (residual.name === name) return residual;
  return null;
}

export function noResiduals(signals: number): SignalResiduals {
  return { values: new Array(signals).fill(Number.NaN), spreads: new Array(signals).fill(Number.NaN) };
}

/** With more time between epochs, innocent changes look sudden. */
export const slowFeedS = 10;

/** Faster feeds are thinned to about one epoch a second, since their noise is not independent. */
export function isDue(sinceS: number, { intervalS }: Frame): boolean {
  return sinceS > 1 - Math.min(intervalS, 1) / 2;
}

/** The usual time between readings that a feed sends only in some epochs, or 0. An outage hardly moves it. */
export function nextSpacingS(spacingS: number, stepS: number): number {
  if (stepS === Number.POSITIVE_INFINITY) return spacingS;
  return spacingS === 0
    ? stepS
    : spacingS + (stepS < spacingS ? 0.5 : 0.2) * (Math.min(stepS, 2 * spacingS) - spacingS);
}
