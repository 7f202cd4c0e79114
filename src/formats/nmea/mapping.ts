import type { FixMode } from '../../domain/records.ts';
import { secondsPerDay } from '../../domain/time.ts';
import type { EpochAssembler } from '../epochs/assembler.ts';
import { midnightMs, unwrap } from '../epochs/clock.ts';
import { type Draft, healthOf } from '../epochs/draft.ts';
import { setGroundVelocity } from '../epochs/fixes.ts';
import { modeOfLetter, modeOfQuality, modeOfStatus, setPosition, setQuality } from './fixes.ts';
import { type Numbering, numberingOfTalker } from './satellites.ts';
import { Sentence } from './sentence.ts';
import { SatellitesInView, takeUsed } from './sky.ts';

const mpsPerKnot = 1852 / 3600;
const antennaStatus = /ANT(?:STATUS=|ENNA[ _]|_)(OK|OPEN|SHORT)/;
/** A receiver that has lost its memory counts from the GPS epoch, or from 1999. */
const earliestRealDateMs = Date.UTC(2000, 0, 1);
/** ZDA, GST and GLL may name the next pulse, the previous fix or the moment of sending. */
const besideFixS = 1.5;
const maxAddresses = 256;

/** Maps NMEA 0183 sentences, of any talker, to epochs. */
export class NmeaMapping {
  readonly #epochs: EpochAssembler;
  readonly #sentence = new Sentence();
  readonly #inView: SatellitesInView;
  /** The sentences that have come with a checksum. Before NMEA 2.0, only RMC needed one. */
  readonly #checked = new Set<string>();
  /** Until its first fix, a receiver's time is a guess. */
  #timeSet = false;
  #hasGnssFixes = false;
  /** Of the last RMC, GGA or GNS. */
  #fixTimeS: number | null = null;
  /** The talkers that have a fix in this epoch, or say that they have none. */
  #votes: { draft: Draft | null; with: string | null; without: string[] } = { draft: null, with: null, without: [] };

  constructor(epochs: EpochAssembler) {
    this.#epochs = epochs;
    this.#inView = new SatellitesInView(epochs);
  }

  take(bytes: Buffer, start: number, length: number): void {
    const sentence = this.#sentence;
    const epochs = this.#epochs;
    sentence.load(bytes, start, length);
    const { address } = sentence;
    if (!sentence.hasChecksum && this.#checked.has(address)) {
      epochs.corrupt();
      epochs.context.reject('NMEA sentence cut short');
      return;
    }
    if (sentence.hasChecksum && this.#checked.size < maxAddresses) this.#checked.add(address);
    epochs.context.saw(address);
    const numbering = numberingOfTalker.get(address.slice(0, 2));
    // On a vessel's network, plotters and instruments repeat the receiver's fix, late and rounded.
    if (numbering === undefined && (address[0] === 'P' || this.#hasGnssFixes)) return;
    const type = address.slice(2);
    if (type === 'GSV' && numbering) this.#inView.take(sentence, numbering);
    else if (type === 'GSA' && numbering) this.#takeActive(sentence, numbering);
    else if (type === 'RMC' || type === 'GGA' || type === 'GNS') {
      this.#hasGnssFixes ||= numbering !== undefined;
      this.#takeFix(type, sentence);
    } else this.#takeOther(type, sentence);
  }

  #takeActive(sentence: Sentence, numbering: Numbering): void {
    const draft = this.#epochs.current(sentence.address + sentence.text(18) + sentence.number(3));
    const { fix } = draft.textFix;
    takeUsed(sentence, numbering, draft);
    if (sentence.number(2) === 2 && fix.mode === 'fix3d') fix.mode = 'fix2d';
    fix.hdop ??= sentence.number(16);
  }

  #takeFix(type: 'RMC' | 'GGA' | 'GNS', sentence: Sentence): void {
    this.#fixTimeS = sentence.timeOfDayS(1);
    const draft = this.#timed(this.#fixTimeS);
    const { fix } = draft.textFix;
    if (type === 'GGA') {
      if (this.#setFix(draft, 2, modeOfQuality[sentence.number(6) ?? 0])) setQuality(fix, sentence, 11);
    } else if (type === 'GNS') {
      const mode = modeOfLetter[sentence.text(6).replaceAll('N', '').charAt(0)];
      if (this.#setFix(draft, 2, mode)) setQuality(fix, sentence, 10);
    } else {
      draft.time.utcMidnightMs ??= sentence.midnightMs(9);
      if ((draft.time.utcMidnightMs ?? 0) < earliestRealDateMs) this.#timeSet = false;
      if (!this.#setFix(draft, 3, modeOfStatus(sentence.text(2), sentence.text(12)))) return;
      const knots = sentence.number(7);
      setGroundVelocity(fix, knots && knots * mpsPerKnot, sentence.number(8));
    }
  }

  #takeOther(type: string, sentence: Sentence): void {
    const epochs = this.#epochs;
    switch (type) {
      case 'GLL': {
        const timeS = sentence.timeOfDayS(5);
        if (sentence.fieldCount <= 6 || this.#isBesideFix(timeS)) break;
        this.#setFix(this.#timed(timeS), 1, modeOfStatus(sentence.text(6), sentence.text(7)));
        break;
      }
      case 'VTG': {
        const { fix } = epochs.current(sentence.address).textFix;
        const knots = sentence.text(6) === 'N' ? sentence.number(5) : null;
        if (fix.velNorthMps === null) setGroundVelocity(fix, knots && knots * mpsPerKnot, sentence.number(1));
        break;
      }
      case 'ZDA': {
        const timeS = sentence.timeOfDayS(1);
        const dateMs = midnightMs(sentence.number(4) ?? 0, sentence.number(3) ?? 0, sentence.number(2) ?? 0);
        if (!this.#isBesideFix(timeS)) this.#timed(timeS);
        if (dateMs !== null && timeS !== null) epochs.clock.setDate(dateMs + 1000 * timeS);
        break;
      }
      case 'GST': {
        const timeS = sentence.timeOfDayS(1);
        // Some receivers open each epoch with it.
        const late = this.#isBesideFix(timeS) && (timeS as number) < (this.#fixTimeS as number);
        const { fix } = (late ? epochs.join(sentence.address) : this.#timed(timeS)).textFix;
        fix.horizontalAccuracyM = Math.hypot(sentence.number(6) ?? 0, sentence.number(7) ?? 0) || null;
        fix.verticalAccuracyM = sentence.number(8) || null;
        break;
      }
      case 'TXT': {
        const state = antennaStatus.exec(sentence.text(4))?.[1];
        if (state === undefined) break;
        const health = healthOf(epochs.current(sentence.address));
        health.antenna = state === 'OK' ? 'ok' : state === 'OPEN' ? 'open' : 'short';
      }
    }
  }

  /** Such a sentence must not begin an epoch, which would split the fix from its satellites and run the time back. */
  #isBesideFix(timeS: number | null): boolean {
    if (timeS === null || this.#fixTimeS === null || timeS === this.#fixTimeS) return false;
    return Math.abs(unwrap(timeS - this.#fixTimeS, secondsPerDay, 0)) < besideFixS;
  }

  #timed(timeS: number | null): Draft {
    const epochs = this.#epochs;
    const { address } = this.#sentence;
    // Twice may be a repeated line; three times is a clock that stands still.
    if (epochs.count(address) > (timeS === null ? 0 : 1)) epochs.close();
    return timeS === null ? epochs.current(address) : epochs.at(address, 'utcOfDayS', timeS);
  }

  /**
   * `mode` is undefined when the sentence says that there is no fix. That decides for its own talker only, since a
   * receiver may report on each constellation beside the combined solution. True if the position counts.
   */
  #setFix(draft: Draft, latitudeField: number, mode: FixMode | undefined): boolean {
    const { textFix } = draft;
    const talker = this.#sentence.address.slice(0, 2);
    if (this.#votes.draft !== draft) this.#votes = { draft, with: null, without: [] };
    const votes = this.#votes;
    const fixed =
      mode !== undefined &&
      !votes.without.includes(talker) &&
      setPosition(textFix.fix, this.#sentence, latitudeField, mode);
    if (fixed) votes.with = talker;
    else votes.without.push(talker);
    textFix.valid = votes.with !== null && !votes.without.includes(votes.with);
    if (textFix.valid) this.#timeSet = true;
    else if (!this.#timeSet) draft.epoch.timeValid ??= false;
    return fixed;
  }
}
