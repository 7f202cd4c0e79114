import type { FixMode } from '../../domain/records.ts';
import type { EpochAssembler } from '../epochs/assembler.ts';
import { midnightMs } from '../epochs/clock.ts';
import { type Draft, type FixDraft, healthOf } from '../epochs/draft.ts';
import { setGroundVelocity } from '../epochs/fixes.ts';
import { numberingOfTalker } from './satellites.ts';
import { Sentence } from './sentence.ts';
import { SatellitesInView, takeUsed } from './sky.ts';

const mpsPerKnot = 1852 / 3600;
const modeOfQuality: readonly (FixMode | undefined)[] = [
  undefined,
  'fix3d',
  'differential',
  'fix3d',
  'rtkFixed',
  'rtkFloat',
  'deadReckoning',
  'held',
  'fix3d',
  'differential',
];
const modeOfLetter: Record<string, FixMode | undefined> = {
  A: 'fix3d',
  D: 'differential',
  E: 'deadReckoning',
  F: 'rtkFloat',
  M: 'held',
  P: 'fix3d',
  R: 'rtkFixed',
  S: 'fix3d',
};
const antennaStatus = /ANT(?:STATUS=|ENNA[ _]|_)(OK|OPEN|SHORT)/;
/** A receiver that has lost its memory counts from the GPS epoch, or from 1999. */
const earliestRealDateMs = Date.UTC(2000, 0, 1);

/** `mode` is undefined when the sentence says that there is no fix. One such sentence decides for its epoch. */
function setFix(draft: FixDraft, sentence: Sentence, latitudeField: number, mode: FixMode | undefined): void {
  const latitudeDeg = sentence.degrees(latitudeField);
  const longitudeDeg = sentence.degrees(latitudeField + 2);
  if (
    mode === undefined ||
    latitudeDeg === null ||
    longitudeDeg === null ||
    (latitudeDeg === 0 && longitudeDeg === 0)
  ) {
    draft.valid = false;
    return;
  }
  draft.valid ??= true;
  if (draft.fix.mode === 'fix3d') draft.fix.mode = mode;
  // GGA, which has the height, often has more digits than the others.
  if (draft.fix.altitudeM !== null) return;
  draft.fix.latitudeDeg = latitudeDeg;
  draft.fix.longitudeDeg = longitudeDeg;
}

/** Fields 7 to 9 of GGA and GNS. */
function setQuality({ fix }: FixDraft, sentence: Sentence, separationField: number): void {
  const satellites = sentence.number(7);
  // GGA stops counting at 12, and GNS does not.
  if (satellites !== null && satellites < 1000) fix.satellites = Math.max(Math.trunc(satellites), fix.satellites ?? 0);
  fix.hdop = sentence.number(8) ?? fix.hdop;
  fix.altitudeM = sentence.number(9) ?? fix.altitudeM;
  fix.geoidSeparationM = sentence.number(separationField) ?? fix.geoidSeparationM;
}

function modeOfStatus(status: string, letter: string): FixMode | undefined {
  if (status !== 'A' || letter === 'N') return undefined;
  return (letter.length === 1 ? modeOfLetter[letter] : undefined) ?? 'fix3d';
}

/** Maps NMEA 0183 sentences, of any talker, to epochs. */
export class NmeaMapping {
  readonly #epochs: EpochAssembler;
  readonly #sentence = new Sentence();
  readonly #inView: SatellitesInView;
  #usesChecksums = false;
  /** Until its first fix, a receiver's time is a guess. */
  #timeSet = false;

  constructor(epochs: EpochAssembler) {
    this.#epochs = epochs;
    this.#inView = new SatellitesInView(epochs);
  }

  take(bytes: Buffer, start: number, length: number): void {
    const sentence = this.#sentence;
    const epochs = this.#epochs;
    sentence.load(bytes, start, length);
    if (this.#usesChecksums && !sentence.hasChecksum) {
      epochs.corrupt();
      epochs.context.reject('NMEA sentence cut short');
      return;
    }
    this.#usesChecksums = sentence.hasChecksum;
    const { address } = sentence;
    epochs.context.saw(address);
    const numbering = numberingOfTalker.get(address.slice(0, 2));
    if (address[0] === 'P' && numbering === undefined) return;
    const type = address.slice(2);
    if (type === 'GSV' && numbering) this.#inView.take(sentence, numbering);
    else if (type === 'GSA' && numbering) {
      const draft = epochs.current(address + sentence.text(18) + sentence.number(3));
      takeUsed(sentence, numbering, draft);
      if (sentence.number(2) === 2 && draft.textFix.fix.mode === 'fix3d') draft.textFix.fix.mode = 'fix2d';
      draft.textFix.fix.hdop ??= sentence.number(16);
    } else this.#takeSolution(type, sentence);
  }

  #takeSolution(type: string, sentence: Sentence): void {
    switch (type) {
      case 'RMC': {
        const draft = this.#timed(1);
        draft.time.utcMidnightMs ??= sentence.midnightMs(9);
        if ((draft.time.utcMidnightMs ?? 0) < earliestRealDateMs) this.#timeSet = false;
        this.#setFix(draft, 3, modeOfStatus(sentence.text(2), sentence.text(12)));
        const knots = sentence.number(7);
        setGroundVelocity(draft.textFix.fix, knots && knots * mpsPerKnot, sentence.number(8));
        break;
      }
      case 'GGA': {
        const draft = this.#timed(1);
        this.#setFix(draft, 2, modeOfQuality[sentence.number(6) ?? 0]);
        setQuality(draft.textFix, sentence, 11);
        break;
      }
      case 'GNS': {
        const draft = this.#timed(1);
        this.#setFix(draft, 2, modeOfLetter[sentence.text(6).replaceAll('N', '').charAt(0)]);
        setQuality(draft.textFix, sentence, 10);
        break;
      }
      case 'GLL':
        if (sentence.fieldCount > 6) this.#setFix(this.#timed(5), 1, modeOfStatus(sentence.text(6), sentence.text(7)));
        break;
      case 'VTG': {
        const { fix } = this.#epochs.current(sentence.address).textFix;
        const knots = sentence.text(6) === 'N' ? sentence.number(5) : null;
        if (fix.velNorthMps === null) setGroundVelocity(fix, knots && knots * mpsPerKnot, sentence.number(1));
        break;
      }
      case 'ZDA': {
        const dateMs = midnightMs(sentence.number(4) ?? 0, sentence.number(3) ?? 0, sentence.number(2) ?? 0);
        const { time } = this.#timed(1);
        time.utcMidnightMs = dateMs ?? time.utcMidnightMs;
        break;
      }
      case 'GST': {
        const { fix } = this.#timed(1).textFix;
        fix.horizontalAccuracyM = Math.hypot(sentence.number(6) ?? 0, sentence.number(7) ?? 0) || null;
        fix.verticalAccuracyM = sentence.number(8) || null;
        break;
      }
      case 'TXT': {
        const state = antennaStatus.exec(sentence.text(4))?.[1];
        if (state === undefined) break;
        const health = healthOf(this.#epochs.current(sentence.address));
        health.antenna = state === 'OK' ? 'ok' : state === 'OPEN' ? 'open' : 'short';
      }
    }
  }

  #timed(timeField: number): Draft {
    const epochs = this.#epochs;
    const { address } = this.#sentence;
    const timeS = this.#sentence.timeOfDayS(timeField);
    // Twice may be a repeated line; three times is a clock that stands still.
    if (epochs.count(address) > (timeS === null ? 0 : 1)) epochs.close();
    return timeS === null ? epochs.current(address) : epochs.at(address, 'utcOfDayS', timeS);
  }

  #setFix(draft: Draft, latitudeField: number, mode: FixMode | undefined): void {
    setFix(draft.textFix, this.#sentence, latitudeField, mode);
    if (draft.textFix.valid) this.#timeSet = true;
    else if (!this.#timeSet) draft.epoch.timeValid ??= false;
  }
}
