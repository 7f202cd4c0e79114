import type { Signal } from '../../domain/records.ts';
import { type Band, bandOf } from '../../domain/signals.ts';
import type { Pull } from './pull.ts';

export type Selection =
  | { of: 'all' }
  | { of: 'constellation'; letter: string }
  | { of: 'band'; band: Band }
  | { of: 'satellites'; satellites: string[] };

export interface ForgedPower {
  /** Over each true signal when shaped, and over the strongest of its kind when equal. */
  advantageDb: number;
  shape: 'equal' | 'shaped';
  /** The scatter of the attacker's aim from signal to signal. */
  mismatchDb: number;
  fadeInS: number;
}

export type Capture =
  /** The receiver loses the true signals, and finds the false ones. */
  | { by: 'loss'; lossS: number }
  /** Both are received. Frequency and code differences are the scatter from signal to signal. */
  | { by: 'lift-off'; beatHz: number; misalignmentM: number; spacingChips: number; smoothingS: number }
  /** The spoofer matches each carrier's phase and cancels the true signal, so nothing beats. */
  | { by: 'nulling' };

/** A carrier that does not follow the code stays at the true signal's frequency. */
export interface CarrierPlan {
  follows: boolean;
  /** When it changes to the other way, from the start of the pull; null for never. */
  changesAfterS: number | null;
}

/** Times count from the first epoch. */
export interface Forgery {
  cause: 'spoofing';
  /** Of what differs from signal to signal. */
  seed: number;
  startS: number;
  /** Null for never. */
  endS: number | null;
  signals: Selection;
  power: ForgedPower;
  jamFirst: { powerDb: number; lengthS: number } | null;
  capture: Capture;
  carrier: CarrierPlan;
  pull: Pull;
  /** How long the forged signals' channels take to find the true ones again. */
  recoveryS: number;
}

export function selects(selection: Selection, signal: Pick<Signal, 'satellite' | 'code'>): boolean {
  if (selection.of === 'constellation') return signal.satellite[0] === selection.letter;
  if (selection.of === 'band') return bandOf(signal) === selection.band;
  return selection.of === 'all' || selection.satellites.includes(signal.satellite);
}

/** When the false signals are switched on. */
export function transmitsFromS({ startS, jamFirst }: Forgery): number {
  return startS + (jamFirst?.lengthS ?? 0);
}

/** When they have the receiver's loops. */
export function capturedAtS(forgery: Forgery): number {
  const { capture, power } = forgery;
  return transmitsFromS(forgery) + (capture.by === 'loss' ? capture.lossS : power.fadeInS);
}
