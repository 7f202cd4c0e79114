import type { Health } from '../domain/records.ts';
import { departure, newUsual, type Usual } from './usual.ts';

export interface FrontEndWatch {
  gain: Usual;
  noise: Usual;
  /** Against the device's usual levels; 0 while the feed does not say. */
  gainDropDb: number;
  noiseRise: number;
}

/** A gain control spans about 60 dB. */
const dbPerPercent = 0.6;

export function newFrontEndWatch(): FrontEndWatch {
  return { gain: newUsual(), noise: newUsual(), gainDropDb: 0, noiseRise: 0 };
}

/** Follows the first radio path, which is L1 on every receiver that reports several. */
export function watchFrontEnd(watch: FrontEndWatch, health: Health | null, stepS: number): void {
  const path = health?.frontEnds[0];
  if (path === undefined) return;
  const gainDb = path.agcDb ?? (path.agcPercent === null ? null : path.agcPercent * dbPerPercent);
  if (gainDb !== null) watch.gainDropDb = -departure(watch.gain, gainDb, stepS, 0.7);
  if (path.noiseLevel !== null && path.noiseLevel > 0) {
    watch.noiseRise = departure(watch.noise, Math.log(path.noiseLevel), stepS, 0.02);
  }
}
