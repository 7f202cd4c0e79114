import type { Frame, Vote } from '../domain/records.ts';
import { defineCheck } from './check.ts';
import { defineDetector } from './detector.ts';

interface LinkState {
  flying: boolean | null;
  clashAtS: number;
}

const shared = { detector: 'link', aspect: 'signal', unit: '', weight: 'sufficient' } as const;
const silence = defineCheck({ ...shared, check: 'silence', cause: 'silent' });
const clash = defineCheck({ ...shared, check: 'id-clash', cause: 'id_clash' });

/** Ingest repeats its report while the clash lasts. */
const clashLastsS = 10;

function judge(state: LinkState, frame: Frame): Vote[] {
  for (const { sample } of frame.samples) {
    if (sample.airborne !== null || sample.armed !== null) state.flying = sample.airborne ?? sample.armed;
  }
  if (frame.control === 'clash') state.clashAtS = frame.timeS;
  // A vehicle that has landed may be switched off.
  const silent = silence.vote(frame.control === 'silence' && state.flying !== false ? 1 : 0, 1);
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
  stateVersion: 1,
  parameters: {},
  create: () => ({ start: (): LinkState => ({ flying: null, clashAtS: Number.NEGATIVE_INFINITY }), judge }),
});
