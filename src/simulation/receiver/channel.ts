import type { Random } from '../../domain/random.ts';
import { newSignal, type Signal } from '../../domain/records.ts';
import { wavelengthM } from '../../domain/signals.ts';
import type { Profile } from './profiles.ts';
import { quickNormal, Wander } from './wander.ts';

/** The path from one satellite, with both clocks and the troposphere in the range. */
export interface Path {
  rangeM: number;
  rangeRateMps: number;
  /** On L1. */
  ionosphereM: number;
  /** How far the receiver's code clock has left its carrier clock. */
  codeBiasM: number;
  elevationDeg: number;
  azimuthDeg: number;
  sinElevation: number;
}

const l1WavelengthM = wavelengthM({ satellite: 'G01', code: '1C', glonassChannel: null }) as number;
const dbToAmplitude = Math.LN10 / 20;

/** Tracks one signal through one pass of its satellite. */
export class Channel {
  readonly #satellite: string;
  readonly #code: string;
  readonly #profile: Profile;
  readonly #random: Random;
  readonly #stepS: number;
  readonly #wavelengthM: number;
  readonly #powerDb: number;
  readonly #ambiguityCycles: number;
  readonly #fading: Wander;
  readonly #multipath: Wander;
  #lockTimeS: number;

  constructor(satellite: string, code: string, profile: Profile, random: Random, stepS: number, lockTimeS: number) {
    this.#satellite = satellite;
    this.#code = code;
    this.#profile = profile;
    this.#random = random;
    this.#stepS = stepS;
    this.#wavelengthM = wavelengthM({ satellite, code, glonassChannel: null }) as number;
    this.#powerDb = random.normal(code[0] === '2' ? -4 : 0, 1.2);
    this.#ambiguityCycles = random.integer(200) - 100;
    this.#fading = new Wander(random, profile.fadingDb, 20, stepS);
    this.#multipath = new Wander(random, 1.5 * profile.codeNoiseM, 40, stepS);
    this.#lockTimeS = lockTimeS;
  }

  measure(path: Path): Signal {
    const profile = this.#profile;
    const lowness = 1 - path.sinElevation;
    const meanDbHz = profile.zenithCn0DbHz + this.#powerDb - profile.horizonLossDb * lowness ** 1.5;
    const cn0DbHz = meanDbHz + this.#fading.next() * (0.4 + lowness) + 0.25 * quickNormal(this.#random);
    const signal = newSignal({ satellite: this.#satellite, code: this.#code });
    signal.cn0DbHz = Math.round(cn0DbHz / profile.cn0ResolutionDb) * profile.cn0ResolutionDb;
    if (profile.angles) {
      signal.elevationDeg = Math.round(path.elevationDeg);
      signal.azimuthDeg = Math.round(path.azimuthDeg) % 360;
      signal.used = path.elevationDeg >= 10;
    }
    if (profile.raw) this.#addRanges(signal, path, Math.exp((45 - cn0DbHz) * dbToAmplitude));
    return signal;
  }

  /** `weakness` is the thermal noise over that at 45 dB-Hz. */
  #addRanges(signal: Signal, path: Path, weakness: number): void {
    const profile = this.#profile;
    const random = this.#random;
    const lengthM = this.#wavelengthM;
    const ionosphereM = path.ionosphereM * (lengthM / l1WavelengthM) ** 2;
    const multipathM = this.#multipath.next() * (1.4 - path.sinElevation);
    const codeNoiseM = profile.codeNoiseM * weakness;
    const carrierNoiseCycles = 0.005 * weakness;
    signal.pseudorangeM = path.rangeM + path.codeBiasM + ionosphereM + multipathM + codeNoiseM * quickNormal(random);
    signal.carrierPhaseCycles =
      (path.rangeM - ionosphereM) / lengthM + this.#ambiguityCycles + carrierNoiseCycles * quickNormal(random);
    signal.dopplerHz = -(path.rangeRateMps + profile.dopplerNoiseMps * weakness * quickNormal(random)) / lengthM;
    signal.lockTimeS = this.#lockTimeS;
    signal.slipped = this.#lockTimeS === 0;
    this.#lockTimeS += this.#stepS;
    if (!profile.trackingDetail) return;
    signal.codeVarianceM2 = codeNoiseM ** 2;
    signal.carrierVarianceCycles2 = carrierNoiseCycles ** 2;
    signal.multipathCorrectionM = 0.5 * multipathM + 0.3 * codeNoiseM * quickNormal(random);
    signal.carrierMultipathCorrectionCycles = 0.02 * multipathM + carrierNoiseCycles * quickNormal(random);
  }
}
