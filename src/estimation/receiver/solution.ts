import { distanceM, sizeOf } from '../../domain/geodesy.ts';
import type { Frame, Navigation } from '../../domain/records.ts';
import { utcMsToGpsS } from '../../domain/time.ts';
import { learnNavigation, moveAnchor } from '../../navigation/sky.ts';
import { type Solution, type Solver, solve, startSolver } from '../../navigation/solver.ts';
import { type Baseline, startBaseline } from '../baseline.ts';
import { type Estimator, isDue } from '../estimator.ts';
import { type MotionLimits, type MotionWatch, startMotionWatch, watchMotion } from './displacement.ts';
import { isFixed, readSolution } from './reading.ts';
import { type SiteWatch, startSiteWatch, watchSite } from './site.ts';
import { addConstellations, addHidden, addMisfit, addReportedFix, addSystemTimes } from './solution-residuals.ts';

export interface SolutionState {
  solver: Solver;
  /** Navigation data that came before any time by which to choose among it. */
  waiting: Navigation[];
  site: SiteWatch;
  motion: MotionWatch;
  systemOffset: Baseline;
  solvedAtS: number;
  hiddenAtS: number;
}

const horizonEveryS = 5;
const maxWaiting = 256;
/** Elevations from a place this far off are wrong by under a degree. */
const horizonReachM = 100_000;

export function startSolution(): SolutionState {
  const never = Number.NEGATIVE_INFINITY;
  const watches = { site: startSiteWatch(), motion: startMotionWatch(), systemOffset: startBaseline() };
  return { solver: startSolver(), waiting: [], ...watches, solvedAtS: never, hiddenAtS: never };
}

/** A position solved from the pseudoranges. Its residuals are named after it. */
export function solution(name: string, limits: MotionLimits & { toleranceM: number }): Estimator<SolutionState> {
  const [site, motion, misfit, constellations, systemTimes, reportedFix, hidden] = [
    ...['site', 'motion', 'residuals', 'gps-against-galileo', 'system-times', 'reported-fix', 'below-horizon'],
  ].map((check) => `${name} ${check}`);

  function compare(state: SolutionState, frame: Frame, solved: Solution): void {
    addMisfit(misfit, solved, frame);
    addConstellations(constellations, solved, frame);
    addSystemTimes(systemTimes, state.systemOffset, solved, frame);
    const own = readSolution(solved);
    if (own === null) return;
    addReportedFix(reportedFix, own, solved, frame, sizeOf(state.motion.pace));
    if (isFixed(frame.site)) watchSite(state.site, frame, own, site, limits.toleranceM);
    else watchMotion(state.motion, frame, own, motion, limits);
  }

  function estimate(state: SolutionState, frame: Frame): void {
    const { epoch, gnssTimeMs, timeS, navigation } = frame;
    const { sky } = state.solver;
    if (navigation.length > 0) state.waiting = [...state.waiting.slice(-maxWaiting), ...navigation];
    if (sky.orbits.size + state.waiting.length === 0 || !epoch || gnssTimeMs === null || epoch.timeValid === false)
      return;
    const gpsS = utcMsToGpsS(gnssTimeMs, epoch.leapSeconds);
    if (state.waiting.length > 0) for (const entry of state.waiting.splice(0)) learnNavigation(sky, entry, gpsS);
    if (epoch.signals.length === 0 || !isDue(timeS - state.solvedAtS, frame)) return;
    state.solvedAtS = timeS;
    const solved = solve(state.solver, epoch.signals, gpsS);
    if (solved !== null) compare(state, frame, solved);

    // The horizon needs only a rough position, so it also serves feeds without pseudoranges.
    const place = solved?.consistent && solved.fit.redundancy > 0 ? solved.place : (epoch.fix ?? frame.site.surveyed);
    if (place === null || timeS - state.hiddenAtS < horizonEveryS) return;
    if (sky.anchor === null || distanceM(sky.anchor, place) > horizonReachM)
      moveAnchor(sky, { latitudeDeg: place.latitudeDeg, longitudeDeg: place.longitudeDeg, heightM: 0 });
    state.hiddenAtS = timeS;
    addHidden(hidden, sky, frame, gpsS);
  }

  return { name, kinds: ['receiver'], stateVersion: 1, start: startSolution, estimate };
}
