import type { Parameters, Settings } from '../../domain/parameters.ts';
import type { Fix, Frame, Vote } from '../../domain/records.ts';
import { smoothing } from '../../domain/statistics.ts';
import { crossed } from '../../domain/votes.ts';
import { defineCheck } from '../check.ts';
import { defineDetector } from '../detector.ts';
import {
  convergeS,
  fixTimeS,
  followPhase,
  isFlying,
  lengthOf,
  meanOf,
  measuredFix,
  type Phase,
  startPhase,
  statedErrorM,
} from './observations.ts';

const parameters = {
  stepM: { default: 20, min: 1, max: 1000, unit: 'm', doc: 'The smallest sudden disagreement that counts.' },
  driftM: {
    default: 30,
    min: 1,
    max: 1000,
    unit: 'm',
    doc: 'The smallest disagreement that counts when it grows over minutes.',
  },
} satisfies Parameters;

type Limits = Settings<typeof parameters>;

const check = defineCheck({
  detector: 'barometer',
  check: 'altitude',
  aspect: 'position',
  unit: 'm',
  weight: 'sufficient',
  cause: 'position_fault',
});

const recentS = 3;
const usualS = 120;
/** Air that is 35 K warmer or colder than the standard atmosphere scales pressure heights by this much. */
const scaleError = 0.12;
/** GNSS altitude is smoothed, and trails the barometer by up to this. */
const lagS = 1;
/** A fast front changes the pressure by 4 hPa an hour. */
const weatherMps = 0.01;
const recoveredShare = 0.6;
const baroFreshS = 2.5;

/** Both altitudes, averaged over the same stretch of the past. */
interface Baseline {
  gnssM: number;
  baroM: number;
  timeS: number;
}

interface Baselines {
  recent: Baseline;
  usual: Baseline;
}

/** While the altitudes disagree: the baseline that they left, and the limit that they crossed. */
interface Fault {
  from: Baseline;
  limitM: number;
  onsetS: number;
  /** It is the GNSS altitude that is wrong. */
  certain: boolean;
}

interface BarometerState {
  phase: Phase;
  baroM: number;
  baroAtS: number;
  climbMps: number;
  firstAtS: number;
  statedM: number;
  baselines: Baselines | null;
  fault: Fault | null;
}

function start(): BarometerState {
  return {
    phase: startPhase(),
    baroM: 0,
    baroAtS: Number.NEGATIVE_INFINITY,
    climbMps: 0,
    firstAtS: 0,
    statedM: 0,
    baselines: null,
    fault: null,
  };
}

function readBarometer(state: BarometerState, frame: Frame): void {
  const baroM = meanOf(frame, 'baroAltitudeM');
  if (baroM === null) return;
  const stepS = frame.timeS - state.baroAtS;
  if (stepS > 0)
    state.climbMps += (stepS > 10 ? 1 : smoothing(stepS, 1)) * ((baroM - state.baroM) / stepS - state.climbMps);
  state.baroM = baroM;
  state.baroAtS = frame.timeS;
}

function follow(baseline: Baseline, now: Baseline, timeConstantS: number): void {
  const weight = smoothing(Math.max(0, now.timeS - baseline.timeS), timeConstantS);
  baseline.gnssM += weight * (now.gnssM - baseline.gnssM);
  baseline.baroM += weight * (now.baroM - baseline.baroM);
  baseline.timeS = now.timeS;
}

function compare(state: BarometerState, from: Baseline, now: Baseline, limitM: number): Vote {
  const baroM = now.baroM - from.baroM;
  const slackM =
    scaleError * Math.abs(baroM) + lagS * Math.abs(state.climbMps) + weatherMps * Math.abs(now.timeS - from.timeS);
  return check.vote(Math.abs(now.gnssM - from.gnssM - baroM), limitM + slackM);
}

function verticalErrorM(fix: Fix): number {
  return fix.verticalAccuracyM ?? 1.5 * statedErrorM(fix);
}

/** Where the barometer made the move, it may be the one at fault. */
function gnssMoved(from: Baseline, now: Baseline): boolean {
  return Math.abs(now.gnssM - from.gnssM) > 2 * Math.abs(now.baroM - from.baroM);
}

/** Opens a fault if the altitudes have parted, and otherwise learns from them. */
function watch(
  state: BarometerState,
  { recent, usual }: Baselines,
  now: Baseline,
  timeS: number,
  limits: Limits,
): Vote {
  const continuous = now.timeS - recent.timeS <= recentS;
  const converged = now.timeS - state.firstAtS > convergeS;
  const grounded = isFlying(state.phase) === false;
  const settled = converged && !grounded;
  const floorM = continuous && (converged || !grounded) ? limits.stepM : 3 * limits.driftM;
  const stepLimitM = Math.max(floorM, 2.5 * state.statedM);
  const driftLimitM = lengthOf(limits.driftM, 2 * state.statedM);
  const sudden = compare(state, recent, now, stepLimitM);
  const slow = compare(state, usual, now, driftLimitM);
  if (crossed(sudden)) {
    state.fault = {
      from: recent,
      limitM: stepLimitM,
      onsetS: timeS - 1,
      certain: continuous && gnssMoved(recent, now),
    };
  } else if (settled && crossed(slow)) {
    state.fault = { from: usual, limitM: driftLimitM, onsetS: timeS - 10, certain: false };
  } else {
    follow(recent, now, recentS);
    follow(usual, now, settled ? usualS : recentS);
  }
  const vote = settled && slow.statistic / slow.threshold > sudden.statistic / sudden.threshold ? slow : sudden;
  vote.smallestError = sudden.threshold;
  vote.smallestErrorUnit = 'm';
  return vote;
}

function faultVote(state: BarometerState, fault: Fault, baselines: Baselines, now: Baseline): Vote {
  const vote = compare(state, fault.from, now, recoveredShare * fault.limitM);
  if (!crossed(vote)) {
    state.fault = null;
    baselines.recent = { ...now };
    return vote;
  }
  fault.certain ||= gnssMoved(fault.from, now) && vote.statistic > 2 * fault.limitM;
  if (fault.certain) vote.weight = 'decisive';
  vote.finding = `the GNSS altitude is ${vote.statistic.toFixed(0)} m off the barometer's`;
  vote.onsetS = fault.onsetS;
  vote.error = vote.statistic;
  return vote;
}

function judge(state: BarometerState, frame: Frame, limits: Limits): Vote {
  if (frame.rebooted) Object.assign(state, start());
  followPhase(state.phase, frame);
  readBarometer(state, frame);
  if (frame.timeS - state.baroAtS > baroFreshS) return check.abstain('needs a barometer');
  const fix = measuredFix(frame);
  if (fix === null || fix.altitudeM === null) return check.abstain('needs GNSS altitude');
  const now: Baseline = { gnssM: fix.altitudeM, baroM: state.baroM, timeS: fixTimeS(frame) };
  const { baselines } = state;
  if (baselines === null) {
    state.baselines = { recent: { ...now }, usual: { ...now } };
    state.firstAtS = now.timeS;
    state.statedM = verticalErrorM(fix);
    return check.abstain('needs an earlier fix');
  }
  if (state.fault !== null) return faultVote(state, state.fault, baselines, now);
  const vote = watch(state, baselines, now, frame.timeS, limits);
  state.statedM += smoothing(frame.stepS, 2 * recentS) * (verticalErrorM(fix) - state.statedM);
  return state.fault === null ? vote : faultVote(state, state.fault, baselines, now);
}

export const barometer = defineDetector({
  name: 'barometer',
  doc: 'GNSS altitude against the barometer.',
  kinds: ['vehicle'],
  stateVersion: 1,
  parameters,
  create: (limits) => ({ start, judge: (state: BarometerState, frame) => [judge(state, frame, limits)] }),
});
