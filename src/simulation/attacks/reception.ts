import type { Random } from '../../domain/random.ts';
import type { Epoch, FrontEnd, Health, Signal } from '../../domain/records.ts';
import type { Distortion } from './distortion.ts';

const fewestForFix = 4;

/** The thermal noise of a code loop. */
function codeVarianceM2(cn0DbHz: number): number {
  return 0.04 * 10 ** ((45 - cn0DbHz) / 10);
}

function distortFrontEnd(end: FrontEnd, { addedPowerDb = 0, indicatorRise = 0 }: Distortion): FrontEnd {
  const { agcPercent, agcDb, noiseLevel, jammingIndicator } = end;
  return {
    ...end,
    // The gain control spans about 60 dB, and leaves only a little of the added power in the noise level.
    agcPercent: agcPercent === null ? null : Math.max(0, agcPercent - addedPowerDb / 0.6),
    agcDb: agcDb === null ? null : agcDb - addedPowerDb,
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
  const addedM2 = Math.max(0, codeVarianceM2(afterDbHz) - codeVarianceM2(beforeDbHz));
  if (signal.pseudorangeM !== null) signal.pseudorangeM += random.normal(0, Math.sqrt(addedM2));
  if (signal.codeVarianceM2 !== null) signal.codeVarianceM2 += addedM2;
  if (signal.carrierVarianceCycles2 !== null) signal.carrierVarianceCycles2 *= 10 ** (lossDb / 10);
  return afterDbHz >= limitDbHz;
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
