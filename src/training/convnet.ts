import { join } from 'node:path';
import type { LayersModel, Tensor } from '@tensorflow/tfjs';
import { FixwatchError } from '../domain/errors.ts';
import { Random } from '../domain/random.ts';
import { requireReplaceable, writeModel } from '../inference/model-folder.ts';
import {
  type ConvnetDepth,
  convnetDepths,
  convnetFeatureSet,
  convnetFeatures,
  convnetMethod,
  windowRows,
} from '../navigation/inertial/convnet.ts';
import { imuGrades } from '../simulation/flight/sensors.ts';
import { simulateFlight } from '../simulation/flight/simulator.ts';
import { type Example, followFlight, transformed } from './convnet-examples.ts';
import { groupBy } from './dataset.ts';
import type { RecordingSource } from './sources/recordings.ts';
import { loadTensorflow, networkFiles, type Tensorflow } from './tensorflow.ts';
import type { Reporter } from './train.ts';

export interface ConvnetTraining {
  /** Gets one model folder per depth. */
  out: string;
  /** Clean flights. Those of multirotors with a fast IMU give examples. */
  sources: RecordingSource[];
  seed?: number;
  /** How many simulated multirotors are added, each with its own airframe and wind. */
  simulate?: number;
  depths?: readonly ConvnetDepth[];
  epochs?: number;
}

/** Table 3 of the paper: convolutions before each pooling, poolings, and dense layers. */
const layouts: Record<ConvnetDepth, { convolutions: number; poolings: number; dense: number }> = {
  shallow: { convolutions: 1, poolings: 2, dense: 1 },
  medium: { convolutions: 2, poolings: 2, dense: 2 },
  deep: { convolutions: 2, poolings: 4, dense: 3 },
};

const filters = 12;
const examplesPerEpoch = 8192;
/** About 50 MB. */
const mostExamples = 60_000;
const batchSize = 128;

function build(tf: Tensorflow, depth: ConvnetDepth, random: Random): LayersModel {
  const { convolutions, poolings, dense } = layouts[depth];
  const network = tf.sequential();
  const relu = () =>
    ({ activation: 'relu', kernelInitializer: tf.initializers.heUniform({ seed: random.integer(2 ** 30) }) }) as const;
  for (let layer = 1; layer <= convolutions * poolings; layer++) {
    const input = layer === 1 ? { inputShape: [windowRows, convnetFeatures.length] } : {};
    network.add(tf.layers.conv1d({ ...input, ...relu(), filters, kernelSize: 3, padding: 'same' }));
    if (layer % convolutions === 0) network.add(tf.layers.averagePooling1d({ poolSize: 2 }));
  }
  network.add(tf.layers.flatten());
  for (let layer = 1; layer < dense; layer++) network.add(tf.layers.dense({ ...relu(), units: 24 }));
  network.add(tf.layers.dense({ units: 2, kernelInitializer: 'zeros' }));
  return network;
}

/** Short legs with stops and climbs, since a long cruise teaches nothing. */
function simulatedExamples(random: Random): Example[] {
  const waypoints = Array.from({ length: 40 }, () => ({
    northM: random.normal(0, 30),
    eastM: random.normal(0, 30),
    heightM: random.uniform(10, 30),
    speedMps: random.uniform(1, 12),
    holdS: random.pick([undefined, 0, 5]),
  }));
  const imu = random.pick(Object.values(imuGrades));
  return followFlight()(simulateFlight({ seed: random.integer(2 ** 30), durationS: 120, waypoints, imu }));
}

/** Each source gives the same share of every batch, however many examples it has. */
async function fit(
  tf: Tensorflow,
  network: LayersModel,
  sources: Example[][],
  epochs: number,
  random: Random,
): Promise<number> {
  const huber = (wanted: Tensor, given: Tensor): Tensor => tf.losses.huberLoss(wanted, given);
  let loss = Number.NaN;
  for (let epoch = 0; epoch < epochs; epoch++) {
    if (epoch === 0 || epoch === Math.floor(0.7 * epochs))
      network.compile({ optimizer: tf.train.adam(epoch === 0 ? 0.003 : 0.0005), loss: huber });
    const drawn = Array.from({ length: examplesPerEpoch }, (_, index) =>
      transformed(random.pick(sources[index % sources.length]), random.integer(8)),
    );
    const values = new Float32Array(drawn.length * drawn[0].rows.length);
    for (const [index, { rows }] of drawn.entries()) values.set(rows, index * rows.length);
    const inputs = tf.tensor3d(values, [drawn.length, windowRows, convnetFeatures.length]);
    const labels = tf.tensor2d(drawn.map(({ correctionMps }) => correctionMps));
    const { history } = await network.fit(inputs, labels, { batchSize, shuffle: false, verbose: 0 });
    loss = history.loss[0] as number;
    tf.dispose([inputs, labels]);
  }
  return loss;
}

function cardOf(depth: ConvnetDepth, weights: number, credits: string[], seed: number, simulated: number): string {
  const { convolutions, poolings, dense } = layouts[depth];
  return `# ConvNet for velocity, ${depth}

Gives a multirotor's velocity through the air, forward and right, from the last 3 s of its accelerometers and gyros, as a
correction to linear rotor drag. Layers: ${convolutions * poolings} convolution, ${poolings} pooling, ${dense} dense; ${weights} weights.
The \`inertial\` detector adapts the last layer to each vehicle, and does not use the network on wings or wheels.

Trained with seed ${seed} on ${simulated} simulated multirotors${credits.map((credit) => `, and on flights by ${credit}`).join('')}.
The labels are model-labelled: they are the estimates of a Kalman filter that had GNSS.
Its measured effect is in docs/models.md.
`;
}

/** An even sample of at most `mostExamples`, however many are offered (Vitter's reservoir). */
function startSample(random: Random): { examples: Example[]; offer(more: Example[]): void } {
  const examples: Example[] = [];
  let offered = 0;
  function offer(more: Example[]): void {
    for (const example of more) {
      const place = examples.length < mostExamples ? examples.length : random.integer(offered + 1);
      if (place < mostExamples) examples[place] = example;
      offered++;
    }
  }
  return { examples, offer };
}

/** Trains each depth, and gives its final loss. */
export async function trainConvnet(training: ConvnetTraining, reporter: Reporter): Promise<Record<string, number>> {
  const { out, sources, seed = 1, simulate = 40, depths = convnetDepths, epochs = 12 } = training;
  for (const depth of depths) requireReplaceable(join(out, depth));
  const random = new Random(seed);
  const [recorded, simulated] = [startSample(random), startSample(random)];
  const credits = new Set<string>();
  for (const { name, credit, licence, read } of sources) {
    reporter.progress('reading', name);
    const followers = new Map<string, ReturnType<typeof followFlight>>();
    let count = 0;
    for await (const batch of read()) {
      for (const [device, records] of groupBy(batch, (record) => record.device)) {
        const follow = followers.get(device) ?? followFlight();
        const examples = follow(records);
        followers.set(device, follow);
        recorded.offer(examples);
        count += examples.length;
      }
    }
    if (count === 0) reporter.warn(`${name} is left out: it has no multirotor in flight with an IMU at 20 Hz or more`);
    else credits.add(credit ? `${credit} (${licence})` : name);
  }
  if (recorded.examples.length === 0 && (sources.length > 0 || simulate === 0))
    throw new FixwatchError(
      'bad-input',
      'nothing to learn from; give flights of a multirotor with an IMU at 20 Hz or more',
    );
  for (let flight = 0; flight < simulate; flight++) simulated.offer(simulatedExamples(random));
  const pools = [simulated, recorded, recorded].map(({ examples }) => examples).filter(({ length }) => length > 0);
  const { tf } = await loadTensorflow(['native', 'plain']);
  const losses: Record<string, number> = {};
  for (const depth of depths) {
    reporter.progress(depth, 'fitting');
    const network = build(tf, depth, random);
    losses[depth] = await fit(tf, network, pools, epochs, random);
    const description = {
      method: convnetMethod,
      featureSet: convnetFeatureSet,
      features: convnetFeatures,
      settings: { windowRows },
    };
    writeModel(join(out, depth), description, {
      ...(await networkFiles(tf, network)),
      'README.md': cardOf(depth, network.countParams(), [...credits], seed, simulate),
    });
  }
  return losses;
}
