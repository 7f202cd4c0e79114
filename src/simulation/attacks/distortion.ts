import type { Offset } from '../../domain/geodesy.ts';
import type { Signal } from '../../domain/records.ts';
import type { Band } from '../../domain/signals.ts';
import type { LineOfSight } from './lines-of-sight.ts';

/** What happens to one signal at one epoch. */
export interface SignalChange {
  lost?: boolean;
  gainDb?: number;
  codeM?: number;
  carrierM?: number;
  /** Of the range, as the Doppler shows it. */
  rateMps?: number;
  /** Stays in the carrier from now on. */
  slipCycles?: number;
  /** The receiver notices that its carrier may have slipped. */
  flagged?: boolean;
}

/** What happens to a receiver's signals at one moment. Attacks and innocent events are both written as these. */
export interface Distortion {
  /** Nothing is tracked. */
  lost?: boolean;
  /** Nothing is sent. */
  silent?: boolean;
  /** Asked once for each signal of the scene. The fix and the clock bias follow as a solution would. */
  changeOf?: (signal: Signal) => SignalChange | null;
  /** How much C/N0 a signal loses. */
  fadeDb?: (signal: Signal) => number;
  /** Foreign power in the band, over the usual noise. The front end sees it. */
  addedPowerDb?: number;
  /** The same, for single bands. */
  bandPowerDb?: Partial<Record<Band, number>>;
  /** Of the antenna and cable. The gain control makes up for it, and the noise level stays. */
  antennaGainDb?: number;
  /** Added to the jamming indicator with no effect on reception. */
  indicatorRise?: number;
  /** All signals arrive at this C/N0. */
  equalCn0DbHz?: number;
  offset?: Offset;
  /** How fast the offset grows, per second. */
  offsetRate?: Offset;
  /** Common to all pseudoranges, and so to the receiver's clock solution. */
  codeDelayS?: number;
  carrierDelayS?: number;
  carrierDelayRateSps?: number;
  /** How far the receiver's own clock has moved ahead, and how fast. True time is not affected. */
  clockShiftS?: number;
  clockShiftRateSps?: number;
  /** The receiver says that it stepped its clock, with the next bias that it reports. */
  clockReset?: boolean;
  /** Added to the claimed time. */
  claimedShiftS?: number;
  /** Added to the claimed leap seconds. */
  leapSecondsShift?: number;
  /** The receiver says that its time is not confirmed. */
  provisional?: boolean;
}

/** The undisturbed sky. */
export interface Scene {
  /** Of the last epoch that listed any. */
  signals: readonly Signal[];
  /** The feed carries the receiver's clock bias, and so can tell of a reset. */
  reportsClock: boolean;
  lineOfSight(satellite: string): LineOfSight;
}

/** By seconds since the first epoch, which never fall; null while nothing happens. */
export type Script = (timeS: number, scene: Scene) => Distortion | null;

/** Firmware falls back on the count that it was built with, until the almanac brings the current one. */
export function staleLeapSeconds(missingS: number): Distortion {
  return { claimedShiftS: missingS, leapSecondsShift: -missingS };
}
