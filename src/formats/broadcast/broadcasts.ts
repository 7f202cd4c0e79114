import { type Ephemeris, type Navigation, newIonosphere, newLeapSeconds, newNavigation } from '../../domain/records.ts';
import { secondsPerDay, secondsPerWeek, unwrap } from '../../domain/time.ts';
import type { EpochAssembler } from '../epochs/assembler.ts';
import { Bits } from '../fields.ts';
import {
  ephemerisOf,
  galileoScales,
  galileoSecondsOf,
  gpsScales,
  gpsSecondsOf,
  type Layout,
  type OrbitFields,
  readFields,
} from './layout.ts';

/** The leap-second fields of subframe 4, page 18. */
export interface UtcParameters {
  deltaTLs: number;
  wnLsf: number;
  dn: number;
  deltaTLsf: number;
}

const preamble = 0x8b;
const utcPageId = 56;
/** Subframes 1 to 3, after the week and health in the first, and after the hand-over word in the others. */
const lnavLayouts: Layout[] = [
  [90, 'groupDelayS', 'issueOfData', 'tocGpsS', 'af2Sps2', 'af1Sps', 'af0S'],
  ['issueOfData', 'crsM', 'deltaNRadps', 'm0Rad', 'cucRad', 'eccentricity', 'cusRad', 'sqrtA', 'toeGpsS'],
  ['cicRad', 'omega0Rad', 'cisRad', 'i0Rad', 'crcM', 'omegaRad', 'omegaDotRadps', 'issueOfData', 'iDotRadps'],
];
/** Word types 1 to 4, after the type. */
const inavLayouts: Layout[] = [
  ['issueOfData', 'toeGpsS', 'm0Rad', 'eccentricity', 'sqrtA'],
  ['issueOfData', 'omega0Rad', 'i0Rad', 'omegaRad', 'iDotRadps'],
  ['issueOfData', 'omegaDotRadps', 'deltaNRadps', 'cucRad', 'cusRad', 'crcM', 'crsM'],
  ['issueOfData', 6, 'cicRad', 'cisRad', 'tocGpsS', 'af0S', 'af1Sps', 'af2Sps2'],
];
/** An unchanged orbit is sent on only this often, for a detector that has started over. */
const repeatEvery = 20;

function bitsOf(words: number[], bytesPerWord: number): Bits {
  const bytes = new Uint8Array(words.length * bytesPerWord);
  for (let at = 0; at < bytes.length; at++)
    bytes[at] = words[(at / bytesPerWord) | 0] >>> (8 * (bytesPerWord - 1 - (at % bytesPerWord)));
  return new Bits(bytes);
}

/** One orbit, if all the parts are of one issue. */
function joined(parts: OrbitFields[]): OrbitFields | null {
  return parts.every(({ issueOfData }) => issueOfData === parts[0].issueOfData) ? Object.assign({}, ...parts) : null;
}

/** Turns the navigation data that one receiver has heard into records. */
export class Broadcasts {
  readonly #epochs: EpochAssembler;
  /** By satellite: its latest subframes or words, by their number less one. */
  readonly #parts = new Map<string, number[][]>();
  readonly #sent = new Map<string, { ephemeris: Ephemeris; repeats: number }>();

  constructor(epochs: EpochAssembler) {
    this.#epochs = epochs;
  }

  /** A GPS or QZSS subframe, as ten words of 24 data bits above `parityBits` others (IS-GPS-200, section 20.3.3). */
  lnavSubframe(satellite: string, given: number[], parityBits: number): void {
    const words = given.map((word) => (word >> parityBits) & 0xffffff);
    if (words.length !== 10 || words[0] >> 16 !== preamble) return;
    const id = (words[1] >> 2) & 7;
    if (id === 4 && satellite[0] === 'G' && ((words[2] >> 16) & 63) === utcPageId)
      this.#utcPage(satellite, bitsOf(words, 3).skip(56));
    const subframes = id >= 1 && id <= 3 ? this.#collect(satellite, id, words, 3) : null;
    if (subframes === null) return;
    const readers = subframes.map((each) => bitsOf(each, 3).skip(48));
    const week = readers[0].unsigned(10);
    const health = readers[0].skip(6).unsigned(6);
    const fields = joined(readers.map((bits, index) => readFields(bits, gpsScales, lnavLayouts[index])));
    if (fields === null) return;
    const sentGpsS = gpsSecondsOf(week, 6 * (subframes[0][1] >> 7), this.#epochs.clock.nearGpsS);
    // QZSS uses the lowest bit for a signal that is not ranged on.
    this.ephemeris(ephemerisOf(satellite, fields, (satellite[0] === 'J' ? health >> 1 : health) === 0, sentGpsS));
  }

  /** A Galileo I/NAV page, as 32-bit words. Its even half starts at bit 0, and its odd half at `oddAtBit`. */
  inavPage(satellite: string, page: number[], oddAtBit: number): void {
    // The first byte is the word type where the two bits before it say "even" and "nominal".
    const type = page[0] >>> 24;
    if (type < 1 || type > 5 || page.length < 8) return;
    const bits = bitsOf(page, 4).skip(2);
    const word = Array.from({ length: 8 }, (_, index) => bits.skip(index < 7 ? 0 : oddAtBit - 112).unsigned(16));
    const words = this.#collect(satellite, type, word, 5);
    if (words === null) return;
    const fields = joined(
      inavLayouts.map((layout, at) => readFields(bitsOf(words[at], 2).skip(6), galileoScales, layout)),
    );
    if (fields === null) return;
    const fifth = bitsOf(words[4], 2);
    fields.groupDelayS = readFields(fifth, galileoScales, [57, 'groupDelayS']).groupDelayS;
    const healthy = fifth.unsigned(6) === 0;
    this.ephemeris(ephemerisOf(satellite, fields, healthy, galileoSecondsOf(fifth.unsigned(12), fifth.unsigned(20))));
  }

  ephemeris(ephemeris: Ephemeris): void {
    const { satellite } = ephemeris;
    const sent = this.#sent.get(satellite);
    const names = Object.keys(ephemeris) as (keyof Ephemeris)[];
    if (sent && names.every((name) => sent.ephemeris[name] === ephemeris[name]) && ++sent.repeats < repeatEvery) return;
    this.#sent.set(satellite, { ephemeris, repeats: 0 });
    this.#emit({ satellite, ephemeris });
  }

  ionosphere(satellite: string, alpha: number[], beta: number[]): void {
    this.#emit({ satellite, ionosphere: newIonosphere({ alpha, beta }) });
  }

  leapSeconds(satellite: string, { deltaTLs, wnLsf, dn, deltaTLsf }: UtcParameters): void {
    const { nearGpsS } = this.#epochs.clock;
    const announced = deltaTLsf !== deltaTLs && nearGpsS !== null;
    const endOfDayS = wnLsf * secondsPerWeek + dn * secondsPerDay + deltaTLsf;
    const effectiveGpsS = announced ? unwrap(endOfDayS, 256 * secondsPerWeek, nearGpsS) : null;
    this.#emit({ satellite, leapSeconds: newLeapSeconds({ current: deltaTLs, future: deltaTLsf, effectiveGpsS }) });
  }

  #utcPage(satellite: string, bits: Bits): void {
    const alpha = [-30, -27, -24, -24].map((power) => bits.signed(8) * 2 ** power);
    const beta = [11, 14, 16, 16].map((power) => bits.signed(8) * 2 ** power);
    this.ionosphere(satellite, alpha, beta);
    this.leapSeconds(satellite, {
      deltaTLs: bits.skip(72).signed(8),
      wnLsf: bits.unsigned(8),
      dn: bits.unsigned(8),
      deltaTLsf: bits.signed(8),
    });
  }

  /** Gives all `count` parts when the last of them has come. */
  #collect(satellite: string, number: number, words: number[], count: number): number[][] | null {
    const parts = this.#parts.get(satellite) ?? [];
    parts[number - 1] = words;
    const complete = parts.filter(Boolean).length === count;
    this.#parts.set(satellite, complete ? [] : parts);
    return complete ? parts : null;
  }

  #emit(parts: Partial<Navigation>): void {
    this.#epochs.emit(newNavigation(parts));
  }
}
