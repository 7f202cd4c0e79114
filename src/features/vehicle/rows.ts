import type { Frame } from '../../domain/records.ts';
import { clamp, mean } from '../../domain/statistics.ts';
import { alarmSigmas } from '../../estimation/sequential-test.ts';
import { altitude } from '../../estimation/vehicle/altitude.ts';
import { inertialFilter } from '../../estimation/vehicle/inertial/estimator.ts';
import { shapeResiduals } from '../../estimation/vehicle/inertial/shapes.ts';
import { interference } from '../../estimation/vehicle/interference.ts';
import { lengthOf, noOffset, plus, sizeOf } from '../../estimation/vehicle/offsets.ts';
import { compress, type FeatureSet } from '../feature-set.ts';
import { type History, type Peaks, remember, shareOf, startHistory, vectorOf, windOver } from './history.ts';

type Column<Value> = (history: History, peaks: Peaks, frame: Frame) => Value;
type Columns = Record<string, Column<number>>;

/** Clean flights reach four spreads often enough for a network to find false patterns in them. */
const leastSigmas = 5;
/** Until the filter has known the wind for this long, nothing can bear a step out. */
const leastWindRows = 10;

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
for (const name of [...Object.values(shapeResiduals).flat(), 'position', 'velocity-change', 'offset', 'wind']) {
  wide[name] = (_, peaks) => compress(peaks.get(name)?.value ?? 0, 20);
  wide[`${name}-sigmas`] = (_, peaks) =>
    compress((peaks.get(name)?.value ?? 0) / lengthOf(peaks.get(name)?.spread ?? 1, 0.15), 20);
}
for (const [free, aided, name] of Object.values(shapeResiduals))
  wide[`${name}-shared`] = (_, peaks) => Math.min(1, shareOf(vectorOf(peaks.get(free)), vectorOf(peaks.get(aided))));
for (const kind of ['sudden', 'eased'] as const) {
  wide[`${kind}-held`] = ({ steps }) => compress(sizeOf(steps[kind] ?? noOffset), 10);
  wide[`${kind}-held-sigmas`] = ({ steps }) => compress(steps[kind]?.sigmas ?? 0, 20);
  wide[`${kind}-held-tested`] = ({ steps }) => Math.min(steps[kind]?.testedSigmas ?? 0, 8);
  wide[`${kind}-held-manoeuvre`] = ({ steps }) => compress(steps[kind]?.manoeuvreMps2 ?? 0, 10);
  wide[`${kind}-held-age`] = ({ steps }, _, { timeS }) => compress(timeS - (steps[kind]?.onsetS ?? timeS), 60);
  wide[`${kind}-held-confirmed`] = ({ steps }) => Math.min(steps[kind]?.confirmed ?? 0, 1.5);
}
for (const back of [3, 6, 12, 24, 56])
  wide[`wind-shift-${back}`] = (history) =>
    compress(sizeOf(plus(windOver(history, 0, 2), windOver(history, back, 6), -1)), 30);

const isJammed = (peaks: Peaks): boolean =>
  (peaks.get('interference')?.value ?? 0) >= alarmSigmas * (peaks.get('interference')?.spread ?? 1);

/** An error that has an innocent explanation is left to the physical checks, unless there is power in the band. */
const isOpen: Column<boolean> = ({ steps: { sudden } }, peaks) => {
  const test = peaks.get('offset') ?? peaks.get('position');
  const unexplained = test?.explanation === null || (test?.name === 'position' && sudden?.explained === false);
  return unexplained || (test !== undefined && isJammed(peaks));
};

/** Residuals that all lie within their limits tell a network little but which feed they are from, save a plain step. */
const standsOut: Column<boolean> = (history, peaks) => {
  const { sudden, eased } = history.steps;
  const borneOut = sudden?.explained === false && sudden.confirmed > 0.5 && history.winds.length >= leastWindRows;
  const plain = borneOut && Math.max(sudden.testedSigmas, eased?.testedSigmas ?? 0) >= leastSigmas;
  // One row would stay in the window for long enough to sustain a vote.
  history.plainRows = plain ? history.plainRows + 1 : 0;
  // A jump, also the one that ends a drift, is for the regression line to judge.
  const drifts = (peaks.get('offset')?.onsetS ?? Number.NEGATIVE_INFINITY) > history.jumpedAtS + 1;
  return drifts || isJammed(peaks) || history.plainRows > 1;
};

/** The innovations of the inertial filter and of its coasting copies, and what else may explain them. */
export const flightSet = setOf(
  'flight',
  'needs the inertial filter, in flight and with sound reception',
  {
    ...wide,
    'wind-scatter': (history) => {
      const usual = windOver(history, 12, 52);
      return compress(mean(history.winds.slice(12).map((wind) => sizeOf(plus(wind, usual, -1)))) || 1, 10);
    },
    gusts: (_, peaks) => compress(peaks.get('wind')?.spread ?? 0, 5),
    'wind-known': (_, peaks) => compress(peaks.get('wind')?.count ?? 0, 60),
    'velocity-noise': (_, peaks) => Math.min(peaks.get('velocity-noise')?.value ?? 0, 1),
    'offset-rate': (_, peaks) => compress(peaks.get('offset-rate')?.value ?? 0, 20),
    explained: (_, peaks) => Number(Boolean((peaks.get('offset') ?? peaks.get('position'))?.explanation)),
    slip: ({ slip }) => compress(sizeOf(slip), 10),
    jumped: ({ jumpedAtS }, _, { timeS }) => Math.exp((jumpedAtS - timeS) / 30),
    'recent-manoeuvre': ({ worst }) => compress(worst.acceleration, 10),
    interference: (_, peaks) => Number(isJammed(peaks)),
    'through-interference': (_, peaks) => Number(Boolean(peaks.get('interference')?.count)),
    'has-velocity': (_, peaks) => Number(peaks.has('slip')),
  },
  (...given) => (isOpen(...given) ? Number(standsOut(...given)) : null),
);

const plainStep = ({ steps: { sudden } }: History) =>
  sudden && sudden.sigmas > 4 && sizeOf(sudden) > 2 ? sudden : null;
const airflowMps = (history: History, rows: number): number =>
  sizeOf(plus(windOver(history, 0, rows), plainStep(history)?.wind ?? windOver(history, 4, 16), -1));
const scatterMps = (peaks: Peaks): number => lengthOf(peaks.get('wind')?.spread ?? 10, 0.5);
const pullMps2 = (peaks: Peaks): number => (peaks.get('sudden-free')?.value ?? 0) / 4;

/** The columns that models of release 0.1 name. */
export const vehicleSet = setOf('vehicle', 'no fixes in flight', {
  'held-step': (history) => compress(sizeOf(plainStep(history) ?? noOffset), 10),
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
  ...receptionColumns,
  'noise-rise': (_, peaks) => clamp(0.04 * (peaks.get('band-power')?.value ?? 0), 0, 0.5),
  ...motionColumns,
});
