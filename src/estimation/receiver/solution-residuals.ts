// The own solution against itself, the reported fix and the horizon.
import { distanceM, lengthOf, radPerDeg, speedOfLightMps } from '../../domain/geodesy.ts';
import type { Frame } from '../../domain/records.ts';
import { countGalileo, type Fit } from '../../navigation/least-squares.ts';
import { riseOf, type Sky } from '../../navigation/sky.ts';
import { consistentRangeErrorM, fitWithoutOutliers, type Solution } from '../../navigation/solver.ts';
import { type Baseline, baselineModel, learn } from '../baseline.ts';
import { addResidual } from '../estimator.ts';
import { isFixed, type Reading } from './reading.ts';

/** Reflections make errors last, so a fit's own noise understates them by this much. */
const lasting = 2.5;
const minRedundancy = 2;

/** A reflection adds tens of metres at a fixed site, and up to hundreds between tall buildings. */
function spreadM({ site }: Frame, noiseM: number): number {
  return Math.max(isFixed(site) ? 15 : 90, lasting * noiseM);
}

/** Ranges that no one position fits, as when a receiver tracks true and false signals together. */
export function addMisfit(name: string, { fit }: Solution, frame: Frame): void {
  if (fit.redundancy >= minRedundancy) addResidual(frame, name, fit.rangeErrorM, spreadM(frame, 0));
}

function fitOf({ ranges }: Solution, galileo: boolean): Fit | null {
  const fit = fitWithoutOutliers(ranges.filter(({ satellite }) => (satellite[0] === 'E') === galileo));
  return fit !== null && fit.redundancy > 0 && fit.rangeErrorM <= consistentRangeErrorM ? fit : null;
}

/** Each constellation agrees with itself, but not with the other: only one of them is being forged. */
export function addConstellations(name: string, solution: Solution, frame: Frame): void {
  const galileoCount = countGalileo(solution.ranges);
  const fewest = Math.min(galileoCount, solution.ranges.length - galileoCount);
  // Where one position fits all ranges, the two cannot be far apart.
  if (fewest >= 3 && solution.consistent && solution.excluded === 0) addResidual(frame, name, 0, spreadM(frame, 0));
  else if (fewest >= 5) {
    const [gps, galileo] = [fitOf(solution, false), fitOf(solution, true)];
    if (gps === null || galileo === null) return;
    const sigmaM = Math.hypot(...[gps, galileo].map((fit) => fit.dilution * Math.max(fit.rangeErrorM, 2)));
    const apartM = lengthOf(gps.eastM - galileo.eastM, gps.northM - galileo.northM, (gps.upM - galileo.upM) / 2);
    addResidual(frame, name, apartM, spreadM(frame, sigmaM));
  }
}

const millisecondM = speedOfLightMps / 1000;
/** The true offset between the systems and a calibrated receiver's delays stay within 100 ns. */
const systemOffset = baselineModel({ memoryS: 3600, floor: 10 });

/** A spoofer of one constellation can leave the position alone and move only its time. */
export function addSystemTimes(name: string, usual: Baseline, { fit, consistent }: Solution, frame: Frame): void {
  if (!consistent || Math.min(fit.gpsCount, fit.galileoCount) < 3) return;
  if (frame.rebooted || frame.epoch?.clockReset) usual.readings = 0;
  const apartM = fit.galileoClockM - fit.gpsClockM;
  // Receivers can resolve each system's whole milliseconds on their own.
  const nowM = apartM - millisecondM * Math.round(apartM / millisecondM);
  const changeM = Math.min(Math.abs(learn(usual, nowM, frame.stepS, systemOffset)), Math.abs(nowM));
  const noiseM = systemOffset.floor + spreadM(frame, fit.dilution * fit.rangeErrorM);
  if (usual.readings >= 10) addResidual(frame, name, changeM / speedOfLightMps, noiseM / speedOfLightMps);
}

/** A fix may be this much older than the measurements that it came with. */
const fixLatencyS = 0.7;

/** Also for a held position, which nothing else can check. */
export function addReportedFix(name: string, own: Reading, { fit }: Solution, frame: Frame, speedMps: number): void {
  const fix = frame.epoch?.fix;
  if (!fix || fix.mode === 'deadReckoning' || fit.redundancy < minRedundancy) return;
  const reportedMps = lengthOf(fix.velNorthMps ?? 0, fix.velEastMps ?? 0);
  const lagM = isFixed(frame.site) ? 0 : fixLatencyS * Math.max(speedMps, reportedMps);
  addResidual(
    frame,
    name,
    distanceM(own, fix),
    spreadM(frame, Math.max(own.sigmaM, fix.horizontalAccuracyM ?? 0)) + lagM,
  );
}

/** From an airliner the horizon dips by four degrees, and refraction adds one. */
const horizonSpreadDeg = 2.5;
/** Weaker ones can be false locks on another satellite's code. */
const surelyTrackedDbHz = 30;
const lowEarthOrbitM = 100_000;

/** How far below the horizon the third-lowest satellite is received. */
export function addHidden(name: string, sky: Sky, frame: Frame, gpsS: number): void {
  const rises = new Map<string, number>();
  for (const { satellite, cn0DbHz } of frame.epoch?.signals ?? []) {
    const rise = (cn0DbHz ?? 0) >= surelyTrackedDbHz ? riseOf(sky, satellite, gpsS) : null;
    if (rise !== null) rises.set(satellite, rise);
  }
  if (rises.size < 3 || (sky.anchor?.heightM ?? 0) > lowEarthOrbitM) return;
  const lowest = [...rises].sort((one, other) => one[1] - other[1]).slice(0, 3);
  const residual = addResidual(frame, name, Math.max(0, -Math.asin(lowest[2][1]) / radPerDeg || 0), horizonSpreadDeg);
  if (residual.value > 0) residual.subject = lowest.map(([satellite]) => satellite).join(', ');
}
