import { clamp, smoothing } from '../../domain/statistics.ts';
import { learned, spreadOf } from '../../navigation/inertial/kalman.ts';
import { airVelocity } from '../../navigation/inertial/propagation.ts';
import { at } from '../../navigation/inertial/states.ts';
import { residualColumns, type UsualSizes, type Witness } from './witness.ts';

/** A way in which a false velocity can set in: nothing for `beforeS`, a rise over `riseS`, then steady for `afterS`. */
interface Shape {
  name: keyof UsualSizes;
  beforeS: number;
  riseS: number;
  afterS: number;
  /** By how many times its size must exceed what it leaves unexplained. */
  deviations: number;
}

/** How well a shape explains a witness's latest residuals. */
export interface Fit {
  northMps: number;
  eastMps: number;
  /** What the size must reach, given all that the shape leaves unexplained. */
  thresholdMps: number;
  onsetS: number;
  /** How much the vehicle's velocity changed meanwhile. */
  manoeuvredMps: number;
}

const sudden: Shape = { name: 'sudden', beforeS: 3, riseS: 0.2, afterS: 2, deviations: 6.5 };
const eased: Shape = { name: 'eased', beforeS: 5, riseS: 2, afterS: 5, deviations: 4.8 };
const pulled: Shape = { name: 'pulled', beforeS: 0, riseS: 14, afterS: 0, deviations: 6 };

/** Honest receivers on good airframes stay within 1 m/s of the INS. */
const leastDriftMps = 2;
/** Wind alone changes by several m/s in a quarter of a minute. */
const leastPullMps = 5.5;
/** Wings and wheels manoeuvre for longer, and have less of a velocity model to bear them out. */
const wingedLeeway = 1.5;

const ratioOf = ({ northMps, eastMps, thresholdMps }: Fit): number => Math.hypot(northMps, eastMps) / thresholdMps;

const spanOf = ({ beforeS, riseS, afterS }: Shape): number => beforeS + riseS + afterS;

/**
 * Least squares of the shape, a constant and, if `sloped`, a line: a tilt error of the INS makes a line, and must not
 * pass for a drift. The fit's `thresholdMps` is the RMS of what is left.
 */
function fitShape({ residuals, fixes, bornS }: Witness, column: number, shape: Shape, sloped: boolean): Fit | null {
  const { count, manoeuvred } = residualColumns;
  const onsetS = residuals[(fixes - 1) * count] - shape.afterS - shape.riseS;
  let [n, t, s, tt, ts, ss] = [0, 0, 0, 0, 0, 0];
  let [north, northT, northS, east, eastT, eastS, squares] = [0, 0, 0, 0, 0, 0, 0];
  for (let row = (fixes - 1) * count; row >= 0 && residuals[row] >= onsetS - shape.beforeS; row -= count) {
    const timeS = residuals[row] - onsetS;
    const share = clamp(timeS / shape.riseS, 0, 1);
    const northMps = residuals[row + column];
    const eastMps = residuals[row + column + 1];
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
  if (n < 8) return null;
  // Takes out the constant, then the line, and fits the shape to the rest.
  const perTime = sloped ? 1 / (tt - (t * t) / n) : 0;
  const shared = ts - (t * s) / n;
  const own = ss - (s * s) / n - shared * shared * perTime;
  const northLine = northT - (t * north) / n;
  const eastLine = eastT - (t * east) / n;
  const northMps = (northS - (s * north) / n - shared * northLine * perTime) / own;
  const eastMps = (eastS - (s * east) / n - shared * eastLine * perTime) / own;
  const explained =
    (north ** 2 + east ** 2) / n + (northLine ** 2 + eastLine ** 2) * perTime + (northMps ** 2 + eastMps ** 2) * own;
  const manoeuvredMps = residuals[(fixes - 1) * count + manoeuvred] - residuals[(fixes - n) * count + manoeuvred];
  if (!(own > 0.02 * n)) return null;
  return {
    northMps,
    eastMps,
    thresholdMps: Math.sqrt(Math.max(0, squares - explained) / (n - 3)),
    onsetS: bornS + onsetS,
    manoeuvredMps,
  };
}

/** The youngest witness that has seen all of the shape. */
function witnessFor(witnesses: Witness[], shape: Shape, timeS: number): Witness | undefined {
  return witnesses.findLast(({ bornS }) => timeS - bornS >= spanOf(shape));
}

export function startUsualSizes(): UsualSizes {
  return { sudden: 0.4 ** 2, eased: 0.4 ** 2, pulled: 1 };
}

/** Gives the size that the vehicle's own past calls for, as the witness knew it, and learns from this fit. */
function compareWithPast(fit: Fit, { name }: Shape, witness: Witness, usual: UsualSizes, stepS: number): number {
  usual[name] = learned(usual[name], Math.hypot(fit.northMps, fit.eastMps), smoothing(stepS, 40), 0.1);
  return 3 * Math.sqrt(witness.usual[name]);
}

/** The INS and the velocity model fail at different times, so the other of the two must see a `share` of the error. */
function corroborate(fit: Fit, other: Fit | null, share: number): Fit {
  const sizeMps = Math.hypot(fit.northMps, fit.eastMps);
  const seenMps = other === null ? 0 : (other.northMps * fit.northMps + other.eastMps * fit.eastMps) / sizeMps;
  fit.thresholdMps *= clamp((share * sizeMps) / Math.max(seenMps, 1e-3), 1, 3) || 1;
  return fit;
}

/** With `extra` just after take-off, when wind, drag and mounting have not yet been told apart. */
function leewayOf({ filter, felt, leeway }: Witness, extra: number, fadesS: number): number {
  return (felt ? leeway : 1) * (1 + extra * Math.exp(-filter.windKnownForS / fadesS));
}

/** Attitude alone cannot tell a drift from a gust, or from a drag that is not what it seemed. */
function leastUnfeltMps({ filter }: Witness, shape: Shape, { manoeuvredMps }: Fit): number {
  const perManoeuvre = shape === eased ? 0.1 : 0.2;
  return Math.hypot(leastDriftMps, 2.4 * Math.sqrt(filter.noise.gust), perManoeuvre * manoeuvredMps);
}

function fitStep(witnesses: Witness[], shape: Shape, usual: UsualSizes, timeS: number, stepS: number): Fit | null {
  const witness = witnessFor(witnesses, shape, timeS);
  const fit = witness && fitShape(witness, residualColumns.free, shape, true);
  const aided = witness && fitShape(witness, residualColumns.aided, shape, false);
  if (!fit || !aided) return null;
  const onRotors = witness.aided && !witness.winged;
  // Over these seconds, rotor drag measures the size nearly as well as the INS, and errs in other ways.
  const share = shape === eased && onRotors ? 0.35 * Math.min(1, witness.filter.windKnownForS / 20) : 0;
  fit.northMps += share * (aided.northMps - fit.northMps);
  fit.eastMps += share * (aided.eastMps - fit.eastMps);
  const leeway =
    shape === eased ? (onRotors ? 1 : wingedLeeway) * leewayOf(witness, 0.4, 6) : Math.sqrt(leewayOf(witness, 0, 1));
  const leastMps = witness.felt ? leastDriftMps : leastUnfeltMps(witness, shape, fit);
  const unexplainedMps = shape.deviations * Math.hypot(fit.thresholdMps, 0.2);
  fit.thresholdMps = leeway * Math.max(leastMps, unexplainedMps, compareWithPast(fit, shape, witness, usual, stepS));
  return corroborate(fit, aided, witness.felt ? 0.7 : 0.9);
}

/** A velocity that the fix gained, at once or within seconds, and that the INS did not feel. */
export function fitDrift(witnesses: Witness[], usual: UsualSizes, timeS: number, fixIntervalS: number): Fit | null {
  // A slow receiver needs longer to give enough fixes.
  const brief = fixIntervalS < 0.5 ? sudden : { ...sudden, beforeS: 6 * fixIntervalS, afterS: 3.5 * fixIntervalS };
  const atOnce = fitStep(witnesses, brief, usual, timeS, fixIntervalS);
  const gradual = fitStep(witnesses, eased, usual, timeS, fixIntervalS);
  return atOnce === null || (gradual !== null && ratioOf(gradual) > ratioOf(atOnce)) ? gradual : atOnce;
}

/** How far the velocity model may have strayed by itself: wind changes with time and height, and drag is not known exactly. */
function modelErrorMps({ filter, felt, reachMps, firstDownM }: Witness): number {
  const shearMps = 0.1 * (filter.x[at.position + 2] - firstDownM);
  const unfeltMps = felt
    ? 0
    : Math.hypot(2, 0.25 * reachMps, 0.28 * Math.hypot(airVelocity(filter, 0), airVelocity(filter, 1)));
  const dragMps = 3 * spreadOf(filter, at.airGain) * reachMps;
  return Math.max(Math.hypot(leastPullMps, shearMps, unfeltMps), dragMps, 4 * Math.sqrt(filter.noise.gust));
}

/** A velocity that grows steadily. To the INS that is a tilt error, so only the velocity model can tell. */
export function fitPull(witnesses: Witness[], usual: UsualSizes, timeS: number, fixIntervalS: number): Fit | null {
  const witness = witnessFor(witnesses, pulled, timeS);
  const fit = witness?.aided ? fitShape(witness, residualColumns.aided, pulled, false) : null;
  if (!witness || !fit) return null;
  const { filter } = witness;
  const unexplainedMps = pulled.deviations * Math.hypot(fit.thresholdMps, 0.5, 0.3 * spreadOf(filter, at.velocity));
  const pastMps = compareWithPast(fit, pulled, witness, usual, fixIntervalS);
  const leeway = (witness.winged ? wingedLeeway : 1) * leewayOf(witness, 0.7, 10);
  fit.thresholdMps = leeway * Math.max(modelErrorMps(witness), unexplainedMps, pastMps);
  return corroborate(fit, fitShape(witness, residualColumns.free, pulled, false), 0.4);
}

export const pullSpanS: number = spanOf(pulled);
