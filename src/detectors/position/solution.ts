import { distanceM } from '../../domain/geodesy.ts';
import type { Settings } from '../../domain/parameters.ts';
import type { Frame, Navigation, Vote } from '../../domain/records.ts';
import { utcMsToGpsS } from '../../domain/time.ts';
import { crossed } from '../../domain/votes.ts';
import { learnNavigation, moveAnchor } from '../../navigation/sky.ts';
import { type Solution, type Solver, solve, startSolver } from '../../navigation/solver.ts';
import { defineCheck } from '../check.ts';
import { defineDetector } from '../detector.ts';
import { lasts, type Streak, startStreak } from '../persistence.ts';
import { type MotionWatch, motionParameters, startMotionWatch, watchMotion } from './motion-watch.ts';
import { isFixed, lengthOf, type Reading, readSolution } from './reading.ts';
import { type SiteWatch, siteParameters, startSiteWatch, watchSite } from './site-watch.ts';
import {
  constellations,
  horizon,
  judgeConstellations,
  judgeHorizon,
  judgeReportedFix,
  judgeResiduals,
  judgeSystemTimes,
  reportedFix,
  residuals,
  type SystemOffset,
  systemTimes,
} from './solution-checks.ts';

const parameters = { ...siteParameters, ...motionParameters };

interface SolutionState {
  solver: Solver;
  /** Navigation data that came before any time by which to choose among it. */
  waiting: Navigation[];
  site: SiteWatch;
  motion: MotionWatch;
  systemOffset: SystemOffset;
  judgedAtS: number;
  votes: Vote[];
  horizonAtS: number;
  horizonVote: Vote | null;
  streaks: Record<'residuals' | 'constellations' | 'systemTimes' | 'reportedFix' | 'horizon', Streak>;
}

const shared = { detector: 'solution', aspect: 'position', unit: 'm', weight: 'decisive' } as const;
const subject = 'the position from the pseudoranges';
const siteVoice = { check: defineCheck({ ...shared, check: 'site', cause: 'position_fault' }), subject };
const motionVoice = { check: defineCheck({ ...shared, check: 'motion', cause: 'position_fault' }), subject };

/** Faster feeds are solved once a second. */
const solvesEveryS = 0.95;
const horizonEveryS = 5;
/** A receiver that reacquires, or steps its clock, can put out a few epochs that do not fit together. */
const confirmsS = 4;
const maxWaiting = 256;
/** Elevations from a place this far off are wrong by under a degree. */
const horizonReachM = 100_000;

function start(): SolutionState {
  return {
    solver: startSolver(),
    waiting: [],
    site: startSiteWatch(),
    motion: startMotionWatch(),
    systemOffset: { usualM: 0, readings: 0 },
    judgedAtS: Number.NEGATIVE_INFINITY,
    votes: [],
    horizonAtS: Number.NEGATIVE_INFINITY,
    horizonVote: null,
    streaks: {
      residuals: startStreak(),
      constellations: startStreak(),
      systemTimes: startStreak(),
      reportedFix: startStreak(),
      horizon: startStreak(),
    },
  };
}

function abstainAll(frame: Frame, reason: string): Vote[] {
  const own = isFixed(frame.site) ? siteVoice : motionVoice;
  return [own.check, residuals, constellations, systemTimes, reportedFix].map((check) => check.abstain(reason));
}

/** Keeps a vote just under its threshold until it has stayed beyond it. */
function confirmed(streak: Streak, vote: Vote, timeS: number): Vote {
  const beyond = crossed(vote);
  if (lasts(streak, beyond, timeS, confirmsS)) return { ...vote, onsetS: streak.sinceS };
  return beyond ? { ...vote, statistic: 0.99 * vote.threshold, finding: null, error: null } : vote;
}

function judgePlace(
  state: SolutionState,
  frame: Frame,
  own: Reading | string,
  settings: Settings<typeof parameters>,
): Vote {
  const fixed = isFixed(frame.site);
  if (typeof own === 'string') return (fixed ? siteVoice : motionVoice).check.abstain(own);
  return fixed
    ? watchSite(state.site, frame, own, siteVoice, settings)
    : watchMotion(state.motion, frame, own, motionVoice, settings);
}

function judgeSolution(
  state: SolutionState,
  frame: Frame,
  solution: Solution,
  settings: Settings<typeof parameters>,
): Vote[] {
  const own = readSolution(solution);
  const againstFix =
    typeof own === 'string'
      ? reportedFix.abstain(own)
      : judgeReportedFix(own, solution, frame, lengthOf(state.motion.pace));
  return [
    judgePlace(state, frame, own, settings),
    confirmed(state.streaks.residuals, judgeResiduals(solution, frame), frame.timeS),
    confirmed(state.streaks.constellations, judgeConstellations(solution, frame), frame.timeS),
    confirmed(state.streaks.systemTimes, judgeSystemTimes(state.systemOffset, solution, frame), frame.timeS),
    confirmed(state.streaks.reportedFix, againstFix, frame.timeS),
  ];
}

/** Needs only a rough position, so it also serves feeds without pseudoranges. */
function judgeSky(state: SolutionState, frame: Frame, solution: Solution | null, gpsS: number): Vote {
  if (state.horizonVote !== null && frame.timeS - state.horizonAtS < horizonEveryS) return state.horizonVote;
  const { sky } = state.solver;
  const place =
    solution?.consistent && solution.fit.redundancy > 0 ? solution.place : (frame.epoch?.fix ?? frame.site.surveyed);
  if (place === null) return horizon.abstain('no position fix');
  if (sky.anchor === null || distanceM(sky.anchor, place) > horizonReachM)
    moveAnchor(sky, { latitudeDeg: place.latitudeDeg, longitudeDeg: place.longitudeDeg, heightM: 0 });
  state.horizonAtS = frame.timeS;
  state.horizonVote = confirmed(state.streaks.horizon, judgeHorizon(sky, frame, gpsS), frame.timeS);
  return state.horizonVote;
}

function judge(state: SolutionState, frame: Frame, settings: Settings<typeof parameters>): Vote[] {
  const { epoch, gnssTimeMs, timeS, navigation } = frame;
  const { sky } = state.solver;
  if (navigation.length > 0) state.waiting = [...state.waiting.slice(-maxWaiting), ...navigation];
  if (sky.orbits.size === 0 && state.waiting.length === 0)
    return [residuals.abstain('no ephemerides; add a navigation file, or switch on subframes or RTCM 1019')];
  if (epoch === null || gnssTimeMs === null || epoch.timeValid === false) return abstainAll(frame, 'no valid time');
  const gpsS = utcMsToGpsS(gnssTimeMs, epoch.leapSeconds);
  if (state.waiting.length > 0) for (const entry of state.waiting.splice(0)) learnNavigation(sky, entry, gpsS);
  if (timeS - state.judgedAtS < solvesEveryS) return state.votes;
  if (epoch.signals.length === 0) return abstainAll(frame, 'no signals');

  const solution = solve(state.solver, epoch.signals, gpsS);
  state.judgedAtS = timeS;
  state.votes =
    solution === null
      ? abstainAll(frame, 'too few pseudoranges with an ephemeris')
      : judgeSolution(state, frame, solution, settings);
  state.votes.push(judgeSky(state, frame, solution, gpsS));
  return state.votes;
}

export const solution = defineDetector({
  name: 'solution',
  doc: 'A position solved from the pseudoranges: against the site, the reported fix and itself.',
  kinds: ['receiver'],
  stateVersion: 1,
  parameters,
  create: (settings) => ({ start, judge: (state: SolutionState, frame: Frame) => judge(state, frame, settings) }),
});
