import type { Random } from '../../domain/random.ts';
import type { Epoch, FrontEnd, Health, Signal } from '../../domain/records.ts';
import type { Band } from '../../domain/signals.ts';
import { clamp } from '../../domain/statistics.ts';
import { quickNormal } from '../receiver/wander.ts';
import type { Distortion } from './distortion.ts';

const fewestForFix = 4;

/** The thermal noise of a code loop. */
function codeVarianceM2(cn0DbHz: number): number {
  return 0.04 * 10 ** ((45 - cn0DbHz) / 10);
}

/** Vendors name a radio path after any of the signals in it. */
export function bandOfFrontEnd({ band }: FrontEnd): Band {
  if (/L2/.test(band)) return 'L2';
  if (/L3|L5|E5|B2/.test(band)) return 'L5';
  return /E6|B3/.test(band) ? 'E6' : 'L1';
}

function distortFrontEnd(end: FrontEnd, distortion: Distortion): FrontEnd {
  const { indicatorRise = 0, antennaGainDb = 0, bandPowerDb } = distortion;
  const addedPowerDb = (distortion.addedPowerDb ?? 0) + (bandPowerDb?.[bandOfFrontEnd(end)] ?? 0);
  const inputDb = addedPowerDb + antennaGainDb;
  const { agcPercent, agcDb, noiseLevel, jammingIndicator } = end;
  return {
    ...end,
    // The gain control spans about 60 dB, and leaves only a little of the added power in the noise level.
    agcPercent: agcPercent === null ? null : clamp(agcPercent - inputDb / 0.6, 0, 100),
    agcDb: agcDb === null ? null : agcDb - inputDb,
    noiseLevel: noiseLevel === null ? null : Math.round(noiseLevel * (1 + 0.025 * addedPowerDb)),
    jammingIndicator:
      jammingIndicator === null ? null : Math.min(255, Math.round(jammingIndicator + 3 * addedPowerDb + indicatorRise)),
  };
}

export function distortHealth(health: Health, distortion: Distortion): Health {
  return { ...health, frontEnds: health.frontEnds.map((end) => distortFrontEnd(end, distortion)) };
}

/** Changes the power of a copied signal. False when that pushes it below what the receiver can track. */
export function distortPower(
  signal: Signal,
  { fadeDb, equalCn0DbHz }: Distortion,
  limitDbHz: number,
  random: Random,
): boolean {
  const beforeDbHz = signal.cn0DbHz;
  if (beforeDbHz === null) return true;
  if (equalCn0DbHz !== undefined) signal.cn0DbHz = Math.round(4 * random.normal(equalCn0DbHz, 0.4)) / 4;
  const lossDb = fadeDb?.(signal) ?? 0;
  if (lossDb === 0) return true;
  const afterDbHz = Math.round(8 * (beforeDbHz - lossDb)) / 8;
  signal.cn0DbHz = afterDbHz;
  if (lossDb < 0) return true;
  addCodeNoise(signal, beforeDbHz, afterDbHz, random);
  return afterDbHz >= limitDbHz;
}

function addCodeNoise(signal: Signal, beforeDbHz: number, afterDbHz: number, random: Random): number {
  const addedM2 = Math.max(0, codeVarianceM2(afterDbHz) - codeVarianceM2(beforeDbHz));
  if (signal.pseudorangeM !== null) signal.pseudorangeM += random.normal(0, Math.sqrt(addedM2));
  if (signal.codeVarianceM2 !== null) signal.codeVarianceM2 += addedM2;
  if (signal.carrierVarianceCycles2 !== null) signal.carrierVarianceCycles2 *= 10 ** ((beforeDbHz - afterDbHz) / 10);
  return Math.sqrt(addedM2);
}

/** What a receiver has shown of its tracking loops and its reports. */
export interface Tracking {
  limitDbHz: number;
  resolutionDb: number;
}

/** Lower figures are placeholders or noise. */
const weakestTrackedDbHz = 12;
const finestResolutionDb = 1 / 64;

export function startTracking(): Tracking {
  return { limitDbHz: 24, resolutionDb: 1 };
}

export function learnTracking(tracking: Tracking, signals: readonly Signal[]): void {
  for (const { cn0DbHz } of signals) {
    if (cn0DbHz === null || cn0DbHz < weakestTrackedDbHz) continue;
    if (cn0DbHz < tracking.limitDbHz) tracking.limitDbHz = cn0DbHz;
    while (tracking.resolutionDb > finestResolutionDb && !Number.isInteger(cn0DbHz / tracking.resolutionDb))
      tracking.resolutionDb /= 2;
  }
}

/** The thermal noise of the carrier loop and of the Doppler, for each metre of that of the code. */
const carrierCyclesPerCodeM = 0.01;
const dopplerHzPerCodeM = 0.2;

/** As `distortPower`, in the receiver's own steps, and with the noise of all its loops. */
export function amplify(signal: Signal, gainDb: number, tracking: Tracking, random: Random): boolean {
  const beforeDbHz = signal.cn0DbHz;
  if (beforeDbHz === null || gainDb === 0) return true;
  // The reading was rounded once already, so its true value lies anywhere within that step.
  const afterDbHz = beforeDbHz + tracking.resolutionDb * Math.floor(gainDb / tracking.resolutionDb + random.uniform());
  signal.cn0DbHz = afterDbHz;
  if (afterDbHz >= beforeDbHz) return true;
  const noiseM = addCodeNoise(signal, beforeDbHz, afterDbHz, random);
  if (signal.carrierPhaseCycles !== null)
    signal.carrierPhaseCycles += carrierCyclesPerCodeM * noiseM * quickNormal(random);
  if (signal.dopplerHz !== null) signal.dopplerHz += dopplerHzPerCodeM * noiseM * quickNormal(random);
  return afterDbHz >= tracking.limitDbHz;
}

/** Lets the fix of a copied epoch follow from the satellites that are left. */
export function limitFix(epoch: Epoch, satellites: number): void {
  if (satellites >= fewestForFix) {
    if (epoch.fix?.satellites) epoch.fix = { ...epoch.fix, satellites: Math.min(epoch.fix.satellites, satellites) };
    return;
  }
  epoch.fixLost ||= epoch.fix !== null;
  epoch.fix = null;
  epoch.clockBiasS = null;
  epoch.clockDriftSps = null;
}
