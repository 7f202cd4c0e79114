import type { Frame, FrontEnd } from '../../domain/records.ts';
import {
  adopt,
  type Baseline,
  type BaselineModel,
  baselineModel,
  learn,
  spreadOf,
  startBaseline,
} from '../baseline.ts';
import { addResidual } from '../estimator.ts';

/** A reading, signed so that power in the band raises it. */
interface Gauge {
  name: string;
  /** A harmless spur raises it too, so it counts only while the signals suffer. */
  spurious: boolean;
  model: BaselineModel;
  read(frontEnd: FrontEnd): number | null;
}

/** The memory is longer than a jammer's ramp. The floor is what a day's temperature does to the reading. */
function gaugeOf(name: string, floor: number, read: Gauge['read'], spurious = false): Gauge {
  return { name, spurious, model: baselineModel({ memoryS: 4 * 3600, floor, plainReadings: 60 }), read };
}

const gauges: Gauge[] = [
  gaugeOf('gain fell', 1, ({ agcDb }) => agcDb && -agcDb),
  gaugeOf('gain fell', 1.8, ({ agcPercent }) => agcPercent && -agcPercent),
  gaugeOf('noise floor rose', 0.04, ({ noiseLevel }) => (noiseLevel ? Math.log(noiseLevel) : null)),
  gaugeOf('jamming indicator rose', 15, ({ jammingIndicator }) => jammingIndicator, true),
];

/** Cameras and radios nearby move these readings for good. A change that does no harm for this long is usual. */
const harmlessS = 120;
const maxBands = 16;

/** By band, then by gauge. */
export type FrontEnds = Map<string, Baseline[]>;

/**
 * Adds `band-power`, in spreads: the reading that shows most power in its band. `reception` says whether the
 * signals have suffered, or the antenna may have been changed.
 */
export function watchFrontEnds(
  frontEnds: FrontEnds,
  frame: Frame,
  stepS: number,
  reception: 'sound' | 'harmed' | 'changed',
): number {
  let worst = Number.NEGATIVE_INFINITY;
  let subject = '';
  for (const frontEnd of frame.epoch?.health?.frontEnds ?? []) {
    const { band } = frontEnd;
    if (!frontEnds.has(band) && frontEnds.size < maxBands) frontEnds.set(band, gauges.map(startBaseline));
    const baselines = frontEnds.get(band) ?? [];
    for (let index = 0; index < baselines.length; index++) {
      const [gauge, baseline] = [gauges[index], baselines[index]];
      const value = gauge.read(frontEnd);
      if (value === null) continue;
      if (reception === 'changed' || (reception === 'sound' && baseline.inhibitedS > harmlessS)) adopt(baseline, value);
      const rise = learn(baseline, value, stepS, gauge.model);
      const sigmas = gauge.spurious && reception === 'sound' ? 0 : rise / spreadOf(baseline, gauge.model.floor);
      if (reception === 'harmed') baseline.inhibitedS = 0;
      if (sigmas <= worst) continue;
      worst = sigmas;
      subject = `${band} ${gauge.name}`;
    }
  }
  if (subject !== '') addResidual(frame, 'band-power', worst, 1).subject = subject;
  return worst;
}
