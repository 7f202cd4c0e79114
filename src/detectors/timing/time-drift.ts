import type { Frame, Vote } from '../../domain/records.ts';
import { defineCheck } from '../check.ts';
import { defineDetector } from '../detector.ts';
import { spellDuration } from './wording.ts';

/** "Lead" is the claimed time minus the host's monotonic clock or the device's uptime, without whole jumps. */
interface DriftState {
  session: string;
  windowFromS: number;
  /** Records are only ever delayed, so the largest lead of a window is the truest. */
  windowLeadS: number;
  uptimeLeadS: number;
  lastLeadS: number | null;
  windows: number;
  /** The other clock's own frequency error. */
  rateSps: number;
  scatterS: number;
  driftS: number;
  onsetS: number;
}

const drift = defineCheck({
  detector: 'time-drift',
  check: 'drift',
  aspect: 'time',
  unit: 's',
  weight: 'sufficient',
  cause: 'time_fault',
});

const windowS = 30;
const learningWindows = 6;
/** A host's crystal changes by less than this with temperature. */
const allowedSps = 1e-4;
const smallestDriftS = 0.5;
/** Further from real time than this, the feed is a replay or a simulation. */
const realTimeSps = 0.02;

function start(): DriftState {
  return {
    session: '',
    windowFromS: Number.NaN,
    windowLeadS: Number.NEGATIVE_INFINITY,
    uptimeLeadS: 0,
    lastLeadS: null,
    windows: 0,
    rateSps: 0,
    scatterS: 0,
    driftS: 0,
    onsetS: 0,
  };
}

function closeWindow(state: DriftState, timeS: number): void {
  const spanS = timeS - state.windowFromS;
  if (state.lastLeadS !== null) {
    const surplusS = state.windowLeadS - state.lastLeadS - state.rateSps * spanS;
    const learning = state.windows < learningWindows;
    if (state.driftS === 0) state.onsetS = state.windowFromS;
    const driftS = learning ? 0 : state.driftS + surplusS;
    state.driftS = Math.sign(driftS) * Math.max(0, Math.abs(driftS) - allowedSps * spanS);
    if (learning || Math.abs(state.driftS) <= 3 * state.scatterS) {
      const share = 1 / Math.min(++state.windows, 100);
      state.rateSps += (share * surplusS) / spanS;
      if (state.windows > 1) state.scatterS += share * (Math.abs(surplusS) - state.scatterS);
    }
  }
  state.lastLeadS = state.windowLeadS;
  state.windowLeadS = Number.NEGATIVE_INFINITY;
  state.windowFromS = timeS;
}

function judge(state: DriftState, frame: Frame): Vote[] {
  const { timeS, monotonicS, uptimeS, epoch } = frame;
  if (uptimeS === null && monotonicS === null) return [drift.abstain('no arrival time or uptime')];
  if (frame.rebooted || (uptimeS === null && frame.session !== state.session))
    Object.assign(state, start(), { session: frame.session });
  // Larger steps are for the claimed-time detector.
  if (Math.abs(frame.claimedJumpS) < 10) state.uptimeLeadS += frame.claimedJumpS;
  if (epoch === null || epoch.fixLost || frame.gnssTimeMs === null) return [drift.abstain('no confirmed time')];
  if (Number.isNaN(state.windowFromS)) state.windowFromS = timeS;
  const leadS = uptimeS === null ? timeS - (monotonicS as number) : state.uptimeLeadS;
  state.windowLeadS = Math.max(state.windowLeadS, leadS);
  if (timeS - state.windowFromS >= Math.max(windowS, 4 * frame.intervalS)) closeWindow(state, timeS);
  if (state.windows < learningWindows) return [drift.abstain('still learning the rate of the other clock')];
  if (Math.abs(state.rateSps) > realTimeSps) return [drift.abstain('the feed does not come in real time')];

  const vote = drift.vote(Math.abs(state.driftS), Math.max(smallestDriftS, 8 * state.scatterS));
  vote.smallestError = allowedSps;
  vote.smallestErrorUnit = 's/s';
  if (vote.statistic >= vote.threshold) {
    const other = uptimeS === null ? "this host's clock, or its feed's delay has changed" : 'its uptime';
    const way = state.driftS > 0 ? 'ahead of' : 'behind';
    vote.finding = `its time has drifted ${spellDuration(state.driftS)} ${way} ${other}`;
    vote.onsetS = state.onsetS;
    vote.error = vote.statistic;
  }
  return [vote];
}

export const timeDrift = defineDetector({
  name: 'time-drift',
  doc: "Slow drift of the claimed time against the host's monotonic clock, or against the device's uptime.",
  kinds: ['receiver', 'vehicle'],
  stateVersion: 1,
  parameters: {},
  create: () => ({ start, judge }),
});
