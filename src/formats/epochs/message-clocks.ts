import { reorderS, secondsPerDay, unwrap } from '../../domain/time.ts';
import type { Draft } from './draft.ts';

/** Of two clocks that disagree, that of the higher rank sets the time. Ranges are useless at any time but their own. */
export const rank = { withoutFix: 0, otherRanges: 1, fix: 2, ranges: 3, fixSetBack: 4 } as const;

/** The time as one type of message from one sender tells it. */
export interface MessageClock {
  utcS: number;
  rank: number;
  /** Its last time was before the one before. */
  wentBack: boolean;
  /** It had a fix and was set back at its message before, which must not be explained away by the clocks that were not. */
  setBack: boolean;
  /** From the clock that sets the time; 0 while they agree. */
  offsetS: number;
  readonly seniority: number;
}

const maxClocks = 256;
/** A clock without a fix takes over once this many of its messages came with none of the others between them. */
const aloneAfter = 30;

/** Between two times of day. */
export function apartS(laterS: number, earlierS: number): number {
  const stepS = laterS - earlierS;
  return Math.abs(stepS) < secondsPerDay / 2 ? stepS : unwrap(stepS, secondsPerDay, 0);
}

function outranks(one: MessageClock, other: MessageClock): boolean {
  const rankOf = (clock: MessageClock): number => (clock.setBack ? rank.fixSetBack : clock.rank);
  return (rankOf(one) - rankOf(other) || other.seniority - one.seniority) > 0;
}

/**
 * Tells clocks that are interleaved from a time that is set back: after a step back each clock has gone back itself,
 * while of two interleaved ones each runs forward and one is always behind.
 */
export class MessageClocks {
  readonly #clocks = new Map<string, MessageClock>();
  #unopposed = 0;
  #hadOffsets = false;
  #asked = '';

  /** `latest` is the newest epoch that has a time. If it turns out to be on the wrong clock, it is marked as stray. */
  read(message: string, utcS: number, ownRank: number, latest: Draft | null): MessageClock {
    const known = this.#clocks.get(message);
    const clock = known ?? this.#add(message, utcS, ownRank);
    const beforeS = clock.utcS;
    const stepS = apartS(utcS, beforeS);
    if (ownRank > clock.rank) clock.offsetS = 0;
    clock.setBack = clock.wentBack && ownRank === rank.fix && clock.rank === rank.fix;
    clock.wentBack = stepS < -0.001;
    clock.utcS = utcS;
    clock.rank = ownRank;

    const aheadS = apartS(utcS, latest?.utcS ?? utcS);
    if (latest === null || Math.abs(aheadS) <= reorderS) clock.offsetS = 0;
    else if (clock.offsetS === 0 && (aheadS < 0 ? !clock.wentBack : !known && ownRank === rank.withoutFix)) {
      this.#hadOffsets = true;
      const others = latest.messages.flatMap((name) => this.#clocks.get(name) ?? []).filter(({ offsetS }) => !offsetS);
      if (others.some((other) => other.rank > ownRank || (aheadS < 0 && outranks(other, clock))) && !clock.setBack)
        clock.offsetS = aheadS;
      else if (aheadS < 0 && !others.includes(clock)) {
        for (const other of others) other.offsetS = apartS(other.utcS, beforeS);
        latest.stray = true;
      }
    }
    this.#unopposed = clock.offsetS !== 0 && ownRank === rank.withoutFix ? this.#unopposed + 1 : 0;
    if (this.#unopposed <= aloneAfter) return clock;
    this.forget();
    return this.#add(message, utcS, ownRank);
  }

  /** In a slow feed, a message that opens each epoch is far from the last one, and agrees only with what follows it. */
  agreeOn(utcS: number): void {
    if (!this.#hadOffsets) return;
    for (const clock of this.#clocks.values())
      if (clock.offsetS !== 0 && Math.abs(apartS(clock.utcS, utcS)) < 0.5) clock.offsetS = 0;
  }

  /** Asked for each such message: true from the second on, while no other message has had a time. */
  isSole(message: string): boolean {
    const again = this.#asked === message;
    this.#asked = message;
    return again && this.#clocks.size === Number(this.#clocks.has(message));
  }

  forget(): void {
    this.#clocks.clear();
    this.#unopposed = 0;
  }

  #add(message: string, utcS: number, ownRank: number): MessageClock {
    const seniority = this.#clocks.size;
    const clock = { utcS, rank: ownRank, wentBack: false, setBack: false, offsetS: 0, seniority };
    if (seniority < maxClocks) this.#clocks.set(message, clock);
    return clock;
  }
}
