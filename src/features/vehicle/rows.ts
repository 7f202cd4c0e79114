import { lengthOf, noOffset, plus, sizeOf } from '../../domain/geodesy.ts';
import type { Frame } from '../../domain/records.ts';
import { clamp, mean } from '../../domain/statistics.ts';
import { alarmSigmas } from '../../estimation/sequential-test.ts';
import { altitude } from '../../estimation/vehicle/altitude.ts';
import { inertialFilter } from '../../estimation/vehicle/inertial/estimator.ts';
import { leastDriftMps } from '../../estimation/vehicle/inertial/shapes.ts';
import { interference } from '../../estimation/vehicle/interference.ts';
import { compress, type FeatureSet } from '../feature-set.ts';
import {
  driftStands,
  type History,
  type Peaks,
  remember,
  shareOf,
  startHistory,
  unfeltSigmas,
  vectorOf,
  windOver,
} from './history.ts';

type Column<Value> = (history: History, peaks: Peaks, frame: Frame) => Value;
type Columns = Record<string, Column<number>>;

const sigmasOf = (peaks: Peaks, name: string): number =>
  (peaks.get(name)?.value ?? 0) / lengthOf(peaks.get(name)?.spread ?? 1, 0.15);

/** One row a second while the vehicle is off the ground. The `gate` gives 0 for a row of zeros, and null for none. */
function setOf(
  name: string,
  needs: string,
  columns: Columns,
  gate: Column<number | null> = () => 1,
): FeatureSet<History> {
  const readers = Object.values(columns);
  return {
    name,
    kind: 'vehicle',
    aspect: 'position',
    features: Object.keys(columns),
    needs,
    carried: () => true,
    // The filter loads a model, which only those commands should wait for that use it.
    get estimators() {
      return [inertialFilter(), altitude('heights', { stepM: 20, driftM: 30 }), interference];
    },
    start: startHistory,
    rows(history, frame) {
      const peaks = remember(history, frame);
      const weight = peaks && gate(history, peaks, frame);
      return peaks && weight !== null ? readers.map((read) => weight && read(history, peaks, frame)) : null;
    },
  };
}

const receptionColumns: Columns = {
  'satellites-lost': ({ worst }, _, { epoch }) =>
    Math.min(worst['satellites-lost'] / (epoch?.fix?.satellites || 10), 1),
  'accuracy-lost': ({ worst }) => Math.min(worst['stated-error'], 2),
  'height-slip': ({ worst }) => compress(worst.altitude / 10, 10),
};
const motionColumns: Columns = {
  shock: ({ worst }) => compress(Math.max(0, worst.shock - 10) / 10, 5),
  manoeuvre: (_, peaks) => compress(peaks.get('acceleration')?.value ?? 0, 10),
};
const wide = { ...receptionColumns, ...motionColumns };
const shapes = ['sudden', 'eased', 'pulled'].map((shape) => [`${shape}-free`, `${shape}-aided`]);
for (const name of [...shapes.flat(), 'drift', 'pull', 'position', 'velocity-change', 'offset', 'wind']) {
  wide[name] = (_, peaks) => compress(peaks.get(name)?.value ?? 0, 20);
  wide[`${name}-sigmas`] = (_, peaks) => compress(sigmasOf(peaks, name), 20);
}
for (const [free, aided] of shapes)
  wide[`${aided}-shared`] = (_, peaks) => Math.min(1, shareOf(vectorOf(peaks.get(free)), vectorOf(peaks.get(aided))));
for (const name of ['abrupt', 'unfelt', 'kinked', 'manoeuvreMps2', 'confirmed'] as const)
  wide[`step-${name}`] = ({ step }) => compress(Number(step?.[name] ?? 0), 15);
for (const back of [3, 6, 12, 24, 56])
  wide[`wind-shift-${back}`] = (history) =>
    compress(sizeOf(plus(windOver(history, 0, 2), windOver(history, back, 6), -1)), 30);

const isJammed = (peaks: Peaks): boolean =>
  (peaks.get('interference')?.value ?? 0) >= alarmSigmas * (peaks.get('interference')?.spread ?? 1);

/** Residuals that all lie well within their limits tell a network little but which feed they are from. */
const gate: Column<number | null> = ({ step, jumpedAtS }, peaks, { timeS }) => {
  const offset = peaks.get('offset');
  // An error that has an innocent explanation is left to the physical checks, unless there is power in the band.
  if (!peaks.has('velocity-noise') || (offset?.explanation && !isJammed(peaks))) return null;
  const stepped = step?.explained === false && unfeltSigmas(step) >= alarmSigmas && sizeOf(step.pace) >= leastDriftMps;
  const drifts = (offset?.onsetS ?? Number.NEGATIVE_INFINITY) > jumpedAtS + 1;
  // The rows after a jump tell the network at once that the drift before it is over.
  return Number(stepped || drifts || isJammed(peaks) || timeS - jumpedAtS < 4);
};

/** The innovations of the inertial filter and of its coasting copies, and what else may explain them. */
const flightRows = setOf(
  'flight',
  'needs the inertial filter, in flight and with sound reception',
  {
    ...wide,
    step: ({ step }) => compress(sizeOf(step?.pace ?? noOffset), 10),
    'step-age': ({ step }, _, { timeS }) => compress(timeS - (step?.onsetS ?? timeS), 60),
    'step-has-wind': ({ step }) => Number(Boolean(step?.wind)),
    excluded: (_, peaks) => Number(peaks.has('offset')),
    'wind-scatter': (history) => {
      const usual = windOver(history, 12, 52);
      return compress(mean(history.winds.slice(12).map((wind) => sizeOf(plus(wind, usual, -1)))) || 1, 10);
    },
    'wind-known': (_, peaks) => compress(peaks.get('wind')?.count ?? 0, 60),
    'velocity-noise': (_, peaks) => Math.min(peaks.get('velocity-noise')?.value ?? 0, 1),
    'offset-rate': (_, peaks) => compress(peaks.get('offset-rate')?.value ?? 0, 20),
    explained: (_, peaks) => Number(Boolean((peaks.get('offset') ?? peaks.get('position'))?.explanation)),
    slip: ({ slip }) => compress(sizeOf(slip), 10),
    jumped: ({ jumpedAtS }, _, { timeS }) => Math.exp((jumpedAtS - timeS) / 10),
    'recent-manoeuvre': ({ worst }) => compress(worst.acceleration, 10),
    interference: (_, peaks) => Number(isJammed(peaks)),
    'through-interference': (_, peaks) => Number(Boolean(peaks.get('interference')?.count)),
    'has-velocity': (_, peaks) => Number(peaks.has('slip')),
  },
  gate,
);
export const flightSet: FeatureSet<History> = { ...flightRows, stands: driftStands };

const plainStep = ({ step }: History) => (step && step.confirmed > 0.25 && sizeOf(step.pace) > 2 ? step : null);
const airflowMps = (history: History, rows: number): number =>
  sizeOf(plus(windOver(history, 0, rows), plainStep(history)?.wind ?? windOver(history, 4, 16), -1));
const scatterMps = (peaks: Peaks): number => lengthOf(peaks.get('wind')?.spread ?? 10, 0.5);
const pullMps2 = (peaks: Peaks): number => (peaks.get('sudden-free')?.value ?? 0) / 4;

/** The columns that models of release 0.1 name. */
export const vehicleSet = setOf('vehicle', 'no fixes in flight', {
  'held-step': (history) => compress(sizeOf(plainStep(history)?.pace ?? noOffset), 10),
  'held-step-deviations': (history) =>
    compress(Math.max(plainStep(history)?.abrupt ?? 0, 2.5 * (plainStep(history)?.unfelt ?? 0)), 30),
  'held-step-age': (history, _, { timeS }) => compress(timeS - (plainStep(history)?.onsetS ?? timeS), 15),
  'held-step-confirmed': (history) => plainStep(history)?.confirmed ?? 0,
  'held-step-confirmed-now': (history) => plainStep(history)?.confirmedNow ?? 0,
  'airflow-residual': (history) => compress(airflowMps(history, 1), 15),
  'slow-airflow-residual': (history) => compress(airflowMps(history, 4), 15),
  'slow-airflow-deviations': (history, peaks) => compress(airflowMps(history, 4) / scatterMps(peaks), 20),
  'airflow-scatter': (_, peaks) => compress(scatterMps(peaks), 5),
  'inertial-pull': (_, peaks) => compress(pullMps2(peaks), 10),
  'inertial-pull-deviations': (_, peaks) => compress(pullMps2(peaks) / 0.3, 30),
  'position-slip': ({ slip }) => compress(sizeOf(slip), 10),
  'position-slip-deviations': ({ slip }, peaks) =>
    compress(sizeOf(slip) / (0.15 + 0.1 * (peaks.get('acceleration')?.value ?? 0)), 30),
  ...receptionColumns,
  'noise-rise': (_, peaks) => clamp(0.04 * (peaks.get('band-power')?.value ?? 0), 0, 0.5),
  ...motionColumns,
});
