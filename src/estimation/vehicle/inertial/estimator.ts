import { resolve } from 'node:path';
import { lengthOf } from '../../../domain/geodesy.ts';
import { packageFile } from '../../../domain/package-files.ts';
import type { Candidate, Frame } from '../../../domain/records.ts';
import { type Adaptation, adapt, type Convnet, correctAir, loadConvnet } from '../../../navigation/inertial/convnet.ts';
import { senseDrag } from '../../../navigation/inertial/drag.ts';
import { radiusUnderPrior } from '../../../navigation/inertial/motion-prior.ts';
import { at } from '../../../navigation/inertial/states.ts';
import { isStale, type Stepper, startStepper, takeSteps } from '../../../navigation/inertial/steps.ts';
import { addResidual, type Estimator, offer } from '../../estimator.ts';
import { continuity, startsAfresh } from '../continuity.ts';
import { reception } from '../reception.ts';
import { addHorizontal, vehicleEstimator } from '../residuals.ts';
import { candidateOf, placeOf, radiusOf } from './coasting.ts';
import { coastAll, type Monitor, offerFix, startMonitor } from './monitor.ts';
import { addTest } from './shapes.ts';

/** The adaptation outlives the filter, since the airframe stays the same. */
type State = { stepper: Stepper | null; monitor: Monitor | null; adaptation: Adaptation | null };
/** What tells the filter the velocity without GNSS. */
type VelocityModel = Convnet | 'linear' | 'none';

export const defaultVelocityModel = 'medium';
export const shippedConvnets = 'models/convnet';
const usualAccuracyM = 1.5;

/** Where the vehicle is, `aheadS` after the last step. */
function locate(monitor: Monitor, stepAtS: number, aheadS: number, atFix: boolean): Candidate {
  const { reckoner, prior, taken } = monitor;
  const filter = reckoner ?? monitor.filter;
  const place = placeOf(filter, aheadS);
  if (reckoner !== null) place[3] = radiusUnderPrior(prior, place[3], stepAtS - taken.timeS);
  return candidateOf(filter, stepAtS + aheadS, place, atFix && taken.timeS === stepAtS ? 'gnss' : 'inertial');
}

/** While the fix is excluded, the test that it failed stands, and the filter coasts and measures its error. */
function addStanding({ filter, copies, exclusion }: Monitor, frame: Frame): void {
  const { x, noise, windKnownForS } = filter;
  const [north, east] = [x[at.wind] + x[at.gust], x[at.wind + 1] + x[at.gust + 1]];
  if (windKnownForS > 0)
    addHorizontal(frame, 'wind', north, east, Math.sqrt(noise.gust)).count = Math.floor(windKnownForS);
  addHorizontal(frame, 'acceleration', filter.accelerationsMps2[0], filter.accelerationsMps2[1], 1);
  addResidual(frame, 'velocity-noise', Math.sqrt((copies[0]?.filter ?? filter).noise.fixVelocity), 1);
  if (exclusion === null) return;
  const { failed, explanation, residual, growth, shownM } = exclusion;
  addTest(frame, failed, explanation);
  const offset = addHorizontal(frame, 'offset', residual.northM, residual.eastM, radiusOf(filter));
  Object.assign(offset, { explanation, onsetS: failed.onsetS });
  addHorizontal(frame, 'offset-rate', growth.northM, growth.eastM, 1);
  addResidual(frame, 'offset-shown', shownM, 1);
}

function estimate(name: string, model: VelocityModel, state: State, frame: Frame): void {
  if (state.stepper === null || frame.rebooted) state.stepper = startStepper(frame.samples[0]?.timeS ?? frame.timeS);
  if (startsAfresh(frame, Boolean(state.monitor?.exclusion))) state.monitor = null;
  const { stepper } = state;
  const { feed, step } = stepper;
  const given = frame.epoch?.fix;
  // A position that the receiver has reckoned is no evidence of where the satellites put the vehicle.
  const fix = !given || given.mode === 'deadReckoning' || isStale(stepper, frame) ? null : given;
  let candidates: Candidate[] = [];
  takeSteps(stepper, frame, fix !== null, (_, atFix) => {
    // What a filter has learned of a standing vehicle says nothing of its flight.
    if (step.mode !== 'rest' && state.monitor?.resting && !state.monitor.exclusion) state.monitor = null;
    const { monitor } = state;
    if (monitor !== null) {
      const air = model === 'none' ? null : senseDrag(step, feed, monitor.known.propulsion);
      // The network knows rotors only.
      const learns = typeof model !== 'string' && air !== null && air.forwardMps !== null && step.airspeedMps === null;
      if (learns) state.adaptation = correctAir(model, state.adaptation, step.increment, air);
      coastAll(monitor, stepper, air, frame);
      const revised = atFix && fix !== null ? offerFix(monitor, stepper, fix, frame) : [];
      if (revised.length > 0) candidates = revised;
      if (learns && state.adaptation && monitor.taken.timeS === step.timeS)
        adapt(state.adaptation, monitor.filter, air.load);
    } else if (atFix && fix !== null) state.monitor = startMonitor(step, fix);
    if (state.monitor !== null) candidates.push(locate(state.monitor, step.timeS, 0, atFix));
  });

  const { monitor } = state;
  // Damaged input can overflow the filter; it starts again at the next fix.
  const usable = monitor !== null && Number.isFinite(radiusOf(monitor.filter) + monitor.filter.x[at.position]);
  if (!usable || (feed.mode === null && monitor.exclusion === null)) {
    state.monitor = null;
    if (feed.mode !== null) offer(frame, name, []);
    return;
  }
  addStanding(monitor, frame);
  if (candidates.length === 0) candidates.push(locate(monitor, step.timeS, frame.timeS - step.timeS, fix !== null));
  // The filter cannot see the slow error of the fixes that it followed.
  for (const each of candidates)
    each.uncertaintyM = lengthOf(each.uncertaintyM, 2 * (monitor.taken.accuracyM ?? usualAccuracyM));
  offer(frame, name, candidates);
}

/** The inertial filter. It offers no candidates where the feed is too slow, and an empty list until it has started. */
export function inertialFilter(
  velocityModel: string = defaultVelocityModel,
  folder: string = shippedConvnets,
): Estimator {
  const plain = velocityModel === 'linear' || velocityModel === 'none';
  const model = plain ? velocityModel : loadConvnet(resolve(packageFile(), folder, velocityModel));
  const usual = velocityModel === defaultVelocityModel && folder === shippedConvnets;
  const name = usual ? 'inertial' : `inertial ${typeof model === 'string' ? model : model.version}`;
  const start = (): State => ({ stepper: null, monitor: null, adaptation: null });
  return vehicleEstimator(
    name,
    start,
    (state, frame) => estimate(name, model, state, frame),
    [continuity, reception],
    3,
  );
}
