import { type LatLon, lengthOf, moved, type Offset, offsetFrom } from '../../domain/geodesy.ts';
import { type Fix, type Frame, newCandidate, type Vote } from '../../domain/records.ts';
import { fixTimeS, measuredFix } from '../../estimation/vehicle/observations.ts';
import type { RegressionSettings } from '../../estimation/vehicle/regression/estimator.ts';
import { type Check, defineCheck } from '../check.ts';
import type { Detector } from '../detector.ts';

// "An Approach of Linear Regression-Based UAV GPS Spoofing Detection", sections 3.2 to 3.4.

/** The model is fitted on stable flight, taken here as moving at this speed or more. */
const cruiseMps = 2;
/** Two reported steps that differ by less than this share of E count as constant. */
const constantShare = 0.05;

const shared = {
  detector: 'lr-trajectory',
  aspect: 'position',
  unit: 'm',
  weight: 'sufficient',
  cause: 'spoofing',
} as const;
const checks = ['single-step', 'multi-step'].map((check) => defineCheck({ ...shared, check }));

type Timed = LatLon & { timeS: number };
type PublishedState = ReturnType<typeof start>;

function start() {
  return {
    /** The corrected positions, oldest first: the fix while it is trusted, and otherwise the prediction. */
    corrected: [] as Timed[],
    reported: null as Timed | null,
    reportedStep: { northM: 0, eastM: 0 },
    /** Sums over the steps of the normal flight, for regressing position change on time change. */
    sums: { seconds: 0, squares: 0, north: 0, east: 0 },
    largest: { northM: 0, eastM: 0 },
    spoofed: false,
  };
}

function train({ sums, largest }: PublishedState, step: Offset, stepS: number): void {
  if (lengthOf(step.northM, step.eastM) < cruiseMps * stepS) return;
  sums.seconds += stepS;
  sums.squares += stepS * stepS;
  sums.north += stepS * step.northM;
  sums.east += stepS * step.eastM;
  largest.northM = Math.max(largest.northM, Math.abs(step.northM));
  largest.eastM = Math.max(largest.eastM, Math.abs(step.eastM));
}

/** Through the origin, since at a steady fix rate an intercept cannot be told from the slope. */
function predict({ sums }: PublishedState, from: Timed, timeS: number): LatLon {
  const share = (timeS - from.timeS) / sums.squares;
  return moved(from, share * sums.north, share * sums.east);
}

/** The axis that is further past its own E. */
function compare(check: Check, predicted: LatLon, fix: Fix, limit: Offset): Vote {
  const { northM, eastM } = offsetFrom(predicted, fix);
  const northward = Math.abs(northM) / limit.northM > Math.abs(eastM) / limit.eastM;
  const vote = northward ? check.vote(Math.abs(northM), limit.northM) : check.vote(Math.abs(eastM), limit.eastM);
  if (vote.statistic >= vote.threshold)
    vote.finding = `the fix is ${vote.statistic.toFixed(1)} m off the predicted cruise`;
  return vote;
}

function judge(state: PublishedState, frame: Frame, { steps, margin, learnS }: RegressionSettings): Vote[] {
  if (frame.rebooted) Object.assign(state, start());
  const fix = measuredFix(frame);
  const timeS = fixTimeS(frame);
  const { corrected, reported, reportedStep, largest } = state;
  if (fix === null || timeS === reported?.timeS) return checks.map((check) => check.abstain('needs fixes'));
  const step = offsetFrom(reported ?? fix, fix);
  const here = { latitudeDeg: fix.latitudeDeg, longitudeDeg: fix.longitudeDeg, timeS };
  state.reported = here;
  state.reportedStep = step;
  if (state.sums.seconds < learnS) {
    if (reported !== null) train(state, step, timeS - reported.timeS);
    if (corrected.push(here) > steps) corrected.shift();
    return checks.map((check) => check.abstain('needs more of the flight to learn from'));
  }
  // Due north there is no step east, and a threshold of 0 would be no threshold.
  const limit = { northM: Math.max(margin * largest.northM, 0.01), eastM: Math.max(margin * largest.eastM, 0.01) };
  const changeM = lengthOf(step.northM - reportedStep.northM, step.eastM - reportedStep.eastM);
  if (state.spoofed && changeM > constantShare * lengthOf(limit.northM, limit.eastM)) corrected.splice(0, steps, here);
  const predicted = predict(state, corrected[corrected.length - 1], timeS);
  const votes = [predicted, predict(state, corrected[0], timeS)].map((place, index) =>
    compare(checks[index], place, fix, limit),
  );
  state.spoofed = votes.some((vote) => vote.finding !== null);
  if (corrected.push(state.spoofed ? { ...predicted, timeS } : here) > steps) corrected.shift();
  if (state.spoofed) {
    const uncertaintyM = lengthOf(limit.northM, limit.eastM);
    votes[0].candidates = [newCandidate({ ...predicted, timeS: frame.timeS, uncertaintyM, source: 'lr' })];
  }
  return votes;
}

export function publishedRule(settings: RegressionSettings): Detector<PublishedState> {
  return { fingerprint: 'published', start, judge: (state, frame) => judge(state, frame, settings) };
}
