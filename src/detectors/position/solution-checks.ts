import { distanceM, radPerDeg, speedOfLightMps } from '../../domain/geodesy.ts';
import type { Frame, Vote } from '../../domain/records.ts';
import { countGalileo, type Fit } from '../../navigation/least-squares.ts';
import { riseOf, type Sky } from '../../navigation/sky.ts';
import { consistentRangeErrorM, fitWithoutOutliers, type Solution } from '../../navigation/solver.ts';
import { type Check, defineCheck } from '../check.ts';
import { formatMetres, isFixed, lengthOf, type Reading } from './reading.ts';

const shared = { detector: 'solution', aspect: 'position', unit: 'm' } as const;
export const residuals: Check = defineCheck({ ...shared, check: 'residuals', weight: 'supporting', cause: 'spoofing' });
export const constellations: Check = defineCheck({
  ...shared,
  check: 'gps-against-galileo',
  weight: 'sufficient',
  cause: 'spoofing',
});
export const systemTimes: Check = defineCheck({
  ...shared,
  check: 'system-times',
  aspect: 'time',
  unit: 's',
  weight: 'sufficient',
  cause: 'spoofing',
});
export const reportedFix: Check = defineCheck({
  ...shared,
  check: 'reported-fix',
  weight: 'decisive',
  cause: 'position_fault',
});
export const horizon: Check = defineCheck({
  ...shared,
  check: 'below-horizon',
  aspect: 'signal',
  unit: 'satellites',
  weight: 'sufficient',
  cause: 'spoofing',
});

const sigmas = 8;
/** A reflection adds tens of metres at a fixed site, and up to hundreds between tall buildings. */
const reflectionM = { fixed: 50, moving: 300 };
/** No path through the air makes ranges disagree by this much. */
const impossibleRangeErrorM = 1000;
const minRedundancy = 2;

function reflectionOfM({ site }: Frame): number {
  return isFixed(site) ? reflectionM.fixed : reflectionM.moving;
}

/** Ranges that no one position fits, as when a receiver tracks true and false signals together. */
export function judgeResiduals({ fit }: Solution, frame: Frame): Vote {
  if (fit.redundancy < minRedundancy) return residuals.abstain('too few satellites with an ephemeris');
  const vote = residuals.vote(fit.rangeErrorM, reflectionOfM(frame));
  if (vote.statistic < vote.threshold) return vote;
  vote.finding = `no position fits the pseudoranges, which disagree by ${formatMetres(fit.rangeErrorM)}`;
  if (fit.rangeErrorM < impossibleRangeErrorM) return vote;
  vote.weight = 'sufficient';
  vote.cause = 'position_fault';
  return vote;
}

function fitOf({ ranges }: Solution, galileo: boolean): Fit | null {
  const fit = fitWithoutOutliers(ranges.filter(({ satellite }) => (satellite[0] === 'E') === galileo));
  return fit !== null && fit.redundancy > 0 && fit.rangeErrorM <= consistentRangeErrorM ? fit : null;
}

/** Each constellation agrees with itself, but not with the other: only one of them is being forged. */
export function judgeConstellations(solution: Solution, frame: Frame): Vote {
  const galileoCount = countGalileo(solution.ranges);
  const fewest = Math.min(galileoCount, solution.ranges.length - galileoCount);
  // Where one position fits all ranges, the two cannot be far apart.
  if (fewest >= 3 && solution.consistent && solution.excluded === 0)
    return constellations.vote(0, reflectionOfM(frame));
  if (fewest < 5) return constellations.abstain('needs five satellites each of GPS and Galileo, with ephemerides');
  const [gps, galileo] = [fitOf(solution, false), fitOf(solution, true)];
  if (gps === null || galileo === null) return constellations.abstain('the pseudoranges disagree');
  const sigmaM = Math.hypot(...[gps, galileo].map((fit) => fit.dilution * Math.max(fit.rangeErrorM, 2)));
  const apartM = Math.hypot(gps.eastM - galileo.eastM, gps.northM - galileo.northM, (gps.upM - galileo.upM) / 2);
  const vote = constellations.vote(apartM, Math.max(reflectionOfM(frame), sigmas * sigmaM));
  if (apartM < vote.threshold) return vote;
  vote.finding = `GPS and Galileo each give a sound position, ${formatMetres(apartM)} apart`;
  vote.error = apartM;
  return vote;
}

/** Galileo time minus GPS time as this receiver measures it, with the delays of its own signal paths. */
export interface SystemOffset {
  usualM: number;
  readings: number;
}

const millisecondM = speedOfLightMps / 1000;
/** The true offset and a calibrated receiver's delays stay within 100 ns. */
const naturalOffsetM = 30;
const offsetReadings = { min: 10, max: 3600 };

/** A spoofer of one constellation can leave the position alone and move only its time. */
export function judgeSystemTimes(offset: SystemOffset, { fit, consistent }: Solution, frame: Frame): Vote {
  if (!consistent || Math.min(fit.gpsCount, fit.galileoCount) < 3)
    return systemTimes.abstain('needs three satellites each of GPS and Galileo that agree');
  if (frame.rebooted || frame.epoch?.clockReset) offset.readings = 0;
  const apartM = fit.galileoClockM - fit.gpsClockM;
  // Receivers can resolve each system's whole milliseconds on their own.
  const nowM = apartM - millisecondM * Math.round(apartM / millisecondM);
  const changeM = Math.min(Math.abs(nowM - offset.usualM), Math.abs(nowM));
  const limitM = naturalOffsetM + Math.max(reflectionOfM(frame), sigmas * fit.dilution * fit.rangeErrorM);
  const learning = offset.readings < offsetReadings.min;
  if (learning || changeM < naturalOffsetM)
    offset.usualM += (nowM - offset.usualM) / Math.min(++offset.readings, offsetReadings.max);
  if (learning) return systemTimes.abstain('the offset between GPS and Galileo is still being learned');
  const vote = systemTimes.vote(changeM / speedOfLightMps, limitM / speedOfLightMps);
  if (changeM < limitM) return vote;
  vote.finding = `GPS time and Galileo time have moved ${Math.round(vote.statistic * 1e9)} ns apart`;
  vote.error = vote.statistic;
  return vote;
}

/** A fix may be a second or two older than the measurements that it came with. */
const fixLatencyS = 2;

/** Also for a held position, which nothing else can check. */
export function judgeReportedFix(own: Reading, { fit }: Solution, frame: Frame, speedMps: number): Vote {
  const fix = frame.epoch?.fix;
  if (!fix || fix.mode === 'deadReckoning') return reportedFix.abstain('no position fix');
  if (fit.redundancy < minRedundancy) return reportedFix.abstain('too few satellites with an ephemeris');
  const reportedMps = lengthOf({ northM: fix.velNorthMps ?? 0, eastM: fix.velEastMps ?? 0 });
  const noiseM = sigmas * Math.max(own.sigmaM, fix.horizontalAccuracyM ?? 0);
  const lagM = isFixed(frame.site) ? 0 : fixLatencyS * Math.max(speedMps, reportedMps);
  const vote = reportedFix.vote(distanceM(own, fix), Math.max(reflectionOfM(frame), noiseM) + lagM);
  if (vote.statistic < vote.threshold) return vote;
  vote.finding = `the reported fix is ${formatMetres(vote.statistic)} from the position that its pseudoranges give`;
  vote.error = vote.statistic;
  return vote;
}

/** From an airliner the horizon dips by four degrees, and refraction adds one. */
const hiddenRise = Math.sin(-10 * radPerDeg);
/** Weaker ones can be false locks on another satellite's code. */
const surelyTrackedDbHz = 30;
const minHidden = 3;
const lowEarthOrbitM = 100_000;

/** Satellites that are received although the Earth is in the way. */
export function judgeHorizon(sky: Sky, { epoch }: Frame, gpsS: number): Vote {
  if ((sky.anchor?.heightM ?? 0) > lowEarthOrbitM) return horizon.abstain('the receiver is above the atmosphere');
  const hidden = new Set<string>();
  let placed = false;
  for (const { satellite, cn0DbHz } of epoch?.signals ?? []) {
    const rise = (cn0DbHz ?? 0) >= surelyTrackedDbHz ? riseOf(sky, satellite, gpsS) : null;
    placed ||= rise !== null;
    if (rise !== null && rise < hiddenRise) hidden.add(satellite);
  }
  if (!placed) return horizon.abstain('no strong signal with an ephemeris');
  const vote = horizon.vote(hidden.size, minHidden);
  if (hidden.size >= minHidden) vote.finding = `${[...hidden].join(', ')} are received from far below the horizon`;
  return vote;
}
