import type { AntennaState, Epoch, Frame, TimedSample, Vote } from '../../domain/records.ts';
import { residualOf } from '../../estimation/estimator.ts';
import { alarmSigmas } from '../../estimation/sequential-test.ts';
import { followPhase, isFlying, type Phase, startPhase } from '../../estimation/vehicle/observations.ts';
import { defineCheck } from '../check.ts';
import { defineDetector } from '../detector.ts';
import { confirmedVote, lasts, type Streak, startStreak } from '../persistence.ts';

interface LossState {
  /** Until the first fix, a receiver is starting and has lost nothing. */
  worked: boolean;
  lost: Streak;
  /** The receiver's last report said so; it has not just gone quiet. */
  saysLost: boolean;
  phase: Phase;
  antenna: AntennaState | null;
  antennaWhenWorking: AntennaState | null;
}

const loss = defineCheck({
  detector: 'signal-loss',
  check: 'fix',
  aspect: 'signal',
  unit: 's',
  weight: 'sufficient',
  cause: 'signal_loss',
});

/** A cold start takes under a minute in the open, and a few in poor reception. */
const coldStartS = 300;
/** An autopilot that flies by its fix misses it at once. */
const inFlightS = 1;
/** Radio links drop a few messages in a row. */
const missedReports = 5;
const fewestForFix = 4;

function start(): LossState {
  const antennas = { antenna: null, antennaWhenWorking: null };
  return { worked: false, lost: startStreak(), saysLost: false, phase: startPhase(), ...antennas };
}

/** Heartbeats alone, as from a vehicle that is booting, do not show that a fix is due. */
function isMeasurement({ sample }: TimedSample): boolean {
  return sample.accelMps2 !== null || sample.attitude !== null || sample.baroAltitudeM !== null;
}

/** Null when the epoch does not say. */
function hasFix(state: LossState, epoch: Epoch): boolean | null {
  if (epoch.fixLost || epoch.signalsLost) return false;
  if (epoch.fix !== null) return epoch.fix.mode !== 'deadReckoning';
  if (epoch.signalsPartial) return null;
  // A feed that gave fixes or signals before, and now gives neither, has lost them.
  if (epoch.signals.length === 0) return state.worked ? false : null;
  let satellites = 0;
  let previous = '';
  for (const { satellite, cn0DbHz, pseudorangeM } of epoch.signals) {
    if (satellite === previous || (cn0DbHz === null && pseudorangeM === null)) continue;
    previous = satellite;
    if (++satellites >= fewestForFix) return true;
  }
  return false;
}

function judge(state: LossState, frame: Frame, afterS: number): Vote[] {
  const { epoch, timeS } = frame;
  // A receiver that is restarted for want of a fix has not got it back by that.
  const lacking = frame.kind === 'receiver' && state.worked && timeS - (state.lost.sinceS ?? timeS) > afterS;
  if (frame.rebooted && !lacking) Object.assign(state, start());
  followPhase(state.phase, frame);
  const flying = isFlying(state.phase) === true;
  // A vehicle whose other sensors go on while its receiver says nothing has lost its fix.
  const mute = epoch === null && state.worked && frame.samples.some(isMeasurement);
  const fixed = epoch === null ? (mute ? false : null) : hasFix(state, epoch);
  // While the other sensors were not heard either, nothing showed that the receiver was down.
  if (epoch === null && !state.saysLost && (!mute || frame.stepS > afterS)) state.lost.sinceS = null;
  if (fixed === null) return [loss.abstain('needs fixes or signals')];
  state.antenna = epoch?.health?.antenna ?? state.antenna;
  if (epoch !== null) state.saysLost = !fixed;
  if (fixed) {
    state.worked = true;
    state.antennaWhenWorking = state.antenna;
  }
  let thresholdS = state.worked ? afterS : coldStartS;
  if (!state.saysLost) thresholdS = Math.max(afterS, missedReports * frame.intervalS);
  // A pulsed jammer gives the fix back before that.
  else if (flying || (state.worked && (residualOf(frame, 'band-power')?.value ?? 0) > alarmSigmas))
    thresholdS = Math.min(afterS, inFlightS);
  const confirmed = lasts(state.lost, !fixed, timeS, thresholdS);
  const vote = confirmedVote(loss, timeS - (state.lost.sinceS ?? timeS), thresholdS, confirmed);
  if (!confirmed) return [vote];
  vote.onsetS = state.lost.sinceS;
  // Boards with a passive antenna report an open circuit all the time.
  vote.explained = state.antenna !== null && state.antenna !== 'ok' && state.antenna !== state.antennaWhenWorking;
  const circuit = state.antenna === 'open' ? 'open' : 'shorted';
  vote.finding = `there is no fix${vote.explained ? `, and the antenna circuit is ${circuit}` : ''}`;
  return [vote];
}

export const signalLoss = defineDetector({
  name: 'signal-loss',
  doc: 'Loss of the fix, and an open or shorted antenna as its reason.',
  kinds: ['receiver', 'vehicle'],
  noticesOnly: true,
  stateVersion: 1,
  parameters: { afterS: { default: 3, min: 0.5, max: 3600, unit: 's', doc: 'How long the fix may be missing.' } },
  create: ({ afterS }) => ({ start, judge: (state: LossState, frame: Frame) => judge(state, frame, afterS) }),
});
