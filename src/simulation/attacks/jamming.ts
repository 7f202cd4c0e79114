import { type Band, bandOf } from '../../domain/signals.ts';
import type { Distortion, Script } from './distortion.ts';

export type JammingCourse =
  | { shape: 'steady' }
  | { shape: 'pulsed'; onS: number; offS: number }
  | { shape: 'ramped'; dbPerMinute: number }
  /** A jammer on a straight road. `passingS` is its least distance over its speed. */
  | { shape: 'passing'; nearestAfterS: number; passingS: number };

/** Times count from the first epoch. */
export interface Jamming {
  cause: 'jamming';
  startS: number;
  /** Null for never. */
  endS: number | null;
  /** The largest rise of the noise floor, which is what C/N0 loses. */
  powerDb: number;
  /** Null for all. */
  band: Band | null;
  course: JammingCourse;
}

export function floorRiseDb({ startS, endS, powerDb, course }: Jamming, timeS: number): number {
  const sinceS = timeS - startS;
  if (sinceS < 0 || (endS !== null && timeS >= endS)) return 0;
  if (course.shape === 'steady') return powerDb;
  if (course.shape === 'pulsed') return sinceS % (course.onS + course.offS) < course.onS ? powerDb : 0;
  if (course.shape === 'ramped') return Math.min(powerDb, (course.dbPerMinute * sinceS) / 60);
  // Near the ground, power falls with the fourth power of the distance.
  const distanceSquared = 1 + ((sinceS - course.nearestAfterS) / course.passingS) ** 2;
  return 10 * Math.log10(1 + (10 ** (powerDb / 10) - 1) / distanceSquared ** 2);
}

export function jammed(riseDb: number, band: Band | null): Distortion {
  const change = { gainDb: -riseDb };
  if (band === null) return { addedPowerDb: riseDb, changeOf: () => change };
  return { bandPowerDb: { [band]: riseDb }, changeOf: (signal) => (bandOf(signal) === band ? change : null) };
}

export function jammingScript(jamming: Jamming): Script {
  return (timeS) => {
    const riseDb = floorRiseDb(jamming, timeS);
    return riseDb > 0 ? jammed(riseDb, jamming.band) : null;
  };
}
