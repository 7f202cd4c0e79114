import { noOffset, type Offset, plus, sizeOf } from '../../../domain/geodesy.ts';
import type { Fix } from '../../../domain/records.ts';
import { clamp } from '../../../domain/statistics.ts';
import { timingS } from '../observations.ts';

/** A fix, and where it lies in metres along the track's own map. */
export type TrackedPoint = Offset & { timeS: number; fix: Fix };
/** A point less its prediction `from` an earlier one. Manoeuvres explain `allowedM`. */
export type Deviation = Offset & { from: TrackedPoint; pace: Offset; sizeM: number; allowedM: number };

const fitS = 1.1;
export const fitPoints = 6;

function firstOfFit(points: readonly TrackedPoint[], last: number): number {
  let first = last - 1;
  while (first > 0 && points[last].timeS - points[first - 1].timeS <= fitS) first--;
  return first;
}

/** The way made in a second: least squares of position on time, over the last second up to `points[last]`. */
export function paceAt(points: readonly TrackedPoint[], last: number): Offset {
  const first = firstOfFit(points, last);
  let [meanS, squares, northM, eastM] = [0, 0, 0, 0];
  for (let index = first; index <= last; index++) meanS += points[index].timeS - points[last].timeS;
  for (let index = first; index <= last; index++) {
    const fromMeanS = points[index].timeS - points[last].timeS - meanS / (last - first + 1);
    northM += fromMeanS * points[index].northM;
    eastM += fromMeanS * points[index].eastM;
    squares += fromMeanS * fromMeanS;
  }
  return plus(noOffset, { northM, eastM }, squares && 1 / squares);
}

export function deviationOf(points: TrackedPoint[], index: number, point: TrackedPoint, boundMps2: number): Deviation {
  const [from, pace] = [points[index], paceAt(points, index)];
  const aheadS = point.timeS - from.timeS;
  const { northM, eastM } = plus(point, plus(from, pace, aheadS), -1);
  // The fitted velocity is that of the middle of its points.
  const allowedM = (boundMps2 * aheadS * (point.timeS - points[firstOfFit(points, index)].timeS)) / 2;
  // A wrong time stamp moves a fix along the track, never across it.
  const lateS = clamp((northM * pace.northM + eastM * pace.eastM) / (sizeOf(pace) ** 2 || 1), -timingS, timingS);
  return { northM, eastM, from, pace, sizeM: sizeOf(plus({ northM, eastM }, pace, -lateS)), allowedM };
}
