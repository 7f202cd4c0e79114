import type { Candidate, Fix, Frame, Vote } from '../../domain/records.ts';
import { at } from '../../navigation/inertial/states.ts';
import { type Stepper, startStepper, takeSteps } from '../../navigation/inertial/steps.ts';
import { senseAir } from '../../navigation/inertial/velocity-model.ts';
import { defineDetector } from '../detector.ts';
import { advance, locate, type Monitor, startMonitor } from './monitor.ts';
import { abstentions, votesOf } from './votes.ts';

interface InertialState {
  stepper: Stepper | null;
  monitor: Monitor | null;
}

const tooSlow = "needs the IMU at 25 Hz or a multirotor's attitude at 4 Hz; raise the rate of those messages";

/** A position that the receiver or the autopilot has reckoned is no evidence of where the satellites put the vehicle. */
function measuredFix({ epoch }: Frame): Fix | null {
  return epoch?.fix && epoch.fix.mode !== 'deadReckoning' ? epoch.fix : null;
}

function judge(state: InertialState, frame: Frame): Vote[] {
  if (state.stepper === null || frame.rebooted) {
    state.stepper = startStepper(frame.samples[0]?.timeS ?? frame.timeS);
    state.monitor = null;
  }
  const { stepper } = state;
  const fix = measuredFix(frame);
  let candidates: Candidate[] = [];
  takeSteps(stepper, frame, fix !== null, (step, atFix) => {
    if (state.monitor !== null) {
      const air = senseAir(step, stepper.feed, state.monitor.propulsion);
      const revised = advance(state.monitor, step, air, atFix ? fix : null, stepper.fixIntervalS);
      if (revised.length > 0) candidates = revised;
    } else if (atFix && fix !== null && step.mode !== null) state.monitor = startMonitor(step, fix);
    if (state.monitor !== null) candidates.push(locate(state.monitor, step.timeS, 0));
  });

  const { monitor } = state;
  const { feed, step } = stepper;
  // Damaged input can overflow the filter; it starts again at the next fix.
  if (
    monitor !== null &&
    (!Number.isFinite(monitor.filter.x[at.position]) || (feed.mode === null && monitor.dispute === null))
  )
    state.monitor = null;
  if (monitor === null || state.monitor === null)
    return abstentions(feed.mode === null ? tooSlow : 'waits for a fix and a heading in flight');
  const votes = votesOf(monitor, frame);
  if (fix !== null && step.timeS < frame.timeS) candidates.push(locate(monitor, step.timeS, frame.timeS - step.timeS));
  if (candidates.length > 0) votes[0] = { ...votes[0], candidates };
  return votes;
}

export const inertial = defineDetector({
  name: 'inertial',
  doc: "A fix that moves as the vehicle's inertial sensors say that it does not. Gives the position without GNSS.",
  kinds: ['vehicle'],
  stateVersion: 1,
  parameters: {},
  create: () => ({ start: (): InertialState => ({ stepper: null, monitor: null }), judge }),
});
