import { packageFile } from '../../domain/package-files.ts';
import type { Candidate, Fix, Frame, Vote } from '../../domain/records.ts';
import {
  type Adaptation,
  adapt,
  type Convnet,
  convnetDepths,
  correctAir,
  loadConvnet,
  startAdaptation,
} from '../../navigation/inertial/convnet.ts';
import { senseDrag } from '../../navigation/inertial/drag.ts';
import { at } from '../../navigation/inertial/states.ts';
import { isStale, type Stepper, startStepper, takeSteps } from '../../navigation/inertial/steps.ts';
import { defineDetector } from '../detector.ts';
import { radiusOf } from './candidates.ts';
import { advance, locate, type Monitor, startMonitor } from './monitor.ts';
import { abstentions, votesOf } from './votes.ts';

interface InertialState {
  stepper: Stepper | null;
  monitor: Monitor | null;
  /** Outlives the filter, since the airframe stays the same. */
  adaptation: Adaptation | null;
}

/** What tells the filter the velocity without GNSS. */
type VelocityModel = Convnet | 'linear' | 'none';

const tooSlow = "needs the IMU at 25 Hz or a multirotor's attitude at 4 Hz; raise the rate of those messages";

/** A position that the receiver or the autopilot has reckoned is no evidence of where the satellites put the vehicle. */
function measuredFix(stepper: Stepper, frame: Frame): Fix | null {
  const fix = frame.epoch?.fix ?? null;
  return fix === null || fix.mode === 'deadReckoning' || isStale(stepper, frame) ? null : fix;
}

/** Moves the monitor on by one step, aided by the velocity model. Gives the positions that revise the track, if any. */
function follow(
  model: VelocityModel,
  state: InertialState,
  monitor: Monitor,
  stepper: Stepper,
  fix: Fix | null,
): Candidate[] {
  const { step, feed, fixIntervalS } = stepper;
  const air = model === 'none' ? null : senseDrag(step, feed, monitor.propulsion);
  // The network knows rotors only.
  if (typeof model === 'string' || air === null || air.forwardMps === null || step.airspeedMps !== null) {
    return advance(monitor, step, air, fix, fixIntervalS);
  }
  state.adaptation ??= startAdaptation(model);
  correctAir(model, state.adaptation, step.increment, air);
  const revised = advance(monitor, step, air, fix, fixIntervalS);
  if (monitor.fixAtS === step.timeS) adapt(state.adaptation, monitor.filter, air.load);
  return revised;
}

function judge(model: VelocityModel, state: InertialState, frame: Frame): Vote[] {
  if (state.stepper === null || frame.rebooted) {
    state.stepper = startStepper(frame.samples[0]?.timeS ?? frame.timeS);
    state.monitor = null;
  }
  const { stepper } = state;
  const fix = measuredFix(stepper, frame);
  let candidates: Candidate[] = [];
  takeSteps(stepper, frame, fix !== null, (step, atFix) => {
    if (state.monitor !== null) {
      const revised = follow(model, state, state.monitor, stepper, atFix ? fix : null);
      if (revised.length > 0) candidates = revised;
    } else if (atFix && fix !== null && step.mode !== null) state.monitor = startMonitor(step, fix);
    if (state.monitor !== null) candidates.push(locate(state.monitor, step.timeS, 0, atFix));
  });

  const { monitor } = state;
  const { feed, step } = stepper;
  // Damaged input can overflow the filter; it starts again at the next fix.
  const usable = monitor !== null && Number.isFinite(radiusOf(monitor.filter) + monitor.filter.x[at.position]);
  if (!usable || (feed.mode === null && monitor.dispute === null)) {
    state.monitor = null;
    return abstentions(feed.mode === null ? tooSlow : 'waits for a fix and a heading in flight');
  }
  const votes = votesOf(monitor, frame);
  if (candidates.length === 0) candidates.push(locate(monitor, step.timeS, frame.timeS - step.timeS, fix !== null));
  votes[0] = { ...votes[0], candidates };
  return votes;
}

export const inertial = defineDetector({
  name: 'inertial',
  doc: "A fix that moves as the vehicle's inertial sensors say that it does not. Gives the position without GNSS.",
  kinds: ['vehicle'],
  stateVersion: 2,
  parameters: {
    velocityModel: {
      default: 'medium',
      choices: [...convnetDepths, 'linear', 'none'],
      doc: 'What aids the filter without GNSS: the ConvNet in one of its depths, linear rotor drag, or nothing.',
    },
  },
  create({ velocityModel: name }) {
    const model = name === 'linear' || name === 'none' ? name : loadConvnet(packageFile('models', 'convnet', name));
    return {
      fingerprint: typeof model === 'string' ? model : model.version,
      start: (): InertialState => ({ stepper: null, monitor: null, adaptation: null }),
      judge: (state: InertialState, frame) => judge(model, state, frame),
    };
  },
});
