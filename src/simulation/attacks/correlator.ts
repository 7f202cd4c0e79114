import { speedOfLightMps } from '../../domain/geodesy.ts';
import type { Signal } from '../../domain/records.ts';
import { bandOf } from '../../domain/signals.ts';

/** A second copy of a signal, against the stronger one that the loops follow. */
export interface Echo {
  /** From 0 to 1. */
  amplitude: number;
  delayChips: number;
  phaseRad: number;
}

/** Where the loops settle, against the stronger signal alone. */
export interface Tracked {
  codeErrorChips: number;
  /** Of the prompt correlator; 1 without an echo. */
  power: number;
  phaseErrorRad: number;
}

export const civilChipM: number = speedOfLightMps / 1.023e6;

/** The length of one chip of the ranging code. */
export function chipM(signal: Pick<Signal, 'satellite' | 'code'>): number {
  const band = bandOf(signal);
  const precise = 'PWY'.includes(signal.code[1]) && 'GR'.includes(signal.satellite[0]);
  if (band === 'L5') return civilChipM / 10;
  if (band === 'E6') return civilChipM / 5;
  const share = { R: 2, C: 0.5 }[signal.satellite[0]] ?? 1;
  return (civilChipM * share) / (precise ? 10 : 1);
}

function triangle(offsetChips: number): number {
  return Math.max(0, 1 - Math.abs(offsetChips));
}

/** Enough to place the code within a centimetre. */
const halvings = 14;

/** A dot-product early-minus-late code loop and a phase loop on the prompt correlator, both in their steady state. */
export function track({ amplitude, delayChips, phaseRad }: Echo, spacingChips: number): Tracked {
  const half = spacingChips / 2;
  if (Math.abs(delayChips) >= 1 + half) return { codeErrorChips: 0, power: 1, phaseErrorRad: 0 };
  const inPhase = amplitude * Math.cos(phaseRad);
  const quadrature = amplitude * Math.sin(phaseRad);
  // The weaker signal cannot pull the loop further than half the spacing.
  let [low, high] = [-half, half];
  for (let round = 0; round < halvings; round++) {
    const at = (low + high) / 2;
    const echo = triangle(at - delayChips);
    const echoSlope = triangle(at + half - delayChips) - triangle(at - half - delayChips);
    const slope = triangle(at + half) - triangle(at - half) + inPhase * echoSlope;
    if (slope * (triangle(at) + inPhase * echo) + quadrature * quadrature * echoSlope * echo > 0) low = at;
    else high = at;
  }
  const codeErrorChips = (low + high) / 2;
  const echo = triangle(codeErrorChips - delayChips);
  const real = triangle(codeErrorChips) + inPhase * echo;
  const imaginary = quadrature * echo;
  return { codeErrorChips, power: real * real + imaginary * imaginary, phaseErrorRad: Math.atan2(imaginary, real) };
}

const integrationS = 0.02;
const samplesPerCycle = 8;

/** As `track`, for an echo that beats: code and power are means over the last `spanS`, and the phase is that at its end. */
export function trackBeating(echo: Echo, beatHz: number, spanS: number, spacingChips: number): Tracked {
  // An echo that turns during one coherent integration partly cancels itself.
  const turnRad = Math.PI * beatHz * integrationS;
  const amplitude = echo.amplitude * (turnRad === 0 ? 1 : Math.abs(Math.sin(turnRad) / turnRad));
  const { delayChips } = echo;
  const cycles = Math.min(1, Math.abs(beatHz) * spanS);
  const samples = Math.max(1, Math.ceil(cycles * samplesPerCycle));
  const sum = track({ amplitude, delayChips, phaseRad: echo.phaseRad }, spacingChips);
  for (let index = 1; index < samples; index++) {
    const phaseRad = echo.phaseRad - (2 * Math.PI * Math.sign(beatHz) * cycles * index) / samples;
    const { codeErrorChips, power } = track({ amplitude, delayChips, phaseRad }, spacingChips);
    sum.codeErrorChips += codeErrorChips;
    sum.power += power;
  }
  sum.codeErrorChips /= samples;
  sum.power /= samples;
  return sum;
}
