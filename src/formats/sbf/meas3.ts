// Meas3Ranges and its extensions. Septentrio publishes their layout only as code; the names here are that code's.
import { newSignal, type Signal } from '../../domain/records.ts';
import { satelliteName, wavelengthM } from '../../domain/signals.ts';
import type { Fields } from '../fields.ts';

/** In the order of the constellation mask: the letter, the first number, the base of short ranges, and the signals. */
const constellations: readonly [letter: string, first: number, baseM: number, codes: string[]][] = [
  ['G', 1, 19e6, ['1C', '2L', '5Q', '1W', '2W', '1L']],
  ['R', 1, 19e6, ['1C', '2C', '1P', '2P', '3Q']],
  ['E', 1, 22e6, ['1C', '5Q', '7Q', '6C', '8Q']],
  ['C', 1, 20e6, ['2I', '7I', '6I', '1P', '5P', '7D']],
  ['S', 20, 34e6, ['1C', '5I']],
  ['J', 1, 34e6, ['1C', '2L', '5Q', '6L', '1L', '1Z', '5P', '1E']],
  ['I', 1, 34e6, ['5A', '1P', '9A']],
];
const geosynchronousBaseM = 34e6;
const referenceIntervalsMs = [1, 500, 1000, 2000, 5000, 10_000, 15_000, 30_000, 60_000, 120_000];
const lockTimesS = [0, 60, 30, 15, 10, 5, 2, 1, 0.5, 0.2, 0.1, 0.05, 0.04, 0.02, 0.01, 0];
const rateStepMps = 0.064;
const unknownRate = -(2 ** 28 - 1);

/** Little-endian bit fields, lowest bit first. Past the end is a RangeError. */
class LowBits {
  readonly #block: Fields;
  #at: number;

  constructor(block: Fields, byte: number) {
    this.#block = block;
    this.#at = 8 * byte;
  }

  take(width: number): number {
    let value = 0;
    for (let taken = 0; taken < width; ) {
      const count = Math.min(width - taken, 8 - (this.#at & 7));
      value += ((this.#block.u1(this.#at >> 3) >> (this.#at & 7)) & ((1 << count) - 1)) * 2 ** taken;
      taken += count;
      this.#at += count;
    }
    return value;
  }

  peek(width: number): number {
    const value = this.take(width);
    this.#at -= width;
    return value;
  }

  /** The places of the set bits. */
  mask(width: number): number[] {
    return Array.from({ length: width }, (_, place) => place).filter(() => this.take(1) === 1);
  }

  /** A carrier in thousandths of a cycle about the middle of its range. NaN for none. */
  cycles(width: number): number {
    return (this.take(width) || Number.NaN) / 1000 - 2 ** (width - 1) / 1000;
  }
}

/** One signal. Its carrier is NaN where there is none. */
interface Measurement {
  index: number;
  signal: Signal;
  cycleM: number;
  rangeM: number;
  cycles: number;
  cn0DbHz: number;
  lockTimeS: number;
}

/** A satellite's master signal, and then the others, which are given relative to it. */
interface Track {
  measurements: Measurement[];
  rateMps: number;
}

interface Header {
  satellites: { name: string; baseM: number; glonassChannel: number | null }[];
  shortMasterIndex: number;
  codes: string[];
}

function readHeader(bits: LowBits, [letter, first, baseM, codes]: (typeof constellations)[number]): Header {
  const [maskBytes, shortMasterIndex, hasExcluded] = [bits.take(3), bits.take(4), bits.take(1)];
  const numbers = bits.mask(maskBytes === 7 ? 64 : 8 * maskBytes);
  const channels = letter === 'R' ? numbers.map(() => bits.take(4) - 8) : [];
  bits.take(4 * (channels.length % 2));
  const distant = letter === 'C' ? bits.mask(16) : [];
  const excluded = hasExcluded ? bits.mask(8) : [];
  const satellites = numbers.map((number, place) => ({
    name: satelliteName(letter, first + number),
    baseM: distant.includes(place) ? geosynchronousBaseM : baseM,
    glonassChannel: channels[place] ?? null,
  }));
  return { satellites, shortMasterIndex, codes: codes.filter((_, index) => !excluded.includes(index)) };
}

/** GPS P(Y) is weak enough to have a scale of C/N0 of its own. */
const isWeak = ({ signal }: Measurement): boolean => signal.code[1] === 'W';

type Begin = (index: number) => Measurement;

function readShortMaster(bits: LowBits, master: Measurement, baseM: number): number[] {
  bits.take(1);
  const [cycles, highRange] = [bits.cycles(18), bits.take(1)];
  master.lockTimeS = lockTimesS[bits.take(3)];
  master.cn0DbHz = bits.take(5) + 24;
  const slaves = bits.mask(4).map((place) => master.index + 1 + place);
  master.rangeM = baseM + (highRange * 2 ** 32 + bits.take(32)) / 1000;
  master.cycles = master.rangeM / master.cycleM + cycles;
  return slaves;
}

function readLongMaster(bits: LowBits, begin: Begin): [master: Measurement, slaves: number[]] {
  bits.take(2);
  const [highRange, cycles, lock] = [bits.take(4), bits.cycles(22), bits.take(4)];
  const [lowRange, cn0, indices] = [bits.take(32), bits.take(6), bits.mask(9)];
  if (bits.take(1)) indices.push(...bits.mask(8).flatMap((place) => (place < 7 ? 9 + place : [])));
  const master = begin(indices[0] ?? 0);
  master.lockTimeS = lockTimesS[lock];
  master.cn0DbHz = cn0 + (isWeak(master) ? 0 : 10);
  master.rangeM = (highRange * 2 ** 32 + lowRange) / 1000;
  master.cycles = master.rangeM / master.cycleM + cycles;
  return [master, indices.slice(1)];
}

function readDeltaMaster(bits: LowBits, master: Measurement, before: Measurement, expectedM: number): void {
  bits.take(2);
  const shortCn0 = bits.take(2);
  const long = shortCn0 === 3;
  const movedM = expectedM + (long ? bits.take(4) * 2 ** 13 + bits.take(13) - 2 ** 16 : bits.take(14) - 2 ** 13) / 1000;
  master.rangeM = before.rangeM + movedM;
  master.cn0DbHz = before.cn0DbHz + (long ? bits.take(3) - 4 : shortCn0 - 1);
  master.cycles = before.cycles + movedM / master.cycleM + bits.cycles(long ? 16 : 14);
  master.lockTimeS = before.lockTimeS;
}

function readSlave(bits: LowBits, slave: Measurement, master: Measurement, reference: Track | undefined): void {
  if (bits.take(1) === 1) {
    const [cycles, apartM] = [bits.cycles(16), bits.take(15) / 1000 - 10];
    slave.rangeM = master.rangeM + (master.cycleM < slave.cycleM ? apartM : -apartM);
    const divergence = ((master.cycles - master.rangeM / master.cycleM) * slave.cycleM) / master.cycleM;
    slave.cycles = slave.rangeM / slave.cycleM + divergence + cycles;
    slave.lockTimeS = lockTimesS[bits.take(3)];
    slave.cn0DbHz = isWeak(slave) ? master.cn0DbHz - 3 - bits.take(5) : bits.take(5) + 24;
  } else if (bits.take(1) === 0) {
    const [cycles, lock, highRange] = [bits.cycles(22), bits.take(4), bits.take(4) & 7];
    slave.rangeM = master.rangeM + (highRange * 2 ** 16 + bits.take(16) - 2 ** 18) / 1000;
    slave.cycles = slave.rangeM / slave.cycleM + cycles;
    slave.lockTimeS = lockTimesS[lock];
    slave.cn0DbHz = (bits.take(8) & 63) + (isWeak(slave) ? 0 : 10);
  } else {
    const before = reference?.measurements.find(({ index }) => index === slave.index);
    if (reference === undefined || before === undefined) throw new RangeError('a difference has no reference');
    const [rangeMm, cn0, milliCycles] = [bits.take(12) - 2048, bits.take(2) - 2, bits.take(8) - 128];
    const moved =
      ((master.cycles - reference.measurements[0].cycles) * master.cycleM) / slave.cycleM + milliCycles / 1000;
    slave.cycles = before.cycles + moved;
    slave.rangeM = before.rangeM + moved * slave.cycleM + rangeMm / 1000;
    slave.cn0DbHz = before.cn0DbHz + cn0;
    slave.lockTimeS = before.lockTimeS;
  }
}

/** A sign, a length in unary, and a size in mm/s. */
function readRateMmps(bits: LowBits): number {
  const sign = bits.take(1) ? -1 : 1;
  let bytes = 1;
  while (bytes < 4 && bits.take(1) === 1) bytes++;
  return sign * bits.take(8 * bytes - Math.min(bytes + 1, 4));
}

/** Decodes the main antenna's Meas3 blocks, in which most epochs are differences from a reference epoch. */
export class Meas3 {
  #referenceTowMs: number | null = null;
  readonly #headers = new Map<string, Header>();
  readonly #references = new Map<string, Track>();
  readonly #lockTimesS = new Map<string, number>();
  #latest: { towMs: number; tracks: Track[] } | null = null;

  /** Null for another antenna, and while the reference epoch is missing. */
  ranges(block: Fields): Signal[] | null {
    const [towMs, misc] = [block.u4(8), block.u1(18)];
    if ((misc & 7) !== 0) return null;
    if (block.u1(19) > 31) throw new RangeError('an unknown version');
    const sinceMs = towMs % (referenceIntervalsMs[misc >> 4] ?? 1);
    if (sinceMs === 0) {
      this.#referenceTowMs = towMs;
      this.#references.clear();
    } else if (this.#referenceTowMs !== towMs - sinceMs) return null;
    const bits = new LowBits(block, 20);
    const tracks = constellations
      .filter((_, index) => (block.u2(16) >> index) & 1)
      .flatMap((constellation) => this.#readConstellation(bits, constellation, sinceMs, (misc & 8) !== 0));
    this.#latest = { towMs, tracks };
    const scrambled = (block.u1(14) & 128) !== 0;
    return tracks.flatMap(({ measurements }) => measurements.flatMap((each) => this.#signalOf(each, scrambled)));
  }

  /** Meas3CN0HiRes. */
  refineCn0(block: Fields): void {
    const bits = new LowBits(block, 16);
    for (const { measurements } of this.#tracksOf(block))
      for (const { signal, cn0DbHz } of measurements) signal.cn0DbHz = cn0DbHz + bits.take(4) / 16 - 0.5;
  }

  /** Meas3Doppler. */
  addDoppler(block: Fields): void {
    const bits = new LowBits(block, 16);
    for (const { measurements, rateMps } of this.#tracksOf(block)) {
      const rates = measurements.map(() => readRateMmps(bits));
      measurements.forEach(({ signal, cycleM }, place) => {
        if (rates[0] === unknownRate || rates[place] === unknownRate || signal.pseudorangeM === null) return;
        signal.dopplerHz = -(rateMps + (rates[0] + (place > 0 ? rates[place] : 0)) / 1000) / cycleM;
      });
    }
  }

  #tracksOf(block: Fields): Track[] {
    return this.#latest?.towMs === block.u4(8) && (block.u1(14) & 7) === 0 ? this.#latest.tracks : [];
  }

  #readConstellation(
    bits: LowBits,
    constellation: (typeof constellations)[number],
    sinceMs: number,
    withRates: boolean,
  ): Track[] {
    // A zero stands for the reference epoch's header.
    const unchanged = bits.peek(8) === 0 && bits.take(8) === 0;
    const header = unchanged ? this.#headers.get(constellation[0]) : readHeader(bits, constellation);
    if (header === undefined) throw new RangeError('a header has no reference');
    if (sinceMs === 0) this.#headers.set(constellation[0], header);
    return header.satellites.map(({ name, baseM, glonassChannel }) => {
      const begin: Begin = (index) => {
        const signal = newSignal({ satellite: name, code: header.codes[index] ?? '', glonassChannel });
        return {
          index,
          signal,
          cycleM: wavelengthM(signal) ?? Number.NaN,
          rangeM: 0,
          cycles: 0,
          cn0DbHz: 0,
          lockTimeS: 0,
        };
      };
      const reference = this.#references.get(name);
      const kind = bits.peek(2);
      let master = begin(kind === 2 ? (reference?.measurements[0].index ?? 0) : header.shortMasterIndex);
      let slaves: number[];
      let rateMps = reference?.rateMps ?? 0;
      if (kind === 2) {
        if (reference === undefined) throw new RangeError('a difference has no reference');
        const expectedM = Math.trunc(Math.round(1000 * rateMps * sinceMs) / 1000) / 1000;
        readDeltaMaster(bits, master, reference.measurements[0], expectedM);
        slaves = reference.measurements.slice(1).map(({ index }) => index);
      } else {
        if (kind === 0) [master, slaves] = readLongMaster(bits, begin);
        else slaves = readShortMaster(bits, master, baseM);
        const ownRateMps = withRates ? ((bits.take(16) << 16) >> 16) * rateStepMps : 0;
        if (sinceMs === 0) rateMps = ownRateMps;
      }
      const track = { measurements: [master, ...slaves.map(begin)], rateMps };
      for (const slave of track.measurements.slice(1)) readSlave(bits, slave, master, reference);
      if (sinceMs === 0) this.#references.set(name, track);
      return track;
    });
  }

  #signalOf({ signal, rangeM, cycles, cn0DbHz, lockTimeS }: Measurement, scrambled: boolean): Signal[] {
    if (signal.code === '') return [];
    signal.cn0DbHz = cn0DbHz;
    // A receiver without the permission for raw data scrambles it.
    if (scrambled || Number.isNaN(rangeM)) return [signal];
    signal.pseudorangeM = rangeM;
    if (Number.isNaN(cycles)) return [signal];
    const key = signal.satellite + signal.code;
    signal.carrierPhaseCycles = cycles;
    signal.lockTimeS = lockTimeS;
    signal.slipped = lockTimeS === 0 || lockTimeS < (this.#lockTimesS.get(key) ?? 0);
    this.#lockTimesS.set(key, lockTimeS);
    return [signal];
  }
}
