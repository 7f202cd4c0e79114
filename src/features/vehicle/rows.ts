import type { Frame, Residual } from '../../domain/records.ts';
import { clamp } from '../../domain/statistics.ts';
import { altitude } from '../../estimation/vehicle/altitude.ts';
import { inertialFilter } from '../../estimation/vehicle/inertial/estimator.ts';
import { lengthOf, plus, sizeOf } from '../../estimation/vehicle/offsets.ts';
import { compress, type FeatureSet } from '../feature-set.ts';
import { type History, remember, startHistory, windOver } from './history.ts';

type Columns = Record<string, (history: History, peaks: Map<string, Residual>, frame: Frame) => number>;

const estimators = [inertialFilter(), altitude('heights', { stepM: 20, driftM: 30 })];
const subjects = ['inertial', 'heights', 'continuity', 'reception'];

/** One row a second while the vehicle is off the ground. A sensor that is missing leaves its features at zero. */
function setOf(name: string, columns: Columns): FeatureSet<History> {
  const readers = Object.values(columns);
  function rows(history: History, frame: Frame): number[] | null {
    const peaks = remember(history, frame, subjects);
    return peaks && readers.map((read) => read(history, peaks, frame));
  }
  const shared = { kind: 'vehicle', aspect: 'position', needs: 'no fixes in flight', carried: () => true } as const;
  return { ...shared, name, features: Object.keys(columns), estimators, start: startHistory, rows };
}

const plainStep = ({ steps: { sudden } }: History) =>
  sudden && sudden.sigmas > 4 && sizeOf(sudden) > 2 ? sudden : null;
const airflowMps = (history: History, rows: number): number =>
  sizeOf(plus(windOver(history, 0, rows), plainStep(history)?.wind ?? windOver(history, 4, 16), -1));
const scatterMps = (peaks: Map<string, Residual>): number => lengthOf(peaks.get('wind')?.spread ?? 10, 0.5);
const pullMps2 = (peaks: Map<string, Residual>): number => (peaks.get('sudden-free')?.value ?? 0) / 4;

/** The columns that models of release 0.1 name. */
export const vehicleSet = setOf('vehicle', {
  'held-step': (history) => compress(sizeOf(plainStep(history) ?? { northM: 0, eastM: 0 }), 10),
  'held-step-deviations': (history) => compress(plainStep(history)?.sigmas ?? 0, 30),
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
  'satellites-lost': ({ worst }, _, { epoch }) =>
    Math.min(worst['satellites-lost'] / (epoch?.fix?.satellites || 10), 1),
  'accuracy-lost': ({ worst }) => Math.min(worst['stated-error'], 2),
  'height-slip': ({ worst }) => compress(worst.altitude / 10, 10),
  'noise-rise': (_, peaks) => clamp(0.04 * (peaks.get('band-power')?.value ?? 0), 0, 0.5),
  shock: ({ worst }) => compress(Math.max(0, worst.shock - 10) / 10, 5),
  manoeuvre: (_, peaks) => compress(peaks.get('acceleration')?.value ?? 0, 10),
});
