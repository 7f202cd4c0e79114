const [clearCode, firstWidth, maxWidth] = [256, 9, 16];
const tableSize = 1 << maxWidth;
const outputBytes = 262_144;

/** The LZW coding of Unix `compress` (.Z), in which GNSS archives keep their files up to 2020. */
export class LzwDecoder {
  /** Of the input. */
  bytesRead = 0;
  /** Set at the first code that cannot be; nothing after it is read. */
  damaged = false;
  readonly #prefixes = new Uint16Array(tableSize);
  readonly #suffixes = Uint8Array.from({ length: tableSize }, (_, code) => code);
  readonly #lengths = new Uint32Array(tableSize).fill(1);
  #widest = maxWidth;
  #clears = true;
  #width = firstWidth;
  #nextCode = clearCode;
  #previous = -1;
  #bits = 0;
  #bitCount = 0;
  #codesAtWidth = 0;
  #paddingCodes = 0;
  #nextWidth = firstWidth;
  readonly #output = Buffer.allocUnsafe(outputBytes + tableSize);
  #filled = 0;

  /** Takes the file from its first byte on, and gives its content in pieces of a bounded size. */
  *decode(chunk: Buffer): Generator<Buffer> {
    for (let at = 0; at < chunk.length && !this.damaged; at++) {
      if (this.bytesRead++ >= 3) this.#takeByte(chunk[at]);
      else if (this.bytesRead === 3) this.#takeSettings(chunk[at]);
      if (this.#filled >= outputBytes) yield this.#takeOutput();
    }
    if (this.#filled > 0) yield this.#takeOutput();
  }

  #takeOutput(): Buffer {
    const output = Buffer.from(this.#output.subarray(0, this.#filled));
    this.#filled = 0;
    return output;
  }

  #takeSettings(settings: number): void {
    this.#widest = settings & 0x1f;
    this.#clears = (settings & 0x80) !== 0;
    this.#nextCode = this.#clears ? clearCode + 1 : clearCode;
    this.damaged = this.#widest < firstWidth || this.#widest > maxWidth;
  }

  #takeByte(byte: number): void {
    this.#bits |= byte << this.#bitCount;
    this.#bitCount += 8;
    if (this.#bitCount < this.#width) return;
    const code = this.#bits & ((1 << this.#width) - 1);
    this.#bits >>>= this.#width;
    this.#bitCount -= this.#width;
    this.#codesAtWidth = (this.#codesAtWidth + 1) % 8;
    if (this.#paddingCodes === 0) this.#takeCode(code);
    else this.#paddingCodes--;
    if (this.#paddingCodes === 0) this.#width = this.#nextWidth;
  }

  /** Codes are written in groups of eight, and a change of width leaves the rest of the group unused. */
  #changeWidth(width: number): void {
    this.#nextWidth = width;
    this.#paddingCodes = (8 - this.#codesAtWidth) % 8;
  }

  #takeCode(code: number): void {
    if (code === clearCode && this.#clears) {
      this.#nextCode = clearCode + 1;
      this.#previous = -1;
      this.#changeWidth(firstWidth);
      return;
    }
    const previous = this.#previous;
    this.damaged = previous < 0 ? code >= clearCode : code > this.#nextCode;
    if (this.damaged) return;
    const start = this.#filled;
    // A code may name the entry that it is about to make: the previous string and that string's first byte.
    this.#write(code === this.#nextCode ? previous : code);
    if (code === this.#nextCode) this.#output[this.#filled++] = this.#output[start];
    this.#previous = code;
    if (previous < 0 || this.#nextCode >= 1 << this.#widest) return;
    this.#prefixes[this.#nextCode] = previous;
    this.#suffixes[this.#nextCode] = this.#output[start];
    this.#lengths[this.#nextCode++] = this.#lengths[previous] + 1;
    if (this.#nextCode === 1 << this.#width && this.#width < this.#widest) this.#changeWidth(this.#width + 1);
  }

  #write(code: number): void {
    const start = this.#filled;
    this.#filled += this.#lengths[code];
    for (let at = this.#filled - 1, entry = code; at >= start; at--, entry = this.#prefixes[entry])
      this.#output[at] = this.#suffixes[entry];
  }
}
