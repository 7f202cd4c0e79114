import { gravityMps2 } from '../../domain/geodesy.ts';
import type { Fix } from '../../domain/records.ts';
import { smoothing } from '../../domain/statistics.ts';
import type { Filter } from '../../navigation/inertial/filter.ts';
import type { Step } from '../../navigation/inertial/steps.ts';

/** Innocent reasons for a fix and an INS to part. */
export interface Excuses {
  usualSatellites: number | null;
  /** Of the accuracy figure, or else of HDOP. */
  usualDilution: number | null;
  poorReceptionAtS: number;
  /** Vibration alone can reach several g. */
  usualPeakMps2: number;
  impactAtS: number;
  flyingAtS: number;
}

/** With fewer satellites a receiver cannot tell a bad one. */
const fewSatellites = 6;
/** Open sky gives less than half of this. */
const poorHdop = 2.3;
/** A sound receiver's velocity is within about 0.1 to 0.4 m/s of the INS's. */
const erraticMps = 0.55;
const impactMps2 = 5 * gravityMps2;
const tumblingRadps = 6;
/** A crashed vehicle may lie on its antenna. */
const aftermathS = 30;
const poorReceptionLeadS = 3;

export function startExcuses(): Excuses {
  return {
    usualSatellites: null,
    usualDilution: null,
    poorReceptionAtS: Number.NEGATIVE_INFINITY,
    usualPeakMps2: gravityMps2,
    impactAtS: Number.NEGATIVE_INFINITY,
    flyingAtS: Number.NEGATIVE_INFINITY,
  };
}

export function noteReception(
  excuses: Excuses,
  { satellites, horizontalAccuracyM, hdop }: Fix,
  timeS: number,
  stepS: number,
): void {
  const share = smoothing(stepS, 20);
  const dilution = horizontalAccuracyM ?? hdop;
  if (satellites !== null) {
    const usual = excuses.usualSatellites ?? satellites;
    if (satellites < Math.max(fewSatellites, 0.8 * usual)) excuses.poorReceptionAtS = timeS;
    excuses.usualSatellites = usual + share * (satellites - usual);
  }
  if ((hdop ?? 0) > poorHdop) excuses.poorReceptionAtS = timeS;
  if (dilution !== null) {
    const usual = excuses.usualDilution ?? dilution;
    if (dilution > 1.5 * usual) excuses.poorReceptionAtS = timeS;
    excuses.usualDilution = usual + share * (dilution - usual);
  }
}

/** True when the step holds a blow or a tumble, through which no INS of this class keeps its attitude. */
export function noteMotion(excuses: Excuses, { mode, increment, timeS, flying, awaitsLaunch }: Step): boolean {
  const { peakMps2, sums, durationS } = increment;
  const struck =
    mode === 'strapdown' &&
    (peakMps2 > Math.max(impactMps2, 2.5 * excuses.usualPeakMps2) ||
      Math.hypot(sums[3], sums[4], sums[5]) > tumblingRadps * durationS);
  excuses.usualPeakMps2 += smoothing(durationS, 5) * (peakMps2 - excuses.usualPeakMps2);
  if (flying && !awaitsLaunch) excuses.flyingAtS = timeS;
  if (struck) excuses.impactAtS = timeS;
  return struck;
}

/** A clause that says why an error from `onsetS` on need not be an attack; null when nothing excuses it. */
export function excuseFor(
  { impactAtS, flyingAtS, poorReceptionAtS }: Excuses,
  onsetS: number,
  { noise }: Filter,
): string | null {
  if (impactAtS > onsetS - aftermathS) return 'after an impact';
  if (flyingAtS < onsetS) return 'on the ground, where people and things shade the antenna';
  if (noise.fixVelocity > erraticMps ** 2) return 'from a receiver that was already erratic';
  return poorReceptionAtS > onsetS - poorReceptionLeadS ? 'while reception was poor' : null;
}
