const leastBytes = 2 ** 20;
/** A feed that comes in bursts soon needs the memory again. */
const patienceSteps = 100;

/**
 * Memory that one step after another fills. Buffers of their own would outlast the young generation while they wait
 * their turn, and V8 collects the whole heap for every 64 MB of those.
 */
export class Arena {
  #bytes = Buffer.alloc(0);
  #used = 0;
  #smallSteps = 0;

  /** What it has given out may now be overwritten. After a backlog it gives its memory back. */
  reset(): void {
    this.#smallSteps = this.#bytes.length > 8 * Math.max(this.#used, leastBytes / 4) ? this.#smallSteps + 1 : 0;
    if (this.#smallSteps > patienceSteps) this.#bytes = Buffer.alloc(0);
    this.#used = 0;
  }

  copyOf(part: Buffer): Buffer {
    if (this.#used + part.length > this.#bytes.length)
      this.#bytes = Buffer.allocUnsafeSlow(Math.max(leastBytes, Math.ceil(1.5 * (this.#used + part.length))));
    this.#bytes.set(part, this.#used);
    this.#used += part.length;
    return this.#bytes.subarray(this.#used - part.length, this.#used);
  }
}
