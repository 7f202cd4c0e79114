import { type AntennaState, type FrontEnd, newFrontEnd, newSpectrum, type VendorFlag } from '../../domain/records.ts';
import { bandAt } from '../../domain/signals.ts';
import type { EpochAssembler } from '../epochs/assembler.ts';
import { isBootBanner } from '../epochs/boot-banner.ts';
import { type Draft, healthOf } from '../epochs/draft.ts';
import type { Fields } from '../fields.ts';
import * as ubx from './messages.ts';

/** u-blox's states for jamming and for spoofing. State 0 is "unknown or switched off", which is no all-clear. */
const flagOfState: readonly (VendorFlag | undefined)[] = [undefined, 'clear', 'indicated', 'critical'];
const indicated = 2;
const antennaOfStatus: readonly (AntennaState | undefined)[] = [undefined, undefined, 'ok', 'short', 'open'];
const agcRange = 8191;
/** The most common order, for firmware that names no band and a feed without MON-SPAN. */
const usualBands = ['L1', 'L2', 'L5'];
const namedBands = [undefined, 'L1', 'L2', 'L3', 'L5'];
const spectrumDbPerUnit = 0.25;

function worse(flag: VendorFlag | null, state: number): VendorFlag | null {
  return state > flagOfState.indexOf(flag ?? undefined) ? (flagOfState[state] ?? flag) : flag;
}

export function setSpoofing(draft: Draft, state: number): void {
  if (state > 0) healthOf(draft).spoofing = worse(healthOf(draft).spoofing, state);
}

function setFrontEnd(draft: Draft, frontEnd: FrontEnd): void {
  const health = healthOf(draft);
  health.frontEnds = [...health.frontEnds.filter(({ band }) => band !== frontEnd.band), frontEnd];
}

/** Maps what a receiver says of its radio paths. Which band a path carries depends on the model. */
export class RadioPaths {
  /** By block, from the centre of its spectrum. */
  #bands: string[] = [];
  #hasRf = false;

  monRf(payload: Fields, epochs: EpochAssembler, name: string): void {
    const { ofMainAntenna, blocks } = ubx.monRf(payload);
    this.#hasRf = true;
    if (ofMainAntenna) this.#take(epochs.current(name), blocks);
  }

  /** It describes the first radio path only, and gives way to MON-RF. */
  monHw(payload: Fields, epochs: EpochAssembler, name: string): void {
    const block = ubx.monHw(payload);
    const draft = epochs.current(name);
    if (!this.#hasRf) this.#take(draft, [block]);
  }

  /** A spectrum has a gain and a level of its own, in other units than MON-RF's. */
  monSpan(payload: Fields, epochs: EpochAssembler, name: string): void {
    const { ofMainAntenna, blocks } = ubx.monSpan(payload);
    if (!ofMainAntenna) return;
    const draft = epochs.current(name);
    this.#bands = blocks.map(({ center }) => bandAt(center));
    blocks.forEach(({ spectrum, pga, span, center }, index) => {
      const power = spectrum.reduce((sum, level) => sum + 10 ** ((spectrumDbPerUnit * level - pga) / 10), 0);
      const band = `${this.#bands[index]} spectrum`;
      const noiseLevel = Math.sqrt(power / spectrum.length);
      const shown = newSpectrum({ centreHz: center, spanHz: span, levelsQuarterDb: spectrum });
      setFrontEnd(draft, newFrontEnd({ band, agcDb: pga, noiseLevel, spectrum: shown }));
    });
  }

  #take(draft: Draft, blocks: ubx.RfBlock[]): void {
    const health = healthOf(draft);
    const bands: string[] = [];
    for (const { blockId, rfBlockGnssBand, agcCnt, noisePerMS, jamInd, jammingState, antStatus } of blocks) {
      const known = namedBands[rfBlockGnssBand] ?? this.#bands[blockId] ?? usualBands[blockId];
      const band = known === undefined || bands.includes(known) ? `RF${bands.length}` : known;
      bands.push(band);
      const agcPercent = (100 * agcCnt) / agcRange;
      setFrontEnd(draft, newFrontEnd({ band, agcPercent, noiseLevel: noisePerMS, jammingIndicator: jamInd }));
      health.jamming = worse(health.jamming, jammingState);
      health.antenna ??= antennaOfStatus[antStatus] ?? null;
    }
  }
}

export function secSig(payload: Fields, epochs: EpochAssembler, name: string): void {
  const { jammingState, spoofingState, frequencies } = ubx.secSig(payload);
  const draft = epochs.current(name);
  const health = healthOf(draft);
  const jammed = frequencies.filter((frequency) => frequency.jammed);
  health.jammedBands = [...new Set(jammed.map(({ centFreq }) => bandAt(1000 * centFreq)))];
  health.jamming = worse(health.jamming, Math.max(jammingState, jammed.length > 0 ? indicated : 0));
  setSpoofing(draft, spoofingState);
}

/** Keys or a trusted time that are missing are errors in starting, and give no result. */
export function secOsnma(payload: Fields, epochs: EpochAssembler, name: string): void {
  const osnma = ubx.secOsnma(payload);
  if (!osnma.osnmaEnabled) return;
  const { timSyncStatus, dsmAuthenticationStatus, teslaKeyAuthStatus, timingAuthResult, authStatuses } = osnma;
  const replayed = timSyncStatus === 4 || teslaKeyAuthStatus === 4;
  // Of the root key or public key, of the TESLA key, of the timing parameters and of a satellite's data.
  const forged =
    [4, 5].includes(dsmAuthenticationStatus) ||
    teslaKeyAuthStatus === 2 ||
    timingAuthResult === 2 ||
    authStatuses.includes(1);
  const passed = teslaKeyAuthStatus === 1 || timingAuthResult === 1 || authStatuses.length > 0;
  healthOf(epochs.current(name)).authenticationFailed = replayed || forged || (passed ? false : null);
}

export function monSys(payload: Fields, epochs: EpochAssembler, name: string): void {
  const { runTime } = ubx.monSys(payload);
  epochs.current(name).epoch.runTimeS ??= runTime;
}

export function infNotice(payload: Fields, epochs: EpochAssembler): void {
  if (isBootBanner(ubx.infText(payload))) epochs.restart();
}
