import type { Offset } from '../../domain/geodesy.ts';
import type { Signal } from '../../domain/records.ts';

/** What happens to a receiver's signals at one moment. Attacks and innocent events are both written as these. */
export interface Distortion {
  /** Nothing is tracked. */
  lost?: boolean;
  /** How much C/N0 a signal loses. */
  fadeDb?: (signal: Signal) => number;
  /** Foreign power in the band, over the usual noise. The front end sees it. */
  addedPowerDb?: number;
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
  /** Added to the claimed time. */
  claimedShiftS?: number;
  /** Added to the claimed leap seconds. */
  leapSecondsShift?: number;
  /** The receiver says that its time is not confirmed. */
  provisional?: boolean;
}

/** By seconds since the first epoch; null while nothing happens. */
export type Script = (timeS: number) => Distortion | null;
