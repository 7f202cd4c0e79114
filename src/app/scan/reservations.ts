// Why a recording without an alarm may still not be clean.
import { spellSpan } from '../../detectors/wording.ts';
import { areNotable, Gaps } from '../../domain/gaps.ts';
import { distanceM, type LatLon } from '../../domain/geodesy.ts';
import type { Frame } from '../../domain/records.ts';
import { isFixed } from '../../estimation/receiver/reading.ts';
import type { ReadNotes } from '../../sources/recording.ts';

/** A live feed loses a message now and then. */
const usualDamageShare = 0.01;
const usualMessageBytes = 100;
/** Loggers and phones put a label and a timestamp of about this length around each NMEA sentence. */
const stampBytes = { least: 8, most: 40 };
const restingM = 20;
const restingS = 60;

/** A log that breaks off does not say how much is missing, and neither does one whose reader had to find its way back. */
export function isPartlyRead({ warnings, rejects, messages }: ReadNotes): boolean {
  if ([...warnings].some((warning) => /truncated|damaged/.test(warning))) return true;
  const countOf = (kind: RegExp): number =>
    [...messages].reduce((sum, [name, count]) => sum + (kind.test(name) ? count : 0), 0);
  const sentences = countOf(/^[A-Z]{5}$/);
  const areStamps = (bytes: number): boolean =>
    bytes >= stampBytes.least * sentences && bytes <= stampBytes.most * sentences;
  let damaged = 0;
  for (const [reason, count] of rejects) {
    if (/corrupt (ULog|DataFlash)/.test(reason)) return true;
    if (reason === 'bytes between frames') damaged += areStamps(count) ? 0 : Math.floor(count / usualMessageBytes);
    else if (/^(bad|corrupt|damaged|garbled) |checksum|cut short|outside an epoch/.test(reason)) damaged += count;
  }
  return damaged > 1 + usualDamageShare * countOf(/^/);
}

export function reservationsOf(notes: ReadNotes, gapsS: number): string[] {
  return [isPartlyRead(notes) ? 'partly read' : [], gapsS > 0 ? `${spellSpan(gapsS)} not checked` : []].flat();
}

/** What the frames of one device leave unchecked. */
export class Coverage {
  readonly #gaps = new Gaps();
  #firstS: number | null = null;
  #firstFix: (LatLon & { timeS: number }) | null = null;
  /** Null once it has moved. */
  #restedS: number | null = 0;

  /** The length of its gaps, or 0 if they are too short to matter. */
  get gapsS(): number {
    const { totalS, dueS } = this.#gaps;
    return areNotable(totalS, dueS - (this.#firstS ?? 0)) ? totalS : 0;
  }

  /** It is not declared fixed, so it is allowed the errors of a car in a street, yet it stood still. */
  get looksFixed(): boolean {
    return (this.#restedS ?? 0) >= restingS;
  }

  take({ kind, site, timeS, intervalS, epoch }: Frame): void {
    this.#firstS ??= timeS;
    this.#gaps.add(timeS, intervalS);
    if (this.#restedS === null || kind !== 'receiver' || isFixed(site) || !epoch?.fix) return;
    this.#firstFix ??= { ...epoch.fix, timeS };
    this.#restedS = distanceM(this.#firstFix, epoch.fix) < restingM ? timeS - this.#firstFix.timeS : null;
  }
}
