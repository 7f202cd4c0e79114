import type { Frame, FrontEnd, Vote } from '../../domain/records.ts';
import { smoothing } from '../../domain/statistics.ts';
import { defineCheck } from '../check.ts';
import { defineDetector } from '../detector.ts';
import { confirmedVote, lasts, type Streak, startStreak } from './persistence.ts';

/** A reading, signed so that power in the band raises it, and the least rise that means something. */
interface Gauge {
  name: string;
  read(frontEnd: FrontEnd): number | null;
  leastRise: number;
}

const gauges: Gauge[] = [
  { name: 'gain fell', read: ({ agcDb }) => agcDb && -agcDb, leastRise: 5 },
  { name: 'gain fell', read: ({ agcPercent }) => agcPercent && -agcPercent, leastRise: 9 },
  {
    name: 'noise floor rose',
    read: ({ noiseLevel }) => (noiseLevel ? Math.log(noiseLevel) : null),
    leastRise: Math.log(1.2),
  },
  { name: 'jamming indicator rose', read: ({ jammingIndicator }) => jammingIndicator, leastRise: 70 },
];

interface Usual {
  mean: number;
  variance: number;
  learnedS: number;
  atS: number;
  raised: Streak;
}

interface FrontEndState {
  /** By band, then by gauge. */
  usual: Map<string, (Usual | undefined)[]>;
}

const power = defineCheck({
  detector: 'front-end',
  check: 'power',
  aspect: 'signal',
  unit: 'ratio',
  weight: 'supporting',
  cause: 'jamming',
});

const learnTimeS = 120;
const warmUpS = 5;
const maxBands = 16;
/** Cameras and radios on board raise these readings for good. One that costs no fix becomes the usual level. */
const harmlessAfterS = 120;

/** The rise over its threshold. */
function follow(usual: Usual, value: number, { leastRise }: Gauge, frame: Frame): number {
  const stepS = Math.min(frame.timeS - usual.atS, learnTimeS);
  usual.atS = frame.timeS;
  const rise = value - usual.mean;
  const ratio = usual.learnedS < warmUpS ? 0 : rise / Math.max(leastRise, 6 * Math.sqrt(usual.variance));
  const confirmed = lasts(usual.raised, ratio >= 1, frame.timeS, 1);
  if (usual.raised.sinceS === null) {
    const weight = smoothing(stepS, Math.min(learnTimeS, usual.learnedS + stepS) || 1);
    usual.mean += weight * rise;
    usual.variance += weight * (Math.min(rise * rise, leastRise * leastRise) - usual.variance);
    usual.learnedS += stepS;
  } else if (frame.timeS - usual.raised.sinceS > harmlessAfterS && !frame.epoch?.fixLost && !frame.epoch?.signalsLost) {
    usual.mean = value;
  }
  return confirmed ? ratio : Math.min(ratio, 0.99);
}

function judge(state: FrontEndState, frame: Frame): Vote[] {
  if (frame.rebooted) state.usual.clear();
  let worst: { ratio: number; band: string; gauge: Gauge; usual: Usual } | null = null;
  for (const frontEnd of frame.epoch?.health?.frontEnds ?? []) {
    const { band } = frontEnd;
    if (!state.usual.has(band) && state.usual.size < maxBands) state.usual.set(band, []);
    const usuals = state.usual.get(band);
    for (let index = 0; usuals && index < gauges.length; index++) {
      const gauge = gauges[index];
      const value = gauge.read(frontEnd);
      if (value === null) continue;
      const usual = usuals[index] ?? { mean: value, variance: 0, learnedS: 0, atS: frame.timeS, raised: startStreak() };
      usuals[index] = usual;
      const ratio = follow(usual, value, gauge, frame);
      if (worst === null || ratio > worst.ratio) worst = { ratio, band, gauge, usual };
    }
  }
  if (worst === null) return [power.abstain('needs gain, noise floor or a jamming indicator')];
  const vote = confirmedVote(power, worst.ratio, 1, worst.ratio >= 1);
  if (worst.ratio >= 1) {
    vote.finding = `the ${worst.band} ${worst.gauge.name}, as when power enters the band`;
    vote.onsetS = worst.usual.raised.sinceS;
  }
  return [vote];
}

export const frontEnd = defineDetector({
  name: 'front-end',
  doc: "Gain, noise floor and jamming indicator against the device's own usual level.",
  kinds: ['receiver', 'vehicle'],
  stateVersion: 1,
  parameters: {},
  create: () => ({ start: (): FrontEndState => ({ usual: new Map() }), judge }),
});
