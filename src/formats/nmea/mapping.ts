import type { FixMode } from '../../domain/records.ts';
import type { EpochAssembler } from '../epochs/assembler.ts';
import { isBootBanner } from '../epochs/boot-banner.ts';
import { midnightMs } from '../epochs/clock.ts';
import { type Draft, type FixDraft, healthOf } from '../epochs/draft.ts';
import { setGroundVelocity } from '../epochs/fixes.ts';
import { apartS, rank } from '../epochs/message-clocks.ts';
import { modeOf, modeOfStatus, setPosition, setQuality } from './fixes.ts';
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
/** What a faster talker without a fix sends between two epochs of one that has it. */
const maxSinceFix = 30;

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
  #fixTalker = '';
  /** Sentences without a fix since the last with one. */
  #sinceFix = maxSinceFix;
  /** How often another talker without a fix has followed one with it. Once may be a receiver that changes its talker. */
  #turns = 0;
  /** The talkers that have a fix in this epoch, or say that they have none. */
  #votes: { draft: FixDraft | null; with: string | null; without: string[] } = { draft: null, with: null, without: [] };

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
    if (
      (address[0] === 'P' || address.endsWith('TXT')) &&
      isBootBanner(bytes.toString('latin1', start, start + length))
    )
      epochs.restart();
    const numbering = numberingOfTalker.get(address.slice(0, 2));
    if (address === 'PUBX' && !this.#hasGnssFixes && sentence.text(1) === '00')
      epochs.context.reject('PUBX fix, which is not read; switch on GGA or RMC');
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
    const mode = modeOf(type, sentence);
    const timeS = sentence.timeOfDayS(1);
    const draft = this.#timed(timeS, mode);
    if (draft.messages.length === 0) return;
    if (timeS !== null || !this.#isOtherTalker()) this.#fixTimeS = timeS;
    const { fix } = draft.textFix;
    if (type !== 'RMC') {
      if (this.#setFix(draft, 2, mode)) setQuality(fix, sentence, type === 'GGA' ? 11 : 10);
      return;
    }
    const dateMs = sentence.midnightMs(9);
    // A talker without a fix may have any date.
    const outvoted = mode === undefined && this.#isOtherTalker();
    if (!outvoted && (mode !== undefined || draft.time.utcMidnightMs === null)) {
      draft.time.utcMidnightMs = dateMs ?? draft.time.utcMidnightMs;
      if ((draft.time.utcMidnightMs ?? 0) < earliestRealDateMs) this.#timeSet = false;
    }
    if (!this.#setFix(draft, 3, mode)) return;
    if (dateMs !== null && timeS !== null) this.#epochs.clock.nearMs ??= dateMs + 1000 * timeS;
    const knots = sentence.number(7);
    setGroundVelocity(fix, knots && knots * mpsPerKnot, sentence.number(8));
  }

  /** Whether another talker than this sentence's has had a fix in the last few sentences. */
  #isOtherTalker(): boolean {
    return this.#sinceFix < maxSinceFix && this.#sentence.address.slice(0, 2) !== this.#fixTalker;
  }

  #takeOther(type: string, sentence: Sentence): void {
    const epochs = this.#epochs;
    switch (type) {
      case 'GLL': {
        const timeS = sentence.timeOfDayS(5);
        if (sentence.fieldCount <= 6 || this.#isBesideFix(timeS)) break;
        const mode = modeOfStatus(sentence.text(6), sentence.text(7));
        this.#setFix(this.#timed(timeS, mode), 1, mode);
        break;
      }
      case 'VTG': {
        const { fix } = epochs.current(sentence.address).textFix;
        const knots = sentence.text(6) === 'N' ? sentence.number(5) : null;
        if (fix.velNorthMps === null) setGroundVelocity(fix, knots && knots * mpsPerKnot, sentence.number(1));
        break;
      }
      case 'ZDA':
        this.#takeDate(sentence);
        break;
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

  /** The standard wants UTC, and some send local time, with either sign on its zone. */
  #takeDate(sentence: Sentence): void {
    const givenS = sentence.timeOfDayS(1);
    const dateMs = midnightMs(sentence.number(4) ?? 0, sentence.number(3) ?? 0, sentence.number(2) ?? 0);
    const zoneS = 3600 * Math.abs(sentence.number(5) ?? 0) + 60 * Math.abs(sentence.number(6) ?? 0);
    const fixS = this.#fixTimeS;
    const fits = (offsetS: number): boolean =>
      givenS !== null && fixS !== null && Math.abs(apartS(givenS + offsetS, fixS)) < besideFixS;
    const toUtcS = [0, zoneS, -zoneS].find(fits) ?? 0;
    const heard = toUtcS !== 0 || this.#isBesideFix(givenS) || this.#timed(givenS).messages.length > 0;
    const { clock } = this.#epochs;
    if (dateMs !== null && givenS !== null && (heard || !clock.dated)) clock.setDate(dateMs + 1000 * (givenS + toUtcS));
  }

  /** Such a sentence must not begin an epoch, which would split the fix from its satellites and run the time back. */
  #isBesideFix(timeS: number | null): boolean {
    if (timeS === null || this.#fixTimeS === null || timeS === this.#fixTimeS) return false;
    return Math.abs(apartS(timeS, this.#fixTimeS)) < besideFixS;
  }

  /** A sentence that is left out gets a draft without messages. */
  #timed(timeS: number | null, mode?: FixMode): Draft {
    const epochs = this.#epochs;
    const { address } = this.#sentence;
    if (timeS === null && mode === undefined && this.#turns > 1 && this.#isOtherTalker()) return epochs.join(address);
    // Twice may be a repeated line; three times is a clock that stands still.
    if (epochs.count(address) > (timeS === null ? 0 : 1)) epochs.close();
    if (timeS === null) return epochs.current(address);
    return epochs.at(address, 'utcOfDayS', timeS, mode === undefined ? rank.withoutFix : rank.fix);
  }

  /**
   * `mode` is undefined when the sentence says that there is no fix. That decides for its own talker only, since a
   * receiver may report on each constellation beside the combined solution. True if the position counts.
   */
  #setFix(draft: Draft, latitudeField: number, mode: FixMode | undefined): boolean {
    const { textFix } = draft;
    const talker = this.#sentence.address.slice(0, 2);
    if (this.#votes.draft !== textFix) this.#votes = { draft: textFix, with: null, without: [] };
    const votes = this.#votes;
    const fixed =
      mode !== undefined &&
      !votes.without.includes(talker) &&
      setPosition(textFix.fix, this.#sentence, latitudeField, mode);
    if (this.#sinceFix === 0 && !fixed) this.#turns = talker === this.#fixTalker ? 0 : this.#turns + 1;
    if (this.#sinceFix >= maxSinceFix) this.#turns = 0;
    this.#sinceFix = fixed ? 0 : this.#sinceFix + 1;
    if (fixed) votes.with = this.#fixTalker = talker;
    else votes.without.push(talker);
    textFix.valid = votes.with !== null && !votes.without.includes(votes.with);
    if (textFix.valid) this.#timeSet = true;
    else if (!this.#timeSet) draft.epoch.timeValid ??= false;
    return fixed;
  }
}
