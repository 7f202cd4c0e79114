import { newSignal, type Signal } from '../../domain/records.ts';
import type { EpochAssembler } from '../epochs/assembler.ts';
import type { Draft } from '../epochs/draft.ts';
import { codeOf, type Numbering, numberingOfSystem } from './satellites.ts';
import type { Sentence } from './sentence.ts';

interface Series {
  address: string;
  total: number;
  next: number;
  /** The epoch that counts this series as unfinished. */
  draft: Draft;
  signals: Signal[];
  /** Listed under signal id 0 by a receiver that uses signal ids: in view, on no particular signal. */
  untracked: Signal[];
  reports: string[];
}

/** The field ends at 99, and some receivers write that or 255 for a satellite that they do not track. */
const unknownFromDbHz = 99;

/** Maps GSV. A series counts only once it is whole, so that a lost sentence is not taken for lost satellites. */
export class SatellitesInView {
  readonly #epochs: EpochAssembler;
  #series: Series | null = null;

  constructor(epochs: EpochAssembler) {
    this.#epochs = epochs;
  }

  take(sentence: Sentence, ofTalker: Numbering): void {
    const { address, fieldCount } = sentence;
    const index = sentence.number(2) ?? 0;
    // Some gateways give the totals only in the first sentence.
    const total = sentence.number(1) || (index > 1 ? (this.#series?.total ?? 0) : 0);
    // After the satellites comes the signal id of NMEA 4.10, and then, from Quectel's PQ talker, a system id.
    const extraField = fieldCount - (fieldCount % 4);
    const signalText = fieldCount % 4 === 3 ? '' : sentence.text(extraField);
    // Two sentences that run into each other pass the checksum once in 256 times.
    if (signalText.length > 2) {
      this.#epochs.corrupt();
      this.#epochs.context.reject('garbled GSV sentence');
      return;
    }
    const numbering = (fieldCount % 4 === 2 && numberingOfSystem[sentence.number(extraField + 1) ?? 0]) || ofTalker;
    const report = address + signalText;
    const draft = this.#epochs.current(report + index);

    let series = this.#series;
    if (series !== null && (series.address !== address || series.total !== total || series.next !== index)) {
      this.#epochs.context.reject('incomplete GSV series');
      series = null;
    }
    if (series?.draft !== draft) draft.brokenSeries++;
    if (series === null && index <= 1 && total < 100)
      series = { address, total, next: 1, draft, signals: [], untracked: [], reports: [] };
    this.#series = series;
    if (series === null) return;

    series.draft = draft;
    series.next++;
    // Some receivers number one series through several signal ids.
    if (series.reports.at(-1) !== report) series.reports.push(report);
    const unnamed = readSatellites(
      sentence,
      numbering,
      signalText,
      signalText === '0' ? series.untracked : series.signals,
    );
    if (unnamed > 0) this.#epochs.context.reject('signal of an unknown satellite or kind', unnamed);
    if (index < total) return;
    draft.brokenSeries--;
    draft.inView.push(...series.signals);
    draft.satellites.push(...series.untracked);
    // The list of untracked satellites comes and goes, and its absence says nothing.
    const isSideList = signalText === '0' && series.untracked.every(({ cn0DbHz }) => cn0DbHz === null);
    for (const name of series.reports) draft.reports.set(isSideList ? address : name, false);
    draft.reports.set(address, false);
    this.#series = null;
  }
}

/** Gives the number of tracked signals that have no name. */
function readSatellites(sentence: Sentence, numbering: Numbering, signalText: string, into: Signal[]): number {
  let unnamed = 0;
  const signalId = signalText === '' ? 0 : Number.parseInt(signalText, 16);
  for (let field = 4; field + 2 < sentence.fieldCount; field += 4) {
    const satellite = numbering[sentence.number(field) ?? 0];
    const code = satellite && codeOf(satellite, signalId);
    if (!satellite || !code) {
      // A GLONASS satellite has no number until its slot is known.
      if (sentence.number(field) && sentence.number(field + 3)) unnamed++;
      continue;
    }
    const signal = newSignal({ satellite, code });
    signal.elevationDeg = sentence.number(field + 1);
    signal.azimuthDeg = sentence.number(field + 2);
    const cn0DbHz = sentence.number(field + 3) ?? 0;
    signal.cn0DbHz = cn0DbHz > 0 && cn0DbHz < unknownFromDbHz ? cn0DbHz : null;
    into.push(signal);
  }
  return unnamed;
}

/** Maps the satellites of a GSA sentence. */
export function takeUsed(sentence: Sentence, ofTalker: Numbering, draft: Draft): void {
  const numbering = numberingOfSystem[sentence.number(18) ?? 0] ?? ofTalker;
  draft.used ??= new Set();
  for (let field = 3; field <= 14; field++) {
    const satellite = numbering[sentence.number(field) ?? 0];
    if (satellite !== undefined) draft.used.add(satellite);
  }
}
