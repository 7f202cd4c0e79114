import type { Fix, FixMode } from '../../domain/records.ts';
import type { Sentence } from './sentence.ts';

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
/** A hundredth of a minute of latitude, to which some clocks round their position. */
const coarseStepM = 18.52;

/** Of RMC and GLL. Some receivers write D, for a differential fix, in place of the status A. */
export function modeOfStatus(status: string, letter: string): FixMode | undefined {
  if ((status !== 'A' && status !== 'D') || letter === 'N') return undefined;
  return (letter.length === 1 ? modeOfLetter[letter] : undefined) ?? 'fix3d';
}

/** Undefined when the sentence says that there is no fix. */
export function modeOf(type: 'RMC' | 'GGA' | 'GNS', sentence: Sentence): FixMode | undefined {
  if (type === 'GGA') return modeOfQuality[sentence.number(6) ?? 0];
  if (type === 'GNS') return modeOfLetter[sentence.text(6).replaceAll('N', '').charAt(0)];
  return modeOfStatus(sentence.text(2), sentence.text(12));
}

/** False for a sentence that has no position. */
export function setPosition(fix: Fix, sentence: Sentence, latitudeField: number, mode: FixMode): boolean {
  const latitudeDeg = sentence.degrees(latitudeField);
  const longitudeDeg = sentence.degrees(latitudeField + 2);
  if (latitudeDeg === null || longitudeDeg === null || (latitudeDeg === 0 && longitudeDeg === 0)) return false;
  if (fix.mode === 'fix3d') fix.mode = mode;
  // GGA, which has the height, often has more digits than the others.
  if (fix.altitudeM !== null) return true;
  fix.latitudeDeg = latitudeDeg;
  fix.longitudeDeg = longitudeDeg;
  const coarse =
    sentence.width(latitudeField) <= 'ddmm.mm'.length && sentence.width(latitudeField + 2) <= 'dddmm.mm'.length;
  if (coarse) fix.horizontalAccuracyM ??= coarseStepM;
  return true;
}

/** Fields 7 to 9 of GGA and GNS. */
export function setQuality(fix: Fix, sentence: Sentence, separationField: number): void {
  const satellites = sentence.number(7);
  // GGA stops counting at 12, and GNS does not.
  if (satellites !== null && satellites < 1000) fix.satellites = Math.max(Math.trunc(satellites), fix.satellites ?? 0);
  fix.hdop = sentence.number(8) ?? fix.hdop;
  fix.altitudeM ??= sentence.number(9);
  fix.geoidSeparationM ??= sentence.number(separationField);
}
