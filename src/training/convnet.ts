import { join } from 'node:path';
import type { LayersModel, Tensor } from '@tensorflow/tfjs';
import { Random } from '../domain/random.ts';
import { writeModel } from '../inference/model-folder.ts';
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
import { readLabelledSet } from '../sources/labelled-set.ts';
import { readAll } from '../sources/recording.ts';
import { type Example, examplesOf, transformed } from './convnet-examples.ts';
import { loadTensorflow, networkFiles, type Tensorflow } from './tensorflow.ts';

export interface ConvnetTraining {
  /** Gets one model folder per depth. */
  out: string;
  /** The folder that holds the recordings' `index.json`. */
  recordings: string;
  seed: number;
  /** Names the real flights to learn from. */
  flights?: RegExp;
  depths?: readonly ConvnetDepth[];
  epochs?: number;
}

/** Table 3 of the paper: convolutions before each pooling, poolings, and dense layers. */
const layouts: Record<ConvnetDepth, { convolutions: number; poolings: number; dense: number }> = {
  shallow: { convolutions: 1, poolings: 2, dense: 1 },
  medium: { convolutions: 2, poolings: 2, dense: 2 },
  deep: { convolutions: 2, poolings: 4, dense: 3 },
};

/** Multirotors with a fast IMU, under BSD and CC BY licences. Every other airframe stays unseen. */
export const convnetFlights: RegExp = /inertialnav-quad/;
const filters = 12;
const examplesPerEpoch = 8192;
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
  return examplesOf(simulateFlight({ seed: random.integer(2 ** 30), durationS: 120, waypoints, imu }));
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

function cardOf(depth: ConvnetDepth, weights: number, credits: string[], seed: number): string {
  const { convolutions, poolings, dense } = layouts[depth];
  return `# ConvNet for velocity, ${depth}

Gives a multirotor's velocity through the air, forward and right, from the last 3 s of its accelerometers and gyros, as a
correction to linear rotor drag. Layers: ${convolutions * poolings} convolution, ${poolings} pooling, ${dense} dense; ${weights} weights.
The \`inertial\` detector adapts the last layer to each vehicle, and does not use the network on wings or wheels.

Trained with seed ${seed} on simulated multirotors${credits.map((credit) => `, and on flights by ${credit}`).join('')}.
The labels are model-labelled: they are the estimates of a Kalman filter that had GNSS.
Its measured effect is in docs/drones.md.
`;
}

/** Trains the three depths, and gives each one's final loss. */
export async function trainConvnet(training: ConvnetTraining): Promise<Record<string, number>> {
  const { out, recordings, seed, flights = convnetFlights, depths = convnetDepths, epochs = 12 } = training;
  const { tf } = await loadTensorflow(['native', 'plain']);
  const random = new Random(seed);
  const real = readLabelledSet(join(recordings, 'index.json')).filter(({ name }) => flights.test(name));
  const recorded: Example[] = [];
  for (const { file } of real) recorded.push(...examplesOf(await readAll(file)));
  const simulated = Array.from({ length: 40 }, () => simulatedExamples(random)).flat();
  const sources = [simulated, recorded, recorded].filter((examples) => examples.length > 0);
  const credits = [...new Set(real.map(({ credit, licence }) => `${credit} (${licence})`))];
  const losses: Record<string, number> = {};
  for (const depth of depths) {
    const network = build(tf, depth, random);
    losses[depth] = await fit(tf, network, sources, epochs, random);
    const description = {
      method: convnetMethod,
      featureSet: convnetFeatureSet,
      features: convnetFeatures,
      settings: { windowRows },
    };
    writeModel(join(out, depth), description, {
      ...(await networkFiles(tf, network)),
      'README.md': cardOf(depth, network.countParams(), credits, seed),
    });
  }
  return losses;
}
