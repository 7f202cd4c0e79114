/** What `measure` gives instead of a frame's length. */
export const needsMore = 0;
export const notAFrame = -1;
export const badChecksum = -2;

export interface Framing {
  name: string;
  syncByte: number;
  /** The length of the checked frame that starts at `start`. It must stop asking for more at a fixed size. */
  measure(bytes: Buffer, start: number): number;
}

export interface FrameSink<F extends Framing> {
  /** The bytes are valid only during the call. */
  frame(framing: F, bytes: Buffer, start: number, length: number): void;
  corrupt(framing: F, bytes: Buffer, start: number): void;
  /** Bytes outside any frame, white space aside. */
  skipped(count: number): void;
}

const nothing = Buffer.alloc(0);

/** Finds the frames of several protocols in one byte stream. After a false start it resumes at the next byte. */
export class Framer<F extends Framing> {
  readonly #bySyncByte: (F[] | undefined)[] = new Array(256).fill(undefined);
  readonly #sink: FrameSink<F>;
  #rest: Buffer = nothing;

  constructor(framings: readonly F[], sink: FrameSink<F>) {
    for (const { syncByte } of framings) this.#bySyncByte[syncByte] = framings.filter((f) => f.syncByte === syncByte);
    this.#sink = sink;
  }

  push(chunk: Buffer): void {
    this.#scan(this.#rest.length === 0 ? chunk : Buffer.concat([this.#rest, chunk]), false);
  }

  /** True if the data stopped inside a frame. */
  end(): boolean {
    return this.#scan(this.#rest, true);
  }

  #scan(bytes: Buffer, final: boolean): boolean {
    let at = 0;
    let skipped = 0;
    let cut = false;
    while (at < bytes.length) {
      const candidates = this.#bySyncByte[bytes[at]];
      const length = candidates === undefined ? notAFrame : this.#take(candidates, bytes, at);
      if (length > 0) {
        at += length;
        cut = false;
        continue;
      }
      if (length === needsMore) {
        if (!final) break;
        cut = true;
      }
      if (bytes[at++] > 0x20) skipped++;
    }
    this.#rest = at === bytes.length ? nothing : Buffer.from(bytes.subarray(at));
    if (skipped > 0) this.#sink.skipped(skipped);
    return cut;
  }

  #take(candidates: F[], bytes: Buffer, start: number): number {
    for (const framing of candidates) {
      const length = framing.measure(bytes, start);
      if (length === notAFrame) continue;
      if (length === badChecksum) this.#sink.corrupt(framing, bytes, start);
      else if (length > 0) this.#sink.frame(framing, bytes, start, length);
      return length;
    }
    return notAFrame;
  }
}
