import { type Offset, speedOfLightMps } from '../../domain/geodesy.ts';
import type { Epoch } from '../../domain/records.ts';
import { mean } from '../../domain/statistics.ts';
import { fitRanges, type Range } from '../../navigation/least-squares.ts';
import type { Scene, SignalChange } from './distortion.ts';
import { displaceFix } from './false-geometry.ts';

interface Shift extends Offset {
  upM: number;
  clockM: number;
}

/** What changed signals do to the receiver's own solution. */
export interface SolutionShift {
  ranges: Shift;
  /** Per second. */
  rates: Shift;
}

function fit(ranges: Range[], held: boolean): Shift {
  const solved = held ? null : fitRanges(ranges);
  if (solved === null) return { eastM: 0, northM: 0, upM: 0, clockM: mean(ranges.map(({ missM }) => missM)) };
  const { eastM, northM, upM, gpsCount, gpsClockM, galileoClockM } = solved;
  return { eastM, northM, upM, clockM: gpsCount > 0 ? gpsClockM : galileoClockM };
}

/** Least squares over the signals in use, with none thrown out. Null when no range changes. */
export function solveShift(scene: Scene, changes: (SignalChange | null)[], held: boolean): SolutionShift | null {
  if (!changes.some((change) => change?.codeM || change?.rateMps)) return null;
  const ranges: Range[] = [];
  const rates: Range[] = [];
  scene.signals.forEach(({ satellite, used, cn0DbHz, pseudorangeM }, index) => {
    const change = changes[index];
    if (change?.lost || used === false || (cn0DbHz ?? pseudorangeM) === null) return;
    const { east, north, up } = scene.lineOfSight(satellite);
    ranges.push({ satellite, east, north, up, rateMps: 0, missM: change?.codeM ?? 0, weight: 1 });
    rates.push({ satellite, east, north, up, rateMps: 0, missM: change?.rateMps ?? 0, weight: 1 });
  });
  return ranges.length === 0 ? null : { ranges: fit(ranges, held), rates: fit(rates, held) };
}

/** Of a copied epoch. */
export function shiftSolution(epoch: Epoch, { ranges, rates }: SolutionShift): void {
  if (epoch.clockBiasS !== null) epoch.clockBiasS += ranges.clockM / speedOfLightMps;
  if (epoch.clockDriftSps !== null) epoch.clockDriftSps += rates.clockM / speedOfLightMps;
  if (epoch.fix === null || epoch.fix.mode === 'held') return;
  const fix = displaceFix(epoch.fix, ranges, rates);
  if (fix.altitudeM !== null) fix.altitudeM += ranges.upM;
  if (fix.velDownMps !== null) fix.velDownMps -= rates.upM;
  epoch.fix = fix;
}
