import type { Epoch, Signal } from '../domain/records.ts';
import { reorderS, unwrap } from '../domain/time.ts';

/** The last that a receiver has said of each. */
export interface RestartSigns extends Pick<Epoch, 'runTimeS' | 'stationId'> {
  /** The time tag of its last epoch with ranges, and when that was. */
  tagMs: number | null;
  taggedAtS: number;
}

/** u-blox counts milliseconds in 32 bits. */
const runTimeWrapS = 2 ** 32 / 1000;
/** Epochs fall on multiples of this at the rates in use. */
const gridMs = 50;

/** The part of a device's timeline that tells of a restart. */
interface Timeline {
  timeS: number;
  intervalS: number;
  epochAtS: number | null;
  restart?: RestartSigns;
}

/** Jamming renews all locks too, but a false time moves the instants of sampling only by a fix or a clock reset. */
function samplesAnew(line: Timeline, signs: RestartSigns, tagMs: number, epoch: Epoch): boolean {
  const outageS = line.timeS - signs.taggedAtS;
  const moved = Math.abs(unwrap(tagMs - (signs.tagMs ?? tagMs), gridMs, 0)) > 0.5;
  if (!moved || outageS < reorderS + line.intervalS || epoch.clockReset) return false;
  const isFresh = ({ lockTimeS, slipped, carrierPhaseCycles }: Signal): boolean =>
    lockTimeS === null ? slipped || carrierPhaseCycles === null : lockTimeS < outageS;
  return epoch.signals.every(isFresh) && (epoch.fix === null || line.epochAtS === signs.taggedAtS);
}

/** By signs that no radio signal can forge. */
export function hasRestarted(line: Timeline, tagMs: number | null, epoch: Epoch): boolean {
  line.restart ??= { runTimeS: null, stationId: null, tagMs: null, taggedAtS: 0 };
  const signs = line.restart;
  const { runTimeS, stationId } = epoch;
  const backS = runTimeS === null ? 0 : (signs.runTimeS ?? 0) - runTimeS;
  const replaced = stationId !== null && stationId !== (signs.stationId ?? stationId);
  signs.runTimeS = runTimeS ?? signs.runTimeS;
  signs.stationId = stationId ?? signs.stationId;
  const announced = replaced || (backS > reorderS && Math.abs(backS - runTimeWrapS) > 60);
  if (tagMs === null || !epoch.signals.some(({ pseudorangeM }) => pseudorangeM !== null)) return announced;
  const resampled = samplesAnew(line, signs, tagMs, epoch);
  signs.tagMs = tagMs;
  signs.taggedAtS = line.timeS;
  return announced || resampled;
}
