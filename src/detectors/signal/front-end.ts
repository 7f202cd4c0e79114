import type { Frame, Vote } from '../../domain/records.ts';
import { defineCheck } from '../check.ts';
import { defineDetector } from '../detector.ts';
import { confirmedVote } from '../persistence.ts';
import { type BandLevels, type PowerRules, readBandPower } from './band-power.ts';

const power = defineCheck({
  detector: 'front-end',
  check: 'power',
  aspect: 'signal',
  unit: 'ratio',
  weight: 'supporting',
  cause: 'jamming',
});

const rules: PowerRules = { deviations: 6, confirmS: 1, harmlessS: 120 };

function judge(bands: BandLevels, frame: Frame): Vote[] {
  if (frame.rebooted) bands.clear();
  const rise = readBandPower(bands, frame, rules, Boolean(frame.epoch?.fixLost || frame.epoch?.signalsLost));
  if (rise === null) return [power.abstain('needs gain, noise floor or a jamming indicator')];
  const vote = confirmedVote(power, rise.ratio, 1, rise.ratio >= 1);
  if (rise.ratio >= 1) {
    vote.finding = `the ${rise.band} ${rise.gauge}, as when power enters the band`;
    vote.onsetS = rise.sinceS;
  }
  return [vote];
}

// A vehicle's motors and radios raise these readings, so for vehicles flight-reception judges them with the satellites.
export const frontEnd = defineDetector({
  name: 'front-end',
  doc: "Gain, noise floor and jamming indicator against the device's own usual level.",
  kinds: ['receiver'],
  stateVersion: 1,
  parameters: {},
  create: () => ({ start: (): BandLevels => new Map(), judge }),
});
