import { lengthOf, noOffset, type Offset, offsetFrom, plus, sizeOf } from '../../domain/geodesy.ts';
import type { Fix, Frame } from '../../domain/records.ts';
import { baselineModel, learn, spreadOf, startBaseline } from '../baseline.ts';
import { continuousS, fixTimeS, measuredFix, ordinaryErrorM } from './observations.ts';
import { undoes } from './offsets.ts';
import { addGated, addHorizontal, residualFrom, vehicleEstimator } from './residuals.ts';

type State = ReturnType<typeof start>;

const changeModel = baselineModel({ memoryS: 15, floor: 0.12 });
const rtkRank = ({ mode }: Fix): number => ['rtkFloat', 'rtkFixed'].indexOf(mode);

function start() {
  return {
    /** `pace` is the way made in a second. */
    last: null as { fix: Fix; timeS: number; pace: Offset } | null,
    usualChange: startBaseline(),
    /** The last step that came with a change of RTK mode. */
    shift: null as (Offset & { ofBase: boolean }) | null,
  };
}

/** Spoofing ends an RTK fix and its end brings it back, so only a step that begins with RTK is the base's. */
function noteShift(state: State, frame: Frame, from: Fix, to: Fix, step: Offset): void {
  const sizeM = lengthOf(step.northM, step.eastM, (to.altitudeM ?? Number.NaN) - (from.altitudeM ?? Number.NaN) || 0);
  if (rtkRank(from) === rtkRank(to) || sizeM < ordinaryErrorM / 2) return;
  const ofBase = undoes(state.shift, step) ? state.shift?.ofBase === true : rtkRank(to) > rtkRank(from);
  state.shift = { ofBase, ...step };
  if (ofBase) addGated(frame, 'base-shift', sizeM, ordinaryErrorM / 2);
}

function estimate(state: State, frame: Frame): void {
  const fix = measuredFix(frame);
  const timeS = fixTimeS(frame);
  const { last } = state;
  if (fix === null || timeS === last?.timeS) return;
  const stepS = timeS - (last?.timeS ?? timeS);
  const moved = offsetFrom(last?.fix ?? fix, fix);
  const { velNorthMps: northM, velEastMps: eastM } = fix;
  const reported = northM === null || eastM === null ? null : { northM, eastM };
  state.last = { fix, timeS, pace: reported ?? plus(noOffset, moved, stepS && 1 / stepS) };
  if (last === null || stepS < 0 || stepS > continuousS) return;
  const step = plus(moved, plus(last.pace, reported ?? last.pace), -stepS / 2);
  noteShift(state, frame, last.fix, fix, step);
  if (reported) addHorizontal(frame, 'slip', step.northM / stepS, step.eastM / stepS, 1);
  const change = plus(state.last.pace, last.pace, -1);
  const [{ mean }, scatterMps] = [state.usualChange, spreadOf(state.usualChange, changeModel.floor)];
  addHorizontal(frame, 'velocity-change', change.northM, change.eastM, lengthOf(mean, scatterMps));
  // A run of large changes must raise the spread, so none is left out as an outlier.
  learn(state.usualChange, Math.min(sizeOf(change), mean + 2.9 * scatterMps), stepS, changeModel);
}

/** Each fix against the one before. */
export const continuity = vehicleEstimator('continuity', start, estimate);

/** A vehicle may be carried anywhere while it is off, and an RTK base that is placed wrongly moves the whole map. */
export function startsAfresh(frame: Frame, holdsOffset: boolean): boolean {
  return frame.rebooted || (!holdsOffset && residualFrom(frame, continuity, 'base-shift') !== null);
}
