import type { Frame, Vote } from '../../domain/records.ts';
import { type Baseline, baselineModel, learn, spreadOf, startBaseline } from '../../estimation/baseline.ts';
import { defineCheck } from '../check.ts';
import { defineDetector } from '../detector.ts';
import { spellDuration } from '../wording.ts';

/** "Lead" is the claimed time minus the host's monotonic clock or the device's uptime, without whole jumps. */
interface DriftState {
  session: string;
  windowFromS: number;
  /** Records are only ever delayed, so the largest lead of a window is the truest. */
  windowLeadS: number;
  uptimeLeadS: number;
  lastLeadS: number | null;
  /** The other clock's own frequency error. */
  rate?: Baseline;
  driftS: number;
  onsetS: number;
}

const shared = { detector: 'time-drift', aspect: 'time', unit: 's' } as const;
const drift = defineCheck({ ...shared, check: 'drift', weight: 'sufficient', cause: 'time_fault' });

const windowS = 30;
const learningWindows = 6;
/** A host's crystal changes by less than this with temperature. */
const allowedSps = 1e-4;
const rateModel = baselineModel({ memoryS: 3000, floor: allowedSps });
const smallestDriftS = 0.5;
/** Further from real time than this, the feed is a replay or a simulation. */
const realTimeSps = 0.02;

function start(session = '', driftS = 0, onsetS = 0): DriftState {
  const window = { windowFromS: Number.NaN, windowLeadS: Number.NEGATIVE_INFINITY };
  return { session, ...window, uptimeLeadS: 0, lastLeadS: null, rate: startBaseline(), driftS, onsetS };
}

function closeWindow(state: DriftState, rate: Baseline, timeS: number): void {
  const spanS = timeS - state.windowFromS;
  if (state.lastLeadS !== null) {
    const rateSps = (state.windowLeadS - state.lastLeadS) / spanS;
    const learned = rate.readings >= learningWindows && Math.abs(rate.mean) <= realTimeSps;
    if (state.driftS === 0) state.onsetS = state.windowFromS;
    const driftS = state.driftS + (learned ? (rateSps - rate.mean) * spanS : 0);
    state.driftS = Math.sign(driftS) * Math.max(0, Math.abs(driftS) - allowedSps * spanS);
    learn(rate, rateSps, spanS, rateModel, learned && Math.abs(state.driftS) > 2 * spreadOf(rate, 0) * spanS);
  }
  state.lastLeadS = state.windowLeadS;
  state.windowLeadS = Number.NEGATIVE_INFINITY;
  state.windowFromS = timeS;
}

function judge(state: DriftState, frame: Frame): Vote[] {
  const { timeS, monotonicS, uptimeS, epoch } = frame;
  if (uptimeS === null && monotonicS === null) return [drift.abstain('no arrival time or uptime')];
  // The other clock starts anew, and a time that was wrong still is.
  if (frame.rebooted || (uptimeS === null && frame.session !== state.session))
    Object.assign(state, start(frame.session, state.driftS, state.onsetS));
  // Larger steps are for the claimed-time detector.
  if (Math.abs(frame.claimedJumpS) < 10) state.uptimeLeadS += frame.claimedJumpS;
  if (epoch === null || epoch.fixLost || frame.gnssTimeMs === null) return [drift.abstain('no confirmed time')];
  if (Number.isNaN(state.windowFromS)) state.windowFromS = timeS;
  state.rate ??= startBaseline();
  const { rate } = state;
  const spanS = Math.max(windowS, 4 * frame.intervalS);
  const leadS = uptimeS === null ? timeS - (monotonicS as number) : state.uptimeLeadS;
  state.windowLeadS = Math.max(state.windowLeadS, leadS);
  if (timeS - state.windowFromS >= spanS) closeWindow(state, rate, timeS);
  if (rate.readings < learningWindows) return [drift.abstain('still learning the rate of the other clock')];
  if (Math.abs(rate.mean) > realTimeSps) return [drift.abstain('the feed does not come in real time')];

  const vote = drift.vote(Math.abs(state.driftS), Math.max(smallestDriftS, 6 * spreadOf(rate, 0) * spanS));
  vote.smallestError = allowedSps;
  vote.smallestErrorUnit = 's/s';
  if (vote.statistic < vote.threshold) return [vote];
  const other = uptimeS === null ? "this host's clock, or its feed's delay has changed" : 'its uptime';
  vote.finding = `its time has drifted ${spellDuration(state.driftS)} ${state.driftS > 0 ? 'ahead of' : 'behind'} ${other}`;
  return [Object.assign(vote, { onsetS: state.onsetS, error: vote.statistic })];
}

export const timeDrift = defineDetector({
  name: 'time-drift',
  doc: "Slow drift of the claimed time against the host's monotonic clock, or against the device's uptime.",
  kinds: ['receiver', 'vehicle'],
  stateVersion: 1,
  parameters: {},
  create: () => ({ start: () => start(), judge }),
});
