// Whether a band's signals have changed alike since a moment ago. Noise and one transmitter do that, and obstacles do not.
import { median } from '../../domain/statistics.ts';
import type { Group } from './groups.ts';

interface Edge {
  sizeDb: number;
  /** The size over the signals' mean distance from it. A cover gives about 2.4, and a person under 1. */
  evenness: number;
}

/** The chance that a cover looks k times more even than this falls as k to the power of the signals. */
const coverEvenness = 2.9;
/** Real roofs and bridges are more even than chance would make them, so more signals prove no more. */
const mostSignals = 14;
/** Whole decibels hide this much. */
const roundingDb = 0.3;
/** One cover in thousands is this even by chance. */
const plainNats = 7;
/** Snow and flex power make smaller edges. */
const plainDb = 4;
const changesDb: number[] = [];

export function edgeOf(changes: number[] | Float64Array, count: number): Edge {
  const sizeDb = median(changes, count);
  let apartDb = 0;
  for (let index = 0; index < count; index++) apartDb += Math.abs(changes[index] - sizeDb) / (count - 1.5);
  return { sizeDb, evenness: Math.abs(sizeDb) / Math.hypot(apartDb, roundingDb) };
}

/** Under a poor sky each signal wanders by decibels within its usual level's memory, so only its last readings show this. */
export function isPlainEdge(groups: Group[]): boolean {
  let count = 0;
  for (const { channels } of groups)
    for (const { index, cn0DbHz, recentDbHz } of channels)
      if (index >= 0 && recentDbHz > 0) changesDb[count++] = cn0DbHz - recentDbHz;
  if (count < 4) return false;
  const { sizeDb, evenness } = edgeOf(changesDb, count);
  const nats = (Math.min(count, mostSignals) - 1) * Math.log(evenness / coverEvenness);
  return Math.abs(sizeDb) > plainDb && nats > plainNats;
}
