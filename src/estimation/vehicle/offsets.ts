import { noOffset, type Offset, plus, sizeOf } from '../../domain/geodesy.ts';

/** The sum of the jumps since the fix was last where the vehicle could be. It stands until they cancel. */
export interface HeldOffset extends Offset {
  /** Below this it is over. */
  limitM: number;
  onsetS: number;
}

/** The share of the limit that it crossed that an offset must fall below. */
export const recoveredShare = 0.7;

export function undoes(offset: Offset | null, step: Offset): boolean {
  return offset !== null && sizeOf(plus(offset, step)) < sizeOf(step) / 2;
}

/** A step back needs only half the limit, or noise could let a jump in and keep its return out. */
export function isJump(held: HeldOffset | null, step: Offset, limitM: number): boolean {
  return sizeOf(step) >= (undoes(held, step) ? limitM / 2 : limitM);
}

/** The offset after a step; null once that has undone it. */
export function hold(held: HeldOffset | null, step: Offset, limitM: number, timeS: number): HeldOffset | null {
  const sum = plus(held ?? noOffset, step);
  const leastM = Math.max(held?.limitM ?? 0, recoveredShare * limitM);
  return sizeOf(sum) < leastM
    ? null
    : { northM: sum.northM, eastM: sum.eastM, limitM: leastM, onsetS: held?.onsetS ?? timeS };
}
