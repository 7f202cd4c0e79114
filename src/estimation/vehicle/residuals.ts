import { lengthOf } from '../../domain/geodesy.ts';
import type { Frame, Residual } from '../../domain/records.ts';
import { addResidual, type Estimator } from '../estimator.ts';
import { alarmSigmas } from '../sequential-test.ts';

/** A topology may run one twice with other settings, so each signs its residuals, as their subject. */
export function vehicleEstimator<State>(
  name: string,
  start: () => State,
  run: Estimator<State>['estimate'],
  after: Estimator[] = [],
  stateVersion = 1,
): Estimator<State> {
  function estimate(state: State, frame: Frame): void {
    const { residuals } = frame;
    const first = residuals.length;
    run(state, frame);
    for (let index = first; index < residuals.length; index++) residuals[index].subject = name;
  }
  return { name, kinds: ['vehicle'], stateVersion, after, start, estimate };
}

export function residualFrom({ residuals }: Frame, estimator: { name: string }, name: string): Residual | null {
  for (const residual of residuals) if (residual.name === name && residual.subject === estimator.name) return residual;
  return null;
}

/** Adds a residual that sums a window, and is an alarm by itself at `limit`. */
export function addGated(frame: Frame, name: string, value: number, limit: number, onsetS?: number): Residual {
  const residual = addResidual(frame, name, value, limit / alarmSigmas);
  residual.onsetS = onsetS ?? null;
  return residual;
}

export function addHorizontal(frame: Frame, name: string, north: number, east: number, spread: number): Residual {
  const residual = addResidual(frame, name, lengthOf(north, east), spread);
  residual.bearingRad = Math.atan2(east, north);
  return residual;
}
