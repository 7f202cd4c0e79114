import { lengthOf } from '../domain/geodesy.ts';
import type { Fix, Frame, Vote } from '../domain/records.ts';
import { followPhase, isFlying, type Phase, startPhase } from '../estimation/vehicle/observations.ts';
import { defineCheck } from './check.ts';
import { defineDetector } from './detector.ts';

interface LinkState {
  phase: Phase;
  firstAltitudeM: number | null;
  /** A vehicle that stands still at the height it started from. */
  parked: boolean;
  clashAtS: number;
}

const shared = { detector: 'link', aspect: 'signal', unit: '', weight: 'sufficient' } as const;
const silence = defineCheck({ ...shared, check: 'silence', cause: 'silent' });
const clash = defineCheck({ ...shared, check: 'id-clash', cause: 'id_clash' });

/** Ingest repeats its report while the clash lasts. */
const clashLastsS = 10;

const parkedMps = 0.5;
const parkedWithinM = 5;

function start(): LinkState {
  return { phase: startPhase(), firstAltitudeM: null, parked: false, clashAtS: Number.NEGATIVE_INFINITY };
}

/** For feeds that do not say whether the vehicle is armed or airborne. */
function followFix(state: LinkState, { altitudeM, velNorthMps, velEastMps }: Fix): void {
  if (altitudeM === null || velNorthMps === null || velEastMps === null) return;
  state.firstAltitudeM ??= altitudeM;
  state.parked =
    lengthOf(velNorthMps, velEastMps) < parkedMps && Math.abs(altitudeM - state.firstAltitudeM) < parkedWithinM;
}

function judge(state: LinkState, frame: Frame): Vote[] {
  followPhase(state.phase, frame);
  if (frame.kind === 'vehicle' && frame.epoch?.fix) followFix(state, frame.epoch.fix);
  if (frame.control === 'clash') state.clashAtS = frame.timeS;
  // A vehicle that has landed may be switched off.
  const expected = isFlying(state.phase) ?? !state.parked;
  const silent = silence.vote(frame.control === 'silence' && expected ? 1 : 0, 1);
  if (silent.statistic > 0) silent.finding = 'it has stopped sending';
  if (state.clashAtS === Number.NEGATIVE_INFINITY) return [silent];
  const clashing = clash.vote(frame.timeS - state.clashAtS <= clashLastsS ? 1 : 0, 1);
  if (clashing.statistic > 0) clashing.finding = 'two senders use this id; give each its own';
  return [silent, clashing];
}

export const link = defineDetector({
  name: 'link',
  doc: 'A device that stops sending, and two senders under one id.',
  kinds: ['receiver', 'vehicle'],
  noticesOnly: true,
  stateVersion: 1,
  parameters: {},
  create: () => ({ start, judge }),
});
