// The LR paper's two comparisons: its predictor against an LSTM, and its rule (beside the adapted one) on flights.
import { lrTrajectory } from '../src/detectors/flight/lr-trajectory.ts';
import { distanceM, offsetFrom } from '../src/domain/geodesy.ts';
import { Random } from '../src/domain/random.ts';
import type { Frame } from '../src/domain/records.ts';
import { mean, median } from '../src/domain/statistics.ts';
import { table } from '../src/domain/table.ts';
import { paceAt, type TrackedPoint } from '../src/estimation/vehicle/regression/fit.ts';
import { drift, outage, positionStep } from '../src/simulation/flight/attacks.ts';
import { loadTensorflow } from '../src/training/tensorflow.ts';
import { cleanFlights, create, framesOf, type Trial, trials } from './flights/frames.ts';

// Section 5.4.3 of the paper: 10 steps of 0.2 s in, 5 out, 16 units.
const [stepsIn, stepsOut, units] = [10, 5, 16];
const metresPerUnit = 10;

/** Consecutive fixes at 5 Hz while moving, in metres from the last one that a predictor is shown. */
function windowsOf(frames: Frame[]): TrackedPoint[][] {
  const fixes = frames.flatMap(({ epoch, uptimeS }) => (epoch?.fix ? [{ ...epoch.fix, timeS: uptimeS ?? 0 }] : []));
  const windows: TrackedPoint[][] = [];
  for (let first = 0; first + stepsIn + stepsOut <= fixes.length; first += 3) {
    const run = fixes.slice(first, first + stepsIn + stepsOut);
    const steady = run.every(({ timeS }, index) => index === 0 || Math.abs(timeS - run[index - 1].timeS - 0.2) < 0.06);
    if (!steady || distanceM(run[0], run[stepsIn - 1]) < 2) continue;
    windows.push(run.map((fix) => ({ fix, timeS: fix.timeS, ...offsetFrom(run[stepsIn - 1], fix) })));
  }
  return windows;
}

function regress(window: TrackedPoint[]): number[] {
  const { northM, eastM } = paceAt(window, stepsIn - 1);
  return window
    .slice(stepsIn)
    .flatMap(({ timeS }) => [northM, eastM].map((v) => v * (timeS - window[stepsIn - 1].timeS)));
}

function futureOf(window: TrackedPoint[]): number[] {
  return window.slice(stepsIn).flatMap(({ northM, eastM }) => [northM, eastM]);
}

/** Position and speed at each step, as in the paper, but relative, so that it can serve a flight that it has not seen. */
function inputsOf(window: TrackedPoint[]): number[][] {
  return window.slice(0, stepsIn).map((point, index) => {
    const speedMps = distanceM(window[Math.max(0, index - 1)].fix, window[Math.max(1, index)].fix) / 0.2;
    return [point.northM, point.eastM, speedMps].map((value) => value / metresPerUnit);
  });
}

async function lstmPredictions(training: TrackedPoint[][], testing: TrackedPoint[][]): Promise<number[][]> {
  const { tf } = await loadTensorflow();
  const seeded = (seed: number) => tf.initializers.glorotUniform({ seed });
  const network = tf.sequential({
    layers: [
      tf.layers.lstm({
        units,
        inputShape: [stepsIn, 3],
        kernelInitializer: seeded(1),
        recurrentInitializer: seeded(2),
      }),
      tf.layers.dense({ units: 2 * stepsOut, kernelInitializer: seeded(3) }),
    ],
  });
  const random = new Random(1);
  const shuffled = training.map((window) => ({ window, key: random.uniform(0, 1) })).sort((a, b) => a.key - b.key);
  const inputs = tf.tensor3d(shuffled.map(({ window }) => inputsOf(window)));
  const targets = tf.tensor2d(shuffled.map(({ window }) => futureOf(window))).div(metresPerUnit);
  for (const rate of [0.01, 0.001]) {
    network.compile({ optimizer: tf.train.adam(rate), loss: 'meanSquaredError' });
    await network.fit(inputs, targets, { epochs: 15, batchSize: 128, shuffle: false, verbose: 0 });
  }
  const outputs = network.predict(tf.tensor3d(testing.map(inputsOf))) as ReturnType<typeof tf.tensor2d>;
  return outputs.mul(metresPerUnit).arraySync() as number[][];
}

async function comparePredictors(flights: TrackedPoint[][][]): Promise<void> {
  const testing = flights.filter((_, index) => index % 5 === 0).flat();
  const training = flights.filter((_, index) => index % 5 !== 0).flat();
  const predictions = { LR: testing.map(regress), LSTM: await lstmPredictions(training, testing) };
  const rows = Object.entries(predictions).map(([name, predicted]) => {
    const errorsM = [0, stepsOut - 1].map((step) =>
      testing.map((window, index) => {
        const { northM, eastM } = window[stepsIn + step];
        return Math.hypot(predicted[index][2 * step] - northM, predicted[index][2 * step + 1] - eastM);
      }),
    );
    const rmse = errorsM.map((errors) => Math.sqrt(mean(errors.map((error) => error ** 2))));
    return [name, ...[...rmse, median(errorsM[1])].map((metres) => `${metres.toFixed(2)} m`)];
  });
  console.log(`${training.length} windows to train on; ${testing.length} from every fifth flight to test on`);
  console.log(table(['predictor', 'RMSE, 1 step', 'RMSE, 5 steps', 'median, 5 steps'], rows));
}

/** The corrected track 10 s into an outage, for outages every 30 s while the vehicle moves. */
function coastErrors(frames: Frame[]): { errorM: number; heldM: number; covered: boolean }[] {
  const detector = create(lrTrajectory);
  const state = detector.start();
  let nextS = 20;
  return frames.flatMap((frame, index) => {
    detector.judge(state, frame, null);
    if (frame.timeS < nextS || !frame.epoch?.fix) return [];
    nextS = frame.timeS + 30;
    const dark = frames.slice(index + 1, index + 200).filter(({ timeS }) => timeS <= frame.timeS + 10);
    const [copy, lost] = [structuredClone(state), outage({ startS: 0 })];
    const votes = dark.map((each) =>
      detector.judge(copy, { ...each, epoch: each.epoch && lost.alter(each.epoch, 0) }, null),
    );
    const [estimate, truth] = [votes.at(-1)?.[0].candidates?.at(-1), dark.at(-1)?.epoch?.fix];
    if (!estimate || !truth || distanceM(frame.epoch.fix, truth) < 5) return [];
    const errorM = distanceM(estimate, truth);
    return [{ errorM, heldM: distanceM(frame.epoch.fix, truth), covered: errorM <= estimate.uncertaintyM }];
  });
}

function share(results: Trial[]): string {
  return `${Math.round((100 * results.filter(({ delayS }) => delayS !== null).length) / results.length)}% of ${results.length}`;
}

/** `--no-lstm` leaves out the training, which takes most of the time. */
export async function run(args: string[]): Promise<void> {
  const rules = ['published', 'adapted'].map((rule) => ({
    rule,
    flights: 0,
    crossed: 0,
    steps: [] as Trial[],
    drifts: [] as Trial[],
  }));
  const windows: TrackedPoint[][][] = [];
  const coasts: ReturnType<typeof coastErrors> = [];
  for await (const { records } of cleanFlights()) {
    const frames = framesOf(records);
    windows.push(windowsOf(frames));
    coasts.push(...coastErrors(frames));
    for (const total of rules) {
      const detector = create(lrTrajectory, { rule: total.rule });
      const steps = trials(detector, frames, (startS, bearingDeg) =>
        positionStep({ startS, endS: startS + 2, bearingDeg }),
      );
      total.flights++;
      total.crossed += Number(steps.crossedWhenClean);
      total.steps.push(...steps.trials);
      total.drifts.push(
        ...trials(detector, frames, (startS, bearingDeg) => drift({ startS, endS: startS + 5, bearingDeg })).trials,
      );
    }
  }
  const header = ['rule', 'clean flights with a crossing', '30 m step in 2 s', 'sudden 3 m/s drift in 5 s'];
  console.log(
    table(
      header,
      rules.map((t) => [t.rule, `${t.crossed} of ${t.flights}`, share(t.steps), share(t.drifts)]),
    ),
  );
  const [errorM, heldM] = [median(coasts.map((each) => each.errorM)), median(coasts.map((each) => each.heldM))];
  const covered = (100 * coasts.filter((each) => each.covered).length) / coasts.length;
  console.log(
    `Corrected track after 10 s, ${coasts.length} outages: median error ${errorM.toFixed(1)} m ` +
      `(holding the last position: ${heldM.toFixed(1)} m); ${covered.toFixed(0)}% within the stated uncertainty`,
  );
  if (!args.includes('--no-lstm')) await comparePredictors(windows.filter((flight) => flight.length > 0));
}
