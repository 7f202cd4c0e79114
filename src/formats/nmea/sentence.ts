import { midnightMs } from '../epochs/clock.ts';

const comma = 0x2c;
const zero = 0x30;
const addresses = new Map<number, string>();
const maxAddresses = 1000;

/** The fields of one NMEA 0183 sentence, read in place. Field 0 is the address; one past the end is empty. */
export class Sentence {
  /** Talker and type: GPGSV. */
  address = '';
  fieldCount = 0;
  hasChecksum = false;
  #bytes: Buffer = Buffer.alloc(0);
  /** Field n lies between separators n and n + 1. */
  readonly #separators: number[] = [];

  load(bytes: Buffer, start: number, length: number): void {
    this.hasChecksum = bytes[start + length - 3] === 0x2a;
    const end = start + length - (this.hasChecksum ? 3 : 0);
    const separators = this.#separators;
    let count = 0;
    separators[count++] = start;
    for (let at = start; at < end; at++) if (bytes[at] === comma) separators[count++] = at;
    separators[count] = end;
    this.fieldCount = count;
    this.#bytes = bytes;
    this.address = addressAt(bytes, start + 1, separators[1]);
  }

  text(field: number): string {
    if (field >= this.fieldCount) return '';
    const start = this.#separators[field] + 1;
    const end = this.#separators[field + 1];
    return end - start === 1 ? String.fromCharCode(this.#bytes[start]) : this.#bytes.toString('latin1', start, end);
  }

  width(field: number): number {
    return field < this.fieldCount ? this.#separators[field + 1] - this.#separators[field] - 1 : 0;
  }

  /** Null for a field that is empty or no decimal number. */
  number(field: number): number | null {
    if (field >= this.fieldCount) return null;
    const bytes = this.#bytes;
    const end = this.#separators[field + 1];
    let at = this.#separators[field] + 1;
    const negative = bytes[at] === 0x2d;
    if (negative || bytes[at] === 0x2b) at++;
    if (at >= end || end - at > 24) return null;
    let digits = 0;
    let scale = 0;
    for (; at < end; at++) {
      const digit = bytes[at] - zero;
      if (digit >= 0 && digit <= 9) {
        digits = 10 * digits + digit;
        scale *= 10;
      } else if (bytes[at] === 0x2e && scale === 0) scale = 1;
      else return null;
    }
    const value = scale > 1 ? digits / scale : digits;
    return negative ? 0 - value : value;
  }

  /** ddmm.mm in this field and the hemisphere in the next. */
  degrees(field: number): number | null {
    const value = this.number(field);
    if (value === null) return null;
    const whole = Math.floor(value / 100);
    const degrees = whole + (value - 100 * whole) / 60;
    const hemisphere = this.text(field + 1);
    if (hemisphere === 'N' || hemisphere === 'E') return degrees;
    return hemisphere === 'S' || hemisphere === 'W' ? 0 - degrees : null;
  }

  /** hhmmss.ss, as seconds of the day. */
  timeOfDayS(field: number): number | null {
    const value = this.number(field);
    if (value === null || value < 0 || value >= 240_000) return null;
    return 3600 * Math.floor(value / 10_000) + 60 * (Math.floor(value / 100) % 100) + (value % 100);
  }

  /** ddmmyy, as its UTC midnight. No GPS date is before 1980. */
  midnightMs(field: number): number | null {
    const value = this.number(field);
    if (value === null) return null;
    const year = value % 100;
    return midnightMs(year + (year < 80 ? 2000 : 1900), Math.floor(value / 100) % 100, Math.floor(value / 10_000));
  }
}

/** The same string for the same address, which spares decoding and hashing it for each sentence. */
function addressAt(bytes: Buffer, start: number, end: number): string {
  if (end - start !== 5) return bytes.toString('latin1', start, Math.min(end, start + 16));
  let key = 0;
  for (let at = start; at < end; at++) key = 128 * key + bytes[at];
  let address = addresses.get(key);
  if (address === undefined) {
    address = bytes.toString('latin1', start, end);
    if (addresses.size < maxAddresses) addresses.set(key, address);
  }
  return address;
}
