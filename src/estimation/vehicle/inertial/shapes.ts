import { lengthOf } from '../../../domain/geodesy.ts';
import type { Frame } from '../../../domain/records.ts';
import { clamp, smoothing } from '../../../domain/statistics.ts';
import { learned, spreadOf } from '../../../navigation/inertial/kalman.ts';
import { airVelocity } from '../../../navigation/inertial/propagation.ts';
import { at } from '../../../navigation/inertial/states.ts';
import { alarmSigmas } from '../../sequential-test.ts';
import { addHorizontal } from '../residuals.ts';
import { type CoastingCopy, columns, type UsualSizes } from './coasting.ts';

/** What one check has measured against the fix: in metres for `position`, and otherwise a false velocity. */
export type Innovation = Record<'north' | 'east' | 'limit' | 'onsetS', number> & {
  check: 'position' | 'drift' | 'pull' | 'kink';
};
/** A way in which a false velocity can set in: nothing for `beforeS`, a rise over `riseS`, then steady for `afterS`. */
type Shape = Record<'beforeS' | 'riseS' | 'afterS' | 'misfits' | 'leastFixes', number> & {
  name: keyof UsualSizes;
  sloped: boolean;
};
/** A shape's size, and the RMS that it leaves unexplained. */
type Fit = Record<'north' | 'east' | 'misfit', number>;

const fitted = { leastFixes: 8, sloped: true };
const sudden: Shape = { ...fitted, name: 'sudden', beforeS: 3, riseS: 0.2, afterS: 2, misfits: 6.5 };
const eased: Shape = { ...fitted, name: 'eased', beforeS: 5, riseS: 2, afterS: 5, misfits: 4.8 };
export const pulled: Shape = { ...fitted, name: 'pulled', beforeS: 0, riseS: 14, afterS: 0, misfits: 6, sloped: false };
/** From attitude alone the error is a random walk, against which a short window does best. */
const brisk = [0.2, 1, 2, 5].map((riseS): Shape => ({ ...eased, beforeS: 1.5, riseS, afterS: 1.8, sloped: false }));
/** A velocity that the receiver measures is not smoothed, so even the few fixes of a telemetry radio show its step. */
const abrupt = [0.2, 2].map(
  (riseS): Shape => ({ ...brisk[0], beforeS: 1, riseS, afterS: 1, misfits: 4.5, leastFixes: 4 }),
);

/** Honest receivers on good airframes stay within 1 m/s of the INS. */
export const leastDriftMps = 2;
/** Wind alone changes by several m/s in a quarter of a minute. */
const leastPullMps = 5.5;
/** A swelling gust pushes a multirotor on as smoothly as a spoofer does, but not this hard. */
const leastBriskMps2 = 0.7;
/** A receiver whose velocity scatters by more takes such steps by itself. */
const steadyReceiverMps = 0.4;
/** A multirotor climbs into stronger wind after take-off, and its lean then looks like motion. */
const windFoundS = 20;
/** Wings and wheels manoeuvre for longer, and have less of a velocity model to bear them out. */
const wingedLeeway = 1.5;
/** Gusts and manoeuvres are ragged, so a shape that is this many times its misfit needs no allowance for them. */
const cleanMisfits = 18;

export const ratioOf = (given: Innovation | null): number =>
  given ? lengthOf(given.north, given.east) / given.limit : 0;
export const graver = <Test extends Innovation | null>(one: Test, other: Test): Test =>
  ratioOf(other) > ratioOf(one) ? other : one;

/** Of a column with the age, with the shape's share and with itself, over the rows from `from` on. */
function covariances(
  { rows, filled }: CoastingCopy,
  from: number,
  column: number,
): Record<'age' | 'share' | 'own', number> {
  const { count: width, ageS, share } = columns;
  let [values, ages, shares, byAge, byShare, squares] = [0, 0, 0, 0, 0, 0];
  for (let row = from; row < filled; row += width) {
    const value = rows[row + column];
    values += value;
    ages += rows[row + ageS];
    shares += rows[row + share];
    byAge += value * rows[row + ageS];
    byShare += value * rows[row + share];
    squares += value * value;
  }
  const count = (filled - from) / width;
  return {
    age: (byAge - (values * ages) / count) / count,
    share: (byShare - (values * shares) / count) / count,
    own: (squares - (values * values) / count) / count,
  };
}

/** Least squares of the shape, to the innovations of the youngest copy that has seen all of it and of its free INS. */
function fitShape(copies: CoastingCopy[], shape: Shape, timeS: number) {
  const { beforeS, riseS, afterS } = shape;
  const copy = copies.findLast(({ first }) => timeS - first.timeS >= beforeS + riseS + afterS);
  if (copy === undefined) return null;
  const [{ rows, filled }, { count, ageS, share, manoeuvred }] = [copy, columns];
  const onsetS = rows[filled - count] - afterS - riseS;
  let from = filled;
  while (from > 0 && rows[from - count] >= onsetS - beforeS) from -= count;
  // A velocity that is taken from positions is smoothed, and so must the shape be.
  const smoothedS = brisk.includes(shape) ? copy.smoothedS : 0;
  for (let row = from, shown = 0; row < filled; row += count) {
    const stepS = row > from ? rows[row] - rows[row - count] : 1;
    shown += (clamp((rows[row] - onsetS) / riseS, 0, 1) - shown) * (stepS / (stepS + smoothedS));
    rows[row + share] = shown;
  }
  const fixes = (filled - from) / count;
  const of = (column: number) => covariances(copy, from, column);
  const { own: shares, age: shared } = of(share);
  const ages = of(ageS).own;
  const ownOf = (sloped: boolean): number => shares - (sloped ? shared ** 2 / ages : 0);
  if (fixes < shape.leastFixes || !(ownOf(shape.sloped) > 0.02)) return null;
  function fit(column: number, sloped: boolean): Fit {
    let unexplained = 0;
    let north = 0;
    let east = 0;
    for (let axis = 0; axis < 2; axis++) {
      const moments = of(column + axis);
      const slope = sloped ? moments.age / ages : 0;
      const sizeMps = (moments.share - slope * shared) / ownOf(sloped);
      unexplained += moments.own - slope * slope * ages - sizeMps * sizeMps * ownOf(sloped);
      if (axis === 0) north = sizeMps;
      else east = sizeMps;
    }
    return { north, east, misfit: Math.sqrt((Math.max(0, unexplained) * fixes) / (fixes - 3)) };
  }
  // A tilt error of the INS makes a line, which is taken out before a step is fitted.
  const [free, aided] = [fit(columns.free, shape.sloped), fit(columns.aided, false)];
  const manoeuvredMps = rows[filled - count + manoeuvred] - rows[from + manoeuvred];
  return { copy, free, aided, onsetS: copy.first.timeS + onsetS, manoeuvredMps };
}

/** Wider by `extra` just after take-off, when wind, drag and mounting have not yet been told apart. */
function leewayOf({ filter, felt, resting, leeway }: CoastingCopy, extra: number, fadesS: number): number {
  return resting ? 1 : (felt ? leeway : 1) * (1 + extra * Math.exp(-filter.windKnownForS / fadesS));
}

/** What a drag that is not known exactly makes of the vehicle's changes of speed. */
const dragErrorMps = ({ filter, reachMps }: CoastingCopy): number => spreadOf(filter, at.airGain) * reachMps;

function stepLimitMps(copy: CoastingCopy, shape: Shape, fit: Fit, manoeuvredMps: number, pastMps: number): number {
  const { filter, felt, first } = copy;
  const airframe = copy.aided && !copy.winged ? 1 : wingedLeeway;
  const leeway = shape === eased ? airframe * leewayOf(copy, 0.4, 6) : Math.sqrt(leewayOf(copy, 0, 1));
  // Attitude alone cannot tell a drift from a gust, or from a drag that is not what it seemed.
  const unfeltMps = lengthOf(2.4 * Math.sqrt(filter.noise.gust), (shape === eased ? 0.1 : 0.2) * manoeuvredMps);
  const leastMps = lengthOf(leastDriftMps, felt || copy.resting ? 0 : unfeltMps);
  // A wrong heading turns what the vehicle gained, and so leaves a step across it.
  const [north, east] = [0, 1].map((axis) => filter.x[at.velocity + axis] - first.velocityMps[axis]);
  const acrossMps = Math.abs(north * fit.east - east * fit.north) / (lengthOf(fit.north, fit.east) || 1);
  const turnedMps = felt && shape === eased ? first.turnRad * acrossMps : 0;
  return Math.max(
    turnedMps,
    leeway * copy.aliasing * Math.max(leastMps, shape.misfits * lengthOf(fit.misfit, 0.2), pastMps),
  );
}

/** The velocity model strays by itself: wind changes with time and height, and drag is not known exactly. */
function pullLimitMps(copy: CoastingCopy, { misfit }: Fit, pastMps: number): number {
  const { filter, felt, reachMps, first } = copy;
  const shearMps = lengthOf(leastPullMps, 0.1 * (filter.x[at.position + 2] - first.downM));
  const unfeltMps = lengthOf(0.25 * reachMps, 0.28 * lengthOf(airVelocity(filter, 0), airVelocity(filter, 1)));
  const windMps = Math.max(lengthOf(shearMps, felt ? 0 : unfeltMps), 4 * Math.sqrt(filter.noise.gust));
  const misfitMps = pulled.misfits * lengthOf(misfit, 0.5, 0.3 * spreadOf(filter, at.velocity));
  const leeway = (copy.winged ? wingedLeeway : 1) * leewayOf(copy, 0.7, 10);
  const limitMps = leeway * Math.max(windMps, 3 * dragErrorMps(copy), misfitMps, pastMps);
  const cleanMps = Math.max(shearMps, lengthOf(cleanMisfits * misfit, 1.3 * dragErrorMps(copy)), pastMps);
  // Over so long a window, most of the aliasing cancels.
  return felt ? limitMps : copy.aliasing ** 0.25 * Math.min(limitMps, cleanMps);
}

export function addTest(
  frame: Frame,
  { check, north, east, limit, onsetS }: Innovation,
  explanation: string | null,
): void {
  Object.assign(addHorizontal(frame, check, north, east, limit / alarmSigmas), { onsetS, explanation });
}

/** To the INS a pull is a tilt error, so there the velocity model leads. */
function testShape(
  copies: CoastingCopy[],
  shape: Shape,
  usual: UsualSizes,
  frame: Frame,
  stepS: number,
): Innovation | null {
  const fits = fitShape(copies, shape, frame.timeS);
  if (fits === null) return null;
  const { copy, free, aided, onsetS, manoeuvredMps } = fits;
  const pulls = shape === pulled;
  addHorizontal(frame, `${shape.name}-free`, free.north, free.east, free.misfit);
  addHorizontal(frame, `${shape.name}-aided`, aided.north, aided.east, aided.misfit);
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
  const limit =
    doubt * (pulls ? pullLimitMps(copy, fit, pastMps) : stepLimitMps(copy, shape, fit, manoeuvredMps, pastMps));
  return { check: pulls ? 'pull' : 'drift', north, east, limit, onsetS };
}

function testBrisk(copies: CoastingCopy[], shape: Shape, timeS: number): Innovation | null {
  const fits = fitShape(copies, shape, timeS);
  if (fits === null) return null;
  const { copy, aided, onsetS } = fits;
  const cleanMps = lengthOf(cleanMisfits * aided.misfit, 0.5 * dragErrorMps(copy));
  const limit = Math.max(leastDriftMps, leastBriskMps2 * shape.riseS, cleanMps, 4 * Math.sqrt(copy.first.usual.eased));
  return { check: 'drift', north: aided.north, east: aided.east, limit: copy.aliasing * limit, onsetS };
}

function testAbrupt(copies: CoastingCopy[], shape: Shape, timeS: number, stepS: number): Innovation | null {
  const sideS = Math.max(shape.afterS, 1.6 * stepS);
  const fits = fitShape(copies, { ...shape, beforeS: sideS, afterS: sideS }, timeS);
  if (fits === null) return null;
  const { copy, aided, onsetS, manoeuvredMps } = fits;
  const { noise, windKnownForS } = copy.filter;
  if (windKnownForS < windFoundS || noise.fixVelocity > steadyReceiverMps ** 2) return null;
  const unfeltMps = lengthOf(Math.sqrt(noise.gust), 0.33 * manoeuvredMps, shape.misfits * aided.misfit);
  const limit = Math.max(lengthOf(leastDriftMps, copy.aliasing * unfeltMps), 3 * Math.sqrt(copy.first.usual.eased));
  // A glitch comes near this limit, so a near miss must not count as evidence with the models.
  return lengthOf(aided.north, aided.east) < limit
    ? null
    : { check: 'drift', north: aided.north, east: aided.east, limit, onsetS };
}

/** A velocity that the fix gained within seconds, and one that grows steadily. */
export function testVelocity(
  copies: CoastingCopy[],
  usual: UsualSizes,
  frame: Frame,
  stepS: number,
): (Innovation | null)[] {
  // A slow receiver needs longer to give enough fixes.
  const brief = stepS < 0.5 ? sudden : { ...sudden, beforeS: 6 * stepS, afterS: 3.5 * stepS };
  const [atOnce, gradual, pull] = [brief, eased, pulled].map((shape) => testShape(copies, shape, usual, frame, stepS));
  const strays = copies.some(({ felt, offMps }) => !felt && offMps > leastDriftMps / 2);
  const clean = strays ? brisk.map((shape) => testBrisk(copies, shape, frame.timeS)) : [];
  if (strays && copies[0].smoothedS === 0)
    clean.push(...abrupt.map((shape) => testAbrupt(copies, shape, frame.timeS, stepS)));
  return [[atOnce, gradual, ...clean].reduce(graver), pull];
}
