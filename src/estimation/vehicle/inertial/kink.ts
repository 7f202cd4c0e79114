// A kink is a velocity that the fix gains from one instant to the next, and the sensors do not feel. Over the second
// or two around it, wind, drag and tilt errors are all smooth, so it shows at take-off and in hard turns too.
import { lengthOf, noOffset, type Offset, offsetFrom, plus, sizeOf } from '../../../domain/geodesy.ts';
import type { Fix } from '../../../domain/records.ts';
import { smoothing } from '../../../domain/statistics.ts';
import { type FeltMotion, startFelt } from '../../../navigation/inertial/felt.ts';
import { learned } from '../../../navigation/inertial/kalman.ts';
import { alarmSigmas } from '../../sequential-test.ts';
import { type Innovation, leastDriftMps } from './shapes.ts';

/** `given` is the fix's velocity or, on a feed without one, its way so far. `unfelt` is that less what was felt. */
type Point = Record<'given' | 'unfelt' | 'felt', Offset> & { timeS: number; fix: Fix };
export type Kinks = ReturnType<typeof startKinks>;

/** On either side of the onset, and the usual noise of a fix. */
const ofVelocity = { sideS: 0.8, leastFixes: 3, noise: 0.15 };
const ofPosition = { sideS: 1.5, leastFixes: 4, noise: 0.1 };
/** How wrong the acceleration may be when the sensors give it, and when they do not. */
const feltErrorMps2 = 0.15;
const unfeltErrorMps2 = 1;
/** A start, a velocity, an acceleration, the kink, and the values north and east. */
const width = 6;
const [acceleration, kink, north, east] = [2, 3, 4, 5];
const terms = new Float64Array(width);
const moments = new Float64Array(width * width);

export function startKinks() {
  return { felt: startFelt(), points: [] as Point[], usual: 0.4 ** 2 };
}

const kindOf = ({ velNorthMps, velEastMps }: Fix) =>
  velNorthMps === null || velEastMps === null ? ofPosition : ofVelocity;

/** Least squares of a kink at `onsetS` beside a steady acceleration. Gives the kink and its standard error. */
function fit(points: Point[], of: 'given' | 'unfelt', onsetS: number, errorMps2: number): [Offset, number] {
  const kind = kindOf(points[0].fix);
  const summed = kind === ofPosition;
  moments.fill(0);
  moments[acceleration * (width + 1)] = (kind.noise / errorMps2) ** 2;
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
  const variance = Math.max(0, moment(north, north) + moment(east, east)) / (points.length - (summed ? 3 : 2));
  return [{ northM: moment(kink, north) / weight, eastM: moment(kink, east) / weight }, Math.sqrt(variance / weight)];
}

function pointOf(fix: Fix, timeS: number, { lagged: felt }: FeltMotion, last: Point | undefined): Point {
  if (fix.velNorthMps !== null && fix.velEastMps !== null) {
    const given = { northM: fix.velNorthMps, eastM: fix.velEastMps };
    return { timeS, fix, felt, given, unfelt: plus(given, felt, -1) };
  }
  if (last === undefined) return { timeS, fix, felt, given: noOffset, unfelt: noOffset };
  const way = offsetFrom(last.fix, fix);
  const unfelt = plus(plus(last.unfelt, way), plus(last.felt, felt), (last.timeS - timeS) / 2);
  return { timeS, fix, felt, given: plus(last.given, way), unfelt };
}

/** Takes a fix, and gives the kink in the middle of the last ones. */
export function testKink(kinks: Kinks, fix: Fix, timeS: number, intervalS: number): Innovation | null {
  const { points, felt } = kinks;
  const [last, kind] = [points.at(-1), kindOf(fix)];
  if (last && (timeS - last.timeS > 2.5 * intervalS || last.timeS < felt.sinceS || kindOf(last.fix) !== kind))
    points.length = 0;
  points.push(pointOf(fix, timeS, felt, points.at(-1)));
  const side = Math.max(kind.leastFixes, Math.round(kind.sideS / intervalS));
  while (points.length > 2 * side) points.shift();
  if (points.length < 2 * side) return null;
  const onsetS = (points[side - 1].timeS + points[side].timeS) / 2;
  const [size, errorMps] = fit(points, 'unfelt', onsetS, felt.sure ? feltErrorMps2 : unfeltErrorMps2);
  const limit = lengthOf(leastDriftMps, alarmSigmas * lengthOf(errorMps, Math.sqrt(kinks.usual) / 2));
  kinks.usual = learned(kinks.usual, sizeOf(size), smoothing(intervalS, 20), 0.05);
  if (!(sizeOf(size) > limit / 2)) return null;
  // A vehicle that is tipped on the ground seems to be pushed, and there the fix itself shows nothing.
  const [own] = fit(points, 'given', onsetS, Number.POSITIVE_INFINITY);
  if (sizeOf(plus(own, size, -1)) > sizeOf(own)) return null;
  return { check: 'kink', north: size.northM, east: size.eastM, limit, onsetS };
}
