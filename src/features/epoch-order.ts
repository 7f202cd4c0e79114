import type { Epoch } from '../domain/records.ts';
import { reorderS } from '../domain/time.ts';

/** Tells epochs that are sent twice or overtaken from a clock that was set back. */
export interface EpochOrder {
  claimsS: number[];
  /** Digests of time and content. They reach further back than the claims. */
  contents: number[];
  /** 1 once an epoch was held back, though its time was new or had been seen with other content. */
  doubted: number;
  /** The time of the last epoch that was held back. */
  heldS?: number;
  /** For how long repeats and late epochs have been arriving, if the last epochs were any. */
  repeatingS?: number;
}

const recent = 16;
/** Pieces of a log may overlap by hours. A live feed sends again only what its buffer holds. */
const remembered = { file: 32_768, live: 256 };

export function startEpochOrder(): EpochOrder {
  return { claimsS: [], contents: [], doubted: 0 };
}

function digestOf(claimS: number, { fix, signals }: Epoch): number {
  let sum = 1e5 * ((fix?.latitudeDeg ?? 0) + Math.E * (fix?.longitudeDeg ?? 0)) + (fix?.altitudeM ?? 0);
  for (let index = 0; index < signals.length && index < 12; index++)
    sum += (signals[index].pseudorangeM ?? signals[index].cn0DbHz ?? 0) * Math.sqrt(index + 2);
  return (Math.imul(sum * 1e4, 0x9e3779b1) ^ Math.round(claimS * 1e3)) >> 1;
}

export function rememberEpoch(order: EpochOrder, claimS: number, epoch: Epoch, live: boolean): void {
  order.doubted = 0;
  order.repeatingS = undefined;
  if (order.claimsS.push(claimS) > recent) order.claimsS.shift();
  const most = live ? remembered.live : remembered.file;
  if (order.contents.push(digestOf(claimS, epoch)) > 1.25 * most) order.contents = order.contents.slice(-most);
}

function isRepeat({ claimsS, contents }: EpochOrder, claimS: number, epoch: Epoch): boolean {
  // A feed whose content never changes would repeat itself also with its clock set back.
  const unchanging = claimsS.every((seenS, index) => digestOf(seenS, epoch) === contents.at(index - claimsS.length));
  return unchanging ? claimsS.includes(claimS) : contents.lastIndexOf(digestOf(claimS, epoch)) >= 0;
}

/** For an epoch that claims a time `behindS` before the newest one. `waitedS` is since the last arrival, if live. */
export function isOutOfTurn(
  line: { order: EpochOrder; intervalS: number },
  claimS: number,
  epoch: Epoch,
  behindS: number,
  waitedS: number,
): boolean {
  const { order, intervalS } = line;
  const windowS = Math.max(reorderS, 2.5 * intervalS);
  const seen = order.claimsS.some((seenS) => Math.abs(seenS - claimS) < intervalS / 2);
  const overtaken = !seen && behindS <= windowS && (order.claimsS.length < recent || claimS > order.claimsS[0]);
  const repeat = isRepeat(order, claimS, epoch);
  // An epoch that fits in ends the doubt, unless it runs on from the doubted one.
  if ((repeat || overtaken) && Math.abs(claimS - (order.heldS ?? 0)) > windowS) order.doubted = 0;
  order.heldS = claimS;
  // An overlap will bring this one again too.
  if (!repeat && order.contents.length < 2 * remembered.file)
    order.contents.splice(-recent, 0, digestOf(claimS, epoch));
  if (repeat || overtaken) order.repeatingS = (order.repeatingS ?? -waitedS) + waitedS;
  // What is sent again comes in a burst. At the feed's own pace it is a replay, or a clock that stands still.
  if (repeat || overtaken) return (order.repeatingS ?? 0) < reorderS;
  // The newest time again is one epoch in two messages, or the cut end of a piece that the next one overlaps.
  const overlapped = order.repeatingS !== undefined;
  if (behindS < intervalS / 2 && (order.doubted === 0 || overlapped)) return behindS > 0 || overlapped;
  // One epoch may be corrupt, cut or on another clock, so it takes two to set the time back.
  if (order.doubted > 0) return false;
  order.doubted = 1;
  return true;
}
