// A kink is a velocity that the fix gains from one instant to the next, and the sensors do not feel. Over the second
// or two around it, wind, drag and tilt errors are all smooth, so it shows at take-off and in hard turns too.
import { type LatLon, lengthOf, noOffset, type Offset, offsetFrom, plus, sizeOf } from '../../../domain/geodesy.ts';
import type { Fix } from '../../../domain/records.ts';
import { smoothing } from '../../../domain/statistics.ts';
import { startFelt } from '../../../navigation/inertial/felt.ts';
import { learned } from '../../../navigation/inertial/kalman.ts';
import { alarmSigmas, gateSigmas } from '../../sequential-test.ts';
import type { Innovation } from './shapes.ts';

/** `given` is the fix's velocity or, on a feed without one, its way so far. `unfelt` is that less what was felt. */
type Point = Record<'given' | 'unfelt' | 'felt', Offset> & LatLon & Record<'timeS' | 'variance', number>;
export type Kinks = ReturnType<typeof startKinks>;

/** On either side of the onset, and the usual noise of a fix. */
const ofVelocity = { sideS: 0.8, leastFixes: 3, noise: 0.15 };
const ofPosition = { sideS: 1.5, leastFixes: 4, noise: 0.1 };
/** How wrong the acceleration may be when the sensors give it, and when they do not. */
const feltErrorMps2 = 0.15;
const unfeltErrorMps2 = 1;
/** A sound receiver's velocity is about this far from the INS's, and further over the longer window of a slow feed. */
const leastSpreadMps = 0.25;
/** A start, a velocity, an acceleration, the kink, and the values north and east. */
const width = 6;
const [acceleration, kink, north, east] = [2, 3, 4, 5];
const terms = new Float64Array(width);
const moments = new Float64Array(width * width);

export function startKinks() {
  /** `summed` says that the points hold ways. `usual` is the mean square of the kinks along one axis. */
  return { felt: startFelt(), points: [] as Point[], summed: false, usual: 0.3 ** 2 };
}

/** Least squares of a kink at `onsetS` beside a steady acceleration. Gives the kink and its standard error. */
function fit({ points, summed }: Kinks, of: 'given' | 'unfelt', onsetS: number, errorMps2: number): [Offset, number] {
  moments.fill(0);
  moments[acceleration * (width + 1)] = ((summed ? ofPosition : ofVelocity).noise / errorMps2) ** 2;
  for (const point of points) {
    const sinceS = point.timeS - onsetS;
    terms[0] = Number(summed);
    terms[1] = summed ? sinceS : 1;
    terms[acceleration] = (terms[1] * sinceS) / (summed ? 2 : 1);
    terms[kink] = sinceS > 0 ? terms[1] : 0;
    terms[north] = point[of].northM - points[0][of].northM;
    terms[east] = point[of].eastM - points[0][of].eastM;
    for (let row = 0; row < width; row++)
      for (let column = row; column < width; column++) moments[row * width + column] += terms[row] * terms[column];
  }
  const moment = (row: number, column: number): number => moments[row * width + column];
  for (let pivot = summed ? 0 : 1; pivot <= kink; pivot++) {
    for (let row = pivot + 1; row < width; row++)
      for (let column = row; column < width; column++)
        moments[row * width + column] -= (moment(pivot, row) * moment(pivot, column)) / moment(pivot, pivot);
  }
  const weight = moment(kink, kink);
  const variance = Math.max(0, moment(north, north) + moment(east, east)) / 2 / (points.length - (summed ? 3 : 2));
  return [{ northM: moment(kink, north) / weight, eastM: moment(kink, east) / weight }, Math.sqrt(variance / weight)];
}

function addPoint(kinks: Kinks, fix: Fix, timeS: number, intervalS: number): void {
  const [{ points }, { lagged: felt, sinceS, variance }] = [kinks, kinks.felt];
  const { latitudeDeg, longitudeDeg, velNorthMps: northM, velEastMps: eastM } = fix;
  const reported = northM === null || eastM === null ? null : { northM, eastM };
  const lastS = points.at(-1)?.timeS ?? timeS;
  if (lastS < Math.max(sinceS, timeS - 2.5 * intervalS) || kinks.summed !== (reported === null)) points.length = 0;
  kinks.summed = reported === null;
  const last = points.at(-1);
  let [given, unfelt] = [reported ?? noOffset, reported ? plus(reported, felt, -1) : noOffset];
  if (last && kinks.summed) {
    const way = offsetFrom(last, fix);
    given = plus(last.given, way);
    unfelt = plus(plus(last.unfelt, way), plus(last.felt, felt), (last.timeS - timeS) / 2);
  }
  points.push({ timeS, variance, latitudeDeg, longitudeDeg, felt, given, unfelt });
}

/** Takes a fix, and gives the kink in the middle of the last ones if it stands out. */
export function testKink(kinks: Kinks, fix: Fix, timeS: number, intervalS: number): Innovation | null {
  addPoint(kinks, fix, timeS, intervalS);
  const { points, felt, summed } = kinks;
  const { sideS, leastFixes } = summed ? ofPosition : ofVelocity;
  const side = Math.max(leastFixes, Math.round(sideS / intervalS));
  while (points.length > 2 * side) points.shift();
  if (points.length < 2 * side) return null;
  const onsetS = (points[side - 1].timeS + points[side].timeS) / 2;
  const [size, errorMps] = fit(kinks, 'unfelt', onsetS, felt.sure ? feltErrorMps2 : unfeltErrorMps2);
  // A third of a random walk shows as a step. Much of the usual size is noise that the fit's own error holds too.
  const aliased = (felt.variance - points[0].variance) / 3;
  const spreadMps = lengthOf(
    leastSpreadMps * Math.sqrt((side * intervalS) / sideS),
    errorMps,
    Math.sqrt(kinks.usual / 4 + aliased),
  );
  kinks.usual = learned(kinks.usual, sizeOf(size) / Math.SQRT2, smoothing(intervalS, 20), 0.05);
  if (!(sizeOf(size) > gateSigmas * spreadMps)) return null;
  // The ground stops a vehicle whatever its attitude.
  const [after, last] = [points[side], points[2 * side - 1]];
  const afterMps = summed ? sizeOf(plus(last.given, after.given, -1)) / (timeS - after.timeS) : sizeOf(last.given);
  if (afterMps < sizeOf(size) / 3) return null;
  // A vehicle that is tipped on the ground seems to be pushed, so the fix itself must show half of it.
  const [own] = fit(kinks, 'given', onsetS, Number.POSITIVE_INFINITY);
  if (sizeOf(plus(own, size, -1)) > sizeOf(own)) return null;
  return { check: 'kink', north: size.northM, east: size.eastM, limit: alarmSigmas * spreadMps, onsetS };
}
