import type { Frame } from '../../../domain/records.ts';
import { clamp, smoothing } from '../../../domain/statistics.ts';
import { learned, spreadOf, varianceOf } from '../../../navigation/inertial/kalman.ts';
import { airVelocity } from '../../../navigation/inertial/propagation.ts';
import { at } from '../../../navigation/inertial/states.ts';
import { alarmSigmas, gateSigmas } from '../../sequential-test.ts';
import { lengthOf } from '../offsets.ts';
import { addHorizontal } from '../residuals.ts';
import { type CoastingCopy, columns, differenceS, type UsualSizes } from './coasting.ts';

/** What one check has measured against the fix: in metres for `position`, and otherwise a false velocity. */
export type Innovation = Record<'north' | 'east' | 'limit' | 'onsetS', number> & {
  check: 'position' | 'drift' | 'pull';
};
/** A way in which a false velocity can set in: nothing for `beforeS`, a rise over `riseS`, then steady for `afterS`. */
type Shape = Record<'beforeS' | 'riseS' | 'afterS' | 'misfits', number> & { name: keyof UsualSizes };
/** A shape's size; the RMS that it leaves unexplained; how much the vehicle's velocity changed meanwhile. */
type Fit = Record<'north' | 'east' | 'misfit' | 'onsetS' | 'manoeuvredMps', number>;

const sudden: Shape = { name: 'sudden', beforeS: 3, riseS: 0.2, afterS: 2, misfits: 6.5 };
const eased: Shape = { name: 'eased', beforeS: 5, riseS: 2, afterS: 5, misfits: 4.8 };
export const pulled: Shape = { name: 'pulled', beforeS: 0, riseS: 14, afterS: 0, misfits: 6 };
/** The residuals that each shape gives: against the free INS, against the aided copy, and as it is tested. */
export const shapeResiduals = {
  sudden: ['sudden-free', 'sudden-aided', 'sudden'],
  eased: ['eased-free', 'eased-aided', 'eased'],
  pulled: ['pulled-free', 'pulled-aided', 'pulled'],
};

/** Honest receivers on good airframes stay within 1 m/s of the INS. */
const leastDriftMps = 2;
/** Wind alone changes by several m/s in a quarter of a minute. */
const leastPullMps = 5.5;
/** Wings and wheels manoeuvre for longer, and have less of a velocity model to bear them out. */
const wingedLeeway = 1.5;

export const ratioOf = (given: Innovation | null): number =>
  given ? lengthOf(given.north, given.east) / given.limit : 0;

/** Least squares of the shape, a constant and, if `sloped`, a line: a tilt error of the INS makes one, and is no drift. */
function fitShape({ rows, filled, first }: CoastingCopy, column: number, shape: Shape, sloped: boolean): Fit | null {
  const { count } = columns;
  const { beforeS, riseS } = shape;
  const last = filled - count;
  const onsetS = rows[last] - shape.afterS - shape.riseS;
  // Plain variables, since this loop is the hottest outside the filter.
  let n = 0;
  let t = 0;
  let s = 0;
  let tt = 0;
  let ts = 0;
  let ss = 0;
  let north = 0;
  let northT = 0;
  let northS = 0;
  let east = 0;
  let eastT = 0;
  let eastS = 0;
  let squares = 0;
  for (let row = last; row >= 0 && rows[row] >= onsetS - beforeS; row -= count) {
    const timeS = rows[row] - onsetS;
    const share = timeS <= 0 ? 0 : timeS >= riseS ? 1 : timeS / riseS;
    const northMps = rows[row + column];
    const eastMps = rows[row + column + 1];
    n++;
    t += timeS;
    s += share;
    tt += timeS * timeS;
    ts += timeS * share;
    ss += share * share;
    north += northMps;
    northT += northMps * timeS;
    northS += northMps * share;
    east += eastMps;
    eastT += eastMps * timeS;
    eastS += eastMps * share;
    squares += northMps * northMps + eastMps * eastMps;
  }
  // Takes out the constant, then the line, and fits the shape to the rest.
  const perTime = sloped ? 1 / (tt - (t * t) / n) : 0;
  const shared = ts - (t * s) / n;
  const own = ss - (s * s) / n - shared * shared * perTime;
  if (n < 8 || !(own > 0.02 * n)) return null;
  const [northLine, eastLine] = [northT - (t * north) / n, eastT - (t * east) / n];
  const northMps = (northS - (s * north) / n - shared * northLine * perTime) / own;
  const eastMps = (eastS - (s * east) / n - shared * eastLine * perTime) / own;
  const explained =
    (north ** 2 + east ** 2) / n + (northLine ** 2 + eastLine ** 2) * perTime + (northMps ** 2 + eastMps ** 2) * own;
  const manoeuvredMps = rows[last + columns.manoeuvred] - rows[filled - n * columns.count + columns.manoeuvred];
  const misfit = Math.sqrt(Math.max(0, squares - explained) / (n - 3));
  return { north: northMps, east: eastMps, misfit, onsetS: first.timeS + onsetS, manoeuvredMps };
}

/** Wider by `extra` just after take-off, when wind, drag and mounting have not yet been told apart. */
function leewayOf({ filter, felt, leeway }: CoastingCopy, extra: number, fadesS: number): number {
  return (felt ? leeway : 1) * (1 + extra * Math.exp(-filter.windKnownForS / fadesS));
}

function stepLimitMps(copy: CoastingCopy, shape: Shape, fit: Fit, pastMps: number): number {
  const airframe = copy.aided && !copy.winged ? 1 : wingedLeeway;
  const leeway = shape === eased ? airframe * leewayOf(copy, 0.4, 6) : Math.sqrt(leewayOf(copy, 0, 1));
  // Attitude alone cannot tell a drift from a gust, or from a drag that is not what it seemed.
  const unfeltMps = lengthOf(
    2.4 * Math.sqrt(copy.filter.noise.gust),
    (shape === eased ? 0.1 : 0.2) * fit.manoeuvredMps,
  );
  const leastMps = lengthOf(leastDriftMps, copy.felt ? 0 : unfeltMps);
  // A wrong heading turns what the vehicle gained, and so leaves a step across it.
  const [north, east] = [0, 1].map((axis) => copy.filter.x[at.velocity + axis] - copy.first.velocityMps[axis]);
  const acrossMps = Math.abs(north * fit.east - east * fit.north) / (lengthOf(fit.north, fit.east) || 1);
  const turnedMps =
    copy.felt && shape === eased ? gateSigmas * Math.sqrt(varianceOf(copy.filter, at.attitude + 2)) * acrossMps : 0;
  return lengthOf(turnedMps, leeway * Math.max(leastMps, shape.misfits * lengthOf(fit.misfit, 0.2), pastMps));
}

/** The velocity model strays by itself: wind changes with time and height, and drag is not known exactly. */
function pullLimitMps(copy: CoastingCopy, fit: Fit, pastMps: number): number {
  const { filter, felt, reachMps, first } = copy;
  const shearMps = 0.1 * (filter.x[at.position + 2] - first.downM);
  const unfeltMps = Math.hypot(2, 0.25 * reachMps, 0.28 * lengthOf(airVelocity(filter, 0), airVelocity(filter, 1)));
  const windMps = Math.max(Math.hypot(leastPullMps, shearMps, felt ? 0 : unfeltMps), 4 * Math.sqrt(filter.noise.gust));
  const misfitMps = pulled.misfits * Math.hypot(fit.misfit, 0.5, 0.3 * spreadOf(filter, at.velocity));
  const leeway = (copy.winged ? wingedLeeway : 1) * leewayOf(copy, 0.7, 10);
  return leeway * Math.max(windMps, 3 * spreadOf(filter, at.airGain) * reachMps, misfitMps, pastMps);
}

/** On the youngest copy that has seen all of the shape. To the INS a pull is a tilt error, so the velocity model leads. */
function testShape(
  copies: CoastingCopy[],
  shape: Shape,
  usual: UsualSizes,
  frame: Frame,
  stepS: number,
): Innovation | null {
  const copy = copies.findLast(({ first }) => frame.timeS - first.timeS >= shape.beforeS + shape.riseS + shape.afterS);
  const pulls = shape === pulled;
  const free = copy && fitShape(copy, columns.free, shape, !pulls);
  const aided = copy && fitShape(copy, columns.aided, shape, false);
  if (!copy || !free || !aided) return null;
  const names = shapeResiduals[shape.name];
  addHorizontal(frame, names[0], free.north, free.east, free.misfit).onsetS = free.onsetS;
  addHorizontal(frame, names[1], aided.north, aided.east, aided.misfit).onsetS = free.onsetS;
  if (pulls && !copy.aided) return null;
  const [fit, other] = pulls ? [aided, free] : [free, aided];
  // Over these seconds, rotor drag measures the size nearly as well as the INS, and errs in other ways.
  const blend = shape === eased && copy.aided && !copy.winged ? 0.35 * Math.min(1, copy.filter.windKnownForS / 20) : 0;
  const [north, east] = [fit.north + blend * (other.north - fit.north), fit.east + blend * (other.east - fit.east)];
  const sizeMps = lengthOf(north, east);
  usual[shape.name] = learned(usual[shape.name], sizeMps, smoothing(stepS, 40), 0.1);
  const pastMps = 3 * Math.sqrt(copy.first.usual[shape.name]);
  // The INS and the velocity model fail at different times, so the other of the two must see a share of the error.
  const wantedMps = (pulls ? 0.4 : copy.felt ? 0.7 : 0.9) * sizeMps;
  const doubt = clamp(wantedMps / Math.max((other.north * north + other.east * east) / sizeMps, 1e-3), 1, 3) || 1;
  const limit = doubt * (pulls ? pullLimitMps(copy, fit, pastMps) : stepLimitMps(copy, shape, fit, pastMps));
  addHorizontal(frame, names[2], north, east, limit / alarmSigmas);
  return { check: pulls ? 'pull' : 'drift', north, east, limit, onsetS: fit.onsetS };
}

/** A velocity that the fix gained within seconds, and one that grows steadily. */
export function testVelocity(
  copies: CoastingCopy[],
  usual: UsualSizes,
  frame: Frame,
  stepS: number,
): (Innovation | null)[] {
  // A slow receiver needs longer to give enough fixes.
  const brief = stepS < 0.5 ? { ...sudden } : { ...sudden, beforeS: 6 * stepS, afterS: 3.5 * stepS };
  // A velocity that is taken from positions is smoothed, and shows a step as a rise.
  if (frame.epoch?.fix?.velNorthMps === null) brief.riseS += 2 * differenceS;
  const [atOnce, gradual, pull] = [brief, eased, pulled].map((shape) => testShape(copies, shape, usual, frame, stepS));
  return [ratioOf(gradual) > ratioOf(atOnce) ? gradual : atOnce, pull];
}
