import type { Frame, FrontEnd } from '../../domain/records.ts';
import { lasts, type Streak, startStreak } from '../persistence.ts';
import { type Level, learn, observe, riseOf, startLevel } from './level.ts';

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

const maxBands = 16;

/** By band, then by gauge. */
export type BandLevels = Map<string, ({ level: Level; raised: Streak } | undefined)[]>;

export interface PowerRules {
  /** A rise counts from this many deviations of the reading's own scatter, once it has lasted `confirmS` (null: at once). */
  deviations: number;
  confirmS: number | null;
  /** Cameras and radios on board raise these readings for good. One that does no harm for this long becomes usual. */
  harmlessS: number;
}

export interface Rise {
  /** 1 at the threshold. */
  ratio: number;
  band: string;
  gauge: string;
  sinceS: number | null;
}

/** The reading that shows most power in its band; null if the frame has none. */
export function readBandPower(bands: BandLevels, frame: Frame, rules: PowerRules, harmed: boolean): Rise | null {
  const { timeS } = frame;
  let worst: Rise | null = null;
  for (const frontEnd of frame.epoch?.health?.frontEnds ?? []) {
    const { band } = frontEnd;
    if (!bands.has(band) && bands.size < maxBands) bands.set(band, []);
    const readings = bands.get(band);
    for (let index = 0; readings && index < gauges.length; index++) {
      const { name, read, leastRise } = gauges[index];
      const value = read(frontEnd);
      if (value === null) continue;
      const reading = readings[index] ?? { level: startLevel(), raised: startStreak() };
      readings[index] = reading;
      const { level, raised } = reading;
      observe(level, value, timeS);
      const rise = riseOf(level, leastRise, rules.deviations);
      const confirmed = lasts(raised, rise >= 1, timeS, rules.confirmS ?? 0) || rules.confirmS === null;
      if (raised.sinceS === null) learn(level, leastRise);
      else if (timeS - raised.sinceS > rules.harmlessS && !harmed) level.usual = value;
      const ratio = confirmed ? rise : Math.min(rise, 0.99);
      if (worst === null || ratio > worst.ratio) worst = { ratio, band, gauge: name, sinceS: raised.sinceS };
    }
  }
  return worst;
}
