import { speedOfLightMps } from '../../domain/geodesy.ts';
import { newSignal, type Signal } from '../../domain/records.ts';
import { carrierFrequencyHz } from '../../domain/signals.ts';
import type { Draft } from '../epochs/draft.ts';
import type * as sbf from './blocks.ts';
import { codeOfSignal, satelliteOfSvid } from './satellites.ts';

const keyOf = (channel: number, signal: number): number => (channel << 6) | signal;
const scaled = (value: number | null, divisor: number): number | null => (value === null ? null : value / divisor);

/** Maps MeasEpoch and MeasExtra, for the main antenna. */
export class Measurements {
  /** The signals of `#draft`, by receiver channel and signal number. */
  readonly #signals = new Map<number, Signal>();
  #draft: Draft | null = null;
  /** By satellite and signal number. */
  readonly #lockTimesS = new Map<number, number>();
  #clockJumps: number | null = null;

  takeEpoch(draft: Draft, { channels, cumClkJumps, scrambled }: ReturnType<typeof sbf.measEpoch>): void {
    this.#draft = draft;
    this.#signals.clear();
    this.takeClockJumps(draft, cumClkJumps);
    for (const channel of channels) {
      const satellite = satelliteOfSvid[channel.svid];
      if (satellite === undefined) continue;
      const first = channel.signals[0].signal;
      const glonassChannel = first >= 8 && first <= 11 ? channel.freqNr - 8 : null;
      const firstHz = carrierFrequencyHz({ satellite, code: codeOfSignal[first] ?? '', glonassChannel });
      for (const each of channel.signals) {
        const code = codeOfSignal[each.signal];
        if (code === undefined || each.antenna !== 0) continue;
        const signal = newSignal({ satellite, code });
        signal.glonassChannel = glonassChannel;
        // The P(Y) signals, 1 and 2, are weak enough to go without the offset of 10 dB.
        if (each.cn0 !== null) signal.cn0DbHz = each.cn0 / 4 + (each.signal === 1 || each.signal === 2 ? 0 : 10);
        // A receiver without the permission for raw data scrambles it.
        if (!scrambled) this.#setRanges(signal, channel, each, firstHz);
        this.#signals.set(keyOf(channel.rxChannel, each.signal), signal);
        draft.measured.push(signal);
      }
    }
  }

  takeClockJumps({ epoch }: Draft, cumClkJumps: number): void {
    epoch.clockReset ||= cumClkJumps !== (this.#clockJumps ?? cumClkJumps);
    this.#clockJumps = cumClkJumps;
  }

  takeExtras(draft: Draft, extras: ReturnType<typeof sbf.measExtra>): void {
    if (draft !== this.#draft) return;
    this.#draft = null;
    for (const extra of extras) {
      const signal = this.#signals.get(keyOf(extra.rxChannel, extra.signal));
      if (signal === undefined || extra.antenna !== 0) continue;
      signal.multipathCorrectionM = extra.mpCorrection / 1000;
      signal.carrierMultipathCorrectionCycles = scaled(extra.carMpCorr, 512);
      signal.codeVarianceM2 = scaled(extra.codeVar, 1e4);
      signal.carrierVarianceCycles2 = scaled(extra.carrierVar, 1e6);
      signal.lockTimeS = extra.lockTime ?? signal.lockTimeS;
      if (signal.cn0DbHz !== null) signal.cn0DbHz += extra.cn0HighRes / 32;
    }
  }

  #setRanges(signal: Signal, { svid, code, doppler }: sbf.Type1, own: sbf.Type2, firstHz: number | null): void {
    const { codeOffset, dopplerOffset, carrier, lockTime } = own;
    const frequencyHz = carrierFrequencyHz(signal);
    if (code !== null && codeOffset !== null) signal.pseudorangeM = (code + codeOffset) / 1000;
    if (frequencyHz === null) return;
    if (doppler !== null && dopplerOffset !== null && firstHz !== null)
      signal.dopplerHz = (doppler * (frequencyHz / firstHz) + dopplerOffset) / 1e4;
    if (signal.pseudorangeM === null || carrier === null || lockTime === null) return;
    signal.carrierPhaseCycles = (signal.pseudorangeM * frequencyHz) / speedOfLightMps + carrier / 1000;
    signal.lockTimeS = lockTime;
    // Only a channel's first signal counts past 254 s, and which one is first can change.
    const clippedS = Math.min(lockTime, 254);
    const key = keyOf(svid, own.signal);
    signal.slipped = own.halfCycle || clippedS === 0 || clippedS < (this.#lockTimesS.get(key) ?? 0);
    this.#lockTimesS.set(key, clippedS);
  }
}
