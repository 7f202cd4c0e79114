import { radPerDeg, speedOfLightMps } from '../../domain/geodesy.ts';
import { Random } from '../../domain/random.ts';
import type { Signal } from '../../domain/records.ts';
import { type Band, bandOf } from '../../domain/signals.ts';
import { quickNormal } from '../receiver/wander.ts';
import type { Distortion, Scene, Script, SignalChange } from './distortion.ts';
import { type FalseSignal, ForgedChannel } from './forged-channel.ts';
import { capturedAtS, type Forgery, selects, transmitsFromS } from './forgery.ts';
import { jammed } from './jamming.ts';
import type { LineOfSight } from './lines-of-sight.ts';
import { type Progress, progressOf } from './pull.ts';
import { SignalMap } from './signal-map.ts';

/** Each signal's power spreads over about this much, where it is noise to all the others. */
const spreadHz = 4e6;
/** Of a receiver's C/N0 readings, without the fading that a true path adds. */
const readingNoiseDb = 0.25;
const usualCn0DbHz = 42;
/** What a lift-off needs over each true signal to carry its loop away. */
const leastLeadDb = 0.5;
const lost: SignalChange = { lost: true };

const kindOf = ({ satellite, code }: Signal): string => satellite[0] + code;

/** The receiver's own oscillator stays in every forged signal, since the false ranges are the true ones plus a pull. */
class Spoofer {
  readonly #forgery: Forgery;
  readonly #random: Random;
  readonly #channels = new SignalMap<ForgedChannel>();
  /** By constellation and code. */
  readonly #equalLevelsDbHz = new Map<string, number>();

  constructor(forgery: Forgery) {
    this.#forgery = forgery;
    this.#random = new Random(forgery.seed);
  }

  distort(timeS: number, scene: Scene): Distortion {
    const forgery = this.#forgery;
    const code = progressOf(forgery.pull, timeS - capturedAtS(forgery));
    const carrier = this.#carrierProgress(code, timeS - capturedAtS(forgery));
    const advantagesDb = new Map<Signal, number>();
    const bandPowerDb: Partial<Record<Band, number>> = {};
    const addedHz = new Map<Band, number>();
    for (const signal of scene.signals) {
      if (!selects(forgery.signals, signal) || (signal.cn0DbHz ?? signal.pseudorangeM) === null) continue;
      const advantageDb = this.#advantageDb(signal, timeS, scene);
      advantagesDb.set(signal, advantageDb);
      const share = 10 ** (advantageDb / 10) - Number(forgery.capture.by === 'nulling');
      const band = bandOf(signal);
      addedHz.set(band, (addedHz.get(band) ?? 0) + share * 10 ** ((signal.cn0DbHz ?? usualCn0DbHz) / 10));
    }
    for (const [band, powerHz] of addedHz) bandPowerDb[band] = 10 * Math.log10(1 + Math.max(0, powerHz) / spreadHz);
    const searching = forgery.capture.by === 'loss' && timeS < capturedAtS(forgery);
    const changeOf = (signal: Signal): SignalChange => {
      const floorDb = bandPowerDb[bandOf(signal)] ?? 0;
      const advantageDb = advantagesDb.get(signal);
      if (advantageDb === undefined) return { gainDb: -floorDb };
      if (searching) return lost;
      const forged = this.#falseSignal(advantageDb, scene.lineOfSight(signal.satellite), code, carrier);
      const change = this.#channelOf(signal).receive(forged, timeS);
      change.gainDb = (change.gainDb ?? 0) - floorDb;
      return change;
    };
    return { bandPowerDb, changeOf };
  }

  #channelOf(signal: Signal): ForgedChannel {
    return this.#channels.ensure(signal, () => new ForgedChannel(signal, this.#forgery));
  }

  #carrierProgress(code: Progress, sinceCaptureS: number): Progress {
    const { carrier, pull } = this.#forgery;
    const changeS = pull.waitS + (carrier.changesAfterS ?? Number.POSITIVE_INFINITY);
    if (sinceCaptureS < changeS) return carrier.follows ? code : { share: 0, rate: 0 };
    const { share } = progressOf(pull, changeS);
    return carrier.follows ? { share, rate: 0 } : { share: code.share - share, rate: code.rate };
  }

  #advantageDb(signal: Signal, timeS: number, scene: Scene): number {
    const { power, capture } = this.#forgery;
    let fullDb = power.advantageDb + this.#channelOf(signal).mismatchDb;
    if (power.shape === 'equal' && signal.cn0DbHz !== null)
      fullDb += this.#equalLevelDbHz(signal, scene) + readingNoiseDb * quickNormal(this.#random) - signal.cn0DbHz;
    if (capture.by === 'lift-off') fullDb = Math.max(fullDb, leastLeadDb);
    const part = (timeS - transmitsFromS(this.#forgery)) / power.fadeInS;
    if (!(part < 1) || capture.by === 'loss') return fullDb;
    // A lift-off grows from nothing beside the true signal; a nulling spoofer starts as its equal.
    return capture.by === 'lift-off' ? fullDb + 20 * Math.log10(Math.max(part, 1e-3)) : fullDb * part;
  }

  #equalLevelDbHz(signal: Signal, { signals }: Scene): number {
    const kind = kindOf(signal);
    const levelDbHz =
      this.#equalLevelsDbHz.get(kind) ??
      Math.max(...signals.filter((other) => kindOf(other) === kind).map(({ cn0DbHz }) => cn0DbHz ?? 0));
    this.#equalLevelsDbHz.set(kind, levelDbHz);
    return levelDbHz;
  }

  #falseSignal(advantageDb: number, line: LineOfSight, code: Progress, carrier: Progress): FalseSignal {
    const { timeNs, positionM, bearingDeg } = this.#forgery.pull;
    const eastM = positionM * Math.sin(bearingDeg * radPerDeg);
    const northM = positionM * Math.cos(bearingDeg * radPerDeg);
    const fullM = timeNs * 1e-9 * speedOfLightMps - line.east * eastM - line.north * northM;
    const turningMps = -line.eastPerS * eastM - line.northPerS * northM;
    return {
      advantageDb,
      codeM: fullM * code.share,
      carrierM: fullM * carrier.share,
      rateMps: fullM * carrier.rate + turningMps * carrier.share,
    };
  }
}

/** Serves one receiver, once: its tracking loops have memory. */
export function forgeryScript(forgery: Forgery): Script {
  const { startS, jamFirst, signals, recoveryS } = forgery;
  const endS = forgery.endS ?? Number.POSITIVE_INFINITY;
  const spoofer = new Spoofer(forgery);
  return (timeS, scene) => {
    if (timeS < startS || timeS >= endS + recoveryS) return null;
    if (timeS >= endS) return { changeOf: (signal) => (selects(signals, signal) ? lost : null) };
    if (jamFirst !== null && timeS < transmitsFromS(forgery))
      return jammed(jamFirst.powerDb, signals.of === 'band' ? signals.band : null);
    return spoofer.distort(timeS, scene);
  };
}
