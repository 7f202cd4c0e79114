import type { Epoch } from '../domain/records.ts';

/** Tells epochs that are sent twice or overtaken from a clock that was set back. */
export interface EpochOrder {
  claimsS: number[];
  contents: number[];
  /** Epochs in a row that were held back as late, though their time had been seen with other content. */
  doubted: number;
}

/** Messages come out of order by up to this much. */
export const reorderS = 3;
const remembered = 16;

export function startEpochOrder(): EpochOrder {
  return { claimsS: [], contents: [], doubted: 0 };
}

function contentOf({ fix, signals }: Epoch): number {
  let sum = (fix?.latitudeDeg ?? 0) + (fix?.longitudeDeg ?? 0) + (fix?.altitudeM ?? 0) + signals.length;
  for (let index = 0; index < signals.length && index < 4; index++)
    sum += (signals[index].pseudorangeM ?? signals[index].cn0DbHz ?? 0) * (index + 1);
  return sum;
}

export function rememberEpoch(order: EpochOrder, claimedS: number, epoch: Epoch): void {
  order.doubted = 0;
  order.claimsS.push(claimedS);
  if (order.contents.push(contentOf(epoch)) <= remembered) return;
  order.claimsS.shift();
  order.contents.shift();
}

/** For an epoch that claims a time `behindS` before the newest one. */
export function isOutOfTurn(
  order: EpochOrder,
  claimedS: number,
  epoch: Epoch,
  behindS: number,
  intervalS: number,
): boolean {
  const content = contentOf(epoch);
  if (order.claimsS.some((seenS, index) => seenS === claimedS && order.contents[index] === content)) return true;
  if (behindS > Math.max(reorderS, 2.5 * intervalS)) return false;
  const seen = order.claimsS.some((seenS) => Math.abs(seenS - claimedS) < intervalS / 2);
  if (!seen && claimedS > order.claimsS[0]) return true;
  if (order.doubted > 0) return false;
  // The newest time again is one epoch in two messages, or a clock that stands still.
  if (behindS < intervalS / 2) return behindS > 0;
  order.doubted = 1;
  return true;
}
