import { type AntennaState, newFrontEnd, type VendorFlag } from '../../domain/records.ts';
import type { EpochAssembler } from '../epochs/assembler.ts';
import { type Draft, healthOf } from '../epochs/draft.ts';
import type { Fields } from '../fields.ts';
import * as ubx from './messages.ts';

/** u-blox's states for jamming and for spoofing. State 0 is "unknown or switched off", which is no all-clear. */
const flagOfState: readonly (VendorFlag | undefined)[] = [undefined, 'clear', 'indicated', 'critical'];
const antennaOfStatus: readonly (AntennaState | undefined)[] = [undefined, undefined, 'ok', 'short', 'open'];
const agcRange = 8191;
/** Firmware that names no band has L2 or L5 in block 1, depending on the model. */
const bandOfBlock = ['L1', 'L2', 'L5'];
const namedBands = [undefined, 'L1', 'L2', 'L3', 'L5'];

function worse(flag: VendorFlag | null, state: number): VendorFlag | null {
  return state > flagOfState.indexOf(flag ?? undefined) ? (flagOfState[state] ?? flag) : flag;
}

export function setSpoofing(draft: Draft, state: number): void {
  if (state > 0) healthOf(draft).spoofing = worse(healthOf(draft).spoofing, state);
}

function setFrontEnds(draft: Draft, blocks: ubx.RfBlock[]): void {
  const health = healthOf(draft);
  health.frontEnds = blocks.map(({ rfBlockGnssBand, agcCnt, noisePerMS, jamInd }, index) =>
    newFrontEnd({
      band: namedBands[rfBlockGnssBand] ?? bandOfBlock[index] ?? `RF${index}`,
      agcPercent: (100 * agcCnt) / agcRange,
      noiseLevel: noisePerMS,
      jammingIndicator: jamInd,
    }),
  );
  for (const { jammingState, antStatus } of blocks) {
    health.jamming = worse(health.jamming, jammingState);
    health.antenna ??= antennaOfStatus[antStatus] ?? null;
  }
}

export function monRf(payload: Fields, epochs: EpochAssembler, name: string): void {
  const blocks = ubx.monRf(payload);
  setFrontEnds(epochs.current(name), blocks);
}

/** It describes the first radio path only, and gives way to MON-RF. */
export function monHw(payload: Fields, epochs: EpochAssembler, name: string): void {
  const block = ubx.monHw(payload);
  const draft = epochs.current(name);
  if (epochs.count('MON-RF') === 0) setFrontEnds(draft, [block]);
}

export function secSig(payload: Fields, epochs: EpochAssembler, name: string): void {
  const { jammingState, spoofingState } = ubx.secSig(payload);
  const draft = epochs.current(name);
  healthOf(draft).jamming = worse(healthOf(draft).jamming, jammingState);
  setSpoofing(draft, spoofingState);
}

export function secOsnma(payload: Fields, epochs: EpochAssembler, name: string): void {
  const { osnmaEnabled, dsmAuthenticationStatus, teslaKeyAuthStatus, timingAuthResult } = ubx.secOsnma(payload);
  if (!osnmaEnabled) return;
  // The states that say "failed": of the root key or public key, of the TESLA key, and of the timing parameters.
  const failed = [4, 5].includes(dsmAuthenticationStatus) || teslaKeyAuthStatus === 2 || timingAuthResult === 2;
  healthOf(epochs.current(name)).authenticationFailed = failed;
}
