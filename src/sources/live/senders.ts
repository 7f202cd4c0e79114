import type { Arrival } from '../../formats/format.ts';

/** Bytes as they came. `sender` is the address and port of a datagram, and null on other links. */
export interface Delivery {
  bytes: Buffer;
  arrival: Arrival;
  sender: string | null;
}

interface Sender {
  firstAtS: number;
  lastAtS: number;
  longestPauseS: number;
}

/** A sender is given twice its longest pause to speak again, within these bounds. */
const [leastPatienceS, mostPatienceS] = [1.5, 60];
/** Some programs open a new socket for each message or epoch. One that lasts this long is not theirs. */
const lastingS = 0.5;
const maxSenders = 64;
const maxHeld = 1000;

/**
 * Follows one sender of datagrams, for formats that name no device. The port is no identity: what comes from another
 * is held back, and is the same receiver's if the first stays quiet, and a second receiver's if the first goes on.
 */
export class Senders {
  readonly #senders = new Map<string | null, Sender>();
  #followed: Sender | null = null;
  #hasChanged = false;
  #held: [Sender, Delivery][] = [];
  /** How many datagrams of other senders have been left out. */
  dropped = 0;

  /** When what is held back becomes due, on the clock of the arrivals. */
  get dueAtS(): number | null {
    if (this.#followed === null || this.#held.length === 0) return null;
    const { lastAtS, longestPauseS } = this.#followed;
    return lastAtS + Math.min(mostPatienceS, Math.max(leastPatienceS, 2 * longestPauseS));
  }

  /** Gives what is now to be read. */
  take(delivery: Delivery): Delivery[] {
    const nowS = delivery.arrival.monotonicS;
    const due = this.release(nowS);
    const sender = this.#hear(delivery.sender, nowS);
    const followed = this.#followed ?? sender;
    if (sender === followed) this.dropped += this.#held.splice(0).length;
    else if (!this.#hasChanged || followed.lastAtS - followed.firstAtS >= lastingS) {
      this.#held.push([sender, delivery]);
      return [...due, ...this.release(this.#held.length < maxHeld ? nowS : Number.POSITIVE_INFINITY)];
    }
    this.#followed = sender;
    return [...due, delivery];
  }

  /** Gives what was held back, if the followed sender has stayed quiet until now. */
  release(nowS: number): Delivery[] {
    const { dueAtS } = this;
    if (dueAtS === null || nowS < dueAtS) return [];
    const held = this.#held.splice(0);
    const lasting = held.find(([{ firstAtS, lastAtS }]) => lastAtS - firstAtS >= lastingS)?.[0];
    const kept = held.filter(([sender]) => sender === (lasting ?? sender));
    this.dropped += held.length - kept.length;
    this.#followed = kept[kept.length - 1][0];
    this.#hasChanged = true;
    return kept.map(([, delivery]) => delivery);
  }

  #hear(name: string | null, nowS: number): Sender {
    const sender = this.#senders.get(name) ?? { firstAtS: nowS, lastAtS: nowS, longestPauseS: 0 };
    // A port that comes up again after this long has been given to a new socket.
    if (nowS - sender.lastAtS > mostPatienceS) sender.firstAtS = nowS;
    else sender.longestPauseS = Math.max(sender.longestPauseS, nowS - sender.lastAtS);
    sender.lastAtS = nowS;
    this.#senders.delete(name);
    this.#senders.set(name, sender);
    if (this.#senders.size > maxSenders) this.#senders.delete(this.#senders.keys().next().value as string);
    return sender;
  }
}
