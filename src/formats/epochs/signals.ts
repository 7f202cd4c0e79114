import type { Epoch, Signal } from '../../domain/records.ts';
import type { Draft } from './draft.ts';

interface Sky {
  elevationDeg: number | null;
  azimuthDeg: number | null;
  seenAtS: number;
  /** The epoch and description that `signals` come from. */
  epoch: number;
  source: Signal[] | null;
  signals: Signal[];
}

interface Rhythm {
  lastEpoch: number;
  lastGap: number;
  /** The message comes at every this many epochs. */
  period: number;
}

/** A satellite moves about half a degree in this time. */
const directionLastsS = 60;
const longestPeriod = 30;
const longestPauseS = 30;
const fewestForFix = 4;
/** A receiver may repeat its last count of satellites for this long. */
const coastingS = 5;

/** Makes one Signal per satellite and code out of all that an epoch's messages say, and notices missing messages. */
export class SignalMerger {
  readonly #sky = new Map<string, Sky>();
  readonly #rhythms = new Map<string, Rhythm>();
  #epochs = 0;
  #reportedAtS = Number.NEGATIVE_INFINITY;
  #pauseS = longestPauseS;
  #trackedAtS: number | null = null;

  /** Notes a direction that came without a signal. */
  locate(satellite: string, elevationDeg: number | null, azimuthDeg: number | null, timeS: number): void {
    point(this.#skyOf(satellite), elevationDeg, azimuthDeg, timeS);
  }

  /** Fills in the signal fields of the draft's epoch. */
  merge(draft: Draft, timeS: number): void {
    const { epoch } = draft;
    const sinceS = Math.abs(timeS - this.#reportedAtS);
    if (draft.reports.size === 0) {
      // An epoch of status messages alone, between two of a feed's slower reports, has lost nothing.
      epoch.signalsPartial = (draft.binaryFix.valid ?? draft.textFix.valid) === null && sinceS < 1.5 * this.#pauseS;
      return;
    }
    if (this.#epochs++ > 0) this.#pauseS = Math.min(sinceS, longestPauseS);
    this.#reportedAtS = timeS;
    const partial = this.#isPartial(draft);
    if (partial && draft.brokenSeries > 0 && draft.measured.length + draft.satellites.length === 0) return;
    const signals: Signal[] = [];
    const skies: Sky[] = [];
    for (const source of [draft.measured, draft.channels, draft.inView, draft.satellites]) {
      for (const signal of source) {
        const sky = this.#skyOf(signal.satellite);
        point(sky, signal.elevationDeg, signal.azimuthDeg, timeS);
        if (!this.#isNew(sky, source, signal, source === draft.channels)) continue;
        signals.push(signal);
        skies.push(sky);
      }
    }
    let tracked = false;
    signals.forEach((signal, index) => {
      const sky = skies[index];
      if (Math.abs(timeS - sky.seenAtS) <= directionLastsS) {
        signal.elevationDeg = sky.elevationDeg;
        signal.azimuthDeg = sky.azimuthDeg;
      }
      if (draft.used !== null) signal.used ??= signal.cn0DbHz !== null && draft.used.has(signal.satellite);
      tracked ||= signal.cn0DbHz !== null || signal.pseudorangeM !== null;
    });
    if (tracked) {
      epoch.signals = signals;
      this.#trackedAtS = timeS;
    }
    const lost = !tracked && this.#meansLoss(epoch, timeS);
    epoch.signalsLost = lost && !partial;
    epoch.signalsPartial = tracked ? partial : !lost && epoch.fix === null;
  }

  /** Gateways list satellites without any C/N0, which says nothing beside a fix that rests on them. */
  #meansLoss({ fix, fixLost }: Epoch, timeS: number): boolean {
    if (this.#trackedAtS === null) return fixLost || fix?.mode === 'deadReckoning';
    return (fix?.satellites ?? 0) < fewestForFix || Math.abs(timeS - this.#trackedAtS) <= coastingS;
  }

  #skyOf(satellite: string): Sky {
    let sky = this.#sky.get(satellite);
    if (sky === undefined) {
      sky = { elevationDeg: null, azimuthDeg: null, seenAtS: 0, epoch: 0, source: null, signals: [] };
      this.#sky.set(satellite, sky);
    }
    return sky;
  }

  /**
   * The best description that has a satellite names its signals. The others only add to those, by band, since
   * they name codes less exactly and would otherwise bring each signal a second time. Channel status may add a band.
   */
  #isNew(sky: Sky, source: Signal[], signal: Signal, namesBand: boolean): boolean {
    if (sky.epoch !== this.#epochs) {
      sky.epoch = this.#epochs;
      sky.source = source;
      sky.signals = [signal];
      return true;
    }
    for (const known of sky.signals) {
      if (sky.source === source ? known.code !== signal.code : known.code[0] !== signal.code[0]) continue;
      known.cn0DbHz ??= signal.cn0DbHz;
      known.dopplerHz ??= signal.dopplerHz;
      known.used ??= signal.used;
      known.residualM ??= signal.residualM;
      return false;
    }
    const isNew = sky.source === source || (namesBand && signal.cn0DbHz !== null);
    if (isNew) sky.signals.push(signal);
    return isNew;
  }

  /** A message that is missing once, or as often as it usually is, says nothing. One that stays away means lost signals. */
  #isPartial({ reports, brokenSeries, corruptFrames }: Draft): boolean {
    let whole = false;
    for (const [name, coversAll] of reports) {
      whole ||= coversAll;
      const rhythm = this.#rhythms.get(name) ?? { lastEpoch: this.#epochs, lastGap: 0, period: 1 };
      const gap = this.#epochs - rhythm.lastEpoch;
      if (gap === 0) this.#rhythms.set(name, rhythm);
      if (gap === rhythm.lastGap && gap <= longestPeriod) rhythm.period = Math.max(1, gap);
      rhythm.lastGap = gap;
      rhythm.lastEpoch = this.#epochs;
    }
    if (whole) return false;
    for (const { lastEpoch, period } of this.#rhythms.values()) {
      const missed = this.#epochs - lastEpoch;
      if (missed > 0 && missed <= (corruptFrames > 0 ? longestPeriod : period)) return true;
    }
    return brokenSeries > 0;
  }
}

function point(sky: Sky, elevationDeg: number | null, azimuthDeg: number | null, timeS: number): void {
  // Receivers write zero for both when they have no orbit, and -91 or the like for "unknown".
  if (elevationDeg === null || Math.abs(elevationDeg) > 90 || (elevationDeg === 0 && !azimuthDeg)) return;
  sky.elevationDeg = elevationDeg;
  sky.azimuthDeg = azimuthDeg;
  sky.seenAtS = timeS;
}
