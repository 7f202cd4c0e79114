import type { Offset } from '../../../domain/geodesy.ts';
import { smoothing } from '../../../domain/statistics.ts';
import { lengthOf } from '../observations.ts';
import { continuousS, type Step } from './step.ts';

/** The sum of the jumps since the fix was last where the vehicle could be. */
export interface Displacement extends Offset {
  /** How well that sum is known. */
  toleranceM: number;
  onsetS: number;
  movedAtS: number;
  satellitesBefore: number | null;
  /** The receiver has shown none of the distress that comes with a natural glitch. */
  seamless: boolean;
}

export interface Ledger {
  open: Displacement | null;
  /** The recent small steps, summed: a position that walks off without its velocity is a jump in pieces. */
  slip: Offset;
}

const slipS = 10;
/** After a glitch, a receiver's filter slides back within this time. Later on, velocity bias would add up instead. */
const settleS = 20;
/** A glitch leaves a receiver shaken for longer than this. */
const calmS = 4;
const fewestSatellites = 6;

export function startLedger(): Ledger {
  return { open: null, slip: { northM: 0, eastM: 0 } };
}

function add(ledger: Ledger, by: Offset, limitM: number, timeS: number): Displacement {
  ledger.open ??= {
    northM: 0,
    eastM: 0,
    toleranceM: 0,
    onsetS: timeS,
    movedAtS: timeS,
    satellitesBefore: null,
    seamless: false,
  };
  const { open } = ledger;
  open.northM += by.northM;
  open.eastM += by.eastM;
  open.toleranceM = Math.max(open.toleranceM, limitM);
  open.movedAtS = timeS;
  open.seamless = false;
  return open;
}

/** Books the step if it is a jump, or undoes an earlier one. */
export function bookJump(
  ledger: Ledger,
  step: Step,
  limitM: number,
  timeS: number,
  satellites: number | null,
): boolean {
  const before = ledger.open;
  const leftM = before === null ? Number.NaN : lengthOf(before.northM + step.northM, before.eastM + step.eastM);
  if (step.sizeM < limitM && !(step.sizeM > limitM / 2 && leftM < step.sizeM / 2)) {
    if (before !== null && timeS - before.movedAtS < calmS && step.sizeM > limitM / 5) before.seamless = false;
    return false;
  }
  const open = add(ledger, step, limitM, timeS);
  open.seamless = before === null && step.seconds <= continuousS;
  open.satellitesBefore = satellites;
  return true;
}

/** Books a step that is no jump, between two reported velocities. */
export function bookSlip(ledger: Ledger, step: Step, limitM: number, timeS: number): void {
  const { slip, open } = ledger;
  const kept = 1 - smoothing(step.seconds, slipS);
  slip.northM = kept * slip.northM + step.northM;
  slip.eastM = kept * slip.eastM + step.eastM;
  const settling = open !== null && timeS - open.movedAtS < settleS;
  if (settling) {
    open.northM += step.northM;
    open.eastM += step.eastM;
  }
  if (lengthOf(slip.northM, slip.eastM) < limitM) return;
  add(ledger, settling ? { northM: 0, eastM: 0 } : slip, limitM, timeS).onsetS = open?.onsetS ?? timeS - slipS;
  ledger.slip = { northM: 0, eastM: 0 };
}

/** True once the receiver has tracked on at the new place as if nothing had happened, which no glitch does. */
export function isForged(open: Displacement, timeS: number, satellites: number | null): boolean {
  if (timeS - open.movedAtS >= calmS) return open.seamless;
  if ((satellites ?? 0) < Math.max(fewestSatellites, (open.satellitesBefore ?? 0) - 1)) open.seamless = false;
  return false;
}
